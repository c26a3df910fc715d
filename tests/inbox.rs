//! The inbox, comments and unread marks.

use serde_json::json;
use stoa_testkit::{Client, Script, field};

use crate::support::*;

async fn kinds(person: &Client) -> Vec<String> {
    each(&items(person, "/inbox").await, "kind")
}

#[tokio::test]
async fn each_person_has_what_needs_them_until_it_is_dealt_with() {
    let stack = stack().start().await;
    let (ann, bob, cy) = (stack.member("ann").await, stack.member("bob").await, stack.member("cy").await);
    let shared = project(&ann, &[(&bob, "editor"), (&cy, "editor")]).await;
    let task = async |script: Script, state: &str| {
        let chat = Chat::of_task(
            &ann,
            json!({"text": script.to_string(), "project_id": shared, "reviewer_id": bob.id}),
        )
        .await;
        chat.once_it_is(state).await;
        chat
    };
    let broken = task(Script::new().call_raw("terminal", "{").forever(), "failed").await;
    let finished = task(Script::new().say("All done."), "in_review").await;
    let asking = task(terminal("git push"), "needs_answer").await;
    let private = Chat::of(&ann).await;
    private.send(Script::new().call("clarify", json!({"question": "Which?"}))).await;
    private.approval().await;

    assert_eq!(kinds(&ann).await, ["approval", "question", "failure"]);
    assert_eq!(each(&items(&bob, "/inbox").await, "text"), ["git push", "All done."]);
    assert!(kinds(&cy).await.is_empty());

    let anns = items(&ann, "/inbox").await;
    ann.delete(&format!("/inbox/{}", field(&anns[0], "id"))).await.problem(404, "not_found");
    ann.delete(&format!("/inbox/{}", field(&anns[2], "id"))).await.expect(204);
    asking.command("/stop").await.expect(200);
    asking.once_it_is("stopped").await;
    assert_eq!(kinds(&ann).await, ["question", "stopped"]);
    broken.run(Script::new().call_raw("terminal", "{").forever()).await;
    assert_eq!(kinds(&ann).await, ["question", "failure", "stopped"]);

    ann.delete(&format!("/projects/{shared}/members/{}", bob.id)).await.expect(204);
    assert!(kinds(&bob).await.is_empty() && kinds(&ann).await.contains(&"review".to_owned()));
    finished.move_to("done").await.expect(200);
    assert!(!kinds(&ann).await.contains(&"review".to_owned()));
}

#[tokio::test]
async fn a_comment_reaches_those_it_names_and_never_the_agent() {
    let stack = stack().start().await;
    let (ann, bob, viewer) = (stack.member("Ann").await, stack.member("Bob").await, stack.member("Vi").await);
    let stranger = stack.member("Sam").await;
    let chat = Chat::with(
        &ann,
        json!({"project_id": project(&ann, &[(&bob, "editor"), (&viewer, "viewer")]).await}),
    )
    .await;
    let mut bobs_tab = bob.events("/events", None).await;
    bobs_tab.until("resync").await;

    let comment = ann
        .post(&chat.path("/comments"), json!({"text": "@bob, @Vi and @sam: is this wise?"}))
        .await
        .expect(201);

    while bobs_tab.next().await.unwrap().data["kind"] != "comments" {}
    assert_eq!(comment["mentions"], json!([bob.id, viewer.id]));
    assert_eq!(
        [kinds(&bob).await, kinds(&viewer).await, kinds(&stranger).await].concat(),
        ["mention", "mention"]
    );
    assert!(stack.model.requests().is_empty());
    chat.ask("Hello").await;
    assert!(!bodies(&stack)[0].to_string().contains("wise"));

    assert_eq!(
        bob.post(&chat.path("/comments"), json!({"text": "Yes."})).await.expect(201)["after_number"],
        2
    );
    assert!(kinds(&bob).await.is_empty());
    ann.delete(&chat.path(&format!("/comments/{}", field(&comment, "id")))).await.expect(204);
    assert!(kinds(&viewer).await.is_empty());
}

#[tokio::test]
async fn unread_marks_are_each_persons_own() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = Chat::with(&ann, json!({"project_id": project(&ann, &[(&bob, "viewer")]).await})).await;
    let unread = async || {
        [chat.session().await["unread"] == true, items(&bob, "/sessions").await[0]["unread"] == true]
    };
    assert_eq!(unread().await, [false, false]);

    chat.ask("Hello").await;
    assert_eq!(unread().await, [true, true]);
    bob.put(&chat.path("/read"), json!({})).await.expect(204);
    assert_eq!(unread().await, [true, false]);
    created(&ann, &chat.path("/comments"), json!({"text": "Look."})).await;
    assert_eq!(unread().await, [false, true]);
    ann.delete(&chat.path("/read")).await.expect(204);
    assert_eq!(unread().await, [true, true]);
}
