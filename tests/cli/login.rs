//! Signing in, and staying signed in.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use stoa_testkit::field;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;

#[tokio::test]
async fn a_person_signs_in_runs_and_looks_back() {
    let stack = stack().start().await;
    assert!(stoa(&stack, &["session", "list"]).await.err.contains("stoa login"));
    assert_eq!(log_in(&stack, "wrong").await.code, Some(3));
    assert_eq!(log_in(&stack, ADMIN_PASSWORD).await.code, Some(0));

    // As if the access token had expired.
    let file = stack.home().join(".config/stoa/login.json");
    let mut login: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    login["access_token"] = json!("expired");
    std::fs::write(&file, login.to_string()).unwrap();
    let script = terminal(r"printf 'a\033[2Jb'").say("Done \u{1b}]0;title\u{7}\u{9b}.");
    let run = stoa(&stack, &["run", &format!("Tidy \u{1b}[31m up\n{script}")]).await;
    assert_eq!((run.code, run.out.as_str()), (Some(0), "Done ␛]0;title␇\u{fffd}.\n"));
    assert!(run.err.starts_with("→ terminal printf"), "{}", run.err);
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let listed: Value =
        serde_json::from_str(&stoa(&stack, &["session", "list", "--json"]).await.out).unwrap();
    let id = field(&listed["items"][0], "id");
    let table = stoa(&stack, &["session", "list"]).await.out;
    let (shown, as_json) = (
        stoa(&stack, &["session", "show", &id]).await.out,
        stoa(&stack, &["session", "show", &id, "--json"]).await.out,
    );
    assert!(
        table.contains(&id) && table.contains("Tidy ␛[31m up") && shown.contains("a␛[2Jb"),
        "{table}{shown}"
    );
    assert!(![&table, &shown, &as_json].iter().any(|printed| printed.contains(['\u{1b}', '\u{9b}'])));
    assert_eq!(
        serde_json::from_str::<Value>(&as_json).unwrap()["messages"][3]["text"],
        "Done \u{1b}]0;title\u{7}\u{9b}."
    );

    assert_eq!(stoa(&stack, &["logout"]).await.code, Some(0));
    assert_eq!(stoa(&stack, &["session", "list"]).await.code, Some(3));
}

#[tokio::test]
async fn a_terminal_is_signed_in_from_a_browser() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let mut login = start(&mut stack.command(), &["login", "--browser", "--url", &stack.url()]);
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines();
    let mut next_line = async || within("the code", lines.next_line()).await.unwrap().unwrap();
    assert_has(&next_line().await, &format!("{}/device", stack.url()));
    next_line().await;

    let typed = next_line().await.to_lowercase().replace('-', " ");
    ann.post("/auth/device/approve", json!({"user_code": typed})).await.expect(204);

    assert_has(&finish(login).await.text(), &ann.email);
    assert_eq!(stoa(&stack, &["whoami", "--json"]).await.json()["id"], ann.id);
}

#[tokio::test]
async fn a_code_signs_in_one_person_once_and_cannot_be_guessed_at() {
    let stack = stack().start().await;
    let (ann, bob, anyone) = (stack.member("ann").await, stack.member("bob").await, stack.anonymous());
    let codes = anyone.post("/auth/device", json!({})).await.expect(200);
    let claim = async |code: &Value| anyone.post("/auth/device/token", json!({"device_code": code})).await;
    let approval = json!({"user_code": codes["user_code"]});
    assert_eq!(claim(&codes["device_code"]).await.status, 202);

    ann.post("/auth/device/approve", approval.clone()).await.expect(204);
    bob.post("/auth/device/approve", approval.clone()).await.problem(404, "not_found");
    claim(&codes["user_code"]).await.problem(401, "invalid_token");
    assert_eq!(claim(&codes["device_code"]).await.expect(200)["user"]["id"], ann.id);
    claim(&codes["device_code"]).await.problem(401, "invalid_token");

    for _ in 1..20 {
        bob.post("/auth/device/approve", approval.clone()).await.problem(404, "not_found");
    }
    bob.post("/auth/device/approve", approval).await.problem(429, "too_many_attempts");
}

#[tokio::test]
async fn exit_codes_tell_failures_apart() {
    let stack = signed_in().await;
    let unknown = uuid::Uuid::now_v7().to_string();
    assert_eq!(stoa(&stack, &["session", "show", "nonsense"]).await.code, Some(2));
    assert_eq!(stoa(&stack, &["session", "show", &unknown]).await.code, Some(4));
    assert_eq!(stoa(&stack, &["run", "--model", "nonesuch", "Hello"]).await.code, Some(4));
    assert_has(&stoa(&stack, &["tui"]).await.err, "needs a terminal");
    assert_has(&stoa(&stack, &["completions", "zsh"]).await.text(), "--detach");

    stack.up().terminate().await;
    let unanswered = stoa(&stack, &["inbox"]).await;
    assert_eq!(unanswered.code, Some(5));
    assert_has(&unanswered.err, &format!("cannot reach {}", stack.url()));
}
