//! Reading a provider's account of a failure, whether it is a response or an event.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::{ErrorKind, ModelError, json};

/// Servers share no code for an overlong prompt. A row matches when all its phrases occur.
const OVERFLOW_PHRASES: &[&[&str]] = &[
    &["context_length_exceeded"],                  // OpenAI
    &["exceeds the context window"],               // OpenAI
    &["maximum context length"],                   // OpenAI, OpenRouter, vLLM
    &["prompt is too long"],                       // Anthropic
    &["request_too_large"],                        // Anthropic
    &["input token count", "exceeds the maximum"], // Gemini
    &["reduce the length of the messages"],        // Groq
    &["exceeds the available context size"],       // llama.cpp
    &["greater than the context length"],          // LM Studio
];

/// Parts of the codes and types that stand for a 4xx, in lower case and without underscores.
const FINAL_LABELS: &[&str] = &[
    "authentica", "badrequest", "billing", "contentfilter", "contentpolicy", "forbidden", "invalid",
    "notfound", "permission", "toolarge", "unauthorized", "validation",
];
const TRANSIENT_LABELS: &[&str] = &["overloaded", "ratelimit", "servererror", "timeout", "unavailable"];

/// For a response whose status is not a success.
pub(crate) fn of_response(status: StatusCode, headers: &HeaderMap, body: &str) -> ModelError {
    let account = Account::new(body);
    let code = status.as_u16();
    let kind = match header(headers, "x-should-retry") {
        _ if matches!(code, 400 | 413 | 422) && account.is_overflow() => ErrorKind::Overflow,
        _ if account.is_out_of_quota() => ErrorKind::Final,
        Some("true") => ErrorKind::Transient,
        Some("false") => ErrorKind::Final,
        _ => kind_of_status(code.into()),
    };
    let message = match account.words().or(status.canonical_reason()) {
        Some(words) => format!("HTTP {code}: {words}"),
        None => format!("HTTP {code}"),
    };
    let retry_after = retry_after(headers).or_else(|| account.retry_delay());
    ModelError { retry_after, status: Some(code), ..ModelError::new(kind, message) }
}

/// For an error that arrives under HTTP 200.
pub(crate) fn of_event(data: &str) -> ModelError {
    let account = Account::new(data);
    let status = account.status();
    let kind = match status {
        _ if account.is_overflow() => ErrorKind::Overflow,
        _ if account.is_out_of_quota() => ErrorKind::Final,
        Some(status) => kind_of_status(status),
        None if account.is_labelled(FINAL_LABELS) && !account.is_labelled(TRANSIENT_LABELS) => {
            ErrorKind::Final
        }
        // The request was accepted, so an unexplained failure is more likely the server's.
        None => ErrorKind::Transient,
    };
    let words = account.words().unwrap_or("no reason was given");
    let message = match status {
        Some(status) => format!("the provider reported error {status}: {words}"),
        None => format!("the provider reported an error: {words}"),
    };
    ModelError { retry_after: account.retry_delay(), ..ModelError::new(kind, message) }
}

fn kind_of_status(status: u64) -> ErrorKind {
    if matches!(status, 408 | 409 | 429 | 500..) { ErrorKind::Transient } else { ErrorKind::Final }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let in_milliseconds = header(headers, "retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    in_milliseconds.or_else(|| {
        let value = header(headers, "retry-after")?;
        seconds(value)
            .or_else(|| httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok())
    })
}

fn seconds(number: &str) -> Option<Duration> {
    let seconds = number.trim().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

struct Account<'a> {
    body: &'a str,
    /// Null if the body is not JSON.
    document: Value,
}

impl<'a> Account<'a> {
    fn new(body: &'a str) -> Self {
        let document = match json::value(body) {
            // Gemini wraps its error in an array.
            Value::Array(items) => items.into_iter().next().unwrap_or_default(),
            document => document,
        };
        Self { body: body.trim(), document }
    }

    /// A member of the error object, or of the document if the server nests nothing.
    fn member(&self, name: &str) -> Option<&Value> {
        [&self.document["error"][name], &self.document[name]].into_iter().find(|value| !value.is_null())
    }

    fn words(&self) -> Option<&str> {
        let places =
            [self.member("message"), self.member("error"), self.member("detail"), Some(&self.document)];
        let stated =
            places.into_iter().filter_map(|place| place?.as_str()).find(|words| !words.trim().is_empty());
        // A proxy's HTML page says no more than its status does.
        stated.or(Some(self.body)).map(str::trim).filter(|words| !words.is_empty() && !words.starts_with('<'))
    }

    fn status(&self) -> Option<u64> {
        let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
        let numbers = ["code", "status", "status_code"].map(|name| number(self.member(name)?));
        numbers.into_iter().flatten().find(|status| (400..600).contains(status))
    }

    fn is_labelled(&self, parts: &[&str]) -> bool {
        ["code", "type", "status", "error_type"]
            .into_iter()
            .filter_map(|name| self.member(name)?.as_str())
            .map(|label| label.to_lowercase().replace('_', ""))
            .any(|label| parts.iter().any(|part| label.contains(part)))
    }

    fn is_out_of_quota(&self) -> bool {
        self.is_labelled(&["insufficientquota"])
    }

    /// Searches the whole body, since OpenRouter quotes the upstream error outside its own message.
    fn is_overflow(&self) -> bool {
        let body = self.body.to_lowercase();
        OVERFLOW_PHRASES.iter().any(|phrases| phrases.iter().all(|phrase| body.contains(phrase)))
    }

    /// Gemini's stand-in for `retry-after`.
    fn retry_delay(&self) -> Option<Duration> {
        let in_details =
            || self.member("details")?.as_array()?.iter().find_map(|detail| detail.get("retryDelay"));
        seconds(self.member("retryDelay").or_else(in_details)?.as_str()?.trim_end_matches('s'))
    }
}
