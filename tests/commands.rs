//! Slash commands.

use serde_json::json;
use stoa_testkit::{Script, field};

use crate::support::*;

#[tokio::test]
async fn a_model_or_a_workspace_is_chosen_by_a_part_of_its_name() {
    let stack = stack().no_worker().start().await;
    let admin = stack.admin().await;
    let provider = items(&admin, "/providers").await.remove(0);
    for name in ["claude-sonnet-4.5", "claude-opus-4.1", "gpt-5", "gpt-5-mini"] {
        admin.post("/models", json!({"provider_id": provider["id"], "name": name})).await.expect(201);
    }
    let docs = admin.post("/workspaces", json!({"name": "Product docs"})).await.expect(201);
    let chat = Chat::of(&admin).await;
    let suggested = async |text: &str| {
        each(
            &items(&admin, &format!("/commands/suggestions?text={text}&session_id={}", chat.id)).await,
            "text",
        )
    };

    let fixed = items(&admin, "/commands").await.into_iter().filter(|it| it["kind"] == "command");
    assert_eq!(suggested("/").await.len(), fixed.count());
    assert_eq!(suggested("/Mo").await, ["/model "]);
    assert_eq!(suggested("/model+gpt").await, ["/model gpt-5", "/model gpt-5-mini"]);
    assert_eq!(
        each(&items(&admin, "/commands/suggestions?text=/").await, "label"),
        ["/help", "/new", "/goal", "/achievements"]
    );
    assert!(suggested("/usr/bin").await.is_empty());

    assert!(chat.notice("/model").await.starts_with("The model is scripted."));
    assert_eq!(chat.notice(" /MODEL  GPT 5\n").await, "The model is now gpt-5.");
    assert_eq!(chat.notice("/model sonet").await, "The model is now claude-sonnet-4.5.");
    let tie = chat.command("/model claude").await.problem(422, "invalid_command");
    assert!(field(&tie, "detail").contains("claude-sonnet-4.5, claude-opus-4.1"));
    chat.command("/model llama").await.problem(422, "invalid_command");
    chat.notice("/workspace docs").await;
    assert_eq!(chat.session().await["workspace_id"], docs["id"]);

    let beside = field(&chat.command("/new Next #plan").await.expect(200), "open_session_id");
    let beside = admin.get(&format!("/sessions/{beside}")).await.expect(200);
    assert_eq!((&beside["title"], &beside["workspace_id"]), (&json!("Next #plan"), &docs["id"]));
    admin.post("/commands", json!({"text": "/model"})).await.problem(422, "invalid_command");
}

#[tokio::test]
async fn commands_act_on_the_conversation_and_other_lines_go_to_the_agent() {
    let stack = stack().env("STOA_MODEL_CONTEXT_WINDOW", 12_000).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    assert!(chat.notice("/help").await.contains("\n/model [name]: "));
    chat.command("/retry").await.problem(422, "invalid_command");

    chat.run_command("/etc/hosts looks wrong").await;
    chat.run_command("/retry").await;
    assert_eq!(chat.messages().await[0]["text"], "/etc/hosts looks wrong");
    assert_eq!((chat.messages().await.len(), stack.model.requests().len()), (2, 2));
    assert_eq!(
        chat.notice("/usage").await,
        "Tokens: 200 in (0 from the cache), 40 out\nCost: unknown\nContext: 120 of 12000 tokens (1%)"
    );
    chat.notice("/title Hosts file").await;
    assert_eq!(chat.notice("/title").await, "The title is “Hosts file”.");

    let run = chat.send(Script::new().hold_after(1)).await;
    chat.command("/clear").await.problem(409, "busy");
    chat.command("/stop").await.expect(200);
    assert_eq!(chat.person.wait_for_run(&run).await["cancelled_by"], chat.person.id);

    chat.command("/clear the table").await.problem(422, "invalid_command");
    chat.command("/clear").await.expect(200);
    chat.ask("afresh").await;
    assert_eq!(each(&chat.messages().await[..2], "text"), ["Cleared by Admin", "afresh"]);
    assert!(!stack.model.requests().last().unwrap().body.to_string().contains("Cleared"));
    assert_eq!(stack.model.requests().last().unwrap().body["messages"].as_array().unwrap().len(), 2);
}
