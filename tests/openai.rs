//! OpenAI's protocol.

use base64::Engine;
use serde_json::{Value, json};
use stoa_testkit::{
    Answer, Client, Event, EventStream, Method, Script, ScriptedModel, field, token_text, within,
};

use crate::support::*;

fn completion(client: &Client, body: Value) -> reqwest::RequestBuilder {
    client.request(Method::POST, "/v1/chat/completions").json(&body)
}

fn asking(script: Script, stream: bool) -> Value {
    json!({"model": "stoa", "stream": stream, "messages": [{"role": "user", "content": script.to_string()}]})
}

fn content(events: &[Event]) -> String {
    events.iter().filter_map(|event| event.data["choices"][0]["delta"]["content"].as_str()).collect()
}

/// Gives the run's id once it has said something.
async fn first_words(stream: &mut EventStream) -> String {
    loop {
        let event = stream.next().await.unwrap();
        if !content(std::slice::from_ref(&event)).is_empty() {
            return field(&event.data, "id").replace("chatcmpl-", "");
        }
    }
}

#[tokio::test]
async fn the_official_python_package_streams() {
    let stack = stack().start().await;
    let key = stack.admin().await.new_api_key().await;
    let script = terminal("true").preface("Looking.").tokens(30);

    let mut command = stoa_testkit::command(python());
    command.arg(in_tests("python/openai_client.py"));
    let output =
        within("Python", command.args([format!("{}/v1", stack.url()), key, script.to_string()]).output())
            .await
            .unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = format!("Looking.\n\n{}", token_text(30));
    let expected = json!({
        "models": ["stoa"], "streamed": text, "finish_reason": "stop", "whole": text, "refusal_code": "tools_not_supported",
        "usage": {"prompt_tokens": 200, "completion_tokens": 40, "total_tokens": 240},
    });
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
}

#[tokio::test]
async fn earlier_messages_and_pictures_become_the_history_of_a_new_session() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let picture = base64::engine::general_purpose::STANDARD.encode(b"\x89PNG and so on");
    let image = |url: String| json!([{"type": "text", "text": "And this?"}, {"type": "image_url", "image_url": {"url": url}}]);
    let body = json!({"model": "stoa", "temperature": 0, "tools": [], "messages": [
        {"role": "developer", "content": "Answer in verse."},
        {"role": "user", "content": "First"},
        {"role": "assistant", "content": "Reply"},
        {"role": "user", "content": image(format!("data:image/jpeg;base64,{picture}"))},
    ]});
    let send = || Answer::of(completion(&admin, body.clone()).header("idempotency-key", "once"));

    assert_eq!(send().await.expect(200)["choices"][0]["message"]["content"], ScriptedModel::PLAIN_REPLY);
    assert_eq!(send().await.expect(200)["choices"][0]["message"]["content"], ScriptedModel::PLAIN_REPLY);

    let sent = &stack.model.requests()[0].body["messages"];
    assert!(field(&sent[0], "content").ends_with("Answer in verse."));
    assert_eq!(sent[2]["content"], "Reply");
    assert_eq!(sent[3]["content"][1], image(format!("data:image/png;base64,{picture}"))[1]);
    let sessions = items(&admin, "/sessions?kind=api").await;
    assert!(sessions.len() == 1 && items(&admin, "/sessions").await.is_empty());
    let messages = admin.messages(&field(&sessions[0], "id")).await;
    assert_eq!(each(&messages, "role"), ["system", "user", "assistant", "user", "assistant"]);

    let refusals = [
        (json!({"model": "other", "messages": []}), 404, "model_not_found"),
        (
            json!({"model": "stoa", "messages": [{"role": "assistant", "content": "Last"}]}),
            422,
            "invalid_field",
        ),
        (
            json!({"model": "stoa", "messages": [{"role": "user", "content": image(stack.model.url())}]}),
            422,
            "invalid_field",
        ),
    ];
    for (body, status, code) in refusals {
        assert_eq!(Answer::of(completion(&admin, body)).await.problem(status, code)["error"]["code"], code);
    }
}

#[tokio::test]
async fn a_failed_run_is_an_error_with_the_providers_words() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    (0..2).for_each(|_| stack.model.enqueue_raw(401, &[], r#"{"error": {"message": "Bad key."}}"#));

    let whole = Answer::of(completion(&admin, asking(Script::new(), false))).await.problem(502, "run_failed");
    let streamed = EventStream::of(completion(&admin, asking(Script::new(), true))).await.rest().await;

    for error in [&whole["error"], &streamed[1].data["error"]] {
        assert!(field(error, "message").contains("Bad key."));
    }
}

#[tokio::test]
async fn a_takeover_ends_a_stream_that_has_text_and_no_other() {
    let stack = stack_with_short_leases().start().await;
    let admin = stack.admin().await;
    let worker = stack.worker().await;
    let mut speaking =
        EventStream::of(completion(&admin, asking(Script::new().tokens(9).hold_after(1), true))).await;
    let mut silent =
        EventStream::of(completion(&admin, asking(Script::new().tokens(9).hold_after(0), true))).await;
    let whole =
        tokio::spawn(Answer::of(completion(&admin, asking(Script::new().tokens(9).hold_after(3), false))));
    let run = first_words(&mut speaking).await;
    stack.model.wait_for_held(3).await;

    worker.kill();
    stack.model.release();
    stack.worker().await;

    let rest = speaking.rest().await;
    assert!(content(&rest).is_empty() && field(&rest[0].data["error"], "message").contains(&run), "{rest:?}");
    assert_eq!(admin.wait_for_run(&run).await["status"], "succeeded");
    assert_eq!(content(&silent.rest().await), token_text(9));
    assert_eq!(whole.await.unwrap().expect(200)["choices"][0]["message"]["content"], token_text(9));
}

#[tokio::test]
async fn disconnecting_does_not_cancel() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let mut stream =
        EventStream::of(completion(&admin, asking(Script::new().tokens(9).hold_after(1), true))).await;
    let run = first_words(&mut stream).await;

    drop(stream);
    admin.get(&format!("/runs/{run}")).await.expect(200);
    stack.model.release();

    assert_eq!(admin.wait_for_run(&run).await["status"], "succeeded");
}

#[tokio::test]
async fn a_clients_own_retry_after_a_lost_api_process_gets_the_first_run() {
    let stack = stack().start().await;
    let (admin, doomed) = (stack.admin().await, stack.api().await);
    let chat = Chat::of(&admin).await;
    let body = asking(terminal("echo paid >> ledger").say("Paid.").hold_after(0), false);
    let attempt = |client: &Client, tries_before: &str| {
        completion(client, body.clone()).header("x-stainless-retry-count", tries_before)
    };

    let first = tokio::spawn(attempt(&admin.via(&doomed), "0").send());
    stack.model.wait_for_held(1).await;
    doomed.kill();
    assert!(first.await.unwrap().is_err());
    stack.model.release();

    assert_eq!(
        Answer::of(attempt(&admin, "1")).await.expect(200)["choices"][0]["message"]["content"],
        "Paid."
    );
    assert_eq!(chat.read("ledger").await.unwrap(), "paid\n");
    // That one has had its answer, so this is the retry of another call, whose first try never arrived.
    Answer::of(attempt(&admin, "1")).await.expect(200);
    assert_eq!(chat.read("ledger").await.unwrap(), "paid\npaid\n");
}
