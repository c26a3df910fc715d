//! `stoa run`.

use serde_json::json;
use stoa_testkit::{Script, field, token_text};
use tokio::io::AsyncReadExt;

use super::*;

async fn read_first_token(child: &mut Child) {
    let mut token = [0; 2];
    within("the first token", child.stdout.as_mut().unwrap().read_exact(&mut token)).await.unwrap();
    assert_eq!(&token, b"t0");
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
async fn a_pipe_files_and_choices_go_with_the_prompt() {
    let stack = signed_in().await;
    let admin = stack.admin().await;
    let profile = created(&admin, "/profiles", json!({"name": "Terse"})).await;
    let file = stack.home().join("notes & more.txt");
    std::fs::write(&file, "Notes").unwrap();
    let choices = ["--profile", "terse", "--model", "scripted", "--attach", file.to_str().unwrap()];

    let piped = "\u{feff}one\r\ntwo\r\n";
    let run = pipe(&stack, piped, &[&["run", "--json", "Sum", "up"], &choices[..]].concat()).await.json();

    let id = field(&run, "session_id");
    let first = admin.messages(&id).await.remove(0);
    assert_eq!(first["text"], "Sum up\n\none\ntwo");
    assert_eq!(first["attachments"][0]["name"], "notes & more.txt");
    assert_eq!(admin.get(&format!("/sessions/{id}")).await.expect(200)["profile_id"], profile);

    // What is piped is never a command.
    assert_eq!(pipe(&stack, "/clear", &["run", "--continue", "--json"]).await.json()["session_id"], id);
    assert_eq!(admin.messages(&id).await[2]["text"], "/clear");
    assert_has(&pipe(&stack, b"\x89PNG\0\0\0\0", &["run", "Look"]).await.err, "--attach");
    assert_has(&stoa(&stack, &["run", "--attach", "missing.txt", "Look"]).await.err, "missing.txt");
    assert_eq!(items(&admin, "/sessions").await.len(), 1);
}

#[tokio::test]
async fn a_detached_run_goes_on_and_is_approved_and_watched_later() {
    let stack = signed_in().await;
    let script = terminal("rm -rf build").say("Cleaned.").to_string();
    let id = field(&stoa(&stack, &["run", "--detach", "--json", &script]).await.json(), "session_id");
    let chat = Chat { person: stack.admin().await, id, workspace: String::new() };
    let approval = field(&chat.approval().await, "id");

    assert_has(&stoa(&stack, &["inbox"]).await.text(), &approval);
    assert_has(&stoa(&stack, &["inbox", "show", &approval]).await.text(), "rm -rf build");
    stoa(&stack, &["approve", &approval]).await.text();

    assert_eq!(stoa(&stack, &["session", "watch", &chat.id]).await.text(), "Cleaned.\n");
    assert_eq!(stoa(&stack, &["deny", &approval]).await.code, Some(1));
}

#[tokio::test]
async fn a_terminal_is_asked_even_behind_a_pipe() {
    let stack = signed_in().await;
    let question = json!({"question": "Which colour?", "choices": ["Red", "Blue"]});
    let script = terminal("rm -rf build").call("clarify", question).echo_result().to_string();
    let tmux = on_a_terminal(&stack, r#"printf %s "$PROMPT" | "$STOA" run Tidy"#, &script).await;

    assert_has(&tmux.wait_for("Allow it?").await, "rm -rf build");
    tmux.press(&["y", "Enter"]).await;
    assert_has(&tmux.wait_for("Your answer:").await, "2. Blue");
    tmux.press(&["2", "Enter"]).await;

    tmux.wait_for("ended with 0").await;
    let results = bodies(&stack).into_iter().flat_map(|body| body["messages"].as_array().unwrap().clone());
    let answer = field(&results.rev().find(|it| it["role"] == "tool").unwrap(), "content");
    assert!(answer.contains("Blue") && !answer.contains("Red"), "{answer}");
}

#[tokio::test]
async fn a_run_is_printed_once_through_a_lost_connection() {
    let stack = signed_in().await;
    let (api, key) = (stack.api().await, stack.admin().await.new_api_key().await);
    let (url, script) = (api.url(), Script::new().tokens(20).hold_after(5).to_string());
    let mut run = start(stack.command().env("STOA_URL", &url).env("STOA_TOKEN", key), &["run", &script]);
    read_first_token(&mut run).await;

    api.kill();
    stack.model.release();
    stack.api_with(&[("STOA_LISTEN", url.trim_start_matches("http://"))]).await;

    assert_eq!(format!("t0{}", finish(run).await.text()), token_text(20) + "\n");
}
