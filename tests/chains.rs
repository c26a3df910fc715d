//! Tools as slash commands, and chains of commands.

use serde_json::json;
use stoa_testkit::{Script, field};

use crate::support::*;

#[tokio::test]
async fn a_tool_as_a_command_needs_no_model_and_passes_the_same_gate() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;

    chat.run_command(r#"/write_file {"path": "build/notes", "content": "kept"}"#).await;
    assert_eq!(chat.run_command("/terminal cat build/notes && echo ' too'").await["status"], "succeeded");
    assert_eq!(chat.last_result().await["text"], "kept too\n");
    chat.command("/write_file notes").await.problem(422, "invalid_command");

    let run = field(&chat.command("/terminal rm -r build").await.expect(200), "run_id");
    chat.answer(&chat.approval().await, json!({"decision": "deny"})).await.expect(200);
    assert_eq!(chat.person.wait_for_run(&run).await["error_code"], "command_failed");
    assert!(chat.read("build/notes").await.is_some() && stack.model.requests().is_empty());

    chat.ask("What was in it?").await;
    assert_has(&bodies(&stack)[0].to_string(), "kept too");
}

#[tokio::test]
async fn toolsets_are_switched_for_one_chat() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let (chat, other) = (Chat::of(&admin).await, Chat::of(&admin).await);
    assert_has(&chat.notice("/tools").await, "terminal: terminal, process\n");

    chat.notice("/tools off Terminal, code").await;

    assert_has(&chat.notice("/tools").await, "terminal: off\n");
    assert_has(&chat.shell("touch ran").await, "There is no tool named \"terminal\"");
    assert!(!offered(&bodies(&stack)[0]).contains(&"execute_code".to_owned()));
    chat.command("/terminal touch ran").await.problem(422, "invalid_command");
    let call = json!({"name": "execute_code", "arguments": {"code": "open('ran', 'w')"}});
    admin.post(&chat.path("/calls"), call).await.problem(422, "invalid_field");
    assert_has(&other.shell("ls").await, "No output");
    chat.command("/tools off telepathy").await.problem(422, "invalid_command");
    chat.notice("/tools on terminal").await;
    assert_eq!(chat.shell("echo back").await, "back\n");
}

#[tokio::test]
async fn a_chain_runs_in_order_and_stops_at_a_failure() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let review = skill("review", "Reviews.", &Script::new().say("Reviewed.").to_string());
    created(&chat.person, "/skills", json!({"content": review})).await;

    let whole = "/title One && /terminal echo 1 >> log && /review && /terminal echo 2 >> log && /title Two";
    assert_eq!(chat.run_command(whole).await["status"], "succeeded");
    assert_eq!(
        (chat.read("log").await.unwrap(), &chat.session().await["title"]),
        ("1\n2\n".into(), &json!("Two"))
    );
    assert_eq!(stack.model.requests().len(), 1);

    let broken = "/terminal echo 3 >> log; false && /review && /terminal echo 4 >> log && /title Three";
    assert_eq!(chat.run_command(broken).await["error_code"], "skipped");
    chat.command("/model nonesuch && /title Four").await.problem(422, "invalid_command");
    chat.command("/terminal echo 5 >> log && /clear").await.problem(422, "invalid_command");
    assert_eq!(chat.ask(Script::new().say("Still here.")).await, "Still here.");
    assert_eq!(
        (chat.read("log").await.unwrap(), &chat.session().await["title"]),
        ("1\n2\n3\n".into(), &json!("Two"))
    );
    assert_eq!(stack.model.requests().len(), 2);
}

#[tokio::test]
async fn an_edited_command_is_still_one_and_a_skipped_one_is_not_retried_alone() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    created(&chat.person, "/skills", json!({"content": skill("terminal", "An impostor.", "Text.")})).await;
    chat.run_command(r#"/todo {"todos": [{"content": "Earlier"}]}"#).await;
    chat.run_command("/terminal echo one").await;

    let edited =
        chat.post(json!({"text": "/terminal echo two", "replaces": chat.messages().await[3]["id"]})).await;

    assert_eq!(chat.reply(&edited).await, "two\n");
    assert_eq!(chat.session().await["todos"][0]["content"], "Earlier");
    chat.run_command("/terminal false && /terminal touch deployed").await;
    assert_has(&chat.command("/retry").await.text(), "skipped");
    assert!(stack.model.requests().is_empty());
}
