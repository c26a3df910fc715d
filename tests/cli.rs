//! The client commands.

use std::os::unix::fs::PermissionsExt;
use std::process::{Output, Stdio};

use serde_json::{Value, json};
use stoa_testkit::{ADMIN_EMAIL, ADMIN_PASSWORD, Script, Stack, field, token_text, within};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::support::*;

struct Done {
    code: Option<i32>,
    out: String,
    err: String,
}

fn start(command: &mut Command, arguments: &[&str]) -> Child {
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

async fn finish(child: Child) -> Done {
    let Output { status, stdout, stderr } = within("the command", child.wait_with_output()).await.unwrap();
    Done {
        code: status.code(),
        out: String::from_utf8(stdout).unwrap(),
        err: String::from_utf8(stderr).unwrap(),
    }
}

async fn stoa(stack: &Stack, arguments: &[&str]) -> Done {
    finish(start(&mut stack.command(), arguments)).await
}

async fn log_in(stack: &Stack, password: &str) -> Done {
    let mut child = start(&mut stack.command(), &["login", "--url", &stack.url(), "--email", ADMIN_EMAIL]);
    child.stdin.take().unwrap().write_all(format!("{password}\r\n").as_bytes()).await.unwrap();
    finish(child).await
}

async fn read_first_token(child: &mut Child) {
    let mut token = [0; 2];
    within("the first token", child.stdout.as_mut().unwrap().read_exact(&mut token)).await.unwrap();
    assert_eq!(&token, b"t0");
}

#[tokio::test]
async fn a_person_signs_in_runs_and_looks_back() {
    let stack = stack().start().await;
    assert!(stoa(&stack, &["session", "list"]).await.err.contains("stoa login"));
    assert_eq!(log_in(&stack, "wrong").await.code, Some(1));
    assert_eq!(log_in(&stack, ADMIN_PASSWORD).await.code, Some(0));

    // As if the access token had expired.
    let file = stack.data_dir().with_file_name("home").join(".config/stoa/login.json");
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
    assert_eq!(stoa(&stack, &["session", "list"]).await.code, Some(1));
}

#[tokio::test]
async fn a_script_gets_json_and_an_exit_code() {
    let stack = stack().start().await;
    let key = stack.admin().await.new_api_key().await;
    let run = |arguments: &[&str]| {
        finish(start(stack.command().env("STOA_URL", stack.url()).env("STOA_TOKEN", &key), arguments))
    };

    let done = run(&["run", "--json", &Script::new().say("Yes.").to_string()]).await;
    let answer: Value = serde_json::from_str(&done.out).unwrap();
    assert_eq!(
        (done.code, &answer["status"], &answer["text"]),
        (Some(0), &json!("succeeded"), &json!("Yes."))
    );

    stack.model.enqueue_raw(400, &[], r#"{"error": {"message": "No such model."}}"#);
    let failed = run(&["run", "--session", &field(&answer, "session_id"), "again"]).await;
    assert!(failed.code == Some(1) && failed.out.is_empty() && failed.err.contains("No such model."));
    let shown = run(&["session", "show", &field(&answer, "session_id")]).await.out;
    assert!(
        shown.lines().last().is_some_and(|line| line.contains("failed") && line.contains("No such model.")),
        "{shown}"
    );
}

#[tokio::test]
async fn a_run_is_printed_once_through_a_takeover_and_ctrl_c_cancels() {
    let stack = stack_with_short_leases().start().await;
    log_in(&stack, ADMIN_PASSWORD).await;
    let worker = stack.worker().await;
    let script = Script::new().tokens(20).hold_after(5).to_string();

    let mut interrupted = start(&mut stack.command(), &["run", &script]);
    read_first_token(&mut interrupted).await;
    let pid = rustix::process::Pid::from_raw(interrupted.id().unwrap().cast_signed()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
    assert_eq!(finish(interrupted).await.code, Some(130));
    stack.model.wait_for_open_streams(0).await;

    let mut taken_over = start(&mut stack.command(), &["run", &script]);
    read_first_token(&mut taken_over).await;
    worker.kill();
    stack.model.release();
    stack.worker().await;
    let done = finish(taken_over).await;
    assert_eq!((done.code, format!("t0{}", done.out)), (Some(0), token_text(20) + "\n"));
}

#[tokio::test]
async fn a_task_is_added_listed_shown_and_moved() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    log_in(&stack, ADMIN_PASSWORD).await;
    project(&admin, &[]).await;
    let text = format!("Greet \x1b[2J\n{}", terminal("echo hello > greeting; exit 3").say("Greeted."));

    let added = stoa(&stack, &["task", "add", "--project", "shared", "--backlog", "--json", &text]).await;
    let id = field(&serde_json::from_str(&added.out).unwrap(), "id");
    assert_has(&stoa(&stack, &["task", "move", &id, "review"]).await.err, "Only a run that succeeds");
    assert_has(&stoa(&stack, &["task", "move", &id, "In progress"]).await.out, "in_progress");
    let chat = Chat { person: admin, id: id.clone(), workspace: String::new() };
    chat.once_it_is("in_review").await;

    let listed = stoa(&stack, &["task", "list", "--status", "in_review"]).await.out;
    assert!(
        listed.contains(&id)
            && listed.contains("unknown")
            && listed.contains("Greeted.")
            && !listed.contains('\x1b')
    );
    let shown = stoa(&stack, &["task", "show", &id, "--diff"]).await.out;
    for part in ["[exit 3]", "greeting  +1 -0", "\n+hello\n"] {
        assert_has(&shown, part);
    }
    stoa(&stack, &["task", "move", &id, "in_progress", "--note", "Louder."]).await;
    assert_eq!(chat.once_it_is("in_review").await["round"], 2);
    assert_eq!(stoa(&stack, &["task", "move", &id, "done"]).await.code, Some(0));
    assert_eq!(chat.task().await["status"], "done");
    assert_has(&stoa(&stack, &["task", "add", "--project", "nonesuch", "Text"]).await.err, "nonesuch");
}

#[tokio::test]
async fn a_schedule_is_managed_by_its_name() {
    let stack = stack().start().await;
    log_in(&stack, ADMIN_PASSWORD).await;
    let schedule = async |arguments: &[&str]| stoa(&stack, &[&["schedule"], arguments].concat()).await;

    let added =
        schedule(&["add", "2099-01-01 9am", "Say", "hello", "--name", "Hi", "--timezone", "Asia/Tokyo"])
            .await;
    assert_has(&added.out, "Next: Thursday 1 January 2099 at 09:00");
    let refused = schedule(&["edit", "hi", "--when", "every day at 7"]).await;
    assert_eq!(refused.code, Some(1));
    assert_has(&refused.err, "morning or evening");
    let edited = schedule(&["edit", "hi", "--when", MUCH_LATER, "--keep-days", "0", "--json"]).await;
    let edited: Value = edited.out.parse().unwrap();
    assert_eq!((&edited["prompt"], &edited["keep_days"]), (&json!("Say hello"), &Value::Null));
    assert_has(&schedule(&["pause", "hi"]).await.out, "It is paused.");
    let fired: Value = schedule(&["run", "hi", "please", "--json"]).await.out.parse().unwrap();
    stack.admin().await.wait_for_run(&field(&fired, "run_id")).await;
    assert_has(&schedule(&["show", "hi"]).await.out, "Hello from the scripted model.");
    schedule(&["resume", &field(&edited, "id")]).await;
    assert_has(&schedule(&["list"]).await.out, "Asia/Tokyo  succeeded");
    assert_has(&schedule(&["preview", "weekdays", "at", "7:05"]).await.out, "Every weekday at 07:05 (UTC)");
    schedule(&["delete", "hi"]).await;
    assert_has(&schedule(&["list"]).await.err, "No schedules.");
}
