use serde_json::{Value, json};
use stoa_core::models::Effort;
use stoa_core::models::Protocol::Anthropic;

use super::mock::{Answer, KEY, Mock};
use super::{assistant, tool, user};

#[tokio::test]
async fn a_request_is_marked_for_caching() {
    let mut mock = Mock::start(Anthropic).await;
    (mock.system, mock.tools) = ("Be kind.", vec![tool("f"), tool("g")]);
    let (mark, schema) = (json!({"type": "ephemeral"}), json!({"type": "object"}));
    let expected = json!({
        "model": "m1",
        "max_tokens": 16_000,
        "stream": true,
        "tools": [
            {"name": "f", "description": "Does it.", "input_schema": schema},
            {"name": "g", "description": "Does it.", "input_schema": schema, "cache_control": mark},
        ],
        "system": [{"type": "text", "text": "Be kind.", "cache_control": mark}],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Go.", "cache_control": mark}]}],
    });
    assert_eq!(mock.request_for(&[user("Go.")]).await, expected);
    let headers = &mock.sent()[0].headers;
    assert_eq!([&headers["x-api-key"], &headers["anthropic-version"]], [KEY, "2023-06-01"]);
}

#[tokio::test]
async fn a_user_speaks_first_and_a_paused_reply_ends_in_a_word() {
    let sent = &Mock::start(Anthropic).await.request_for(&[assistant("So far \n", &[])]).await["messages"];
    assert_eq!([&sent[0]["role"], &sent[1]["content"][0]["text"]], ["user", "So far"]);
}

#[tokio::test]
async fn thinking_takes_the_form_that_the_model_supports() {
    let (yes, no) = (json!({"supported": true}), json!({"supported": false}));
    let model = |thinking: Value| {
        let effort = json!({"supported": true, "low": yes, "medium": yes, "high": yes, "xhigh": no});
        Answer::ok(
            json!({"max_tokens": 20_000, "capabilities": {"thinking": thinking, "effort": effort}})
                .to_string(),
        )
    };
    let new = model(json!({"types": {"adaptive": yes, "enabled": no, "disabled": no}}));
    let old = model(json!({"types": {"adaptive": no, "enabled": yes}}));
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    let budget = |tokens| json!({"type": "enabled", "budget_tokens": tokens});
    let cases = [
        (new.clone(), Effort::Xhigh, None, json!([20_000, adaptive, {"effort": "high"}])),
        (new, Effort::None, None, json!([20_000, adaptive, {"effort": "low"}])),
        (old.clone(), Effort::Medium, None, json!([20_000, budget(8192), null])),
        (old.clone(), Effort::Max, Some(4000), json!([4000, budget(3000), null])),
        (old.clone(), Effort::Low, Some(1024), json!([1024, null, null])),
        (old, Effort::None, None, json!([20_000, {"type": "disabled"}, null])),
        (model(no.clone()), Effort::High, None, json!([20_000, null, null])),
        (Answer::new(404, ""), Effort::Max, None, json!([32_000, adaptive, {"effort": "max"}])),
    ];
    let mut mock = Mock::start(Anthropic).await;
    for (case, (description, effort, limit, expected)) in cases.into_iter().enumerate() {
        mock.endpoint.source = format!("mock/{case}");
        (mock.endpoint.effort, mock.endpoint.max_output_tokens) = (Some(effort), limit);
        mock.queue(description);
        for _ in 0..2 {
            let body = mock.request_for(&[user("Go.")]).await;
            assert_eq!(
                json!([body["max_tokens"], body["thinking"], body["output_config"]]),
                expected,
                "{case}"
            );
        }
        let uris: Vec<_> = mock.sent().into_iter().skip(case * 3).map(|sent| sent.uri).collect();
        assert_eq!(uris, ["/v1/models/m1", "/v1/messages", "/v1/messages"]);
    }
}
