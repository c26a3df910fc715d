//! Who is told of what, in the app.

use serde_json::{Value, json};
use stoa_testkit::{Client, Script, eventually, field};

use crate::support::*;

async fn unread(person: &Client) -> Vec<String> {
    let found = each(&items(person, "/notifications?unread=true").await, "title");
    assert_eq!(person.get("/inbox").await.expect(200)["unread_notifications"], found.len());
    found
}

#[tokio::test]
async fn approvals_reviews_and_mentions_reach_those_whom_they_concern_until_they_are_dealt_with() {
    let stack = stack().start().await;
    let (ann, bob, eve) = (stack.member("ann").await, stack.member("bob").await, stack.member("eve").await);
    let shared = project(&ann, &[(&bob, "editor"), (&eve, "editor")]).await;
    let mut tab = bob.events("/events", None).await;
    let new = json!({"title": "Tidy", "text": terminal("rm -r build").to_string(), "project_id": shared, "reviewer_id": bob.id});
    let task = Chat::of_task(&ann, new).await;
    let approval = task.approval().await;

    assert_eq!([unread(&ann).await, unread(&bob).await], [["Needs approval: Tidy"]; 2]);
    let told = items(&bob, "/notifications").await.remove(0);
    assert_eq!(
        [field(&told, "text"), field(&told, "path")],
        ["rm -r build".into(), format!("t/{}", task.id)]
    );
    while tab.next().await.unwrap().data["id"] != told["id"] {}

    task.answer(&approval, json!({"decision": "once"})).await.expect(200);
    task.once_it_is("in_review").await;
    assert_eq!(
        [unread(&ann).await, unread(&bob).await, unread(&eve).await].concat(),
        ["Ready for review: Tidy"]
    );
    ann.patch(&format!("/tasks/{}", task.id), json!({"reviewer_id": eve.id})).await.expect(200);
    assert_eq!((unread(&bob).await.len(), unread(&eve).await.len()), (0, 1));
    task.move_to("done").await.expect(200);
    assert!(unread(&eve).await.is_empty());

    let comment = async |text: &str| created(&ann, &task.path("/comments"), json!({"text": text})).await;
    let withdrawn = comment("@bob, never mind").await;
    ann.delete(&task.path(&format!("/comments/{withdrawn}"))).await.expect(204);
    eve.put("/me/notifications", json!({"choices": [{"kind": "mention", "channels": []}]})).await.expect(200);
    comment("@ann @bob @eve, have a look").await;
    assert_eq!(
        [unread(&ann).await, unread(&bob).await, unread(&eve).await].concat(),
        ["ann mentioned you in Tidy"]
    );
    bob.put(&task.path("/read"), json!({})).await.expect(204);
    assert!(unread(&bob).await.is_empty());
    comment("@bob again").await;
    bob.post("/notifications/read", json!({})).await.expect(204);
    assert!(unread(&bob).await.is_empty());
}

#[tokio::test]
async fn an_owner_hears_what_someone_else_has_made_of_their_task_while_it_holds() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let new = json!({"title": "Tidy", "text": "Hello", "project_id": shared, "reviewer_id": bob.id});
    let task = Chat::of_task(&ann, new).await;
    task.once_it_is("in_review").await;
    let path = format!("/tasks/{}", task.id);

    for (person, patch, told) in [
        (&bob, json!({"status": "done"}), &["Accepted by bob: Tidy"][..]),
        (&bob, json!({"reviewer_id": ann.id}), &["Accepted by bob: Tidy"]),
        (&bob, json!({"reviewer_id": bob.id, "status": "in_review"}), &["Reopened by bob: Tidy"]),
        (&bob, json!({"status": "backlog"}), &["Sent back by bob: Tidy"]),
        (&bob, json!({"status": "in_review"}), &[]),
        (&ann, json!({"status": "done"}), &[]),
    ] {
        person.patch(&path, patch.clone()).await.expect(200);
        assert_eq!(unread(&ann).await, told, "{patch}");
    }
    assert!(unread(&bob).await.is_empty());

    task.move_to("in_review").await.expect(200);
    let before = items(&ann, "/notifications").await.len();
    bob.post(&task.path("/messages"), json!({"text": "Thanks"})).await.expect(202);
    task.once_it_is("in_review").await;
    bob.post(&format!("{path}/request-changes"), json!({"note": "Shorter"})).await.expect(202);
    let all = items(&ann, "/notifications").await;
    assert_eq!((all.len(), &all[0]["title"]), (before + 1, &json!("Sent back by bob: Tidy")));
}

#[tokio::test]
async fn a_budget_warns_once_when_it_runs_low_and_once_when_it_is_used_up() {
    let stack = stack().env("STOA_LEASE_SECONDS", 3).start().await;
    let (admin, ann, _second) = (stack.admin().await, stack.member("ann").await, stack.worker().await);
    price_calls_at_a_dime(&admin).await;
    admin.put(&format!("/budgets/{}", ann.id), json!({"monthly_limit": 0.12})).await.expect(200);
    let chat = Chat::of(&ann).await;
    for count in 1..=2 {
        chat.ask("Hello").await;
        eventually("a warning", || async {
            (items(&ann, "/notifications").await.len() >= count).then_some(())
        })
        .await;
    }
    assert_eq!(
        [unread(&ann).await, unread(&admin).await],
        [["A budget is used up", "A budget is running low"]; 2]
    );
}

#[tokio::test]
async fn a_silent_reply_sends_nothing() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    created(&ann, "/me/webhooks", json!({"url": stack.url()})).await;
    let firing = Schedule::of(&ann, MUCH_LATER, Script::new().say(" [SILENT]\n")).await.run().await;

    assert_eq!([&firing["status"], &firing["delivery"]], ["succeeded", "silent"]);
    assert_eq!(
        [items(&ann, "/notifications").await, items(&ann, "/me/deliveries").await].concat(),
        [Value::Null; 0]
    );
}
