//! A run's life when nothing breaks.

use serde_json::json;
use stoa_testkit::{Answer, Method, Script, ScriptedModel, field, text_of, token_text};

use crate::support::*;

#[tokio::test]
async fn an_agent_edits_files_and_runs_commands_over_either_protocol() {
    for builder in [stack(), stack().anthropic()] {
        let stack = builder.start().await;
        let chat = Chat::of(&stack.admin().await).await;
        let script = Script::new()
            .reasoning("Plan first.")
            .call("write_file", json!({"path": "src/hi.sh", "content": "echo hello\n"}))
            .call("patch", json!({"path": "src/hi.sh", "old_string": "hello", "new_string": "world"}))
            .call("read_file", json!({"path": "src/hi.sh"}))
            .expect("1|echo world")
            .also("search_files", json!({"pattern": "wor.d"}))
            .expect("src/hi.sh:1:echo world")
            .call("terminal", json!({"command": "sh src/hi.sh"}))
            .expect("world")
            .say("All done.");

        let run = chat.send(script).await;
        let events = chat.person.run_events(&run).await.rest().await;

        assert_eq!(text_of(&events), "All done.");
        for name in ["thinking_delta", "tool_progress"] {
            assert!(names(&events).contains(&name), "{name}");
        }
        let messages = chat.messages().await;
        let announced =
            events.iter().filter(|event| event.name == "message").map(|event| &event.data["message"]);
        assert_eq!(announced.collect::<Vec<_>>(), messages.iter().collect::<Vec<_>>());
        assert_eq!(messages.len(), 11);
        assert_eq!(messages[1]["reasoning"], "Plan first.");
        assert_eq!(messages[2]["tool_call_id"], messages[1]["tool_calls"][0]["id"]);
        assert!(field(&messages[4]["tool"], "diff").contains("-echo hello\n+echo world"));

        let run = chat.person.wait_for_run(&run).await;
        let usage = &run["usage"];
        assert_eq!((&run["status"], &run["model_calls"]), (&json!("succeeded"), &json!(5)));
        assert_eq!(usage["input_tokens"], 5 * ScriptedModel::INPUT_TOKENS);
        assert_eq!(usage["output_tokens"], 5 * ScriptedModel::OUTPUT_TOKENS);
        assert_eq!(&events.last().unwrap().data["usage"], usage);
        assert_eq!(&chat.person.get(&format!("/sessions/{}", chat.id)).await.expect(200)["usage"], usage);
    }
}

#[tokio::test]
async fn each_request_begins_with_the_one_before_so_that_caches_hit() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.ask(Script::new().call("write_file", json!({"path": "AGENTS.md", "content": "New rules."}))).await;
    chat.ask(terminal("ls")).await;

    let requests = stack.model.requests();
    assert_eq!(requests.len(), 4);
    for pair in requests.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at].body["messages"].as_array().unwrap());
        assert!(after.starts_with(before));
        assert_eq!(pair[0].body["tools"], pair[1].body["tools"]);
    }
}

#[tokio::test]
async fn messages_sent_in_mid_run_wait_their_turn() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.send(terminal("echo > started; until [ -e go ]; do sleep 0.05; done").say("one")).await;
    chat.wait_for_file("started").await;
    let (second, dropped, last) = (
        chat.send(Script::new().say("two")).await,
        chat.send("never").await,
        chat.send(Script::new().say("three")).await,
    );

    assert_eq!(chat.person.get(&format!("/runs/{second}")).await.expect(200)["status"], "queued");
    let mut watching = chat.person.run_events(&dropped).await;
    let cancelled = chat.person.post(&format!("/runs/{dropped}/cancel"), json!({})).await.expect(200);
    assert_eq!((&cancelled["status"], &cancelled["queued_text"]), (&json!("cancelled"), &json!("never")));
    assert_eq!(names(&watching.rest().await), ["done"]);
    assert_eq!(chat.roles().await, ["user", "assistant"]);
    chat.write("go", "").await;
    chat.person.wait_for_run(&last).await;

    let messages = chat.messages().await;
    let roles = ["user", "assistant", "tool", "assistant", "user", "assistant", "user", "assistant"];
    assert_eq!(each(&messages, "role"), roles);
    assert_eq!([3, 5, 7].map(|at| field(&messages[at], "text")), ["one", "two", "three"]);
    assert_eq!(items(&chat.person, &format!("/sessions/{}/runs", chat.id)).await.len(), 4);
}

#[tokio::test]
async fn cancelling_aborts_the_request_and_keeps_what_was_said() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat.send(Script::new().tokens(50).hold_after(1)).await;
    let mut stream = chat.person.run_events(&run).await;
    stream.until("text_delta").await;

    chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);

    assert_eq!(stream.rest().await.last().unwrap().data["status"], "cancelled");
    stack.model.wait_for_open_streams(0).await;
    let kept = &chat.messages().await[1];
    assert_eq!((&kept["text"], &kept["incomplete"]), (&json!(token_text(1)), &json!(true)));
    let again = chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);
    assert_eq!((&again["status"], &again["usage"]["estimated"]), (&json!("cancelled"), &json!(true)));
}

