//! Hermes' sessions, and which of them make up one conversation.
//!
//! When the context fills, Hermes may end a session and go on in a child. Children are also branches,
//! resets and delegates, and only markers and times tell them apart.

use std::collections::HashMap;

use stoa_core::imports::{ItemKind, Reading, SourceConversation};
use stoa_core::sessions::SessionKind;
use stoa_core::usage::Usage;

use crate::cells::{Cells, time};
use crate::rows::Rows;
use crate::{Output, Result, profile_name, transcript};

pub const COLUMNS: &[&str] = &[
    "id", "source", "model", "model_config", "parent_session_id", "started_at", "ended_at", "end_reason",
    "title", "session_key", "last_activity_at", "archived", "pinned", "profile_name", "input_tokens",
    "output_tokens", "cache_read_tokens", "cache_write_tokens", "estimated_cost_usd", "actual_cost_usd",
];
const RESETS: [&str; 6] =
    ["session_reset", "session_switch", "idle", "daily", "suspended", "resume_pending_expired"];
/// Ids, titles and names are short, and every session's are held at once.
const MAX_LABEL_CHARS: usize = 200;

type Label = Option<Box<str>>;

pub struct Session {
    pub id: Box<str>,
    parent_id: Label,
    source: Label,
    end_reason: Label,
    key: Label,
    title: Label,
    model: Label,
    profile: Label,
    branched_from: Label,
    delegate_from: Label,
    reset_from: Label,
    started_at: f64,
    ended_at: Option<f64>,
    last_activity_at: Option<f64>,
    archived: bool,
    pinned: bool,
    usage: Usage,
}

impl Session {
    pub fn of(cells: &impl Cells) -> Option<Self> {
        let config = cells.json("model_config");
        let (cache_read_tokens, cache_write_tokens) =
            (cells.count("cache_read_tokens"), cells.count("cache_write_tokens"));
        let cost = ["actual_cost_usd", "estimated_cost_usd", "estimated_cost"]
            .iter()
            .find_map(|it| cells.number(it));
        Some(Self {
            id: label(cells, "id").or_else(|| label(cells, "session_id"))?,
            parent_id: label(cells, "parent_session_id"),
            source: label(cells, "source"),
            end_reason: label(cells, "end_reason"),
            key: label(cells, "session_key"),
            title: label(cells, "title").filter(|title| !title.trim().is_empty()),
            model: label(cells, "model"),
            profile: label(cells, "profile_name").or_else(|| label(cells, "profile")),
            branched_from: label(&config, "_branched_from"),
            delegate_from: label(&config, "_delegate_from"),
            reset_from: label(&config, "_reset_from"),
            started_at: cells.number("started_at").or_else(|| cells.number("created_at")).unwrap_or_default(),
            ended_at: cells.number("ended_at"),
            last_activity_at: cells.number("last_activity_at"),
            archived: cells.flag("archived"),
            pinned: cells.flag("pinned"),
            usage: Usage {
                // Hermes counts the cache apart.
                input_tokens: cells.count("input_tokens") + cache_read_tokens + cache_write_tokens,
                output_tokens: cells.count("output_tokens"),
                cache_read_tokens,
                cache_write_tokens,
                cost: cost.map(|cost| cost.clamp(0.0, 1e9)),
                estimated: false,
            },
        })
    }

    /// For a tool that keeps a conversation's whole history in each of its sessions.
    pub fn alone(self) -> Self {
        Self { parent_id: None, ..self }
    }

    fn ended(&self, reason: &str) -> bool {
        self.end_reason.as_deref() == Some(reason)
    }

    fn began_after(&self, parent: &Self) -> bool {
        parent.ended_at.is_some_and(|end| self.started_at >= end)
    }

    /// A continuation inherits its parent's markers, so only one that names the parent counts.
    fn may_continue(&self, parent: &Self, marks_delegates: bool) -> bool {
        let markers = [&self.branched_from, &self.delegate_from, &self.reset_from];
        parent.ended("compression")
            && self.source.as_deref() != Some("tool")
            && !markers.iter().any(|marker| marker.as_ref() == Some(&parent.id))
            && (marks_delegates || self.began_after(parent))
    }

    fn kind(&self, parent: Option<&Self>) -> SessionKind {
        let is_branch_or_reset = |parent: &Self| {
            self.branched_from.is_some()
                || self.reset_from.is_some()
                || parent.ended("branched") && self.began_after(parent)
                || self.key.is_some() && self.key == parent.key && RESETS.iter().any(|it| parent.ended(it))
        };
        match self.source.as_deref() {
            Some("cron") => SessionKind::Cron,
            Some("tool" | "subagent") => SessionKind::Subagent,
            _ if self.delegate_from.is_none() && parent.is_none_or(is_branch_or_reset) => SessionKind::Chat,
            _ => SessionKind::Subagent,
        }
    }
}

fn label(cells: &impl Cells, name: &str) -> Label {
    Some(stoa_core::text::shorten(&cells.text(name)?, MAX_LABEL_CHARS).into())
}

/// Where the sessions' messages are. A session is named by its place in the list.
pub trait History {
    const READING: Reading;
    /// Adds the rows of these sessions in the order in which they were stored, or says why it cannot.
    fn read(&mut self, chain: &[(usize, &Session)], rows: &mut Rows) -> Result<Result<(), String>>;
    fn newest_message_at(&mut self, place: usize, session: &Session) -> Option<f64>;

