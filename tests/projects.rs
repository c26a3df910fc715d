//! Projects, and moving chats into and out of them.

use serde_json::json;
use stoa_testkit::{Client, Script, field};

use crate::support::*;

#[tokio::test]
async fn a_chat_that_is_moved_leaves_its_old_workspace_prompt_and_readers_behind() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let chat = Chat::of(&ann).await;
    chat.write("AGENTS.md", "Private rules.").await;
    chat.ask("a findable word").await;
    let run = chat.keep_busy().await;
    ann.patch(&chat.path(""), json!({"project_id": shared})).await.problem(409, "busy");
    chat.write("go", "").await;
    ann.wait_for_run(&run).await;

    let moved = ann.patch(&chat.path(""), json!({"project_id": shared})).await.expect(200);
    assert_ne!(moved["workspace_id"], chat.workspace);
    assert_eq!(chat.shell("ls | wc -l").await, "0\n");
    assert!(!stack.model.requests().last().unwrap().body.to_string().contains("Private rules."));
    assert_eq!(items(&bob, "/search?q=findable").await[0]["project_id"], shared);

    let mut tab = bob.events(&format!("/events?session_id={}", chat.id), None).await;
    ann.patch(&chat.path(""), json!({"project_id": null})).await.expect(200);
    let private = ann.send(&chat.id, Script::new().say("for Ann alone")).await;
    ann.wait_for_run(&private).await;
    // A run's events leave its worker after its last commit, so those of the shared run may still come.
    let mut seen = tab.rest().await;
    seen.retain(|event| event.data["run_id"].as_str().is_none_or(|run| run == private));
    assert_eq!(names(&seen), ["resync", "change"]);
    assert!(items(&bob, "/search?q=findable").await.is_empty());
    assert_eq!(items(&ann, "/search?q=findable").await.len(), 1);
}

#[tokio::test]
async fn a_deleted_projects_chats_and_files_go_to_its_owner_or_go_with_it() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let filled = async || {
        let id = project(&ann, &[(&bob, "editor")]).await;
        let chat = Chat::with(&bob, json!({"project_id": id})).await;
        let folder = chat.shell("echo findable > notes; pwd").await;
        (format!("/projects/{id}"), chat, std::path::PathBuf::from(folder.trim()))
    };

    let (path, chat, _) = filled().await;
    let renamed = ann.patch(&path, json!({"name": "Billing", "color": "red"})).await.expect(200);
    assert_eq!((&renamed["name"], &renamed["color"]), (&json!("Billing"), &json!("red")));
    ann.delete(&path).await.expect(204);
    bob.get(&chat.path("")).await.problem(404, "not_found");
    assert_eq!(ann.read_file(&chat.workspace, "notes").await.unwrap(), "findable\n");
    assert_eq!(each(&items(&ann, "/workspaces").await, "name"), ["Main", "Billing"]);
    assert_eq!(field(&items(&ann, "/search?q=findable").await[0], "session_id"), chat.id);

    let (path, chat, folder) = filled().await;
    ann.delete(&format!("{path}?contents=delete")).await.expect(204);
    ann.get(&chat.path("")).await.problem(404, "not_found");
    assert!(!folder.exists() && items(&ann, "/projects").await.is_empty());
}

#[tokio::test]
async fn a_project_always_has_an_owner_and_anyone_may_leave() {
    let stack = stack().no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let member = |person: &Client| format!("/projects/{shared}/members/{}", person.id);

    ann.put(&member(&ann), json!({"role": "editor"})).await.problem(409, "last_owner");
    ann.delete(&member(&ann)).await.problem(409, "last_owner");
    bob.delete(&member(&bob)).await.expect(204);

    assert!(items(&bob, "/projects").await.is_empty());
    assert_eq!(each(&items(&ann, &format!("/projects/{shared}/members")).await, "role"), ["owner"]);
}
