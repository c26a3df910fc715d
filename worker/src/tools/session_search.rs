use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::search::Query;
use stoa_core::sessions::SessionKind;
use stoa_core::text::shorten;
use stoa_core::tools::Toolset;
use stoa_store::{messages, search, sessions};
use uuid::Uuid;

use super::{Context, Effect, Output, Tool, ToolError};

const DEFAULT_LIMIT: usize = 8;
const MAX_LIMIT: usize = 30;
/// Hits in this very chat, and those that only share an index entry, are left out of these.
const CANDIDATES: i64 = 200;
const MESSAGES_ON_EACH_SIDE: i64 = 15;
const MESSAGE_CHARS: usize = 1_500;
const MAX_ALTERNATIVES: usize = 8;
const DATE_BYTES: usize = 10;
const MAX_QUERY_CHARS: usize = 200;

pub struct SessionSearch;

#[derive(Deserialize)]
pub struct Arguments {
    query: Option<String>,
    limit: Option<usize>,
    session_id: Option<String>,
    around_message_id: Option<String>,
}

impl Tool for SessionSearch {
    const NAME: &'static str = "session_search";
    const TOOLSET: Toolset = Toolset::Memory;
    const DESCRIPTION: &'static str = "Find what was said in earlier chats, by a few words that must all occur. \
        With session_id it reads that chat, and with neither it lists the latest.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "query": { "type": "string" },
                "limit": { "type": "integer" },
                "session_id": { "type": "string" },
                "around_message_id": { "type": "string" },
            },
        })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let given = |text: Option<String>| text.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT);
        let lines = match (given(arguments.session_id), given(arguments.query)) {
            (Some(id), _) => read(&context, &id, given(arguments.around_message_id)).await?,
            (None, Some(query)) => find(&context, &query, limit).await?,
            (None, None) => latest(&context, limit).await?,
        };
        Ok(Output::text(if lines.is_empty() { "Nothing was found.".into() } else { lines.join("\n") }))
    }
}

async fn find(context: &Context, typed: &str, limit: usize) -> Result<Vec<String>, ToolError> {
    let (typed, mut lines) = (typed.chars().take(MAX_QUERY_CHARS).collect::<String>(), Vec::new());
    for alternative in typed.split(" OR ").take(MAX_ALTERNATIVES) {
        lines.extend(find_all_of(context, &Query::parse(alternative), limit).await?);
    }
    // Each begins with its date.
    lines.sort_by(|a, b| b[..DATE_BYTES].cmp(&a[..DATE_BYTES]));
    lines.dedup();
    lines.truncate(limit);
    Ok(lines)
}

async fn find_all_of(context: &Context, query: &Query, limit: usize) -> Result<Vec<String>, ToolError> {
    let found = search::find(context.store(), &[context.claim.scope], query, None, CANDIDATES).await?;
    let line = |hit: search::Candidate| {
        let snippet: String = query.snippet(&hit.text)?.into_iter().map(|part| part.text).collect();
        let place = hit
            .message_id
            .zip(hit.role)
            .map(|(id, role)| format!(" message_id={id} {role}"))
            .unwrap_or_default();
        Some(format!(
            "{} {:?} session_id={}{place}: {snippet}",
            hit.at.format("%F"),
            hit.title.unwrap_or_default(),
            hit.session_id
        ))
    };
    Ok(found
        .into_iter()
        .filter(|hit| hit.session_id != context.claim.session_id)
        .filter_map(line)
        .take(limit)
        .collect())
}

async fn latest(context: &Context, limit: usize) -> Result<Vec<String>, ToolError> {
    let filter = sessions::Filter {
        viewer: context.claim.actor.id,
        scopes: vec![context.claim.scope],
        kinds: vec![SessionKind::Chat, SessionKind::Cron],
        archived: vec![false, true],
        tag: None,
        only_pinned: false,
    };
    let found = sessions::list(context.store(), &filter, None, limit as i64 + 1).await?;
    let others = found.into_iter().filter(|it| it.id != context.claim.session_id).take(limit);
    Ok(others
        .map(|it| {
            format!("{} {:?} session_id={}", it.updated_at.format("%F"), it.title.unwrap_or_default(), it.id)
        })
        .collect())
}

async fn read(context: &Context, id: &str, around: Option<String>) -> Result<Vec<String>, ToolError> {
    let store = context.store();
    let session = sessions::get(store, id.parse().unwrap_or(Uuid::nil()), context.claim.actor.id).await?;
    let session =
        session.filter(|it| it.scope() == context.claim.scope).ok_or("There is no such chat here.")?;
    let middle = match around {
        Some(id) => {
            messages::get(store, session.id, id.parse().unwrap_or(Uuid::nil()))
                .await?
                .ok_or("That chat has no such message.")?
                .number
        }
        None => i32::MAX,
    };
    let earlier = messages::before(store, session.id, middle, MESSAGES_ON_EACH_SIDE).await?;
    let later = messages::after(store, session.id, middle - 1, MESSAGES_ON_EACH_SIDE).await?;
    // Indented, so that nothing inside a message can pass for the start of another.
    let line = |it: Message| {
        format!("message_id={} {}: {}", it.id, it.role, shorten(&it.text, MESSAGE_CHARS).replace('\n', "\n "))
    };
    let said = earlier
        .into_iter()
        .rev()
        .chain(later)
        .filter(|it| it.role != MessageRole::Tool && !it.text.is_empty());
    Ok(said.map(line).collect())
}
