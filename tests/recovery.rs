//! A run is never lost, and no command runs twice.

use serde_json::json;
use stoa_testkit::{Script, eventually, field, token_text};

use crate::support::*;

#[tokio::test]
async fn two_killed_workers_leave_one_side_effect_and_one_whole_answer() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let first = stack.worker().await;
    let script =
        terminal("echo once >> effects; sleep 600").expect("Outcome unknown").tokens(40).hold_after(15);
    let run = chat.send(script).await;
    let mut stream = chat.person.run_events(&run).await;

    chat.wait_for_file("effects").await;
    first.kill();
    let second = stack.worker().await;
    let mut events = stream.until("text_delta").await;
    second.kill();
    stack.model.release();
    stack.worker().await;
    events.extend(stream.rest().await);

    assert_eq!(chat.read("effects").await.unwrap(), "once\n");
    assert_eq!(shown_text(&events), token_text(40));
    assert_eq!(events.last().unwrap().data["status"], "succeeded");
    let messages = chat.messages().await;
    assert_eq!(each(&messages, "role"), ["user", "assistant", "tool", "assistant"]);
    assert_eq!(messages[2]["tool"]["outcome"], "unknown");
    assert_eq!(messages[3]["text"], token_text(40));
    assert_eq!(chat.person.wait_for_run(&run).await["attempt"], 3);
}

#[tokio::test]
async fn a_paused_worker_that_wakes_after_a_takeover_changes_nothing() {
    let stack = stack_with_short_leases().start().await;
    let admin = stack.admin().await;
    let (replying, commanding) = (Chat::of(&admin).await, Chat::of(&admin).await);
    let paused = stack.worker().await;
    let script =
        terminal("echo $$ >> first; sleep 600").also("terminal", json!({"command": "echo x >> second"}));
    let runs = [replying.send(Script::new().tokens(20).hold_after(5)).await, commanding.send(script).await];
    stack.model.wait_for_held(1).await;
    let shell = commanding.wait_for_file("first").await;

    paused.pause().await;
    stack.model.release();
    wait_until_dead(&shell).await;
    stack.worker().await;
    let state = async || {
        let mut state = vec![json!(commanding.read("first").await), json!(commanding.read("second").await)];
        for (chat, run) in [&replying, &commanding].into_iter().zip(&runs) {
            state.extend([admin.wait_for_run(run).await, json!(chat.messages().await)]);
            state
                .push(admin.run_events(run).await.rest().await.into_iter().map(|event| event.data).collect());
        }
        state
    };
    for run in &runs {
        assert_eq!(admin.wait_for_run(run).await["status"], "succeeded");
    }
    let before = state().await;
    paused.resume();
    eventually("both leases to be given up", || async {
        (paused.logs().matches("lost the lease").count() == 2).then_some(())
    })
    .await;
    assert!(paused.terminate().await.success());

    assert_eq!(state().await, before);
    assert_eq!(before[..2], [json!(shell), json!("x\n")]);
    assert_eq!(replying.messages().await[1]["text"], token_text(20));
}

#[tokio::test]
async fn a_worker_that_freezes_in_a_transaction_does_not_keep_its_run() {
    let stack = stack_with_short_leases().start().await;
    let (database, frozen) = (stack.database().await, stack.worker().await);
    let mut obstacle = database.begin().await.unwrap();
    let task = json!({"text": Script::new().tokens(5).hold_after(1).to_string()});
    let chat = Chat::of_task(&stack.admin().await, task).await;
    stack.model.wait_for_held(1).await;
    sqlx::query("LOCK tasks IN SHARE MODE").execute(&mut *obstacle).await.unwrap();
    stack.model.release();
    let held_up = "SELECT FROM pg_stat_activity WHERE wait_event = 'relation' AND backend_xid IS NOT NULL";
    eventually("the run's last transaction", || async {
        sqlx::query(held_up).fetch_optional(&database).await.unwrap()
    })
    .await;

    frozen.pause().await;
    obstacle.rollback().await.unwrap();
    stack.worker().await;

    chat.once_it_is("in_review").await;
    assert_eq!(each(&chat.messages().await, "text")[1..], [token_text(5)]);
}

