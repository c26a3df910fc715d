//! What an operator sees: traces, metrics, probes and the list of workers.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Method, Process, Script, eventually, field, http_client};

use crate::support::*;

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const CALLER: &str = "b7ad6b7169203331";

async fn fetch(url: &str) -> Answer {
    Answer::of(http_client().get(url)).await
}

/// The lines that a process reports, once this is one of them.
async fn metrics_with(process: &Process, line: &str) -> Vec<String> {
    let url = format!("{}/metrics", process.metrics_url().await);
    eventually(line, || async {
        let lines: Vec<String> = fetch(&url).await.text().lines().map(str::to_owned).collect();
        lines.iter().any(|it| it == line).then_some(lines)
    })
    .await
}

#[tokio::test]
async fn one_trace_spans_the_api_and_a_worker_and_has_no_text_unless_asked() {
    let (collector, _server) = start_server(&python(), &[&in_tests("python/collector.py")]).await;
    let stack = stack().no_worker().env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector).start().await;
    let ann = stack.member("ann").await;
    let chat = Chat::of(&ann).await;
    // A process sends what it has left when it stops.
    let traced = async |trace: &str, content: &str| {
        let worker =
            stack.worker_with(&[("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", content)]).await;
        let api = stack.api().await;
        let request = ann.via(&api).request(Method::POST, &format!("/api/v1{}", chat.path("/messages")));
        let text = json!({"text": terminal("echo marzipan").say("It is marzipan.").to_string()});
        let sent =
            Answer::of(request.header("traceparent", format!("00-{trace}-{CALLER}-01")).json(&text)).await;
        chat.reply(&field(&sent.expect(202), "run_id")).await;
        tokio::join!(api.terminate(), worker.terminate());
        let all: Vec<Value> = serde_json::from_value(fetch(&collector).await.json()).unwrap();
        Vec::from_iter(all.into_iter().filter(|span| span["trace"] == trace))
    };

    let spans = traced(TRACE, "false").await;
    let under = |parent: &str| Vec::from_iter(spans.iter().filter(|span| span["parent"] == parent).cloned());
    let [request]: [Value; 1] = under(CALLER).try_into().unwrap();
    let [run]: [Value; 1] = under(&field(&request, "id")).try_into().unwrap();
    let steps = under(&field(&run, "id"));
    assert_eq!([&request["service"], &request["name"]], ["stoa-api", "POST /api/v1/sessions/{id}/messages"]);
    assert_eq!([&run["service"], &run["name"]], ["stoa-worker", "invoke_agent"]);
    assert_eq!(each(&steps, "name"), ["chat scripted", "execute_tool terminal", "chat scripted"]);
    assert_eq!(steps[0]["attributes"]["gen_ai.usage.input_tokens"], 100);
    assert!(!each(&spans, "whole").concat().contains("marzipan"));

    let spans = traced(&TRACE.replace('0', "1"), "true").await;
    let reply = spans.iter().rfind(|span| span["name"] == "chat scripted").unwrap();
    assert_has(&field(&reply["attributes"], "gen_ai.output.messages"), "It is marzipan.");
}

#[tokio::test]
async fn metrics_and_the_admins_page_follow_the_queue_a_takeover_and_the_streams() {
    let stack = stack_with_short_leases().env("STOA_METRICS_LISTEN", "127.0.0.1:0").start().await;
    let (admin, api) = (stack.admin().await, stack.up());
    let chat = Chat::of(&admin).await;
    let (run, _behind) = (chat.send(Script::new().hold_after(1)).await, chat.send("Hello").await);
    let watching = admin.run_events(&run).await;

    let lines = metrics_with(api, "stoa_open_streams 1").await;
    for line in [r#"stoa_runs{state="queued"} 1"#, r#"stoa_runs{state="held"} 1"#, "stoa_workers 0"] {
        assert!(lines.iter().any(|it| it == line), "{line} in {lines:?}");
    }
    assert!(!lines.contains(&"stoa_queue_oldest_seconds 0".to_owned()));
    let lost = stack.worker().await;
    stack.model.wait_for_held(1).await;
    let load = fetch(&format!("{}/load", api.metrics_url().await)).await.json();
    assert_eq!(load, json!({"queued": 0, "running": 1, "jobs": 1}));
    metrics_with(api, "stoa_workers 1").await;
    lost.kill();
    stack.model.release();
    let worker = stack.worker().await;

    metrics_with(&worker, r#"stoa_runs_ended_total{outcome="succeeded"} 2"#).await;
    for line in [
        "stoa_takeovers_total 1",
        "stoa_sandbox_up 1",
        r#"stoa_tokens_total{model="scripted",type="output"} 40"#,
        r#"stoa_first_token_seconds_count{model="scripted"} 2"#,
    ] {
        metrics_with(&worker, line).await;
    }
    drop(watching);
    metrics_with(api, "stoa_open_streams 0").await;
    metrics_with(api, "stoa_workers 1").await;
    let listed = admin.get("/team/workers").await.expect(200)["workers"].take();
    assert_eq!([&listed[0]["is_alive"], &listed[1]["is_alive"]], [false, true]);
    assert_eq!(listed[1]["sandbox"]["state"], "on");
    worker.terminate().await;
    assert_eq!(admin.get("/team/workers").await.expect(200)["workers"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_draining_api_is_unready_and_still_serves() {
    let stack = stack().no_worker().start().await;
    let api = stack.api_with(&[("STOA_DRAIN_SECONDS", "600"), ("STOA_METRICS_LISTEN", "127.0.0.1:0")]).await;
    let (admin, probes) = (stack.admin().await.via(&api), [api.url(), api.metrics_url().await]);
    let readiness = async || {
        [
            fetch(&format!("{}/readyz", probes[0])).await.status,
            fetch(&format!("{}/readyz", probes[1])).await.status,
        ]
    };
    assert_eq!(readiness().await, [200; 2]);

    api.ask_to_stop();
    eventually("the API to turn unready", || async { (readiness().await == [503; 2]).then_some(()) }).await;
    admin.events("/events", None).await.until("resync").await;
    admin.new_session().await;
    assert!(api.terminate().await.success());
}