    /// Whether every delegate has a marker, as from schema 16 on.
    fn marks_delegates(&self) -> bool {
        true
    }

    /// Whether two messages with the same time must be one message.
    fn has_exact_times(&self) -> bool {
        true
    }

    fn other_models(&mut self, _session: &Session) -> Vec<String> {
        Vec::new()
    }
}

/// Hands over each conversation, the oldest first, or its refusal.
pub fn read<H: History>(
    sessions: &[Session],
    history: &mut H,
    profile: Option<&str>,
    out: &mut Output<'_>,
) -> Result<()> {
    let mut chains = find(sessions, history);
    chains.retain(|(kind, _)| out.wants(*kind));
    out.batch.progress.total += chains.len();
    for (kind, places) in chains {
        let chain = Vec::from_iter(places.iter().map(|place| (*place, &sessions[*place])));
        let (root, members) = (chain[0].1, || chain.iter().map(|(_, session)| *session));
        let title = members().rev().find_map(|session| session.title.as_deref());
        let first_time = time(root.started_at).unwrap_or_default();
        let mut rows = Rows::beginning_at(first_time);
        let outcome = history.read(&chain, &mut rows)?;
        out.batch.progress.done += 1;
        if let Err(reason) = outcome {
            out.refuse(ItemKind::Conversation, &root.id, title.unwrap_or(&root.id), reason)?;
            continue;
        }
        let messages = transcript::each_once(rows.finish(), history.has_exact_times());
        let started_at = time(root.started_at)
            .filter(|_| root.started_at > 0.0)
            .or(messages.first().map(|it| it.created_at));
        let mut models = Vec::from_iter(members().flat_map(|session| history.other_models(session)));
        models.extend(members().filter_map(|session| session.model.as_deref().map(str::to_owned)));
        models.sort();
        models.dedup();
        out.conversation(SourceConversation {
            source_id: root.id.to_string(),
            continuations: members().skip(1).map(|session| session.id.to_string()).collect(),
            reading: H::READING,
            kind,
            title: title.map(str::to_owned),
            profile: profile_name(
                profile.or_else(|| members().find_map(|session| session.profile.as_deref())),
            ),
            models,
            archived: members().any(|session| session.archived),
            pinned: members().any(|session| session.pinned),
            usage: members().map(|session| session.usage).fold(Usage::default(), add),
            started_at: started_at.unwrap_or_default(),
            messages,
        })?;
    }
    Ok(())
}

fn add(sum: Usage, more: Usage) -> Usage {
    Usage {
        input_tokens: sum.input_tokens + more.input_tokens,
        output_tokens: sum.output_tokens + more.output_tokens,
        cache_read_tokens: sum.cache_read_tokens + more.cache_read_tokens,
        cache_write_tokens: sum.cache_write_tokens + more.cache_write_tokens,
        cost: sum.cost.into_iter().chain(more.cost).reduce(|a, b| a + b),
        estimated: false,
    }
}

/// Every session is in exactly one chain.
fn find(sessions: &[Session], history: &mut impl History) -> Vec<(SessionKind, Vec<usize>)> {
    let places: HashMap<&str, usize> =
        sessions.iter().enumerate().map(|(place, it)| (&*it.id, place)).collect();
    let parent_of = |place: usize| {
        places.get(sessions[place].parent_id.as_deref()?).copied().filter(|parent| *parent != place)
    };
    let mut candidates: HashMap<usize, Vec<usize>> = HashMap::new();
    for (place, session) in sessions.iter().enumerate() {
        if let Some(parent) =
            parent_of(place).filter(|it| session.may_continue(&sessions[*it], history.marks_delegates()))
        {
            candidates.entry(parent).or_default().push(place);
        }
    }
    let next: HashMap<usize, usize> = candidates
        .into_iter()
        .map(|(parent, children)| (parent, likeliest(&children, sessions, history)))
        .collect();

    let continues = |place: usize| parent_of(place).is_some_and(|parent| next.get(&parent) == Some(&place));
    let mut order = Vec::from_iter(0..sessions.len());
    // What no root leads to is a loop, which is entered at its oldest session.
    order.sort_by(|a, b| {
        continues(*a).cmp(&continues(*b)).then(sessions[*a].started_at.total_cmp(&sessions[*b].started_at))
    });
    let (mut is_taken, mut chains) = (vec![false; sessions.len()], Vec::new());
    for root in order {
        let chain = std::iter::successors(Some(root), |place| next.get(place).copied());
        let chain = Vec::from_iter(chain.take_while(|place| !std::mem::replace(&mut is_taken[*place], true)));
        if !chain.is_empty() {
            let parent = parent_of(root).filter(|_| !continues(root));
            chains.push((sessions[root].kind(parent.map(|parent| &sessions[parent])), chain));
        }
    }
    chains
}

fn likeliest(children: &[usize], sessions: &[Session], history: &mut impl History) -> usize {
    if let [only] = children {
        return *only;
    }
    let rank = |place: &usize| {
        let session = &sessions[*place];
        let activity = session.last_activity_at.into_iter().chain(history.newest_message_at(*place, session));
        let times = (activity.reduce(f64::max).unwrap_or(session.started_at), session.started_at);
        let is_open = session.ended_at.is_none();
        (session.ended("compression"), is_open && !session.ended("compression"), times, &session.id, *place)
    };
    let ranked = children.iter().map(rank).reduce(|best, other| if other > best { other } else { best });
    ranked.map_or(children[0], |(.., place)| place)
}
