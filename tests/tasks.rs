//! The board: what moves a card, and what a card says.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Method, Script, eventually, field};

use crate::support::*;

fn asking(title: &str, script: Script) -> Value {
    json!({"text": format!("{title}\n{script}")})
}

fn failing() -> Script {
    Script::new().call_raw("terminal", "{").forever()
}

fn until_told(name: &str) -> Script {
    terminal(&format!("echo {name} >> order; until [ -e go-{name} ]; do sleep 0.05; done"))
}

#[tokio::test]
async fn a_task_goes_from_the_backlog_through_two_reviews_to_done() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    price_calls_at_a_dime(&stack.admin().await).await;
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let text = format!("Fix the tax\n{}", terminal("echo 19 > tax; rm -rf old").say("Fixed."));
    let new = json!({"text": text, "project_id": shared, "status": "backlog", "reviewer_id": bob.id});
    let chat = Chat::of_task(&ann, new).await;
    let as_bob = Chat { person: bob.clone(), id: chat.id.clone(), workspace: chat.workspace.clone() };
    assert!(chat.task().await["run_id"].is_null() && chat.messages().await.is_empty());

    assert_eq!(chat.move_to("in_progress").await.expect(200)["status"], "in_progress");
    assert_has(&field(&chat.once_it_is("needs_answer").await["asks"], "subject"), "rm -rf old");
    as_bob.answer(&chat.approval().await, json!({"decision": "once"})).await.expect(200);
    let card = chat.once_it_is("in_review").await;
    assert_eq!([&card["title"], &card["result"]], ["Fix the tax", "Fixed."]);
    assert_eq!(
        (&card["changes"], &card["cost"]),
        (&json!({"files": 1, "added": 1, "removed": 0}), &json!(0.2))
    );

    let remark = json!({"path": "tax", "line": 1, "quote": "19", "text": format!("As a rate.\n{}", terminal("echo 0.19 > rate"))});
    let request = json!({"note": "Nearly.", "comments": [remark]});
    let sent = bob.post(&format!("/tasks/{}/request-changes", chat.id), request).await.expect(202);
    chat.reply(&field(&sent, "run_id")).await;
    assert_has(&field(&chat.messages().await[4], "text"), "Nearly.\n\ntax, line 1:\n\n    19\n\nAs a rate.");
    assert_eq!((&chat.task().await["status"], &chat.task().await["round"]), (&json!("in_review"), &json!(2)));
    assert_eq!(chat.changed("this_round=true").await, ["added rate"]);
    assert_eq!(chat.changed("").await, ["added rate", "added tax"]);

    for status in ["done", "in_review", "done"] {
        assert_eq!(as_bob.move_to(status).await.expect(200)["status"], status);
    }
    let moves = items(&ann, &chat.path("/comments")).await;
    let movers: Vec<Option<&str>> = moves.iter().map(|it| it["author_id"].as_str()).collect();
    assert_eq!(
        each(&moves, "moved_to")[..5],
        ["in_progress", "in_review", "in_progress", "in_review", "done"]
    );
    assert_eq!(movers[..5], [Some(&*ann.id), None, Some(&bob.id), None, Some(&bob.id)]);
}

#[tokio::test]
async fn only_work_that_has_all_succeeded_reaches_review() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let chat = Chat::of_task(&admin, asking("Break", failing())).await;

    assert_has(&field(&chat.once_it_is("failed").await, "error"), "cut off");
    chat.move_to("in_review").await.problem(409, "nothing_to_review");
    chat.move_to("done").await.expect(200);
    chat.move_to("in_review").await.problem(409, "nothing_to_review");

    let (first, second) = (chat.send(until_told("a")).await, chat.send(Script::new().hold_after(0)).await);
    chat.write("go-a", "").await;
    admin.wait_for_run(&first).await;
    assert_eq!(chat.task().await["status"], "in_progress");
    admin.post(&format!("/runs/{second}/cancel"), json!({})).await.expect(200);
    chat.once_it_is("stopped").await;
    chat.run_command("/terminal true").await;
    assert_eq!(chat.task().await["state"], "stopped");

    chat.ask("Go on.").await;
    chat.run_command("/terminal false").await;
    assert_eq!(chat.task().await["status"], "in_review");
    admin.post("/tasks", json!({"text": "Text", "status": "done"})).await.problem(422, "invalid_field");
}

