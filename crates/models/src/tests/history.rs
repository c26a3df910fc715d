use serde_json::{Value, json};
use stoa_core::messages::{Attachment, Message, MessageRole, ToolOutcome, ToolReport};
use stoa_core::models::Protocol::{Anthropic, Openai};
use uuid::Uuid;

use super::mock::Mock;
use super::{assistant, result, user};
use crate::Image;

const NO_RESULT: &str = "No result was recorded for this call. It may or may not have run.";

fn untidy() -> Vec<Message> {
    let report = ToolReport { name: "f".into(), outcome: ToolOutcome::Cancelled, ..ToolReport::default() };
    vec![
        Message::new(MessageRole::System, "Be brief.".into()),
        result("lost", "answers nothing"),
        user("Go."),
        assistant(" ", &[]),
        assistant("", &[("f:0", "f", r#"{"n":"#), ("b", "f", r#"{"n":2}"#)]),
        user("Hurry."),
        Message { tool: Some(report), ..result("b", "stopped") },
        result("b", "a second result"),
        assistant("Again.", &[("b", "f", "")]),
        result("b", ""),
    ]
}

#[tokio::test]
async fn an_untidy_history_is_repaired_for_chat_completions() {
    let mut mock = Mock::start(Openai).await;
    mock.system = "Be kind.";
    let call = |id, arguments| json!({"id": id, "type": "function", "function": {"name": "f", "arguments": arguments}});
    let expected = json!([
        {"role": "system", "content": "Be kind.\n\nBe brief."},
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": null, "tool_calls": [call("f:0", "{}"), call("b", r#"{"n":2}"#)]},
        {"role": "tool", "tool_call_id": "f:0", "content": NO_RESULT},
        {"role": "tool", "tool_call_id": "b", "content": "stopped"},
        {"role": "user", "content": "Hurry."},
        {"role": "assistant", "content": "Again.", "tool_calls": [call("c00000002", "{}")]},
        {"role": "tool", "tool_call_id": "c00000002", "content": "[empty]"},
    ]);
    assert_eq!(mock.request_for(&untidy()).await["messages"], expected);

    let longer = [untidy(), vec![assistant("", &[("c00000002", "f", "")])]].concat();
    let sent = mock.request_for(&longer).await;
    assert_eq!(Value::from(&sent["messages"].as_array().unwrap()[..8]), expected);
    assert_eq!(sent["messages"][9]["tool_call_id"], "c00000003");
}

#[tokio::test]
async fn an_untidy_history_is_repaired_for_messages() {
    let body = Mock::start(Anthropic).await.request_for(&untidy()).await;
    let mark = json!({"type": "ephemeral"});
    let expected = json!([
        {"role": "user", "content": [{"type": "text", "text": "Go."}]},
        {"role": "assistant", "content": [
            {"type": "tool_use", "id": "c00000000", "name": "f", "input": {}},
            {"type": "tool_use", "id": "b", "name": "f", "input": {"n": 2}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "c00000000", "content": NO_RESULT, "is_error": true},
            {"type": "tool_result", "tool_use_id": "b", "content": "stopped", "is_error": true},
            {"type": "text", "text": "Hurry.", "cache_control": mark},
        ]},
        {"role": "assistant", "content": [
            {"type": "text", "text": "Again."},
            {"type": "tool_use", "id": "c00000002", "name": "f", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "c00000002", "content": "[empty]", "is_error": false, "cache_control": mark},
        ]},
    ]);
    assert_eq!((&body["messages"], &body["system"][0]["text"]), (&expected, &json!("Be brief.")));
}

#[tokio::test]
async fn images_are_sent_or_mentioned() {
    let attachment = |id| Attachment {
        id: Uuid::from_u128(id),
        name: "a.png".into(),
        media_type: "image/png".into(),
        bytes: 3,
    };
    let history = [
        Message { attachments: vec![attachment(1), attachment(2)], ..user("Look.") },
        assistant("", &[("a", "f", "{}")]),
        Message { attachments: vec![attachment(1)], ..result("a", "A chart.") },
    ];
    let mut mock = Mock::start(Openai).await;
    let image = Some(Image { media_type: "image/png".into(), bytes: b"png".into() });
    mock.attachments.insert(Uuid::from_u128(1), crate::Attached { text: String::new(), image });
    let text = json!({"type": "text", "text": "Look.\n\n[image]"});

    let sent = &mock.request_for(&history).await["messages"];
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}});
    assert_eq!(sent[0]["content"], json!([text, image]));
    assert_eq!(sent[3], json!({"role": "user", "content": [image]}));

    mock.endpoint.protocol = Anthropic;
    let sent = &mock.request_for(&history).await["messages"];
    let source = json!({"type": "base64", "media_type": "image/png", "data": "cG5n"});
    assert_eq!((&sent[0]["content"][0], &sent[0]["content"][1]["source"]), (&text, &source));
    assert_eq!(sent[2]["content"][0]["content"][1], json!({"type": "image", "source": source}));
}
