//! Providers and models, and what people are told when one fails.

use serde_json::json;
use stoa_testkit::{Script, ScriptedModel, field};

use crate::support::*;

#[tokio::test]
async fn an_admin_connects_a_model_with_its_own_window_and_prices() {
    let stack = stack().no_model().start().await;
    let admin = stack.admin().await;
    let chat = Chat::of(&admin).await;
    assert_eq!(chat.run("hi").await["error_code"], "no_model");

    let new = json!({"name": "Own", "protocol": "anthropic", "base_url": stack.model.origin(), "key": format!(" {}\n", ScriptedModel::KEY)});
    let provider = admin.post("/providers", new.clone()).await.expect(201);
    admin.post("/providers", new).await.problem(409, "name_taken");
    let model = json!({"provider_id": provider["id"], "name": ScriptedModel::NAME, "prices": {"input": 3, "output": 15}});
    let model = admin.post("/models", model).await.expect(201);
    assert_eq!((&provider["has_key"], &model["is_default"]), (&json!(true), &json!(true)));
    assert_eq!(chat.run("hi").await["usage"]["cost"], (100.0 * 3.0 + 20.0 * 15.0) / 1e6);

    admin
        .patch(&format!("/models/{}", field(&model, "id")), json!({"context_window": 4000}))
        .await
        .expect(200);
    assert_eq!(Chat::of(&admin).await.run("long ".repeat(4000)).await["error_code"], "context_overflow");

    let path = format!("/providers/{}", field(&provider, "id"));
    admin.patch(&path, json!({"base_url": stack.url()})).await.problem(422, "invalid_field");
    assert_eq!(admin.patch(&path, json!({"name": "Renamed"})).await.expect(200)["has_key"], true);
    admin.delete(&path).await.expect(204);
    assert!(items(&admin, "/models").await.is_empty());
}

#[tokio::test]
async fn a_session_can_choose_its_model() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let other = ScriptedModel::start().await;
    let provider = json!({"name": "Other", "base_url": other.url(), "key": ScriptedModel::KEY});
    let provider = admin.post("/providers", provider).await.expect(201);
    let model = admin
        .post("/models", json!({"provider_id": provider["id"], "name": ScriptedModel::NAME}))
        .await
        .expect(201);
    let chat = Chat::with(&admin, json!({"model_id": model["id"]})).await;

    chat.ask("to the other").await;
    admin.patch(&format!("/sessions/{}", chat.id), json!({"model_id": null})).await.expect(200);
    chat.ask("to the default").await;

    assert_eq!((other.requests().len(), stack.model.requests().len()), (1, 1));
}

#[tokio::test]
async fn a_providers_own_words_reach_the_person() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    stack.model.enqueue_raw(402, &[], json!({"error": {"message": "Your credit has run out."}}).to_string());

    let run = chat.send("hi").await;
    let events = chat.person.run_events(&run).await.rest().await;

    assert_eq!(names(&events), ["message", "error", "done"]);
    assert!(field(&events[1].data, "message").contains("Your credit has run out."));
    let run = chat.person.wait_for_run(&run).await;
    assert_eq!((&run["status"], &run["error"]), (&json!("failed"), &events[1].data["message"]));
    assert_eq!(stack.model.requests().len(), 1);
}

#[tokio::test]
async fn a_passing_failure_is_tried_again_and_what_it_had_said_is_dropped() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    stack.model.enqueue_raw(429, &[("retry-after", "0")], "Slow down");
    stack.model.enqueue_raw(200, &[], "data: {\"choices\":[{\"delta\":{\"content\":\"Cut o\"}}]}\n\n");

    let run = chat.send(Script::new().say("Whole.")).await;
    let events = chat.person.run_events(&run).await.rest().await;

    assert_eq!(
        names(&events),
        ["message", "step_reset", "text_delta", "step_reset", "text_delta", "message", "done"]
    );
    assert_eq!(shown_text(&events), "Whole.");
    assert_eq!(each(&chat.messages().await[1..], "text"), ["Whole."]);
}

#[tokio::test]
async fn a_model_that_falls_silent_is_given_up_on() {
    let stack = stack().env("STOA_MODEL_TIMEOUT_SECONDS", 1).env("STOA_MODEL_RETRIES", 1).start().await;
    let chat = Chat::of(&stack.admin().await).await;

    assert_eq!(chat.run(Script::new().tokens(5).hold_after(2)).await["error_code"], "model_unavailable");
    assert_eq!(stack.model.requests().len(), 2);
}

