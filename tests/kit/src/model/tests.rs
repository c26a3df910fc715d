use serde_json::{Value, json};

use super::*;
use crate::{Event, EventStream, http_client};

async fn open(model: &ScriptedModel, path: &str, messages: Value) -> EventStream {
    let request = http_client().post(format!("{}{path}", model.origin()));
    EventStream::of(request.json(&json!({"messages": messages}))).await
}

fn joined(events: &[Event], pointer: &str) -> String {
    events.iter().filter_map(|event| event.data.pointer(pointer)?.as_str()).collect()
}

#[tokio::test]
async fn a_held_reply_stays_open_until_it_is_dropped_or_released() {
    let model = ScriptedModel::start().await;
    let messages = json!([{"role": "user", "content": Script::new().tokens(5).hold_after(2).to_string()}]);
    let dropped = open(&model, CHAT_PATH, messages.clone()).await;
    let mut kept = open(&model, CHAT_PATH, messages).await;
    model.wait_for_held(2).await;
    model.wait_for_open_streams(2).await;

    drop(dropped);
    model.wait_for_open_streams(1).await;
    model.release();
    assert_eq!(joined(&kept.rest().await, "/choices/0/delta/content"), "t0 t1 t2 t3 t4");
    model.wait_for_open_streams(0).await;
}

#[tokio::test]
async fn anthropic_results_are_not_taken_for_a_new_message() {
    let model = ScriptedModel::start().await;
    let script = Script::new().call("terminal", json!({"command": "ls"})).echo_result();
    let mut messages =
        vec![json!({"role": "user", "content": [{"type": "text", "text": script.to_string()}]})];
    let events = open(&model, MESSAGES_PATH, json!(messages)).await.until("message_stop").await;
    assert_eq!(joined(&events, "/delta/partial_json"), r#"{"command":"ls"}"#);

    let id = joined(&events, "/content_block/id");
    messages.extend([
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": id}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": "a.txt"}]}),
    ]);
    let events = open(&model, MESSAGES_PATH, json!(messages)).await.rest().await;
    assert_eq!(joined(&events, "/delta/text"), "a.txt");
}
