//! Changing a conversation's course: steering, editing what waits, and sending again.

use serde_json::json;
use stoa_testkit::{Answer, Method, Script, field};

use crate::support::*;

#[tokio::test]
async fn a_steering_message_joins_the_run_at_its_next_step_even_after_a_takeover() {
    let stack = stack_with_short_leases().start().await;
    for kills_the_worker in [false, true] {
        let worker = stack.worker().await;
        let chat = Chat::of(&stack.member(&format!("p{kills_the_worker}")).await).await;
        let run = chat.keep_busy().await;
        let (queued, promoted) = (chat.send(Script::new().say("queued")).await, chat.send("a draft").await);
        let steering =
            chat.post(json!({"text": Script::new().say("steered").to_string(), "steers": true})).await;
        let edit = json!({"text": "promoted", "steers": true});
        assert_eq!(
            chat.person.patch(&format!("/runs/{promoted}"), edit.clone()).await.expect(200)["queued_text"],
            "promoted"
        );
        assert_eq!(items(&chat.person, &chat.path("/runs?unfinished=true")).await.len(), 4);

        let worker = if kills_the_worker {
            worker.kill();
            stack.worker().await
        } else {
            chat.write("go", "").await;
            worker
        };
        chat.person.wait_for_run(&queued).await;

        let messages = chat.messages().await;
        let roles = ["user", "assistant", "tool", "user", "user", "assistant", "user", "assistant"];
        assert_eq!(each(&messages, "role"), roles);
        assert_eq!([3, 5, 7].map(|at| field(&messages[at], "text")), ["promoted", "steered", "queued"]);
        assert!(messages[..6].iter().all(|message| message["run_id"] == run));
        assert_eq!(chat.person.wait_for_run(&steering).await["joined_run_id"], run);
        assert_eq!(names(&chat.person.run_events(&steering).await.rest().await), ["done"]);
        chat.person.patch(&format!("/runs/{promoted}"), edit).await.problem(409, "already_started");
        worker.terminate().await;
    }
}

#[tokio::test]
async fn a_steering_message_that_comes_too_late_gets_a_run_of_its_own() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.send(Script::new().say("last words").hold_after(1)).await;
    stack.model.wait_for_held(1).await;

    let late = chat.post(json!({"text": "late", "steers": true})).await;
    stack.model.release();

    assert_eq!(chat.person.wait_for_run(&late).await["model_calls"], 1);
    assert_eq!(chat.roles().await, ["user", "assistant", "user", "assistant"]);
}

#[tokio::test]
async fn a_message_that_is_sent_again_takes_the_place_of_all_that_followed() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    for text in ["kept", "mistaken", "following"] {
        chat.ask(text).await;
    }
    let before = chat.messages().await;
    let corrected =
        json!({"text": format!("corrected\n{}", Script::new().hold_after(1)), "replaces": before[2]["id"]});
    let send = |key: &str| {
        let request = chat.person.request(Method::POST, &format!("/api/v1{}", chat.path("/messages")));
        Answer::of(request.header("idempotency-key", key).json(&corrected))
    };

    let sent = send("once").await.expect(202);
    assert_eq!(send("once").await.expect(202), sent);
    send("another").await.problem(409, "busy");
    stack.model.release();
    chat.person.wait_for_run(&field(&sent, "run_id")).await;
    assert_eq!(send("once").await.expect(202), sent);

    let numbers: Vec<_> = chat.messages().await.iter().map(|message| message["number"].clone()).collect();
    assert_eq!(numbers, [1, 2, 7, 8]);
    let asked = stack.model.requests().last().unwrap().body.to_string();
    assert!(asked.contains("corrected") && !asked.contains("mistaken"));
    assert!(items(&chat.person, "/search?q=mistaken").await.is_empty());
    let export = chat.person.get(&chat.path("/export")).await.expect(200);
    assert_eq!(
        (&export["messages"][2]["text"], &export["messages"][2]["replaced"]),
        (&json!("mistaken"), &json!(true))
    );
    let of_the_agent = json!({"text": "x", "replaces": before[1]["id"]});
    chat.person.post(&chat.path("/messages"), of_the_agent).await.problem(422, "invalid_field");
}

#[tokio::test]
async fn a_retry_keeps_its_author_and_never_replaces_what_was_not_seen() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = Chat::with(&ann, json!({"project_id": project(&ann, &[(&bob, "editor")]).await})).await;
    bob.ask(&chat.id, "I approve").await;
    let first = chat.messages().await.remove(0);
    bob.ask(&chat.id, "unseen by Ann").await;
    let again = |text: &str, id: &serde_json::Value, last_seen: i32| json!({"text": text, "replaces": id, "last_seen": last_seen});

    ann.post(&chat.path("/messages"), again("I approve", &first["id"], 2))
        .await
        .problem(409, "unseen_messages");
    assert_eq!(chat.messages().await.len(), 4);

    let run = ann.wait_for_run(&chat.post(again("I approve", &first["id"], 4)).await).await;
    let retried = chat.messages().await.remove(0);
    assert_eq!((field(&retried, "author_id"), field(&run, "user_id")), (bob.id.clone(), ann.id.clone()));
    ann.wait_for_run(&chat.post(again("I do not", &retried["id"], 6)).await).await;
    assert_eq!(chat.messages().await[0]["author_id"], ann.id);
}