#[tokio::test]
async fn a_goal_reaches_review_only_when_it_is_done() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let judged = |verdict: &str| {
        Script::new().say(&Script::new().say(&json!({"verdict": verdict}).to_string()).to_string())
    };

    let unfinished =
        Chat::of_task(&admin, json!({"text": judged("continue").to_string(), "goal_turns": 2})).await;
    let finished = Chat::of_task(&admin, json!({"text": judged("done").to_string(), "goal_turns": 2})).await;

    assert_eq!(unfinished.once_it_is("stopped").await["goal"]["turns_used"], 2);
    assert_eq!(finished.once_it_is("in_review").await["goal"]["status"], "done");
}

#[tokio::test]
async fn moving_a_running_card_away_stops_it_and_it_stays_where_it_was_put() {
    let stack = stack().start().await;
    let mut new = asking("Long", terminal("echo $$ > pid; sleep 600"));
    new["goal_turns"] = 5.into();
    let chat = Chat::of_task(&stack.admin().await, new).await;
    let (pid, queued) = (chat.wait_for_file("pid").await, chat.send("And then this.").await);
    let running = chat.task().await;
    assert_eq!((&running["state"], &running["step"]["name"]), (&json!("running"), &json!("terminal")));

    chat.move_to("backlog").await.expect(200);

    wait_until_dead(&pid).await;
    for run in [field(&running, "run_id"), queued] {
        assert_eq!(chat.person.wait_for_run(&run).await["status"], "cancelled");
    }
    let card = chat.task().await;
    assert_eq!((&card["status"], &card["goal"]["status"]), (&json!("backlog"), &json!("paused")));
}

#[tokio::test]
async fn any_chat_becomes_a_task_even_in_mid_run_and_can_leave_the_board_again() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let (empty, finished, busy) = (Chat::of(&admin).await, Chat::of(&admin).await, Chat::of(&admin).await);
    finished.shell("echo done > earlier").await;
    let run = busy.keep_busy().await;

    for (chat, status) in [(&empty, "backlog"), (&finished, "in_review"), (&busy, "in_progress")] {
        assert_eq!(admin.put(&chat.path("/task"), json!({})).await.expect(200)["status"], status);
    }

    assert_eq!(finished.changed("").await, ["added earlier"]);
    busy.write("go", "").await;
    admin.wait_for_run(&run).await;
    assert_eq!(busy.session().await["task_status"], "in_review");
    admin.delete(&format!("/tasks/{}", busy.id)).await.expect(204);
    busy.ask("Still a chat.").await;
    assert!(busy.session().await["task_status"].is_null());
}

#[tokio::test]
async fn tasks_in_one_workspace_take_turns_and_no_finished_or_failed_run_blocks() {
    // The lease is long, so that no sweep makes up for a turn that was not passed on.
    let stack = stack().env("STOA_LEASE_SECONDS", 600).start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let start = async |person, title: &str, script| {
        let mut new = asking(title, script);
        new["project_id"] = shared.clone().into();
        Chat::of_task(person, new).await
    };
    let first = start(&ann, "First", until_told("a")).await;
    let (withdrawn, broken) =
        (start(&ann, "Withdrawn", until_told("x")).await, start(&bob, "Broken", failing()).await);
    let last = start(&ann, "Last", until_told("b")).await;
    first.wait_for_file("order").await;
    let again = first.send(terminal("echo again >> order")).await;

    assert_eq!(last.task().await["blocked_by"], json!({"id": first.id, "title": "First"}));
    assert_eq!(Chat::with(&bob, json!({"project_id": shared})).await.shell("cat order").await, "a\n");
    withdrawn.move_to("backlog").await.expect(200);
    first.write("go-a", "").await;
    broken.once_it_is("failed").await;
    eventually("the first to wait", || async {
        (first.task().await["blocked_by"]["title"] == "Last").then_some(())
    })
    .await;
    first.write("go-b", "").await;

    first.reply(&again).await;
    assert_eq!(first.read("order").await.unwrap(), "a\nb\nagain\n");
}