#[tokio::test]
async fn cancelling_in_a_command_answers_every_call() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script =
        terminal("echo so far; sleep 600").also("write_file", json!({"path": "later", "content": ""}));
    let run = chat.send(script).await;
    let mut stream = chat.person.run_events(&run).await;
    while stream.next().await.unwrap().data["output"] != "so far\n" {}

    chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);
    chat.person.wait_for_run(&run).await;

    let messages = chat.messages().await;
    assert_eq!([2, 3].map(|at| field(&messages[at]["tool"], "outcome")), ["cancelled", "cancelled"]);
    assert!(field(&messages[2], "text").starts_with("so far\n"));
    assert_eq!(chat.read("later").await, None);
    assert_eq!(chat.ask(Script::new().say("fine")).await, "fine");
}

#[tokio::test]
async fn a_run_that_goes_in_circles_is_stopped() {
    let stack = stack().env("STOA_MAX_STEPS", 5).start().await;
    let chat = Chat::of(&stack.admin().await).await;

    let endless = chat.run(Script::new().call("read_file", json!({"path": "none"})).forever()).await;
    assert_eq!((&endless["error_code"], &endless["model_calls"]), (&json!("step_limit"), &json!(5)));
    assert_eq!(chat.roles().await.last().unwrap(), "tool");

    let broken = chat.run(Script::new().call_raw("terminal", r#"{"command": "touch ma"#).forever()).await;
    assert_eq!(broken["error_code"], "broken_tool_calls");
    assert_eq!(chat.read("ma").await, None);
}

#[tokio::test]
async fn one_persons_backlog_does_not_delay_another() {
    let stack = stack().env("STOA_RUNS_PER_USER", 2).env("STOA_WORKER_CONCURRENCY", 3).start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let mut backlog = Vec::new();
    for _ in 0..6 {
        backlog.push(Chat::of(&ann).await.send(Script::new().tokens(2).hold_after(1)).await);
    }
    stack.model.wait_for_held(2).await;

    assert_eq!(Chat::of(&bob).await.ask(Script::new().say("at once")).await, "at once");
    assert_eq!(stack.model.requests().len(), 3);

    stack.model.release();
    for run in backlog {
        assert_eq!(ann.wait_for_run(&run).await["status"], "succeeded");
    }
}

#[tokio::test]
async fn a_message_with_an_idempotency_key_is_accepted_once() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let send = |text: &str| {
        let request = chat.person.request(Method::POST, &format!("/api/v1/sessions/{}/messages", chat.id));
        Answer::of(request.header("idempotency-key", "k1").json(&json!({"text": text})))
    };

    let answers = futures::future::join_all((0..8).map(|_| send("once"))).await;

    let run = field(&answers[0].expect(202), "run_id");
    assert!(answers.iter().all(|answer| answer.expect(202)["run_id"] == run));
    send("something else").await.problem(422, "idempotency_key_reused");
    chat.person.wait_for_run(&run).await;
    assert_eq!(chat.roles().await, ["user", "assistant"]);
}

/// A worker that ends a run locks it and then its chat. A repeat, which has the chat, must not wait for the run.
#[tokio::test]
async fn a_repeated_message_is_answered_while_its_run_is_being_written_to() {
    let stack = stack().no_worker().start().await;
    let (chat, database) = (Chat::of(&stack.admin().await).await, stack.database().await);
    let send = || {
        let request = chat.person.request(Method::POST, &format!("/api/v1/sessions/{}/messages", chat.id));
        Answer::of(request.header("idempotency-key", "k1").json(&json!({"text": "once"})))
    };
    let first = send().await.expect(202);

    let mut ending = database.begin().await.unwrap();
    sqlx::query("UPDATE jobs SET stalls = 0").execute(&mut *ending).await.unwrap();

    assert_eq!(send().await.expect(202)["run_id"], first["run_id"]);
}

#[tokio::test]
async fn the_right_to_run_is_checked_when_a_worker_claims() {
    let stack = stack().no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let run = Chat::with(&bob, json!({"project_id": shared})).await.send("too late").await;

    // As if the process that demoted him had died before it cancelled his runs.
    let demote = sqlx::query("UPDATE project_members SET role = 'viewer' WHERE role = 'editor'");
    demote.execute(&stack.database().await).await.unwrap();
    stack.worker().await;

    assert_eq!(ann.wait_for_run(&run).await["error_code"], "access_lost");
    assert!(stack.model.requests().is_empty());
}

#[tokio::test]
async fn messages_that_wait_for_a_locked_chat_hold_up_no_other() {
    let stack = stack().start().await;
    let (admin, database) = (stack.admin().await, stack.database().await);
    let (locked, free) = (Chat::of(&admin).await, Chat::of(&admin).await);
    let mut undoing = database.begin().await.unwrap();
    let lock = sqlx::query("SELECT FROM sessions WHERE id = $1::uuid FOR NO KEY UPDATE").bind(&locked.id);
    lock.execute(&mut *undoing).await.unwrap();

    let meanwhile = async {
        let both_wait = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' HAVING count(*) = 2";
        stoa_testkit::eventually("both to wait", || async {
            sqlx::query(both_wait).fetch_optional(&database).await.unwrap()
        })
        .await;
        assert_eq!(free.ask(Script::new().say("Through.")).await, "Through.");
        undoing.rollback().await.unwrap();
    };
    let (first, second, ()) = tokio::join!(locked.run("One"), locked.run("Two"), meanwhile);
    assert_eq!([&first["status"], &second["status"]], ["succeeded"; 2]);
}
