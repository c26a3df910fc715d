//! Subagents.

use serde_json::{Value, json};
use stoa_testkit::{Script, eventually, field};

use crate::support::*;

fn delegating(tasks: &[(&str, Script)]) -> Script {
    let tasks: Vec<Value> =
        tasks.iter().map(|(title, it)| json!({"goal": format!("{title}\n{it}")})).collect();
    Script::new().call("delegate_task", json!({"tasks": tasks})).echo_result()
}

async fn subagents(chat: &Chat, session_id: &str) -> Vec<Value> {
    items(&chat.person, &format!("/sessions/{session_id}/subagents")).await
}

/// Leaves its name in a file of that name, and stays in the command.
fn stuck(name: &str) -> Script {
    terminal(&format!("echo $$ >> {name}; sleep 600")).echo_result()
}

#[tokio::test]
async fn subagents_work_side_by_side_and_report_to_a_parent_that_holds_no_worker() {
    let stack = stack().env("STOA_WORKER_CONCURRENCY", 2).env("STOA_RUNS_PER_USER", 2).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.ask("An earlier remark.").await;
    let meeting = |own: &str, other: &str| {
        terminal(&format!("touch {own}; until [ -e {other} ]; do sleep 0.05; done"))
            .say(&format!("Met {other}."))
    };

    let report = chat.ask(delegating(&[("Left", meeting("a", "b")), ("Right", meeting("b", "a"))])).await;

    assert_eq!(report, "## Subagent 1 (done)\nMet b.\n\n## Subagent 2 (done)\nMet a.");
    let rows = subagents(&chat, &chat.id).await;
    assert_eq!(each(&rows, "title"), ["Left", "Right"]);
    assert_eq!((&rows[0]["step"]["name"], &rows[0]["tokens"]), (&json!("terminal"), &json!(240)));
    let child = field(&rows[0], "session_id");
    assert_eq!(each(&chat.person.messages(&child).await, "role"), ["user", "assistant", "tool", "assistant"]);
    let sent = chat.person.post(&format!("/sessions/{child}/messages"), json!({"text": "Hello"})).await;
    sent.problem(409, "subagent");
    assert_eq!(each(&items(&chat.person, "/sessions").await, "id"), std::slice::from_ref(&chat.id));

    let requests = bodies(&stack);
    assert_has(&field(&requests[0]["messages"][0], "content"), "Delegate when");
    assert!(!requests[2].to_string().contains("earlier remark"));
    assert!(!offered(&requests[2]).iter().any(|name| name == "clarify" || name == "memory"));

    chat.person.delete(&chat.path("")).await.expect(204);
    chat.person.get(&format!("/sessions/{child}")).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_tree_outlives_every_worker_and_nothing_in_it_runs_twice() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let workers = [stack.worker().await, stack.worker().await];
    let risky = terminal("echo once >> d; rm -rf build").say("Cleaned.");
    let branch = delegating(&[("Leaf", stuck("b")), ("Asking", risky)]);
    let quick = terminal("echo once >> c").say("Quick.");
    let run = chat.send(delegating(&[("Twig", stuck("a")), ("Branch", branch), ("Quick", quick)])).await;

    let approval = chat.approval().await;
    for file in ["a", "b", "c"] {
        chat.wait_for_file(file).await;
    }
    workers.iter().for_each(stoa_testkit::Process::kill);
    stack.wipe_redis().await;
    assert_eq!((&approval["session_id"], &approval["subagent_title"]), (&json!(chat.id), &json!("Asking")));
    assert_eq!(chat.session().await["needs_answer"], true);
    chat.answer(&approval, json!({"decision": "once"})).await.expect(200);
    stack.worker().await;

    let report = chat.reply(&run).await;
    assert_eq!(
        (report.matches("(done)").count(), report.matches("Outcome unknown").count()),
        (5, 2),
        "{report}"
    );
    for file in ["a", "b", "c", "d"] {
        assert_eq!(chat.read(file).await.unwrap().lines().count(), 1, "{file}");
    }
    assert_eq!(items(&chat.person, "/sessions?kind=subagent").await.len(), 5);
    assert_eq!(chat.roles().await, ["user", "assistant", "tool", "assistant"]);
}

#[tokio::test]
async fn cancelling_the_parent_cancels_the_whole_tree() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let branch = delegating(&[("Leaf", stuck("b")), ("Asking", terminal("touch c; rm -rf build"))]);
    let run = chat.send(delegating(&[("Twig", stuck("a")), ("Branch", branch)])).await;
    let pids = chat.wait_for_file("a").await + &chat.wait_for_file("b").await;
    chat.approval().await;

    chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);

    assert_eq!(chat.person.wait_for_run(&run).await["status"], "cancelled");
    wait_until_dead(&pids).await;
    let children = subagents(&chat, &chat.id).await;
    let grandchildren = subagents(&chat, &field(&children[1], "session_id")).await;
    assert_eq!(each(&[children, grandchildren].concat(), "status"), ["cancelled"; 4]);
    assert!(items(&chat.person, "/approvals").await.is_empty() && chat.read("c").await.is_none());
    assert_eq!(chat.ask(Script::new().say("Ready.")).await, "Ready.");
}

#[tokio::test]
async fn a_subagent_that_is_stopped_or_fails_is_reported_and_the_others_count() {
    let stack = stack().env("STOA_MAX_STEPS", 3).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let tasks =
        [("Slow", stuck("a")), ("Looping", terminal("true").forever()), ("Fine", Script::new().say("Fine."))];
    let run = chat.send(delegating(&tasks)).await;
    chat.wait_for_file("a").await;
    let slow = eventually("a row", || async { subagents(&chat, &chat.id).await.into_iter().next() }).await;

    chat.person.post(&format!("/runs/{}/cancel", field(&slow, "run_id")), json!({})).await.expect(200);

    let report = chat.reply(&run).await;
    for part in ["1 (stopped by a person)", "2 (failed: The run reached its limit", "3 (done)\nFine."] {
        assert_has(&report, part);
    }
}

#[tokio::test]
async fn a_toolset_that_is_switched_off_is_off_for_subagents_that_have_yet_to_start() {
    let stack = stack().env("STOA_RUNS_PER_USER", 1).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat
        .send(delegating(&[("Slow", Script::new().hold_after(0)), ("Next", terminal("true").echo_result())]))
        .await;
    stack.model.wait_for_held(1).await;

    chat.notice("/tools off terminal").await;
    stack.model.release();

    assert_has(&chat.reply(&run).await, "There is no tool named");
}

#[tokio::test]
async fn depth_and_number_are_limited() {
    let stack = stack().env("STOA_SUBAGENT_DEPTH", 1).env("STOA_SUBAGENTS_PER_RUN", 2).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let idle = || ("Idle", Script::new());

    assert_has(&chat.ask(delegating(&[idle(), idle(), idle()])).await, "None was started");
    assert!(subagents(&chat, &chat.id).await.is_empty());
    assert_has(&chat.ask(delegating(&[("Deep", delegating(&[idle()]))])).await, "cannot delegate");
    let again = delegating(&[idle(), idle()]).call("delegate_task", json!({"goal": "One more"}));
    assert_has(&chat.ask(again).await, "0 are left");
}
