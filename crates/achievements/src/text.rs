//! Badges as text: for a terminal, a pipe, a chat's notice and a prompt.

use std::cmp::Reverse;

use stoa_core::text::printable;

use crate::view::*;

const BAR_CELLS: u64 = 16;
const TOP: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Bars,
    /// With bars, and ANSI colours.
    Colour,
}

impl Style {
    fn paint(self, code: &str, text: &str) -> String {
        let text = printable(text);
        if self == Self::Colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text }
    }

    /// With the space that follows it, or nothing.
    fn bar(self, code: &str, percent: u64) -> String {
        let (done, left) = cells(percent, BAR_CELLS);
        if self == Self::Plain {
            String::new()
        } else {
            format!("{}{}  ", self.paint(code, &done), self.paint(DIM, &left))
        }
    }
}

const BOLD: &str = "1";
const DIM: &str = "2";

/// Of a terminal's 256, from Copper up.
pub const TIER_COLOURS: [u8; 5] = [173, 246, 178, 38, 135];

fn colour(tier: Option<Tier>, is_unlocked: bool) -> String {
    match tier {
        Some(tier) => format!("38;5;{}", TIER_COLOURS[tier as usize]),
        None if is_unlocked => "32".into(),
        None => DIM.into(),
    }
}

/// The full and the empty part of a bar.
pub fn cells(percent: u64, count: u64) -> (String, String) {
    let full = percent.min(100) * count / 100;
    ("█".repeat(full as usize), "░".repeat((count - full) as usize))
}

fn totals(summary: &AchievementSummary) -> Vec<String> {
    let AchievementSummary { unlocked_count, total_count, total_sessions, total_tool_calls, .. } = summary;
    let top = summary.top_tier.map(|tier| format!(", the best at {}", tier.name())).unwrap_or_default();
    let listed = |name: &str, categories: &[String]| {
        (!categories.is_empty()).then(|| format!("{name}: {}.", categories.join(", ")))
    };
    let lines = [
        Some(format!("{unlocked_count} of {total_count} badges unlocked{top}.")),
        Some(format!("Chats: {}. Tool calls: {}.", grouped(*total_sessions), grouped(*total_tool_calls))),
        listed("Strongest in", &summary.strengths),
        listed("Nothing yet in", &summary.gaps),
    ];
    lines.into_iter().flatten().collect()
}

/// Under 1 kB, whatever has been unlocked.
pub fn for_prompt(summary: &AchievementSummary) -> String {
    format!(
        "{} Mention this only if they ask, or if it helps to pitch an explanation.",
        totals(summary).join(" ")
    )
}

/// The totals, and the five highest badges, or else the nearest.
pub fn overview(summary: &AchievementSummary, mut badges: Vec<Achievement>, style: Style) -> String {
    badges.retain(|badge| badge.unlocked || badge.progress > 0);
    badges.sort_by_key(|badge| Reverse((badge.tier, badge.unlocked, badge.progress_pct)));
    badges.truncate(TOP);
    let lines = totals(summary)
        .into_iter()
        .enumerate()
        .map(|(at, line)| style.paint(if at == 0 { BOLD } else { "0" }, &line));
    format!("{}\n\n{}", Vec::from_iter(lines).join("\n"), table(&badges, style)).trim_end().into()
}

pub fn list(found: &Achievements, style: Style) -> String {
    let Achievements { filtered_count, matched_count, unlocked_count, total_count, .. } = found;
    let count = format!(
        "{filtered_count} of {matched_count} shown. {unlocked_count} of {total_count} unlocked in all."
    );
    format!("{}\n{}", table(&found.achievements, style), style.paint(DIM, &count)).trim_start().into()
}

fn table(badges: &[Achievement], style: Style) -> String {
    let widest = |text: fn(&Achievement) -> String| {
        badges.iter().map(|it| text(it).chars().count()).max().unwrap_or(0)
    };
    let (names, figures) = (widest(|badge| badge.name.clone()), widest(Achievement::progress_in_words));
    let row = |badge: &Achievement| {
        let colour = &colour(badge.tier, badge.unlocked);
        format!(
            "{}  {}  {}{:>figures$}{}\n",
            style.paint(if badge.unlocked { BOLD } else { "0" }, &format!("{:names$}", badge.name)),
            style.paint(colour, &format!("{:8}", badge.rank_name())),
            style.bar(colour, badge.fill()),
            badge.progress_in_words(),
            // A terminal has no room for it, and `show` takes the name too.
            if style == Style::Plain { format!("  {}", printable(&badge.id)) } else { String::new() },
        )
    };
    badges.iter().map(row).collect()
}

pub fn detail(badge: &Achievement, style: Style) -> String {
    let own_colour = &colour(badge.tier, badge.unlocked);
    let mut lines = vec![
        format!(
            "{}  {}  {}",
            style.paint(BOLD, &badge.name),
            style.paint(own_colour, badge.rank_name()),
            style.paint(DIM, &badge.category)
        ),
        printable(&badge.description),
        printable(&badge.criteria),
        String::new(),
    ];
    if let Some(unit) = &badge.unit {
        lines.push(format!(
            "{}{} {}",
            style.bar(own_colour, badge.fill()),
            badge.progress_in_words(),
            printable(unit)
        ));
    }
    lines.extend(badge.tiers.iter().map(|tier| {
        let colour = &colour(tier.reached_at.map(|_| tier.name), false);
        let date = tier.reached_at.map(|at| at.format("  %Y-%m-%d").to_string()).unwrap_or_default();
        style.paint(colour, &format!("  {:8} {:>9}{date}", tier.name.name(), grouped(tier.threshold)))
    }));
    lines.extend(badge.requirements.iter().map(|it| {
        let bar = style.bar(own_colour, it.value.saturating_mul(100) / it.gte.max(1));
        format!("{bar}{} / {} {}", grouped(it.value), grouped(it.gte), printable(&it.unit))
    }));
    if !badge.top_sessions.is_empty() {
        lines.push(format!("\n{}", style.paint(BOLD, "Chats that did most")));
    }
    let sign = if badge.kind == AchievementKind::MultiCondition { "%" } else { "" };
    lines.extend(badge.top_sessions.iter().map(|it| {
        format!(
            "{:>7}{sign}  {}  {}",
            grouped(it.value),
            printable(&it.title),
            style.paint(DIM, &it.session_id.to_string())
        )
    }));
    lines.join("\n").trim_end().into()
}
