//! Joining, resetting a password, and losing access.

use serde_json::{Value, json};
use stoa_testkit::{ADMIN_EMAIL, Answer, Client, Method, Stack, field, within};

use crate::support::*;

async fn log_in(stack: &Stack, person: &Client) -> Answer {
    stack.anonymous().post("/auth/login", json!({"email": person.email, "password": person.password})).await
}

fn joining(link: &Value, email: &str) -> Value {
    json!({"token": link["token"], "name": "New", "email": email, "password": "a long password"})
}

#[tokio::test]
async fn an_invitation_admits_one_person_as_it_says() {
    let stack = stack().no_worker().env("STOA_PUBLIC_URL", "https://example.com/stoa/").start().await;
    let (admin, visitor) = (stack.admin().await, stack.anonymous());
    let shared = project(&admin, &[]).await;
    let invite = async |new: Value| admin.post("/invitations", new).await.expect(201);
    let link =
        invite(json!({"email": " New@Example.com", "project_id": shared, "project_role": "viewer"})).await;
    assert_eq!(link["url"], format!("https://example.com/stoa/invite/{}", field(&link, "token")));
    let details = visitor.post("/auth/link", json!({"token": link["token"]})).await.expect(200);
    assert_eq!(details, json!({"email": "new@example.com", "invited_by": "Admin"}));

    let joined = visitor.post("/auth/join", joining(&link, "other@example.com")).await.expect(200);

    assert_eq!([&joined["user"]["email"], &joined["user"]["role"]], ["new@example.com", "member"]);
    assert_eq!(
        items(&visitor.with_token(&field(&joined, "access_token")), "/projects").await[0]["role"],
        "viewer"
    );
    visitor.post("/auth/join", joining(&link, "")).await.problem(403, "wrong_link");
    admin.post("/invitations", json!({"email": "new@example.com"})).await.problem(409, "email_taken");

    let open = invite(json!({})).await;
    visitor.post("/auth/join", joining(&open, ADMIN_EMAIL)).await.problem(409, "email_taken");
    let racing =
        ["a@example.com", "b@example.com"].map(|email| visitor.post("/auth/join", joining(&open, email)));
    assert_eq!(futures::future::join_all(racing).await.iter().filter(|it| it.status == 200).count(), 1);

    let (revoked, expired) = (invite(json!({})).await, invite(json!({})).await);
    admin.delete(&format!("/invitations/{}", field(&revoked, "id"))).await.expect(204);
    sqlx::query("UPDATE invitations SET expires_at = now()").execute(&stack.database().await).await.unwrap();
    for dead in [&revoked, &expired] {
        visitor.post("/auth/join", joining(dead, "c@example.com")).await.problem(403, "wrong_link");
    }
    Answer::of(visitor.request(Method::GET, &format!("/stoa/invite/{}", field(&link, "token")))).await;
    assert!(!stack.up().logs().contains(&field(&link, "token")));
}

#[tokio::test]
async fn a_password_is_reset_by_an_admins_link_or_on_the_command_line() {
    let stack = stack().no_worker().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let reset = |token: &str| reset_with(&stack, json!({"token": token, "password": "a new password"}));
    let path = format!("/users/{}/password-reset", ann.id);
    let (replaced, link) =
        (admin.post(&path, json!({})).await.expect(201), admin.post(&path, json!({})).await.expect(201));

    reset(&field(&replaced, "token")).await.problem(403, "wrong_link");
    reset(&field(&link, "token")).await.expect(200);

    reset(&field(&link, "token")).await.problem(403, "wrong_link");
    ann.get("/me").await.problem(401, "invalid_token");
    log_in(&stack, &ann).await.problem(401, "wrong_credentials");
    stack.anonymous().sign_in(&ann.email, "a new password").await;

    let mut command = stack.command();
    command.env("STOA_DATA_DIR", stack.data_dir()).args(["reset-password", &ADMIN_EMAIL.to_uppercase()]);
    let printed = String::from_utf8(within("the command", command.output()).await.unwrap().stdout).unwrap();
    let signed_in = reset(printed.split_once("/reset/").unwrap().1).await.expect(200);
    assert_eq!(signed_in["user"]["email"], ADMIN_EMAIL);
}

async fn reset_with(stack: &Stack, reset: Value) -> Answer {
    stack.anonymous().post("/auth/password-reset", reset).await
}

