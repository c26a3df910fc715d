//! Copies of a chat: exports, imports and forks.

use serde_json::{Value, json};
use stoa_testkit::{Client, Script, field};

use crate::support::*;

/// Two turns, with reasoning, an attachment and a result that was cut for the model.
async fn rich_chat(person: &Client) -> Chat {
    let chat = Chat::with(person, json!({"title": "Tax <b>bug</b> #billing"})).await;
    let attachment = chat.attach("a.bin", b"\0\xff".as_slice()).await;
    let script = terminal("seq 30000; echo '```'").reasoning("Count first.").say("Counted.");
    person
        .wait_for_run(
            &chat.post(json!({"text": script.to_string(), "attachment_ids": [attachment["id"]]})).await,
        )
        .await;
    chat.ask("a findable second turn").await;
    chat
}

/// A session's exported messages, without what a copy has of its own.
async fn content(person: &Client, session: &Value) -> Vec<Value> {
    let export = person.get(&format!("/sessions/{}/export", field(session, "id"))).await.expect(200);
    let mut messages = export["messages"].as_array().unwrap().clone();
    for message in &mut messages {
        ["id", "run_id", "author_id"].iter().for_each(|name| message[name] = Value::Null);
        message["attachments"].as_array_mut().unwrap().iter_mut().for_each(|it| it["id"] = Value::Null);
    }
    messages
}

#[tokio::test]
async fn an_export_imports_whole_for_someone_else_and_can_be_continued() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = rich_chat(&ann).await;
    let export = ann.get(&chat.path("/export?format=json")).await.expect(200);

    let imported = bob.post("/sessions/import", export.clone()).await.expect(201);

    assert_eq!((&imported["title"], &imported["tags"]), (&export["title"], &json!(["billing"])));
    assert!(content(&bob, &imported).await == content(&ann, &export).await);
    assert_eq!(export["messages"][0]["attachments"][0]["data"], "AP8=");
    assert_eq!(items(&bob, "/search?q=findable").await.len(), 1);
    assert_eq!(bob.ask(&field(&imported, "id"), Script::new().say("On we go.")).await, "On we go.");
    assert!(stack.model.requests().last().unwrap().body.to_string().len() < 80_000);

    for wrong in [json!({"name": "package"}), json!({"messages": [{"role": "robot", "text": ""}]})] {
        bob.post("/sessions/import", wrong).await.problem(422, "invalid_field");
    }
    assert_eq!(items(&bob, "/sessions").await.len(), 1);
}

#[tokio::test]
async fn a_markdown_export_quotes_what_is_not_markdown() {
    let stack = stack().start().await;
    let chat = rich_chat(&stack.admin().await).await;

    let markdown = chat.person.get(&chat.path("/export?format=markdown")).await.text();

    assert!(markdown.starts_with("# Tax \\<b\\>bug\\</b\\> #billing\n"));
    for part in [
        "> Count first.\n", "Attached: a.bin\n", "````text\n1\n2\n", "15000\n", "30000\n```\n````\n",
        "\nCounted.\n",
    ] {
        assert!(markdown.contains(part), "{part}");
    }
}

#[tokio::test]
async fn a_fork_and_a_duplicate_outlast_their_original() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let chat = rich_chat(&ann).await;
    let original = content(&ann, &chat.session().await).await;
    let at_the_call = json!({"message_id": chat.messages().await[1]["id"]});

    let fork = ann.post(&chat.path("/fork"), at_the_call).await.expect(201);
    let duplicate = ann.post(&chat.path("/fork"), json!({})).await.expect(201);
    ann.delete(&chat.path("")).await.expect(204);

    assert!(content(&ann, &fork).await == original[..3] && content(&ann, &duplicate).await == original);
    assert_eq!(
        (field(&fork, "title").as_str(), field(&fork, "workspace_id")),
        ("Tax <b>bug</b> #billing (fork)", chat.workspace)
    );
    assert!(!stack.data_dir().join("sessions").join(&chat.id).exists());
    assert_eq!(ann.ask(&field(&fork, "id"), Script::new().say("Another way.")).await, "Another way.");
}
