use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::{Element, HtmlToMarkdown};
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::messages::ToolOutcome;
use stoa_core::text::is_binary;
use stoa_core::tools::Toolset;
use stoa_net::Fetched;
use stoa_store::volume::blocking;
use url::Url;

use super::output::page_of;
use super::{Context, Effect, Output, Tool, ToolError};

const MAX_URLS: usize = 5;
const MAX_PAGE_BYTES: usize = 5 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);
/// Parsing takes time with the square of the nesting, and converting takes stack with it.
const MAX_TAGS: usize = 60_000;
const MAX_NESTING: usize = 200;
const NOT_CONTENT: [&str; 11] =
    ["head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "footer", "button", "img"];

pub struct WebExtract;

#[derive(Deserialize)]
pub struct Arguments {
    urls: Vec<String>,
    char_limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for WebExtract {
    const NAME: &'static str = "web_extract";
    const TOOLSET: Toolset = Toolset::Web;
    const DESCRIPTION: &'static str = "Read up to 5 web pages as Markdown. No script is run.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "urls": { "type": "array", "items": { "type": "string" } },
                "char_limit": { "type": "integer", "description": "For each page" },
                "offset": { "type": "integer" },
            },
            "required": ["urls"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { urls, char_limit, offset }: Arguments,
    ) -> Result<Output, ToolError> {
        if !(1..=MAX_URLS).contains(&urls.len()) {
            return Err(format!("urls must have from 1 to {MAX_URLS} addresses.").into());
        }
        let share = context.output_budget * 9 / 10 / urls.len();
        let read = async |url: &String| {
            let page = fetch(&context, url, MAX_PAGE_BYTES).await?;
            blocking(move || {
                Ok::<_, ToolError>(excerpt(&page, &markdown(&page)?, offset.unwrap_or(0), share, char_limit))
            })
            .await
        };
        let read_all = async {
            let pages = futures::future::join_all(urls.iter().map(read)).await;
            let outcome =
                if pages.iter().any(Result::is_ok) { ToolOutcome::Succeeded } else { ToolOutcome::Failed };
            let texts: Vec<String> =
                pages.into_iter().map(|page| page.unwrap_or_else(|error| Output::from(error).text)).collect();
            Ok(Output { outcome, ..Output::text(texts.join("\n\n")) })
        };
        context.unless_interrupted(read_all).await
    }
}

/// Under the guard, and the workspace's own list of hosts.
pub(super) async fn fetch(context: &Context, typed: &str, max_bytes: usize) -> Result<Fetched, ToolError> {
    let typed = typed.trim();
    let failed = |reason: String| ToolError(format!("{typed} was not read: {reason}."));
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    let url = Url::parse(&whole).map_err(|error| failed(error.to_string()))?;
    let allowed_hosts = context.provisions().await?.allowed_hosts;
    let fetched =
        tokio::time::timeout(TIMEOUT, context.worker.net.get(url, allowed_hosts.as_deref(), max_bytes)).await;
    fetched
        .map_err(|_| failed(format!("it took more than {} s", TIMEOUT.as_secs())))?
        .map_err(|error| failed(error.to_string()))
}

fn markdown(page: &Fetched) -> Result<String, ToolError> {
    let label =
        page.content_type.split_once("charset=").map(|(_, label)| label.trim_matches(['"', ' ', ';']));
    let text =
        label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8).decode(&page.bytes).0;
    if is_binary(&text) || page.content_type.starts_with("application/pdf") {
        return Err(format!(
            "{} is not text but {:?}. Download it with terminal.",
            page.url, page.content_type
        )
        .into());
    }
    if !page.content_type.contains("html") {
        return Ok(text.into_owned());
    }
    let end = text.match_indices('<').nth(MAX_TAGS).map_or(text.len(), |(at, _)| at);
    let base = page.url.clone();
    let converter = HtmlToMarkdown::builder()
        .skip_tags(NOT_CONTENT.into())
        .add_handler(vec!["a"], move |handlers: &dyn Handlers, anchor: &Element| {
            link(handlers, anchor, &base)
        })
        .build();
    let tree = converter.html_to_tree(&text[..end])?;
    if is_deeper_than(&tree.root(), MAX_NESTING) {
        return Err(format!("{} is nested too deeply to be read.", page.url).into());
    }
    Ok(converter.convert(&tree)?)
}

/// With its whole address, which the model can read next. One that leads to no other page is only its words.
fn link(handlers: &dyn Handlers, anchor: &Element, base: &Url) -> Option<HandlerResult> {
    let words = handlers.walk_children_content(anchor.node, anchor.context);
    let target = anchor.node.attr("href").filter(|href| !href.starts_with('#') && !words.trim().is_empty());
    let target = target.and_then(|href| base.join(&href).ok());
    let Some(target) = target.filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")) else {
        return Some(words.into());
    };
    let (before, after) =
        (&words[..words.len() - words.trim_start().len()], &words[words.trim_end().len()..]);
    let label = words.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(
        format!("{before}[{label}]({}){after}", target.as_str().replace('(', "%28").replace(')', "%29"))
            .into(),
    )
}

fn is_deeper_than(node: &Node<'_>, levels: usize) -> bool {
    node.children().iter().any(|child| levels == 0 || is_deeper_than(&child, levels - 1))
}

fn excerpt(page: &Fetched, text: &str, offset: usize, max_bytes: usize, max_chars: Option<usize>) -> String {
    let rest = &text[text.ceil_char_boundary(offset.min(text.len()))..];
    let by_chars =
        max_chars.filter(|it| *it > 0).and_then(|chars| rest.char_indices().nth(chars)).map(|(at, _)| at);
    let note = if page.is_cut { ", its first 5 MiB" } else { "" };
    format!(
        "[Page: {}{note}]\n{}",
        page.url,
        page_of(text, offset, max_bytes.min(by_chars.unwrap_or(usize::MAX)))
    )
}
