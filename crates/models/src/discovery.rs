//! Asking a provider which models it has.

use std::time::Duration;

use serde_json::Value;
use stoa_core::models::{OfferedModel, Protocol};
use stoa_core::text::storable;
use stoa_core::usage::Prices;

use crate::{Client, Endpoint, ErrorKind, ModelError, anthropic, json, openai, transport};

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_LIST_BYTES: usize = 16 << 20;
/// As OpenRouter, vLLM, Groq, Mistral, Anthropic and llama.cpp give it.
const WINDOW_FIELDS: [&str; 6] = [
    "/context_length", "/max_model_len", "/context_window", "/max_context_length", "/max_input_tokens",
    "/meta/n_ctx",
];

impl Client {
    /// By name. The endpoint's own model plays no part.
    pub async fn discover(&self, endpoint: &Endpoint) -> Result<Vec<OfferedModel>, ModelError> {
        let listed = tokio::time::timeout(PATIENCE, self.list_models(endpoint)).await;
        let listed =
            listed.unwrap_or_else(|_| Err(ModelError::transient("the provider did not answer in time")));
        listed.map_err(|error| error.presentable(endpoint.trimmed_key()))
    }

    async fn list_models(&self, endpoint: &Endpoint) -> Result<Vec<OfferedModel>, ModelError> {
        let (route, own_segments, headers) = match endpoint.protocol {
            Protocol::Openai => (&["chat", "completions"][..], 2, openai::headers(endpoint)?),
            Protocol::Responses => (&["responses"][..], 1, openai::headers(endpoint)?),
            Protocol::Anthropic => (&["v1", "messages"][..], 1, anthropic::headers(endpoint)?),
        };
        let mut url = transport::url(&endpoint.base_url, route)?;
        if let Ok(mut path) = url.path_segments_mut() {
            (0..own_segments).fold(&mut path, |path, _| path.pop()).push("models");
        }
        if endpoint.protocol == Protocol::Anthropic {
            url.query_pairs_mut().append_pair("limit", "1000");
        }
        let (mut body, mut bytes) =
            (self.transport.send(self.transport.get(url, headers)).await?, Vec::new());
        while let Some(chunk) = body.next().await? {
            bytes.extend_from_slice(chunk.as_ref());
            if bytes.len() > MAX_LIST_BYTES {
                return Err(ModelError::too_large());
            }
        }
        let not_a_list = || {
            ModelError::new(ErrorKind::Final, "this address has no list of models; it usually ends in /v1")
        };
        read_list(&json::value(&String::from_utf8_lossy(&bytes))).ok_or_else(not_a_list)
    }
}

fn read_list(list: &Value) -> Option<Vec<OfferedModel>> {
    // Ollama with no model pulled says null, and Together has no envelope.
    let entries = match list.get("data").unwrap_or(list) {
        Value::Null if list.is_object() => [].as_slice(),
        entries => entries.as_array()?,
    };
    let mut models: Vec<OfferedModel> = entries.iter().filter_map(read_model).collect();
    models.sort_by(|a, b| a.name.cmp(&b.name));
    models.dedup_by(|a, b| a.name == b.name);
    Some(models)
}

fn read_model(entry: &Value) -> Option<OfferedModel> {
    let name = entry["id"].as_str()?;
    let window = WINDOW_FIELDS.iter().find_map(|field| i32::try_from(entry.pointer(field)?.as_i64()?).ok());
    // OpenRouter's are strings, for one token, and negative where they vary.
    let price = |field: &str| {
        let price = entry["pricing"][field]
            .as_str()?
            .parse::<f64>()
            .ok()
            .filter(|price| (0.0..=1.0).contains(price))?;
        Some((price * 1e12).round() / 1e6)
    };
    let (cache_read, cache_write) = (price("input_cache_read"), price("input_cache_write"));
    Some(OfferedModel {
        // Gemini lists its models with a prefix that requests do not need.
        name: storable(
            name.strip_prefix("models/").filter(|_| entry["owned_by"] == "google").unwrap_or(name).to_owned(),
        ),
        context_window: window.filter(|window| *window > 0),
        prices: price("prompt").zip(price("completion")).map(|(input, output)| Prices {
            input,
            output,
            cache_read,
            cache_write,
        }),
    })
}
