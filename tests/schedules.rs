//! Schedules, as people and the agent manage them.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Method, Script, eventually, field};

use crate::support::*;

#[tokio::test]
async fn a_schedule_fires_as_often_as_it_should_in_chats_of_its_own_and_then_stays() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    price_calls_at_a_dime(&stack.admin().await).await;
    created(&ann, "/skills", json!({"content": skill("tally", "Counts", "Count twice.")})).await;
    let profile = created(&ann, "/profiles", json!({"name": "clerk", "persona": "You are a clerk."})).await;
    let workspace = created(&ann, "/workspaces", json!({"name": "Books"})).await;
    let prompt = terminal("echo once >> log").say("All counted.").to_string();
    let new = json!({"schedule": "* * * * * *", "repeat": 2, "prompt": prompt, "skills": ["Tally"], "profile_id": profile,
        "workspace_id": workspace, "timezone": "asia/tokyo"});
    let schedule = Schedule::with(&ann, new).await;
    let finished = schedule.once_it_is("finished").await;
    let last = schedule.firing_once(|it| it["status"] == "succeeded").await;

    assert_eq!((&finished["next_run_at"], &finished["runs"]), (&Value::Null, &json!(2)));
    assert_eq!(each(&schedule.firings().await, "output"), ["All counted."; 2]);
    assert_eq!((&last["usage"]["cost"], &last["changes"]["files"]), (&json!(0.2), &json!(1)));
    assert_eq!(ann.read_file(&workspace, "log").await.unwrap(), "once\nonce\n");
    let (request, system) = (bodies(&stack).pop().unwrap(), last_prompt(&stack));
    ["You are a clerk.", "[SILENT]", "(Asia/Tokyo)"].iter().for_each(|part| assert_has(&system, part));
    assert_has(&request.to_string(), "Count twice.");
    assert!(!offered(&request).contains(&"cronjob".to_owned()));
    assert_eq!(
        (items(&ann, "/sessions").await.len(), items(&ann, "/sessions?kind=cron").await.len()),
        (0, 2)
    );

    // Continued, it is a person's chat: nothing is sent, and the agent may manage schedules.
    let chat = schedule.chat_of(&last).await;
    assert_eq!(chat.session().await["schedule_id"], schedule.id);
    assert_has(&chat.call("cronjob", json!({"action": "list"})).await, &schedule.id);
    assert!(!last_prompt(&stack).contains("[SILENT]"));
    assert_eq!(items(&ann, "/notifications").await.len(), 2);

    schedule.ask_to("resume").await.problem(409, "schedule_over");
    schedule.patch(json!({"schedule": MUCH_LATER})).await.problem(409, "schedule_over");
    let revived = schedule.patch(json!({"schedule": MUCH_LATER, "repeat": 4})).await.expect(200);
    assert_eq!((&revived["status"], revived["next_times"].as_array().unwrap().len()), (&json!("active"), 2));
    ann.delete(&schedule.path("")).await.expect(204);
    let left = items(&ann, "/sessions?kind=all").await;
    assert_eq!((each(&left, "id"), each(&left, "kind")), (vec![chat.id], vec!["chat".to_owned()]));
}

#[tokio::test]
async fn times_are_on_the_owners_clock_and_what_cannot_be_is_refused() {
    let stack = stack().no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    ann.patch("/me/settings", json!({"timezone": "America/New_York"})).await.expect(200);
    let preview =
        ann.get("/schedules/preview?schedule=Every+Friday+5PM&after=2027-03-05T22:00:00Z").await.expect(200);
    assert_eq!(preview["meaning"], "Every Friday at 17:00");
    assert_eq!(preview["times"].as_array().unwrap().len(), 5);
    assert_eq!(
        [&preview["times"][0], &preview["times"][1]],
        ["2027-03-12T22:00:00Z", "2027-03-19T21:00:00Z"]
    );

    let schedule = Schedule::of(&ann, "2099-01-01 09:00", "Hello").await;
    let next = async |patch| schedule.patch(patch).await.expect(200)["next_run_at"].clone();
    assert_eq!(next(json!({})).await, "2099-01-01T14:00:00Z");
    assert_eq!(next(json!({"timezone": "Europe/Berlin"})).await, "2099-01-01T08:00:00Z");
    assert_eq!(schedule.ask_to("pause").await.expect(200)["status"], "paused");
    assert_eq!(next(json!({"schedule": "2099-02-01 09:00"})).await, Value::Null);
    assert_eq!(schedule.ask_to("resume").await.expect(200)["next_run_at"], "2099-02-01T08:00:00Z");

    for (name, wrong) in [
        ("schedule", json!("0 0 30 2 *")),
        ("schedule", json!("30m")),
        ("timezone", json!("Mars/Olympus")),
        ("prompt", json!(" ")),
        ("repeat", json!(0)),
        ("skills", json!(["missing"])),
    ] {
        assert_eq!(schedule.patch(json!({name: wrong})).await.problem(422, "invalid_field")["field"], name);
    }
    let bobs_workspace = Chat::of(&bob).await.workspace;
    schedule.patch(json!({"workspace_id": bobs_workspace})).await.expect(404);
    schedule
        .patch(json!({"profile_id": created(&bob, "/profiles", json!({"name": "own"})).await}))
        .await
        .expect(404);

    assert_eq!(ann.get("/schedules/heartbeat").await.expect(200)["is_alive"], false);
    let _worker = stack.worker().await;
    eventually("a heartbeat", || async {
        ann.get("/schedules/heartbeat").await.json()["beat_at"].as_str().map(drop)
    })
    .await;
    assert_eq!(ann.get("/schedules/heartbeat").await.expect(200)["is_alive"], true);
}