#[tokio::test]
#[ignore = "needs a real model: set STOA_TEST_MODEL_URL and STOA_TEST_MODEL"]
async fn a_turn_against_a_real_model_streams_and_records_its_usage() {
    let (Ok(url), Ok(model)) = (std::env::var("STOA_TEST_MODEL_URL"), std::env::var("STOA_TEST_MODEL"))
    else {
        return eprintln!(
            "SKIPPED: the real model, because STOA_TEST_MODEL_URL or STOA_TEST_MODEL is not set"
        );
    };
    let key = std::env::var("STOA_TEST_MODEL_KEY").unwrap_or_default();
    let stack =
        stack().env("STOA_MODEL_URL", url).env("STOA_MODEL", model).env("STOA_MODEL_KEY", key).start().await;
    let admin = stack.admin().await;
    let model = field(&items(&admin, "/models").await[0], "id");
    admin.patch(&format!("/models/{model}"), json!({"max_output_tokens": 60})).await.expect(200);
    let chat = Chat::of(&admin).await;

    let run = chat.send("Without using a tool, say in one sentence what the sea is like.").await;
    let mut stream = admin.run_events(&run).await;
    let mut events = Vec::new();
    // A small model on a busy machine may read its prompt for longer than one wait allows.
    while let Some(event) = stream.next_within(std::time::Duration::from_secs(600)).await {
        events.push(event);
    }

    let run = admin.wait_for_run(&run).await;
    assert_eq!((&run["status"], &run["usage"]["estimated"]), (&json!("succeeded"), &json!(false)), "{run}");
    assert!(
        run["usage"]["input_tokens"].as_u64() > Some(100) && run["usage"]["output_tokens"].as_u64() > Some(1)
    );
    assert!(events.iter().filter(|event| event.name == "text_delta").count() > 1);
    let replies = chat.messages().await.into_iter().filter(|message| message["role"] == "assistant");
    assert_eq!(stoa_testkit::text_of(&events), each(&replies.collect::<Vec<_>>(), "text").concat());
}

#[tokio::test]
async fn a_providers_models_are_discovered_with_what_it_says_of_them() {
    let stack = stack().no_worker().start().await;
    let admin = stack.admin().await;
    let stored = json!({"provider_id": items(&admin, "/providers").await[0]["id"]});
    let pricing = json!({"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"});
    let list = json!({"data": [{"id": "b", "context_length": 200_000, "pricing": pricing}, {"id": "a"}, {"no": "id"}]});
    stack.model.enqueue_raw(200, &[], list.to_string());
    stack.model.enqueue_raw(200, &[], r#"{"data": [{"id": "claude", "max_input_tokens": 1000}]}"#);
    stack.model.enqueue_raw(401, &[], r#"{"error": {"message": "Wrong key sk-typed."}}"#);
    stack.model.enqueue_raw(200, &[], "<html>A home page</html>");
    let typed = json!({"protocol": "anthropic", "base_url": stack.model.origin(), "key": "sk-typed"});
    let discover = |asked: &serde_json::Value| admin.post("/providers/discover", asked.clone());

    let prices = json!({"input": 3.0, "output": 15.0, "cache_read": 0.3, "cache_write": null});
    let expected = json!([{"name": "a", "context_window": null, "prices": null}, {"name": "b", "context_window": 200_000, "prices": prices}]);
    assert_eq!(discover(&stored).await.expect(200)["items"], expected);
    assert_eq!(discover(&typed).await.expect(200)["items"][0]["context_window"], 1000);
    assert!(
        field(&discover(&typed).await.problem(422, "provider_failed"), "detail").contains("Wrong key [key].")
    );
    discover(&typed).await.problem(422, "provider_failed");

    let requests = stack.model.requests();
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {}", ScriptedModel::KEY));
    assert_eq!(requests[1].headers["x-api-key"], "sk-typed");
}

#[tokio::test]
async fn encrypted_reasoning_is_carried_from_one_step_of_a_response_to_the_next() {
    let stack = stack().env("STOA_MODEL_PROTOCOL", "responses").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"});
    let call = json!({"type": "function_call", "call_id": "c1", "name": "terminal", "arguments": r#"{"command": "echo hi"}"#});
    let answer = json!({"type": "message", "content": [{"type": "output_text", "text": "It said hi."}]});
    for output in [json!([reasoning, call]), json!([answer])] {
        stack.model.enqueue_raw(
            200,
            &[],
            format!("data: {}\n\n", json!({"type": "response.completed", "response": {"output": output}})),
        );
    }

    assert_eq!(chat.ask("Run it.").await, "It said hi.");

    let result = json!({"type": "function_call_output", "call_id": "c1", "output": "hi\n"});
    assert_eq!(
        stack.model.requests()[1].body["input"],
        json!([{"role": "user", "content": "Run it."}, reasoning, call, result])
    );
}
