//! Long chats: a summary changes what the model sees, and never what is stored.

use serde_json::{Value, json};
use stoa_testkit::{Script, ScriptedModel, Stack, field};

use crate::support::*;

fn is_for_a_summary(request: &Value) -> bool {
    request.get("tools").is_none()
}

fn enqueue(stack: &Stack, delta: Value) {
    let chunk = json!({"choices": [{"delta": delta, "finish_reason": "stop"}]});
    stack.model.enqueue_raw(200, &[], format!("data: {chunk}\n\ndata: [DONE]\n\n"));
}

#[tokio::test]
async fn five_hundred_turns_fit_a_small_window_and_every_message_stays() {
    let stack = stack().env("STOA_MODEL_CONTEXT_WINDOW", 8192).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let said: Vec<String> =
        (0..500).map(|turn| format!("Turn {turn}. {}", "word ".repeat(turn % 90))).collect();
    let mut last_run = String::new();
    for text in &said {
        last_run = chat.send(text).await;
    }
    chat.person.run_events(&last_run).await.next_within(std::time::Duration::from_secs(600)).await;
    chat.person.wait_for_run(&last_run).await;

    let export = chat.person.get(&chat.path("/export")).await.expect(200);
    let (summaries, rest): (Vec<Value>, Vec<Value>) = export["messages"]
        .as_array()
        .unwrap()
        .iter()
        .cloned()
        .partition(|message| message["summary"] == true);
    let expected: Vec<&str> = said.iter().flat_map(|text| [text, ScriptedModel::PLAIN_REPLY]).collect();
    assert_eq!(each(&rest, "text"), expected);
    assert!((4..20).contains(&summaries.len()), "{}", summaries.len());

    let requests = bodies(&stack);
    for pair in requests.windows(2).filter(|pair| !pair.iter().any(is_for_a_summary)) {
        assert!(pair[1]["messages"].as_array().unwrap().starts_with(pair[0]["messages"].as_array().unwrap()));
    }
    let size = |request: &Value| each(request["messages"].as_array().unwrap(), "content").concat().len();
    assert!(requests.iter().all(|request| size(request) < 8192 * 4));
    let summarised =
        requests.iter().filter(|it| is_for_a_summary(it)).map(Value::to_string).collect::<String>();
    let in_sight = requests.last().unwrap().to_string();
    for turn in (0..500).map(|turn| format!("Turn {turn}.")) {
        assert_eq!(summarised.matches(&turn).count() + in_sight.matches(&turn).count(), 1, "{turn}");
    }
}

#[tokio::test]
async fn a_providers_overflow_error_is_recovered_from_in_mid_run_with_the_request_intact() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let overflow = json!({"error": {"code": "context_length_exceeded", "message": "Too long."}}).to_string();
    for command in ["seq 300", "echo latest"] {
        let arguments = json!({"command": command}).to_string();
        enqueue(&stack, json!({"tool_calls": [{"function": {"name": "terminal", "arguments": arguments}}]}));
    }
    stack.model.enqueue_raw(400, &[], overflow.clone());

    assert_eq!(chat.ask("Count, then report.").await, ScriptedModel::PLAIN_REPLY);

    let last = bodies(&stack).pop().unwrap()["messages"].as_array().unwrap().clone();
    assert_eq!(each(&last, "role"), ["system", "user", "assistant", "tool"]);
    assert!(
        field(&last[1], "content").ends_with("word for word:\nCount, then report.")
            && last[3]["content"] == "latest\n"
    );

    // Once is all: the same request is never sent again.
    chat.ask("filler ".repeat(200)).await;
    stack.model.enqueue_raw(400, &[], overflow.clone());
    stack.model.enqueue_raw(400, &[], "The summary was refused.");
    assert_eq!(chat.run("More.").await["error_code"], "context_overflow");
    assert_eq!(chat.messages().await.iter().filter(|message| message["summary"] == true).count(), 1);
}

#[tokio::test]
async fn a_message_that_is_too_long_fails_its_own_run_and_no_other() {
    let stack = stack().env("STOA_MODEL_CONTEXT_WINDOW", 8192).start().await;
    let chat = Chat::of(&stack.admin().await).await;

    assert_eq!(chat.run("long ".repeat(10_000)).await["error_code"], "context_overflow");
    assert_eq!(chat.ask(Script::new().say("Still here.")).await, "Still here.");
}

#[tokio::test]
async fn compact_summarises_on_request_and_a_copy_goes_on_from_the_summary() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let compact =
        || chat.person.post("/commands", json!({"text": "/compact the tax rules", "session_id": chat.id}));
    compact().await.problem(422, "invalid_command");
    chat.ask("an early detail").await;
    for reason in ["length", "content_filter"] {
        let chunk = json!({"choices": [{"delta": {"content": "They spoke"}, "finish_reason": reason}]});
        stack.model.enqueue_raw(200, &[], format!("data: {chunk}\n\ndata: [DONE]\n\n"));
        assert_eq!(chat.run_command("/compact").await["status"], "failed");
        assert!(chat.messages().await.iter().all(|message| message["summary"] == false));
    }
    enqueue(&stack, json!({"content": "They spoke of tax."}));

    let run = chat.person.wait_for_run(&field(&compact().await.expect(200), "run_id")).await;

    assert_eq!((&run["status"], &run["model_calls"]), (&json!("succeeded"), &json!(1)));
    assert!(
        bodies(&stack)[3].to_string().contains("the tax rules")
            && chat.session().await["context_tokens"].is_null()
    );
    let export = chat.person.get(&chat.path("/export")).await.expect(200);
    let copy = field(&chat.person.post("/sessions/import", export).await.expect(201), "id");
    for id in [&chat.id, &copy] {
        chat.person.ask(id, "next").await;
        let asked = bodies(&stack).pop().unwrap().to_string();
        assert!(
            asked.contains("They spoke of tax.")
                && !asked.contains("early detail")
                && !asked.contains("tax rules"),
            "{asked}"
        );
    }
}
