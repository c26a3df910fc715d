//! The activity log.

use serde_json::json;
use stoa_testkit::{Client, field};

use crate::support::*;

async fn actions(reader: &Client, query: &str) -> Vec<String> {
    each(&items(reader, &format!("/activity?{query}")).await, "action").into_iter().rev().collect()
}

#[tokio::test]
async fn the_log_has_who_did_what_and_nothing_that_was_said() {
    let stack = stack().start().await;
    let (admin, ann, bob) = (stack.admin().await, stack.member("ann").await, stack.member("bob").await);
    stack.anonymous().post("/auth/login", json!({"email": ann.email, "password": "wrong"})).await.expect(401);
    stack
        .anonymous()
        .post("/auth/login", json!({"email": "private words", "password": "wrong"}))
        .await
        .expect(401);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let key = created(&ann, "/api-keys", json!({"name": "=deploy"})).await;
    ann.delete(&format!("/api-keys/{key}")).await.expect(204);
    let chat = Chat::with(&bob, json!({"project_id": shared, "title": "private words"})).await;
    let run = chat.send(terminal("rm -r private words")).await;
    chat.answer(&chat.approval().await, json!({"decision": "always", "note": "private words"}))
        .await
        .expect(200);
    chat.reply(&run).await;
    ann.put(&format!("/workspaces/{}/secrets/TOKEN", chat.workspace), json!({"value": "private words"}))
        .await
        .expect(200);
    bob.delete(&chat.path("")).await.expect(204);
    bob.delete(&format!("/projects/{shared}")).await.expect(403);
    admin.patch("/team/settings", json!({"effort": "low"})).await.expect(200);

    let in_project = ["project_created", "member_set", "approval_answered", "secret_set", "deleted"];
    assert_eq!(actions(&admin, &format!("project_id={shared}")).await, in_project);
    assert_eq!(actions(&ann, &format!("project_id={shared}")).await, in_project);
    assert_eq!(
        actions(&bob, "").await,
        ["user_added", "signed_in", "member_set", "approval_answered", "deleted"]
    );
    assert_eq!(actions(&admin, "category=key&q=DEPLOY").await, ["key_created", "key_revoked"]);
    assert_eq!(
        actions(&admin, &format!("category=settings&actor_id={}", admin.id)).await,
        ["settings_changed"]
    );
    let refused = items(&ann, "/activity?q=refused").await;
    assert_eq!(each(&refused, "address"), ["127.0.0.1"]);
    assert_eq!(
        actions(&admin, &format!("since={}&category=sign_in", field(&refused[0], "at"))).await,
        ["sign_in_refused"; 2]
    );

    admin.delete(&format!("/users/{}", bob.id)).await.expect(204);
    ann.delete(&format!("/projects/{shared}")).await.expect(204);
    let export = admin.get("/activity/export").await.text();
    assert_eq!(export.lines().count(), items(&admin, "/activity").await.len() + 1);
    assert_has(
        &export,
        r#""bob","approval","approval_answered","Allowed for a workspace: delete folders with all that is in them","Shared""#,
    );
    assert!(!export.contains("private"), "{export}");

    let database = stack.database().await;
    for statement in ["UPDATE activity SET summary = ''", "DELETE FROM activity", "TRUNCATE activity"] {
        assert_has(&sqlx::query(statement).execute(&database).await.unwrap_err().to_string(), "append-only");
    }
}