#[tokio::test]
async fn disabling_ends_tokens_keys_streams_and_runs_on_every_replica() {
    let stack = stack().env("STOA_LEASE_SECONDS", 600).start().await;
    let (admin, ann, bob, replica) =
        (stack.admin().await, stack.member("ann").await, stack.member("bob").await, stack.api().await);
    let chat = Chat::with(&ann, json!({"project_id": project(&bob, &[(&ann, "editor")]).await})).await;
    let runs = [chat.keep_busy().await, chat.send(terminal("touch queued")).await];
    let (pid, key) =
        (chat.wait_for_file("started").await, ann.with_token(&ann.new_api_key().await).via(&replica));
    let mut stream = key.events("/events", None).await;
    let path = format!("/users/{}", ann.id);

    assert_eq!(admin.patch(&path, json!({"disabled": true})).await.expect(200)["status"], "disabled");

    stream.rest().await;
    wait_until_dead(&pid).await;
    for run in &runs {
        assert_eq!(bob.wait_for_run(run).await["status"], "cancelled");
    }
    log_in(&stack, &ann).await.problem(403, "disabled");
    admin.patch(&path, json!({"disabled": false})).await.expect(200);
    for old in [&ann.via(&replica), &key] {
        old.get("/me").await.problem(401, "invalid_token");
    }
    log_in(&stack, &ann).await.expect(200);
}

#[tokio::test]
async fn leaving_a_project_ends_ones_runs_there_and_hands_ones_tasks_over() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let (task, own) = (
        Chat::of_task(&bob, json!({"text": "Text", "project_id": shared, "status": "backlog"})).await,
        Chat::of(&bob).await,
    );
    let (there, elsewhere) = (task.keep_busy().await, own.keep_busy().await);

    ann.put(&format!("/projects/{shared}/members/{}", bob.id), json!({"role": "viewer"})).await.expect(200);

    assert_eq!(ann.wait_for_run(&there).await["status"], "cancelled");
    assert_eq!(task.task().await["owner_id"], ann.id);
    ann.patch(&format!("/tasks/{}", task.id), json!({"reviewer_id": bob.id}))
        .await
        .problem(422, "invalid_field");
    own.write("go", "").await;
    own.reply(&elsewhere).await;
}

#[tokio::test]
async fn removing_someone_deletes_their_own_and_keeps_what_they_shared() {
    let stack = stack().start().await;
    let (admin, ann, bob) = (stack.admin().await, stack.member("ann").await, stack.member("bob").await);
    let (shared, alone) = (project(&ann, &[(&bob, "editor")]).await, project(&ann, &[]).await);
    let (kept, private) = (Chat::with(&ann, json!({"project_id": shared})).await, Chat::of(&ann).await);
    kept.ask("For everyone.").await;
    let folder = private.shell("pwd").await;
    let profile = created(&ann, "/profiles", json!({"name": "own"})).await;
    created(&ann, "/memories", json!({"target": "user", "text": "Private.", "profile_id": profile})).await;
    private.keep_busy().await;
    let pid = private.wait_for_file("started").await;
    Chat::with(&ann, json!({"project_id": alone})).await.keep_busy().await;

    admin.delete(&format!("/users/{}", ann.id)).await.expect(204);

    wait_until_dead(&pid).await;
    ann.get("/me").await.problem(401, "invalid_token");
    assert_eq!(items(&bob, "/projects").await[0]["role"], "owner");
    assert_eq!(bob.messages(&kept.id).await[0]["author_id"], ann.id);
    let left = "SELECT (SELECT count(*) FROM sessions) || ' ' || (SELECT count(*) FROM projects) || ' ' || (SELECT count(*) FROM memories)";
    assert_eq!(
        sqlx::query_scalar::<_, String>(left).fetch_one(&stack.database().await).await.unwrap(),
        "1 1 0"
    );
    assert!(!std::path::Path::new(folder.trim()).exists());
    assert_eq!(each(&items(&bob, "/users").await, "name"), ["Admin", "bob"]);
    assert_eq!(
        each(&items(&bob, "/users?with_removed=true").await, "status"),
        ["active", "removed", "active"]
    );
    assert_ne!(stack.member("ann").await.id, ann.id);
}

#[tokio::test]
async fn the_last_admin_stays_even_when_two_go_for_each_other() {
    let stack = stack().no_worker().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let (admins, anns) = (format!("/users/{}", admin.id), format!("/users/{}", ann.id));
    admin.delete(&admins).await.problem(409, "last_admin");
    admin.patch(&admins, json!({"disabled": true})).await.problem(409, "last_admin");
    admin.patch(&anns, json!({"role": "admin"})).await.expect(200);

    let answers = tokio::join!(admin.delete(&anns), ann.delete(&admins));

    assert_eq!([answers.0.status, answers.1.status].iter().filter(|status| **status == 204).count(), 1);
}
