//! Asking for thinking in the form that the model says it accepts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use stoa_core::models::Effort;
use tokio::time::timeout;

use crate::{Client, Endpoint, json, transport};

/// The field is required. These are within the limit of every current model.
const DEFAULT_MAX_TOKENS: i64 = 16_000;
const DEFAULT_MAX_TOKENS_WHEN_THINKING: i64 = 32_000;
const MIN_BUDGET: i64 = 1024;
const LEVELS: [Effort; 5] = [Effort::Low, Effort::Medium, Effort::High, Effort::Xhigh, Effort::Max];

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_LIFETIME: Duration = Duration::from_secs(3600);
const SILENCE_LIFETIME: Duration = Duration::from_secs(60);

/// The members of a request that depend on the effort.
#[derive(Serialize)]
pub(super) struct Settings {
    max_tokens: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
}

pub(super) async fn settings(client: &Client, endpoint: &Endpoint) -> Settings {
    let limit = endpoint.max_output_tokens.map(i64::from);
    let Some(effort) = endpoint.effort else {
        return Settings {
            max_tokens: limit.unwrap_or(DEFAULT_MAX_TOKENS),
            thinking: None,
            output_config: None,
        };
    };
    let model = client.capabilities.describe(client, endpoint).await;
    let ceiling = model["max_tokens"].as_i64().filter(|tokens| *tokens > 0).unwrap_or(i64::MAX);
    let max_tokens = limit.unwrap_or(DEFAULT_MAX_TOKENS_WHEN_THINKING.min(ceiling));

    let (thinking, levels) = (&model["capabilities"]["thinking"], &model["capabilities"]["effort"]);
    let takes = |kind: &str| support(&thinking["types"][kind]);
    let is_adaptive = takes("adaptive").unwrap_or(takes("enabled") != Some(true));
    let (thinking, level) = if support(thinking) == Some(false) {
        (None, None)
    } else if effort == Effort::None && takes("disabled") != Some(false) {
        (Some(json!({"type": "disabled"})), None)
    } else if is_adaptive {
        // Left to themselves, some models keep their thinking out of the stream.
        (Some(json!({"type": "adaptive", "display": "summarized"})), level(effort, levels))
    } else {
        let budget = budget(effort, max_tokens).filter(|_| takes("enabled") != Some(false));
        (budget.map(|tokens| json!({"type": "enabled", "budget_tokens": tokens})), None)
    };
    Settings { max_tokens, thinking, output_config: level.map(|level| json!({"effort": level})) }
}

fn support(capability: &Value) -> Option<bool> {
    capability["supported"].as_bool().or(capability.as_bool())
}

/// The highest level that the model takes, up to the one asked for.
fn level(effort: Effort, levels: &Value) -> Option<Effort> {
    let asked = LEVELS.iter().position(|level| *level == effort).unwrap_or(0);
    let lists_levels = LEVELS.iter().any(|level| support(&levels[level.to_string()]).is_some());
    let is_taken = |level: &Effort| support(&levels[level.to_string()]).unwrap_or(!lists_levels);
    LEVELS[..=asked].iter().copied().rfind(is_taken).filter(|_| support(levels) != Some(false))
}

/// Leaves a quarter of the output for the answer where it can. A limit that is too low allows no thinking.
fn budget(effort: Effort, max_tokens: i64) -> Option<i64> {
    let wanted = match effort {
        Effort::None => return None,
        Effort::Minimal => MIN_BUDGET,
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High => 16_384,
        Effort::Xhigh => 32_768,
        Effort::Max => 65_536,
    };
    Some(wanted.min(max_tokens - max_tokens / 4).max(MIN_BUDGET)).filter(|budget| *budget < max_tokens)
}

/// What the models endpoint said of each source, and until when that is believed.
#[derive(Default)]
pub(crate) struct CapabilityCache(Mutex<HashMap<String, (Arc<Value>, Instant)>>);

impl CapabilityCache {
    /// Null if the endpoint does not answer, as on most gateways.
    async fn describe(&self, client: &Client, endpoint: &Endpoint) -> Arc<Value> {
        if let Some((model, expiry)) = self.0.lock().get(&endpoint.source)
            && Instant::now() < *expiry
        {
            return Arc::clone(model);
        }
        let model = Arc::new(
            timeout(LOOKUP_TIMEOUT, look_up(client, endpoint)).await.ok().flatten().unwrap_or_default(),
        );
        let now = Instant::now();
        let lifetime = if model.is_null() { SILENCE_LIFETIME } else { ANSWER_LIFETIME };
        let mut known = self.0.lock();
        known.retain(|_, (_, expiry)| now < *expiry);
        known.insert(endpoint.source.clone(), (Arc::clone(&model), now + lifetime));
        model
    }
}

async fn look_up(client: &Client, endpoint: &Endpoint) -> Option<Value> {
    let mut url = transport::url(&endpoint.base_url, &["v1", "messages"]).ok()?;
    url.path_segments_mut().ok()?.pop().extend(["models", &endpoint.model]);
    let get = client.transport.get(url, super::headers(endpoint).ok()?);
    Some(json::value(&client.transport.send(get).await.ok()?.document().await))
}