#[tokio::test]
async fn another_system_triggers_it_with_a_key_and_a_repeated_request_fires_once() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let system = ann.with_token(&ann.new_api_key().await);
    let send = async |path: &str, key: &str, body: Value| {
        let request = system.request(Method::POST, &format!("/api/v1{path}"));
        Answer::of(request.header("idempotency-key", key).json(&body)).await
    };
    let new =
        json!({"name": "Deploys", "prompt": Script::new().hold_after(0).to_string(), "schedule": MUCH_LATER});
    let id = field(&send("/schedules", "new", new.clone()).await.expect(201), "id");
    assert_eq!(send("/schedules", "new", new).await.expect(201)["id"], id);
    let schedule = Schedule { person: ann.clone(), id };
    let (before, run) = (schedule.get().await, schedule.path("/run"));

    let fired = send(&run, "one", json!({"text": "Build 7 is out."})).await.expect(202);
    assert_eq!(send(&run, "one", json!({"text": "Build 7 is out."})).await.expect(202), fired);
    send(&run, "two", json!({})).await.problem(409, "busy");
    stack.model.release();
    ann.wait_for_run(&field(&fired, "run_id")).await;
    assert_eq!(send(&run, "one", json!({"text": "Build 7 is out."})).await.expect(202), fired);

    assert_has(&field(&schedule.chat_of(&fired).await.messages().await[0], "text"), "Build 7 is out.");
    assert_eq!(each(&schedule.firings().await, "triggered_by"), [ann.id.as_str()]);
    let after = schedule.get().await;
    assert_eq!((&after["next_run_at"], &after["runs"]), (&before["next_run_at"], &json!(0)));
}

#[tokio::test]
async fn a_firing_that_needs_a_person_parks_says_so_and_is_not_overlapped() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let script = Script::new().call("clarify", json!({"question": "Which month?"})).echo_result();
    let schedule = Schedule::of(&ann, "every 1s", script).await;
    let parked =
        schedule.firing_once(|it| it["waits_for"] == "question" && it["skipped"].as_i64() >= Some(2)).await;
    schedule.ask_to("pause").await.expect(200);

    assert_eq!(schedule.firings().await.len(), 1);
    let told = items(&ann, "/notifications?unread=true").await;
    assert_eq!(
        (each(&told, "kind"), each(&told, "text")),
        (vec!["question".into()], vec!["Which month?".into()])
    );
    let chat = schedule.chat_of(&parked).await;
    chat.answer(&chat.approval().await, json!({"decision": "once", "note": "March"})).await.expect(200);
    assert_has(&chat.reply(&field(&parked, "run_id")).await, "March");
    assert_eq!(each(&items(&ann, "/notifications?unread=true").await, "kind"), ["schedule_finished"]);
}

