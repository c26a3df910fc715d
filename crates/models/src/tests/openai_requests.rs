use serde_json::{Value, json};
use stoa_core::models::Protocol::Openai;
use stoa_core::models::{Effort, OutputLimitField, ReasoningEcho};

use super::mock::{KEY, Mock};
use super::{assistant, chat, result, stored, tool, user};

fn a_call() -> Value {
    json!({"tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]})
}

#[tokio::test]
async fn only_what_is_set_is_sent() {
    let mut mock = Mock::start(Openai).await;
    mock.endpoint.key = None;
    let mut expected = json!({
        "model": "m1",
        "messages": [{"role": "user", "content": "Go."}],
        "stream": true,
        "stream_options": {"include_usage": true},
    });
    assert_eq!(mock.request_for(&[user("Go.")]).await, expected);
    assert!(!mock.sent()[0].headers.contains_key("authorization"));

    mock.tools = vec![tool("f")];
    mock.endpoint.key = Some(format!("{KEY}\n").into());
    mock.endpoint.effort = Some(Effort::Xhigh);
    mock.endpoint.max_output_tokens = Some(77);
    let function = json!({"name": "f", "description": "Does it.", "parameters": {"type": "object"}});
    expected["tools"] = json!([{"type": "function", "function": function}]);
    expected["reasoning_effort"] = json!("xhigh");
    expected["max_completion_tokens"] = json!(77);
    assert_eq!(mock.request_for(&[user("Go.")]).await, expected);
    assert_eq!(mock.sent()[1].headers["authorization"], format!("Bearer {KEY}"));

    mock.endpoint.dialect.output_limit_field = OutputLimitField::MaxTokens;
    let body = mock.request_for(&[user("Go.")]).await;
    assert_eq!((body.get("max_tokens"), body.get("max_completion_tokens")), (Some(&json!(77)), None));
}

#[tokio::test]
async fn reasoning_goes_back_as_the_dialect_says() {
    let mut mock = Mock::start(Openai).await;
    let cases = [
        (json!({"reasoning": "Hm"}), ReasoningEcho::Auto, (Some("Hm"), None)),
        (json!({"reasoning_content": "Hm"}), ReasoningEcho::Auto, (None, Some("Hm"))),
        (json!({"reasoning_content": ""}), ReasoningEcho::Auto, (None, Some(""))),
        (json!({"content": "<think>Hm</think>"}), ReasoningEcho::Auto, (None, None)),
        (json!({"reasoning_content": "Hm"}), ReasoningEcho::Off, (None, None)),
        (json!({"reasoning_content": "Hm"}), ReasoningEcho::Reasoning, (Some("Hm"), None)),
        (json!({"content": "<think>Hm</think>"}), ReasoningEcho::ReasoningContent, (None, Some("Hm"))),
    ];
    for (delta, echo, expected) in cases {
        mock.endpoint.dialect.reasoning_echo = echo;
        let reply = mock.play(chat([delta.clone(), a_call()])).await.unwrap();
        let sent = &mock.request_for(&stored(reply)).await["messages"][0];
        assert_eq!(
            (sent["reasoning"].as_str(), sent["reasoning_content"].as_str()),
            expected,
            "{delta} {echo}"
        );
    }
    let answer = mock.play(chat([json!({"reasoning_content": "Hm", "content": "So."})])).await.unwrap();
    assert_eq!(answer.native, None);
    assert_eq!(
        mock.request_for(&stored(answer)).await["messages"],
        json!([{"role": "assistant", "content": "So."}])
    );
}

#[tokio::test]
async fn a_providers_own_members_go_back_to_it_alone() {
    let mut mock = Mock::start(Openai).await;
    let details = [
        json!({"type": "reasoning.text", "text": "Hm"}),
        json!({"type": "reasoning.encrypted", "data": "e"}),
    ];
    let signature = json!({"google": {"thought_signature": "sig"}});
    let body = chat([
        json!({"reasoning": "Hm", "reasoning_details": [details[0]]}),
        json!({"reasoning_details": [details[1]]}),
        json!({"tool_calls": [{"function": {"name": "f", "arguments": "{}"}, "extra_content": signature}]}),
    ]);
    let history = stored(mock.play(body).await.unwrap());
    let call = json!({"id": history[1].tool_call_id, "type": "function", "function": {"name": "f", "arguments": "{}"}});
    let plain = json!({"role": "assistant", "content": null, "tool_calls": [call]});
    let mut own = plain.clone();
    own["reasoning"] = json!("Hm");
    own["reasoning_details"] = json!(details);
    own["tool_calls"][0]["extra_content"] = signature;
    assert_eq!(mock.request_for(&history).await["messages"][0], own);

    mock.endpoint.source = "other/m2".into();
    assert_eq!(mock.request_for(&history).await["messages"][0], plain);
    mock.endpoint.dialect.reasoning_echo = ReasoningEcho::ReasoningContent;
    assert_eq!(mock.request_for(&history).await["messages"][0]["reasoning_content"], "");
}

#[tokio::test]
async fn mistral_gets_its_parts_and_its_kind_of_id() {
    let mut mock = Mock::start(Openai).await;
    mock.endpoint.model = "magistral-small".into();
    let thinking = |text| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
    let deltas =
        [json!({"content": [thinking("H")]}), json!({"content": [thinking("m")]}), json!({"content": "So."})];
    let history = stored(mock.play(chat(deltas.into_iter().chain([a_call()]))).await.unwrap());
    let sent = &mock.request_for(&history).await["messages"];
    assert_eq!(sent[0]["content"], json!([thinking("Hm"), {"type": "text", "text": "So."}]));
    assert_eq!([&sent[0]["tool_calls"][0]["id"], &sent[1]["tool_call_id"]], ["c00000000"; 2]);
}

#[tokio::test]
async fn gemini_gets_a_stand_in_signature_for_another_models_call() {
    let mut mock = Mock::start(Openai).await;
    // The way in which a gateway names its upstream.
    mock.endpoint.base_url += "/generativelanguage.googleapis.com";
    let history = [assistant("", &[("a", "f", "{}"), ("b", "f", "{}")]), result("a", "1"), result("b", "2")];
    let calls = &mock.request_for(&history).await["messages"][0]["tool_calls"];
    assert_eq!(calls[0]["extra_content"]["google"]["thought_signature"], "skip_thought_signature_validator");
    assert_eq!(calls[1].get("extra_content"), None);
}
