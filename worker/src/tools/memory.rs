use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::memory::{Memory, MemoryTarget, tidy};
use stoa_core::text::storable;
use stoa_core::tools::{Need, Toolset};
use stoa_store::memory::{self, Change};
use stoa_store::runs::edits::Edit;

use super::{Context, Effect, Output, Tool, ToolError};

pub struct MemoryTool;

#[derive(Deserialize)]
pub struct Arguments {
    target: MemoryTarget,
    action: Option<Action>,
    content: Option<String>,
    old_text: Option<String>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Action {
    Add,
    Replace,
    Remove,
}

impl Tool for MemoryTool {
    const NAME: &'static str = "memory";
    const TOOLSET: Toolset = Toolset::Memory;
    const NEED: Need = Need::TopSession;
    const DESCRIPTION: &'static str = "Keep a short, lasting fact for later chats. Target \"user\" is for who the person is and \
        what they prefer, and \"memory\" for what you learn about the work. No secrets, and no progress of a task. \
        With only a target, it lists the entries.";
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "target": { "type": "string", "enum": ["memory", "user"] },
                "action": { "type": "string", "enum": ["add", "replace", "remove"] },
                "content": { "type": "string", "description": "The whole entry" },
                "old_text": { "type": "string", "description": "A part of the entry to replace or remove" },
            },
            "required": ["target"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { target, action, content, old_text }: Arguments,
    ) -> Result<Output, ToolError> {
        let (scope, profile_id) = (context.claim.scope, context.claim.profile.id);
        let mut entries = memory::of_profile(context.store(), &[scope], profile_id).await?;
        entries.retain(|entry| entry.target == target);
        let content = content
            .map(|text| context.kit.mask.read().text(storable(tidy(&text))))
            .filter(|it| !it.is_empty());
        let old_text = old_text.filter(|it| !it.trim().is_empty());
        let implied =
            content.as_ref().map(|_| if old_text.is_some() { Action::Replace } else { Action::Add });
        let content = content.ok_or("content is needed for this action.");

        let (change, done) = match action.or(implied) {
            None => {
                return Ok(Output::text(format!(
                    "No content was given, so nothing was saved.\n{}",
                    listed(&entries)
                )));
            }
            Some(Action::Add) if entries.iter().any(|it| content.as_ref() == Ok(&it.current.text)) => {
                return Ok(Output::text("That is remembered already."));
            }
            Some(Action::Add) => (Change::add(scope, profile_id, target, content?), "Saved."),
            Some(Action::Replace) => (Change::replace(find(&entries, old_text)?, content?), "Replaced."),
            Some(Action::Remove) => (Change::remove(find(&entries, old_text)?), "Removed."),
        };
        let chars = |entry: &Memory| entry.current.text.chars().count();
        let before: usize = entries.iter().map(chars).sum();
        let others: usize = entries.iter().filter(|it| it.id != change.id).map(chars).sum();
        let (after, limit) =
            (others + if change.removed { 0 } else { change.text.chars().count() }, target.chars_for_agent());
        if after > limit && after > before {
            let now = listed(&entries);
            return Err(format!("Not saved: that makes {after} characters, and {limit} fit. Merge or remove entries first.\n{now}").into());
        }
        Ok(Output::stored(Edit::Memory(change), format!("{done} {after} of {limit} characters are used.")))
    }
}

fn find(entries: &[Memory], old_text: Option<String>) -> Result<&Memory, ToolError> {
    let wanted = old_text
        .map(|it| tidy(&it))
        .filter(|it| !it.is_empty())
        .ok_or("old_text is needed for this action.")?;
    let exact = entries.iter().find(|entry| entry.current.text == wanted);
    let having: Vec<&Memory> = entries.iter().filter(|entry| entry.current.text.contains(&wanted)).collect();
    match (exact, having.as_slice()) {
        (Some(entry), _) | (None, &[entry]) => Ok(entry),
        (None, all) => Err(format!(
            "{} entries have old_text, and exactly one must. Those that you can change:\n{}",
            all.len(),
            listed(entries)
        )
        .into()),
    }
}

fn listed(entries: &[Memory]) -> String {
    let lines: Vec<String> = entries.iter().map(crate::prompt::bullet).collect();
    if lines.is_empty() { "There are no entries.".into() } else { lines.join("\n") }
}