#[tokio::test]
async fn it_pauses_when_its_owner_loses_access_or_what_it_needs_is_deleted() {
    let stack = stack().start().await;
    let (admin, ann, bob) = (stack.admin().await, stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let (bobs, private) =
        (Schedule::with(&bob, json!({"project_id": shared})).await, Schedule::with(&bob, json!({})).await);
    bobs.run().await;
    ann.delete(&format!("/projects/{shared}/members/{}", bob.id)).await.expect(204);

    // What the project's agent had told him is gone with the project.
    for person in [&ann, &bob] {
        assert_eq!(each(&items(person, "/notifications").await, "title"), ["Paused: Report"]);
    }
    let left = Schedule { person: ann.clone(), id: bobs.id };
    assert_eq!(left.get().await["paused_reason"], "access_lost");
    assert_eq!(left.ask_to("resume").await.expect(200)["owner_id"], ann.id);
    assert_eq!(private.get().await["status"], "active");
    for disabled in [true, false] {
        admin.patch(&format!("/users/{}", bob.id), json!({"disabled": disabled})).await.expect(200);
    }
    let bob = stack.anonymous().sign_in(&bob.email, &bob.password).await;
    assert_eq!(bob.get(&private.path("")).await.expect(200)["paused_reason"], "access_lost");

    let profile = created(&ann, "/profiles", json!({"name": "reader", "toolsets": ["file"]})).await;
    let reader = Schedule::with(&ann, json!({"profile_id": profile})).await;
    ann.delete(&format!("/profiles/{profile}")).await.expect(204);
    assert_eq!(reader.get().await["paused_reason"], "profile_gone");
    assert_eq!(reader.ask_to("resume").await.expect(200)["toolsets"], json!(["file"]));

    let workspace = created(&ann, "/workspaces", json!({"name": "Old"})).await;
    let homeless = Schedule::with(&ann, json!({"workspace_id": workspace})).await;
    ann.delete(&format!("/workspaces/{workspace}")).await.expect(204);
    homeless.patch(json!({"schedule": "every 1s"})).await.expect(200);
    assert_eq!(homeless.once_it_is("paused").await["paused_reason"], "workspace_gone");
    homeless.ask_to("resume").await.expect(200);
    homeless.firing_once(|it| it["status"] == "succeeded").await;
}

#[tokio::test]
async fn the_agent_manages_its_own_scopes_schedules_and_gains_no_powers_by_them() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    ann.patch("/me/settings", json!({"timezone": "Europe/Berlin"})).await.expect(200);
    let (chat, mighty) = (Chat::of(&ann).await, Schedule::with(&ann, json!({"name": "Mighty"})).await);
    ann.patch(&chat.path(""), json!({"toolsets": ["file", "cron"]})).await.expect(200);
    let cronjob = async |arguments| chat.call("cronjob", arguments).await;

    let new = json!({"action": "create", "name": "News", "prompt": "Read the news", "schedule": "2099-01-01 9am", "deliver": "local"});
    assert_has(&cronjob(new).await, "Next: Thursday 1 January 2099 at 09:00");
    assert_has(&last_prompt(&stack), "use cronjob");
    let made = Schedule { person: ann.clone(), id: field(&items(&ann, "/schedules").await[0], "id") };
    let stored = made.get().await;
    assert_eq!((&stored["toolsets"], &stored["deliver"]), (&json!(["file", "cron"]), &json!([])));
    assert_eq!(stored["next_run_at"], "2099-01-01T08:00:00Z");

    assert_has(
        &cronjob(json!({"action": "create", "prompt": "Hi", "schedule": "30m"})).await,
        "once or again",
    );
    let by_mail = json!({"action": "create", "prompt": "Hi", "schedule": "in 1h", "deliver": "email"});
    assert_has(&cronjob(by_mail).await, "email is not set up");
    let unknown_skill = json!({"action": "create", "prompt": "Hi", "schedule": "in 1h", "skills": ["none"]});
    assert_has(&cronjob(unknown_skill).await, "does not have");
    cronjob(json!({"action": "update", "job_id": made.id, "prompt": "Read more"})).await;
    cronjob(json!({"action": "pause", "job_id": "news"})).await;
    assert_eq!(made.once_it_is("paused").await["prompt"], "Read more");
    cronjob(json!({"action": "resume", "job_id": made.id})).await;
    cronjob(json!({"action": "run", "job_id": made.id})).await;
    made.firing_once(|it| it["status"] == "succeeded").await;
    assert_eq!(made.get().await["status"], "active");

    assert_has(
        &cronjob(json!({"action": "update", "job_id": mighty.id, "prompt": "Push"})).await,
        "only a person",
    );
    let in_project = Chat::with(&ann, json!({"project_id": project(&ann, &[]).await})).await;
    assert_has(&in_project.call("cronjob", json!({"action": "list"})).await, "no schedules");
    assert_has(
        &in_project.call("cronjob", json!({"action": "pause", "job_id": made.id})).await,
        "No one schedule",
    );
    for arguments in [
        json!({"action": "update", "job_id": made.id, "schedule": "every 1m"}),
        json!({"action": "remove", "job_id": made.id}),
    ] {
        let run = chat.send(Script::new().call("cronjob", arguments)).await;
        chat.answer(&chat.approval().await, json!({"decision": "once"})).await.expect(200);
        chat.reply(&run).await;
    }
    assert_eq!(each(&items(&ann, "/schedules").await, "prompt"), ["Hello"]);
}
