//! Takes streamed turns against an OpenAI-compatible endpoint, and checks each answer.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use sse_stream::SseByteStream;
use stoa_testkit::{http_client, token_text};
use tokio::time::{Instant, timeout_at};

use crate::workloads::Workload;

/// The longest that a batch of turns may take. Those still unfinished count as failed.
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Timing {
    pub first_token: Duration,
    pub total: Duration,
}

#[derive(Clone)]
pub struct Driver {
    http: reqwest::Client,
    url: String,
    key: String,
    model: &'static str,
}

impl Driver {
    pub fn new(base_url: &str, key: &str) -> Self {
        Self {
            http: http_client(),
            url: format!("{base_url}/chat/completions"),
            key: key.to_owned(),
            model: "stoa",
        }
    }

    pub fn asking_for(self, model: &'static str) -> Self {
        Self { model, ..self }
    }

    /// One outcome for each of the workload's turns.
    pub async fn run(&self, workload: Workload) -> Vec<Result<Timing>> {
        let deadline = Instant::now() + TIME_LIMIT;
        let turns = stream::iter(0..workload.turns).map(|_| {
            let driver = self.clone();
            // A task each, so that reading one answer never delays the clock of another.
            let turn = tokio::spawn(async move {
                ensure!(Instant::now() < deadline, "out of time");
                timeout_at(deadline, driver.turn(&workload.prompt(), workload.tokens))
                    .await
                    .context("out of time")?
            });
            async { turn.await? }
        });
        turns.buffer_unordered(workload.concurrency).collect().await
    }

    async fn turn(&self, prompt: &str, tokens: usize) -> Result<Timing> {
        let body =
            json!({"model": self.model, "stream": true, "messages": [{"role": "user", "content": prompt}]});
        let start = Instant::now();
        let response = self.http.post(&self.url).bearer_auth(&self.key).json(&body).send().await?;
        let status = response.status();
        ensure!(status == 200, "HTTP {status}: {:.200}", response.text().await.unwrap_or_default());

        let mut events = SseByteStream::new(response.bytes_stream());
        let (mut text, mut first_token, mut finish) = (String::new(), None, None);
        while let Some(event) = events.next().await {
            let Some(data) = event?.data.filter(|data| data != "[DONE]") else { continue };
            let chunk: Value = serde_json::from_str(&data)?;
            if !chunk["error"].is_null() {
                bail!("an error in the stream: {:.200}", chunk["error"].to_string());
            }
            let choice = &chunk["choices"][0];
            if let Some(piece) = choice["delta"]["content"].as_str().filter(|piece| !piece.is_empty()) {
                first_token.get_or_insert_with(|| start.elapsed());
                text.push_str(piece);
            }
            finish = choice["finish_reason"].as_str().map(str::to_owned).or(finish);
        }
        let total = start.elapsed();

        ensure!(finish.as_deref() == Some("stop"), "finished with {finish:?}");
        // Hermes leaves a blank line where it has called tools.
        ensure!(text.trim_start() == token_text(tokens), "a wrong answer: {text:.200}");
        Ok(Timing { first_token: first_token.context("an empty answer")?, total })
    }
}

#[cfg(test)]
mod tests {
    use stoa_testkit::{Script, ScriptedModel};

    use super::*;

    #[tokio::test]
    async fn only_a_whole_answer_passes() {
        let model = ScriptedModel::start().await;
        let driver = Driver::new(&model.url(), ScriptedModel::KEY);
        let passes = async |script: Script| driver.turn(&script.to_string(), 3).await.is_ok();

        assert!(passes(Script::new().tokens(3)).await);
        for wrong in ["t0 t1", "t0 t1 t1 t2", "t0 t2 t1", ""] {
            assert!(!passes(Script::new().say(wrong)).await, "{wrong:?} passed");
        }
        let text = r#"data: {"choices": [{"delta": {"content": "t0 t1 t2"}}]}"#;
        let stop = r#"data: {"choices": [{"finish_reason": "stop"}]}"#;
        for broken in
            [format!("{text}\n\n"), format!("{text}\n\n{stop}\n\ndata: {{\"error\": \"lost\"}}\n\n")]
        {
            model.enqueue_raw(200, &[], broken.as_str());
            assert!(!passes(Script::new()).await, "{broken:?} passed");
        }
    }
}
