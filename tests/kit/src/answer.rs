//! A finished HTTP response, and assertions on it.

use std::fmt;

use bytes::Bytes;
use reqwest::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::wait::within;

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    /// The method and path, for failure messages.
    request: String,
}

impl Answer {
    /// Sends a request and reads the whole response.
    pub async fn of(builder: RequestBuilder) -> Self {
        let (http, built) = builder.build_split();
        let built = built.expect("cannot build the request");
        let request = format!("{} {}", built.method(), built.url().path());
        let exchange = async {
            let response = http.execute(built).await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            reqwest::Result::Ok((status, headers, response.bytes().await?))
        };
        match within(&format!("the answer to {request}"), exchange).await {
            Ok((status, headers, bytes)) => Self { status, headers, bytes, request },
            Err(error) => panic!("{request} got no whole answer: {error:?}"),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_slice(&self.bytes) {
            Ok(value) => value,
            Err(error) => panic!("expected JSON ({error}), but {self:?}"),
        }
    }

    /// The header's first value, or `""`.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// Asserts the status. Gives the body if it is declared as JSON, and null otherwise.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert!(self.status == status, "expected {status}, but {self:?}");
        if self.header("content-type").contains("json") { self.json() } else { Value::Null }
    }

    /// Asserts that this is a problem document with that status and code, and gives it.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> Value {
        let problem = self.expect(status);
        let kind = self.header("content-type");
        assert!(kind.starts_with("application/problem+json"), "expected a problem, but {self:?} as {kind:?}");
        assert!(problem["code"] == code, "expected the code {code:?}, but {self:?}");
        problem
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} answered {}: {:.2000}", self.request, self.status, self.text())
    }
}
