//! Approvals, questions and the checklist.

use serde_json::json;
use stoa_testkit::{Answer, Method, Script, field};

use crate::support::*;

const RISKY: &str = "echo ran >> effects; rm -rf build";

#[tokio::test]
async fn a_parked_approval_outlives_every_worker_and_many_answers_run_it_once() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    let script = terminal("echo before >> effects").also("terminal", json!({"command": RISKY}));
    let run = chat.send(script.say("Cleaned.")).await;
    let mut stream = chat.person.run_events(&run).await;

    let approval = chat.approval().await;
    stream.until("waiting").await;
    worker.kill();
    stack.wipe_redis().await;

    assert_eq!((&approval["run_id"], &approval["subject"]), (&json!(run), &json!(RISKY)));
    assert_eq!(approval["rules"][0]["id"], "recursive_delete");
    let parked = chat.person.get(&format!("/runs/{run}")).await.expect(200);
    assert_eq!((&parked["status"], &parked["waits_for"]), (&json!("waiting"), &json!("approval")));
    assert_eq!(chat.session().await["needs_answer"], true);
    assert_eq!(items(&chat.person, "/approvals").await, std::slice::from_ref(&approval));

    let (_workers, replica) = ([stack.worker().await, stack.worker().await], stack.api().await);
    let (devices, path) = ([chat.person.clone(), chat.person.via(&replica)], field(&approval, "id"));
    let path = format!("/approvals/{path}");
    let answers = devices.iter().cycle().take(6).map(|it| it.post(&path, json!({"decision": "once"})));
    let mut statuses: Vec<u16> =
        futures::future::join_all(answers).await.iter().map(|it| it.status).collect();
    statuses.sort_unstable();

    assert_eq!(statuses, [200, 409, 409, 409, 409, 409]);
    assert_eq!(chat.reply(&run).await, "Cleaned.");
    assert_eq!(stream.rest().await.pop().unwrap().data["status"], "succeeded");
    assert_eq!(chat.read("effects").await.unwrap(), "before\nran\n");
    assert_eq!(chat.last_result().await["tool"]["verdict"]["user_id"], chat.person.id);
    assert_eq!(stack.model.requests().len(), 2);
}

#[tokio::test]
async fn an_approved_command_is_not_repeated_when_its_worker_dies() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    let run = chat.send(terminal(&format!("{RISKY}; sleep 600")).echo_result()).await;
    chat.answer(&chat.approval().await, json!({"decision": "once"})).await.expect(200);

    chat.wait_for_file("effects").await;
    worker.kill();
    stack.worker().await;

    assert_has(&chat.reply(&run).await, "Outcome unknown");
    assert_eq!(chat.read("effects").await.unwrap(), "ran\n");
}

#[tokio::test]
async fn a_parked_run_holds_no_worker_and_no_place_in_its_persons_limit() {
    let stack = stack().env("STOA_WORKER_CONCURRENCY", 1).env("STOA_RUNS_PER_USER", 1).start().await;
    let admin = stack.admin().await;
    let (parked, other) = (Chat::of(&admin).await, Chat::of(&admin).await);
    let run = parked.send(terminal(RISKY)).await;
    let approval = parked.approval().await;
    let next = parked.send(Script::new().say("Afterwards.")).await;

    assert_eq!(other.ask(Script::new().say("Meanwhile.")).await, "Meanwhile.");

    admin.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);
    assert_eq!(parked.reply(&next).await, "Afterwards.");
    assert_eq!(admin.wait_for_run(&run).await["status"], "cancelled");
    parked.answer(&approval, json!({"decision": "once"})).await.problem(409, "already_answered");
    assert_eq!(parked.roles().await, ["user", "assistant", "tool", "user", "assistant"]);
    assert_eq!(parked.read("effects").await, None);
}

#[tokio::test]
async fn an_answer_holds_once_for_a_chat_or_for_a_workspace_until_it_is_revoked() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let (first, second, third) = (Chat::of(&admin).await, Chat::of(&admin).await, Chat::of(&admin).await);
    let elsewhere = created(&admin, "/workspaces", json!({"name": "Elsewhere"})).await;
    let elsewhere = Chat::with(&admin, json!({"workspace_id": elsewhere})).await;
    let decide = async |chat: &Chat, command: &str, decision: &str| {
        let run = chat.send(terminal(command)).await;
        chat.answer(&chat.approval().await, json!({"decision": decision})).await.expect(200);
        chat.reply(&run).await;
    };

    decide(&first, RISKY, "once").await;
    decide(&first, RISKY, "session").await;
    first.shell(RISKY).await;
    decide(&first, &format!("{RISKY}; git push"), "deny").await;
    decide(&second, RISKY, "always").await;
    third.shell(RISKY).await;
    decide(&elsewhere, RISKY, "deny").await;
    assert_eq!(first.read("effects").await.unwrap(), "ran\n".repeat(5));

    let grants = format!("/workspaces/{}/grants", first.workspace);
    let listed = items(&admin, &grants).await;
    assert_eq!([&listed[0]["session_id"], &listed[1]["session_id"]], [&json!(null), &json!(first.id)]);
    admin.delete(&format!("{grants}/{}", field(&listed[0], "id"))).await.expect(204);
    decide(&third, RISKY, "deny").await;
}

