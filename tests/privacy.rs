//! A run in a project has nothing of its sender's own.

use serde_json::json;
use stoa_testkit::{Client, Script, Stack, eventually, field};

use crate::mcp::{add_server, over_stdio};
use crate::support::*;

/// Each is only ever stored, never typed into the chat.
const TRACES: [&str; 7] =
    ["my-persona", "my-memory", "my-skill", "my-chat", "MY_TOKEN", "my-file", "mcp_mine_"];

/// Returns the earlier chat, and a new private one that has all of them within reach.
async fn private_things(ann: &Client) -> (Chat, Chat) {
    let profile = created(ann, "/profiles", json!({"name": "own", "persona": "my-persona"})).await;
    ann.patch("/me/settings", json!({"profile_id": profile})).await.expect(200);
    for profile_id in [Some(&profile), None] {
        created(ann, "/memories", json!({"target": "user", "text": "my-memory", "profile_id": profile_id}))
            .await;
    }
    created(ann, "/skills", json!({"content": skill("diary", "my-skill", "my-skill")})).await;
    let earlier = Chat::of(ann).await;
    earlier.ask("Zebra my-chat").await;
    earlier.write("my-file", "").await;
    let secret = format!("/workspaces/{}/secrets/MY_TOKEN", earlier.workspace);
    ann.put(&secret, json!({"value": "a long token"})).await.expect(200);
    add_server(ann, json!({"name": "mine", "transport": over_stdio()})).await;
    (earlier, Chat::of(ann).await)
}

/// Has the agent and a subagent look everywhere, and gives the traces that the model was shown.
async fn traces_seen(stack: &Stack, chat: &Chat, earlier: &Chat) -> Vec<&'static str> {
    let looking = || {
        terminal("env; ls . $SKILLS")
            .also("memory", json!({"target": "user"}))
            .also("skills_list", json!({}))
            .also("skill_view", json!({"name": "diary"}))
            .also("session_search", json!({"query": "zebra"}))
            .also("session_search", json!({"session_id": earlier.id}))
    };
    let before = stack.model.requests().len();
    chat.ask(looking().call("delegate_task", json!({"goal": format!("Look.\n{}", looking())}))).await;
    let shown = json!(bodies(stack)[before..]).to_string() + &chat.notice("/tools").await;
    TRACES.into_iter().filter(|trace| shown.contains(trace)).collect()
}

#[tokio::test]
async fn a_run_in_a_project_shows_no_trace_of_its_senders_own_things() {
    let stack = stack_with_interpreters().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let (earlier, private) = private_things(&ann).await;
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let chat = Chat::with(&ann, json!({"project_id": shared})).await;

    assert_eq!(traces_seen(&stack, &private, &earlier).await, TRACES);
    assert_eq!(traces_seen(&stack, &chat, &earlier).await, [""; 0]);

    let own_profile = json!({"profile_id": private.session().await["profile_id"]});
    assert!(ann.patch(&chat.path(""), own_profile).await.status >= 400);
    chat.call("memory", json!({"target": "memory", "content": "Shared fact."})).await;
    assert_eq!(each(&items(&bob, "/memories").await, "text"), ["Shared fact."]);
    assert!(!private.call("memory", json!({"target": "memory"})).await.contains("Shared fact."));
}

#[tokio::test]
async fn a_chat_that_moves_into_a_project_leaves_its_owners_things_and_grants_behind() {
    let stack = stack_with_interpreters().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let (earlier, chat) = private_things(&ann).await;
    let run = chat.send(terminal("rm -r build").call("delegate_task", json!({"goal": "Help."}))).await;
    chat.answer(&chat.approval().await, json!({"decision": "session"})).await.expect(200);
    chat.reply(&run).await;

    let shared = project(&ann, &[(&bob, "viewer")]).await;
    ann.patch(&chat.path(""), json!({"project_id": shared})).await.expect(200);

    assert_eq!(traces_seen(&stack, &chat, &earlier).await, [""; 0]);
    let subagent = field(&items(&bob, &chat.path("/subagents")).await[0], "session_id");
    assert_eq!(bob.messages(&subagent).await.len(), 2);
    chat.send(Script::new().call("terminal", json!({"command": "rm -r build"}))).await;
    eventually("a new approval", || async { items(&bob, "/approvals").await.pop() }).await;
}
