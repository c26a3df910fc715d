use std::time::{Duration, SystemTime};

use serde_json::json;
use stoa_core::models::Protocol::Openai;

use super::mock::{Answer, KEY, Mock};
use super::{chunk, sse};
use crate::ErrorKind::{Final, Overflow, Transient};
use crate::ModelError;

#[tokio::test]
async fn a_response_is_judged_by_its_status_unless_it_says_more() {
    let mock = Mock::start(Openai).await;
    let mut cases = vec![
        (Answer::new(429, r#"{"error":{"type":"insufficient_quota"}}"#), Final),
        (Answer::new(503, "").header("x-should-retry", "false"), Final),
        (Answer::new(400, "").header("x-should-retry", "true"), Transient),
        (Answer::new(307, "").header("location", "/elsewhere"), Final),
        (Answer::new(400, r#"{"error":{"message":"No.","code":"context_length_exceeded"}}"#), Overflow),
        (Answer::new(413, "Prompt is too long"), Overflow),
        (Answer::new(400, "The input token count (9) exceeds the maximum"), Overflow),
        (Answer::new(400, "temperature exceeds the maximum"), Final),
        (Answer::new(429, "Please reduce the length of the messages"), Transient),
    ];
    cases.extend([408, 409, 429, 500, 529].map(|status| (Answer::new(status, ""), Transient)));
    cases.extend([400, 401, 403, 404, 413].map(|status| (Answer::new(status, ""), Final)));
    for (answer, kind) in cases {
        let status = format!("HTTP {}", answer.status);
        let error = mock.answer(answer).await.unwrap_err();
        assert_eq!((error.kind, error.message.starts_with(&status)), (kind, true), "{error}");
    }
}

#[tokio::test]
async fn the_message_is_the_providers_own() {
    let mock = Mock::start(Openai).await;
    for (body, words) in [
        (r#"{"error":{"message":"No\u0000\ud800."}}"#, "No␀�."),
        (r#"{"error":"No."}"#, "No."),
        (r#"{"message":"No."}"#, "No."),
        (r#"{"detail":"No."}"#, "No."),
        (r#"[{"error":{"message":"No."}}]"#, "No."),
        ("No\0.\n", "No␀."),
        ("\n<html>No.</html>", "Bad Gateway"),
    ] {
        assert_eq!(
            mock.answer(Answer::new(502, body)).await.unwrap_err().message,
            format!("HTTP 502: {words}")
        );
    }
    let message = mock.answer(Answer::new(401, KEY.repeat(50_000))).await.unwrap_err().message;
    assert!(
        message.starts_with("HTTP 401: [key]") && !message.contains("sk-") && message.len() < 700,
        "{message}"
    );
}

#[tokio::test]
async fn an_error_under_status_200_is_judged_by_its_own_code() {
    let mock = Mock::start(Openai).await;
    let events = [
        (json!({"error": {"code": 403, "message": "No."}}), Final),
        (json!({"error": {"code": "503", "type": "invalid_upstream", "message": "No."}}), Transient),
        (json!({"error": {"type": "invalid_request_error", "message": "No."}}), Final),
        (json!({"error": {"code": "insufficient_quota", "message": "No."}}), Final),
        (json!({"error": {"code": "context_length_exceeded", "message": "No."}}), Overflow),
        (json!({"error": "No."}), Transient),
        (json!({"error": "No.", "code": 400}), Final),
        (json!([{"error": {"code": 429, "message": "No."}}]), Transient),
        (json!({"object": "error", "code": 400, "message": "No."}), Final),
        (json!({"choices": [{"error": {"code": 402, "message": "No."}}]}), Final),
        (json!({"x_groq": {"error": "No."}}), Transient),
    ];
    let text = sse([chunk(json!({"content": "Half"}))]);
    let mut cases = vec![
        (text.clone() + "event: error\ndata: No.\n\n", Transient),
        (text.clone() + "error: {\"code\":400,\"message\":\"No.\"}\n\n", Final),
        (r#"{"status":404,"message":"No."}"#.into(), Final),
    ];
    for (event, kind) in events {
        cases.extend([(event.to_string(), kind), (text.clone() + &sse([event]) + "data: [DONE]\n\n", kind)]);
    }
    for (body, kind) in cases {
        let error = mock.play(&*body).await.unwrap_err();
        assert_eq!((error.kind, error.message.ends_with(": No.")), (kind, true), "{body} {error}");
    }
}

#[tokio::test]
async fn the_wait_is_read_from_wherever_it_is_given() {
    let mock = Mock::start(Openai).await;
    let wait = async |answer| mock.answer(answer).await.unwrap_err().retry_after.map(|wait| wait.as_millis());
    let busy = |retry_after: &str| Answer::new(429, "").header("retry-after", retry_after);
    assert_eq!(wait(busy("1.5")).await, Some(1500));
    assert_eq!(wait(busy("9").header("retry-after-ms", "250")).await, Some(250));
    assert_eq!(wait(busy("-1")).await, None);
    assert_eq!(wait(busy("1e99")).await, Some(Duration::MAX.as_millis()));
    assert_eq!(
        wait(Answer::new(429, r#"[{"error":{"details":[{},{"retryDelay":"7s"}]}}]"#)).await,
        Some(7000)
    );
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
    assert!((50_000..=100_000).contains(&wait(busy(&date)).await.unwrap()));
}

#[test]
fn backoff_doubles_and_never_undercuts_the_provider() {
    let backoff = |kind, retries, asked: Option<u64>| {
        let error = ModelError { retry_after: asked.map(Duration::from_secs), ..ModelError::new(kind, "") };
        error.backoff(retries).map(|wait| wait.as_millis())
    };
    for (retries, asked, range) in [
        (0, None, 375..=500),
        (2, None, 1500..=2000),
        (u32::MAX, None, 6000..=8000),
        (0, Some(120), 120_000..=120_125),
    ] {
        assert!(range.contains(&backoff(Transient, retries, asked).unwrap()), "{range:?}");
    }
    assert_eq!(
        [backoff(Transient, 0, Some(121)), backoff(Final, 0, None), backoff(Overflow, 0, None)],
        [None; 3]
    );
}
