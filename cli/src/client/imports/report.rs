//! What became of an import, for people and for programs.

use anyhow::Result;
use serde_json::{Value, json};
use stoa_core::imports::{Import, ItemCounts, ItemKind, ItemOutcome, ItemReport};
use stoa_core::text::shorten;

use crate::client::http::Api;
use crate::client::output;

const NAME_CHARS: usize = 60;

fn plural(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::Conversation => "Conversations",
        ItemKind::Task => "Tasks",
        ItemKind::Profile => "Profiles",
        ItemKind::Memory => "Memories",
        ItemKind::Skill => "Skills",
        ItemKind::Schedule => "Schedules (paused)",
        ItemKind::Model => "Models",
        ItemKind::McpServer => "MCP servers",
        ItemKind::Achievement => "Badges",
        ItemKind::Other => "Other files",
    }
}

pub fn describe(item: &ItemReport) -> String {
    let name = shorten(&item.name.replace('\n', " "), NAME_CHARS).into_owned();
    match item.kind {
        ItemKind::Other => name,
        ItemKind::Conversation if item.name != item.source_id => {
            format!("conversation “{name}” ({})", item.source_id)
        }
        ItemKind::McpServer => format!("MCP server “{name}”"),
        kind => format!("{kind} “{name}”"),
    }
}

pub async fn print(api: &Api, import: &Import, json: bool) -> Result<()> {
    let noted = api.list(&format!("imports/{}/items?noted=true", import.id), usize::MAX).await?.items;
    let noted: Vec<ItemReport> = serde_json::from_value(noted.into())?;
    let (refused, attention): (Vec<_>, Vec<_>) =
        noted.into_iter().partition(|it| it.outcome == ItemOutcome::Refused);
    if json {
        return output::json(&as_json(import, &refused, &attention));
    }
    let row = |it: &ItemCounts| {
        let [a, b, c, d] = [it.imported, it.updated, it.unchanged, it.refused].map(|count| count.to_string());
        [plural(it.kind).to_owned(), a, b, c, d]
    };
    let counted = Vec::from_iter(
        import.counts.iter().filter(|it| it.imported + it.updated + it.unchanged + it.refused > 0),
    );
    if counted.is_empty() {
        output::line("There was nothing to import.")?;
    } else {
        output::table(["", "IMPORTED", "UPDATED", "UNCHANGED", "REFUSED"], counted.iter().copied().map(row))?;
    }
    for (heading, items) in
        [("Refused", refused), ("Needs attention", attention)].iter().filter(|(_, it)| !it.is_empty())
    {
        output::line(format!("\n{heading}:"))?;
        items.iter().try_for_each(|it| {
            output::line(format!("  {}: {}", describe(it), it.note.as_deref().unwrap_or_default()))
        })?;
    }
    if import.dry_run {
        output::line("\nThis was a dry run. Nothing has been changed.")?;
    } else if counted.iter().any(|it| it.imported > 0) {
        output::line(format!("\nTo take it back: stoa import --undo {}", import.id))?;
    }
    Ok(())
}

/// The four counts are of conversations and tasks. `counts` has every kind's.
fn as_json(import: &Import, refused: &[ItemReport], attention: &[ItemReport]) -> Value {
    let of_chats =
        || import.counts.iter().filter(|it| matches!(it.kind, ItemKind::Conversation | ItemKind::Task));
    let sum = |count: fn(&ItemCounts) -> i32| of_chats().map(count).sum::<i32>();
    let reasons = |items: &[ItemReport]| {
        Vec::from_iter(items.iter().map(
            |it| json!({"kind": it.kind, "source_id": it.source_id, "name": it.name, "reason": it.note}),
        ))
    };
    json!({
        "id": import.id,
        "status": import.status,
        "dry_run": import.dry_run,
        "imported": sum(|it| it.imported),
        "updated": sum(|it| it.updated),
        "unchanged": sum(|it| it.unchanged),
        "refused": sum(|it| it.refused),
        "counts": import.counts,
        "reasons": reasons(refused),
        "attention": reasons(attention),
        "error": import.error,
    })
}

pub async fn list(json: bool) -> Result<()> {
    let found = Api::signed_in()?.list("imports?", usize::MAX).await?;
    if json {
        return output::json(&json!({"items": found.items, "next_cursor": found.next_cursor}));
    }
    let row = |it: Import| {
        let imported: i32 = it.counts.iter().map(|counts| counts.imported).sum();
        [
            it.id.to_string(),
            it.created_at.format("%Y-%m-%d %H:%M").to_string(),
            it.status.to_string(),
            imported.to_string(),
            it.name,
        ]
    };
    output::table(
        ["ID", "STARTED (UTC)", "STATUS", "IMPORTED", "NAME"],
        serde_json::from_value::<Vec<Import>>(found.items.into())?.into_iter().map(row),
    )
}
