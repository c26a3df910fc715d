use std::time::Duration;

use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::network::SearchEngine::{Brave, Searxng, Tavily};
use stoa_core::text::shorten;
use stoa_core::tools::{Need, Toolset};
use stoa_store::web_search;
use url::Url;

use super::{Context, Effect, Output, Tool, ToolError};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 20;
const MAX_ANSWER_BYTES: usize = 5 << 20;
const SNIPPET_CHARS: usize = 500;
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct WebSearch;

#[derive(Deserialize)]
pub struct Arguments {
    query: String,
    limit: Option<usize>,
}

impl Tool for WebSearch {
    const NAME: &'static str = "web_search";
    const TOOLSET: Toolset = Toolset::Web;
    const NEED: Need = Need::SearchEngine;
    const DESCRIPTION: &'static str = "Search the web. Read a result with web_extract.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": { "query": { "type": "string" }, "limit": { "type": "integer" } },
            "required": ["query"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { query, limit }: Arguments,
    ) -> Result<Output, ToolError> {
        context
            .unless_interrupted(search(
                &context,
                query.trim(),
                limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT),
            ))
            .await
    }
}

async fn search(context: &Context, query: &str, limit: usize) -> Result<Output, ToolError> {
    let (settings, key) = web_search::get(context.store()).await?;
    let engine =
        settings.engine.ok_or("No search engine is set up. An admin can add one in the settings.")?;
    let (usual_base, path, results) = match engine {
        Searxng => ("", "/search", "/results"),
        Brave => ("https://api.search.brave.com", "/res/v1/web/search", "/web/results"),
        Tavily => ("https://api.tavily.com", "/search", "/results"),
    };
    let base = settings.url.as_deref().unwrap_or(usual_base).trim_end_matches(path);
    let url = Url::parse(&format!("{base}{path}"))
        .map_err(|error| format!("The search engine's address is wrong: {error}."))?;
    // A query leaves the workspace like any other request.
    let allowed_hosts = context.provisions().await?.allowed_hosts;
    let failed = |reason: String| ToolError(format!("The search failed: {reason}."));
    context
        .worker
        .net
        .check(&url, allowed_hosts.as_deref())
        .map_err(|refusal| failed(refusal.to_string()))?;

    let key = key.as_ref().map_or("", ExposeSecret::expose_secret);
    let build = |http: &reqwest::Client, url| {
        let request = match engine {
            Searxng => http.get(url).query(&[("q", query), ("format", "json")]),
            Brave => http
                .get(url)
                .query(&[("q", query), ("count", &limit.to_string()), ("text_decorations", "false")])
                .header("x-subscription-token", key),
            Tavily => http.post(url).bearer_auth(key).json(&json!({"query": query, "max_results": limit})),
        };
        request.header("accept", "application/json").timeout(TIMEOUT)
    };
    let answer = context
        .worker
        .net
        .send(url, build, MAX_ANSWER_BYTES)
        .await
        .map_err(|error| failed(error.to_string()))?;
    let answer: Value = serde_json::from_slice(&answer.bytes)
        .map_err(|_| failed("the engine's answer is not JSON".into()))?;

    let entry = |(result, number): (&Value, usize)| {
        let line = |names: &[&str]| {
            let text = names.iter().find_map(|name| result[name].as_str()).unwrap_or_default();
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        format!(
            "{number}. {}\n{}\n{}",
            line(&["title"]),
            line(&["url"]),
            shorten(&line(&["content", "description"]), SNIPPET_CHARS)
        )
    };
    let found = answer.pointer(results).and_then(Value::as_array).into_iter().flatten();
    let entries: Vec<String> = found.zip(1..=limit).map(entry).collect();
    Ok(Output::text(if entries.is_empty() { "Nothing was found.".into() } else { entries.join("\n\n") }))
}