#[tokio::test]
async fn many_peoples_tasks_sent_at_once_never_overlap_though_a_worker_dies() {
    let stack = stack_with_short_leases().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let (shared, doomed) = (project(&ann, &[(&bob, "editor")]).await, stack.worker().await);
    let script =
        terminal("echo in >> log").call("terminal", json!({"command": "echo out >> log"})).hold_after(0);
    let new = json!({"text": script.to_string(), "project_id": shared});

    let tasks = [&ann, &bob].into_iter().cycle().take(10).map(|person| Chat::of_task(person, new.clone()));
    let tasks = futures::future::join_all(tasks).await;
    stack.model.wait_for_held(1).await;
    doomed.kill();
    stack.model.release();
    let _workers = [stack.worker().await, stack.worker().await];

    for task in &tasks {
        assert_eq!(task.once_it_is("in_review").await["changes"]["added"], 2);
    }
    assert_eq!(tasks[0].read("log").await.unwrap(), "in\nout\n".repeat(10));
}

#[tokio::test]
async fn the_board_has_four_columns_with_what_needs_a_person_first() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let broken = Chat::of_task(&admin, asking("Broken", failing())).await;
    broken.once_it_is("failed").await;
    let request = || admin.request(Method::POST, "/api/v1/tasks").header("idempotency-key", "one");
    let working = asking("Working", Script::new().hold_after(0));
    let twice = [Answer::of(request().json(&working)).await, Answer::of(request().json(&working)).await];
    assert_eq!(twice[0].expect(201)["id"], twice[1].expect(201)["id"]);
    let mut saved = Vec::new();
    for title in ["Old", "One", "Two", "Three"] {
        saved.push(Chat::of_task(&admin, json!({"text": title, "status": "backlog"})).await);
    }
    saved[0].move_to("done").await.expect(200);
    let aging = sqlx::query("UPDATE tasks SET since = now() - interval '8 days' WHERE status = 'done'");
    aging.execute(&stack.database().await).await.unwrap();

    let board = admin.get("/board?limit=2").await.expect(200);

    let columns = board["columns"].as_array().unwrap();
    let titles = |place: usize| each(columns[place]["items"].as_array().unwrap(), "title");
    assert_eq!(columns.iter().map(|it| it["total"].as_i64().unwrap()).collect::<Vec<_>>(), [3, 2, 0, 0]);
    assert_eq!([titles(0), titles(1)], [["Three", "Two"], ["Broken", "Working"]]);
    let more = format!("/tasks?status=backlog&cursor={}", field(&columns[0], "next_cursor"));
    assert_eq!(each(&items(&admin, &more).await, "title"), ["One"]);
    assert_eq!(each(&items(&admin, "/tasks?status=done&all=true").await, "title"), ["Old"]);
}

#[tokio::test]
async fn a_message_adds_to_a_backlog_tasks_text_and_a_follow_up_hides_nothing_from_review() {
    let stack = stack().start().await;
    let chat =
        Chat::of_task(&stack.admin().await, json!({"text": "The whole spec.", "status": "backlog"})).await;

    let first = chat.run(terminal("touch made")).await;
    chat.ask("Why so?").await;

    assert!(field(&chat.messages().await[0], "text").starts_with("The whole spec.\n\n"));
    assert_eq!(chat.changed("this_round=true").await, ["added made"]);
    let path = format!("/tasks/{}", chat.id);
    let accept = |run_id: &Value| chat.person.patch(&path, json!({"status": "done", "seen_run_id": run_id}));
    accept(&first["id"]).await.problem(409, "changed");
    accept(&chat.task().await["run_id"]).await.expect(200);
}