#[tokio::test]
async fn a_wiped_redis_loses_no_run() {
    let stack = stack_with_short_leases().start().await;
    let admin = stack.admin().await;
    let (queued, live) = (Chat::of(&admin).await, Chat::of(&admin).await);
    let waiting = [queued.send("first").await, queued.send("second").await];
    stack.wipe_redis().await;
    stack.worker().await;
    for run in &waiting {
        assert_eq!(admin.wait_for_run(run).await["status"], "succeeded");
    }

    let run = live.send(Script::new().tokens(30).hold_after(10)).await;
    let behind = live.send("behind it").await;
    let mut stream = admin.run_events(&run).await;
    let mut events = stream.until("text_delta").await;
    stack.wipe_redis().await;
    stack.model.release();
    events.extend(stream.rest().await);

    assert_eq!(shown_text(&events), token_text(30));
    assert_eq!(admin.wait_for_run(&behind).await["status"], "succeeded");
    assert_eq!(stack.model.requests().len(), 4);
}

#[tokio::test]
async fn a_run_rides_out_restarts_of_postgres_and_redis() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat.send(Script::new().tokens(30).hold_after(10)).await;
    let mut stream = chat.person.run_events(&run).await;
    let mut events = stream.until("text_delta").await;

    stack.crash_redis().await;
    stack.crash_postgres().await;
    stack.model.release();
    events.extend(stream.rest().await);

    assert_eq!(shown_text(&events), token_text(30));
    assert_eq!(events.last().unwrap().data["status"], "succeeded");
    assert_eq!(chat.ask(Script::new().say("again")).await, "again");
}

/// Starts children that try to slip away, and writes their process ids to a file.
const BROOD: &str = "sleep 600 & a=$!; (setsid nohup sleep 600 >/dev/null 2>&1 & echo $! > orphan); \
                     (trap '' TERM HUP INT; exec sleep 600) & echo $$ $a $! $(cat orphan)";

#[tokio::test]
async fn no_child_outlives_its_run_or_its_worker() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;

    let finished = chat.shell(BROOD).await;
    assert_eq!(finished.split_whitespace().count(), 4, "{finished}");
    assert!(!finished.split_whitespace().any(is_alive));

    let run = chat.send(terminal(&format!("{BROOD} > cancelled; wait"))).await;
    let cancelled = chat.wait_for_file("cancelled").await;
    assert!(cancelled.split_whitespace().all(is_alive));
    chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);
    assert_eq!(chat.person.wait_for_run(&run).await["status"], "cancelled");
    assert!(!cancelled.split_whitespace().any(is_alive));

    chat.send(terminal(&format!("{BROOD} > killed; wait"))).await;
    let killed = chat.wait_for_file("killed").await;
    worker.kill();
    wait_until_dead(&killed).await;
}

#[tokio::test]
async fn a_worker_that_is_stopped_finishes_its_step_and_hands_the_run_on() {
    let stack = stack().no_worker().env("STOA_LEASE_SECONDS", 600).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    let command = "echo >> started; until [ -e go ]; do sleep 0.05; done; echo finished";
    let run = chat.send(terminal(command).echo_result()).await;
    chat.wait_for_file("started").await;

    worker.ask_to_stop();
    worker.wait_for_log("stopping").await;
    chat.write("go", "").await;
    assert!(worker.wait_for_exit().await.success());
    assert_eq!(chat.person.get(&format!("/runs/{run}")).await.expect(200)["status"], "queued");
    stack.worker().await;

    assert_eq!(chat.person.wait_for_run(&run).await["status"], "succeeded");
    assert_eq!(chat.messages().await.last().unwrap()["text"], "finished\n");
    assert_eq!(chat.read("started").await.unwrap(), "\n");
}

#[tokio::test]
async fn a_run_that_keeps_losing_its_worker_fails_and_frees_its_session() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat.send(Script::new().tokens(5).hold_after(1)).await;
    for asked in 1..=4 {
        let worker = stack.worker().await;
        eventually("a request", || async { (stack.model.requests().len() == asked).then_some(()) }).await;
        worker.kill();
    }
    stack.worker().await;

    assert_eq!(field(&chat.person.wait_for_run(&run).await, "error_code"), "workers_lost");
    assert_eq!(chat.ask(Script::new().say("free")).await, "free");
}

#[tokio::test]
async fn stoa_up_goes_on_with_its_runs_after_it_was_killed() {
    let mut stack = stack().env("STOA_LEASE_SECONDS", 3).start().await;
    let admin = stack.admin().await;
    let chat = Chat::of(&admin).await;
    let run = chat.send(Script::new().tokens(10).hold_after(3)).await;
    stack.model.wait_for_held(1).await;
    let settings = stack.settings();

    stack.up().kill();
    stack.model.release();
    stack.restart().await;

    let admin = admin.via(stack.up());
    assert_eq!(admin.wait_for_run(&run).await["status"], "succeeded");
    assert_eq!(admin.messages(&chat.id).await[1]["text"], token_text(10));
    assert_eq!(stack.settings(), settings);
}