#[tokio::test]
async fn a_denial_reaches_the_model_with_its_note_and_silence_is_a_denial() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let patient = stack.worker().await;

    let run = chat.send(terminal(RISKY).echo_result()).await;
    let approval = chat.approval().await;
    chat.answer(&approval, json!({"note": "Hmm."})).await.problem(422, "invalid_field");
    chat.answer(&approval, json!({"decision": "deny", "note": "Keep the build."})).await.expect(200);
    assert_has(&chat.reply(&run).await, "They say: Keep the build.");

    patient.terminate().await;
    stack.worker_with(&[("STOA_APPROVAL_TIMEOUT_SECONDS", "1")]).await;
    assert_has(&chat.shell(RISKY).await, "nobody approved it in time");
    assert_eq!(chat.last_result().await["tool"]["outcome"], "denied");
    let all = items(&chat.person, &format!("/approvals?session_id={}&all=true", chat.id)).await;
    assert_eq!(each(&all, "status"), ["answered", "expired"]);
    assert_eq!(chat.read("effects").await, None);
}

#[tokio::test]
async fn a_profile_asks_always_or_never_and_an_openai_call_is_denied() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let (always, never) = (Chat::asking(&admin, "always").await, Chat::asking(&admin, "never").await);

    assert_eq!(Chat::of(&admin).await.shell("echo 'rm -rf /' # git push").await, "rm -rf /\n");
    never.shell(RISKY).await;
    assert_has(&always.call("read_file", json!({"path": "effects"})).await, "ran");
    let run = always.send(Script::new().call("write_file", json!({"path": "new", "content": "text"}))).await;
    let approval = always.approval().await;
    assert_eq!((&approval["path"], always.read("new").await), (&json!("new"), None));
    always.answer(&approval, json!({"decision": "once"})).await.expect(200);
    always.reply(&run).await;
    assert_eq!(always.read("new").await.unwrap(), "text");

    let said = json!([{"role": "user", "content": terminal(RISKY).echo_result().to_string()}]);
    let request = admin.request(Method::POST, "/v1/chat/completions");
    let answer = Answer::of(request.json(&json!({"model": "stoa", "messages": said}))).await.expect(200);
    assert_has(&field(&answer["choices"][0]["message"], "content"), "nobody can be asked");
    assert_eq!(never.read("effects").await.unwrap(), "ran\n");
}

#[tokio::test]
async fn a_question_parks_the_run_and_any_editor_answers_it() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = Chat::with(&ann, json!({"project_id": project(&ann, &[(&bob, "editor")]).await})).await;
    let question = json!({"question": "Which colour?", "choices": ["Red", "Blue"]});

    let run = chat.send(Script::new().call("clarify", question).echo_result()).await;

    let asked = chat.approval().await;
    assert_eq!((&asked["kind"], &asked["choices"]), (&json!("question"), &json!(["Red", "Blue"])));
    let path = format!("/approvals/{}", field(&items(&bob, "/approvals").await[0], "id"));
    bob.post(&path, json!({"decision": "once"})).await.problem(422, "invalid_field");
    bob.post(&path, json!({"note": "Green"})).await.expect(200);
    assert_eq!(chat.reply(&run).await, "Green");
}

#[tokio::test]
async fn the_checklist_is_current_while_the_run_goes_on_and_lasts_beyond_it() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script = Script::new()
        .call("todo", json!({"todos": [{"id": 1, "content": "Read"}, {"id": "2", "content": "Write"}]}))
        .call("todo", json!({"merge": true, "todos": [{"id": "1", "status": "completed"}]}));

    let run = chat.send(script.hold_after(0)).await;

    stack.model.wait_for_held(1).await;
    assert_eq!(each(chat.session().await["todos"].as_array().unwrap(), "status"), ["completed", "pending"]);
    stack.model.release();
    chat.reply(&run).await;
    assert_eq!(chat.call("todo", json!({})).await, "1. [completed] Read\n2. [pending] Write");
}
