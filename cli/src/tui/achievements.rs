//! Badges as cards, by category. The selected one expands to its ladder and its evidence.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use stoa_achievements::text::{TIER_COLOURS, cells};
use stoa_achievements::{Achievement, AchievementKind, AchievementState, Tier, grouped};

use super::app::{App, typed};
use super::chat;
use super::picker::Picker;
use super::text::{Rows, behind, fit, spread};
use crate::client::http::segment;

const BAR_CELLS: u64 = 12;

#[derive(Default)]
pub struct Achievements {
    cards: Picker<Achievement>,
    is_expanded: bool,
    /// Of the expanded one, with its evidence.
    detail: Option<Rc<Achievement>>,
}

pub fn press(app: &mut App, key: KeyEvent) -> bool {
    let it = &mut app.achievements;
    let number = typed(key).and_then(|digit| digit.to_digit(10)?.checked_sub(1));
    let evidence = number.and_then(|at| Some(it.detail.as_ref()?.top_sessions.get(at as usize)?.session_id));
    match key.code {
        _ if evidence.is_some() => chat::open(app, evidence),
        KeyCode::Enter | KeyCode::Char(' ') => it.is_expanded = !it.is_expanded,
        KeyCode::Esc => it.is_expanded = false,
        _ => return it.cards.press(key),
    }
    true
}

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) -> &'static str {
    let (it, found) =
        (&mut app.achievements, app.server.get::<stoa_achievements::Achievements>("achievements"));
    let sorted = found.as_ref().map(|found| {
        let mut badges = found.achievements.clone();
        badges.sort_by_key(|badge| found.categories.iter().position(|it| *it == badge.category));
        badges
    });
    it.cards.fill(sorted, |badge| badge.id.clone());
    let expanded =
        it.cards.selected().filter(|badge| it.is_expanded && badge.state != AchievementState::Secret);
    it.detail = expanded.and_then(|badge| app.server.get(&format!("achievements/{}", segment(&badge.id))));

    let [top, rest] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    if let Some(found) = &found {
        let count = format!("{} of {} unlocked ", found.unlocked_count, found.total_count);
        frame.render_widget(Line::from(count).right_aligned(), top);
    }
    let category: fn(&Achievement) -> Option<&str> = |badge| Some(&badge.category);
    it.cards.draw_in_groups(frame, rest, (true, "No badges."), category, |badge, width, is_selected| {
        let mut rows = card(badge, width);
        rows.extend(it.detail.iter().filter(|_| is_selected).flat_map(|detail| expansion(detail, width)));
        rows.push(Line::default());
        rows
    });
    match &it.detail {
        Some(detail) if !detail.top_sessions.is_empty() => {
            "1-9 open that chat · Enter collapse · Tab next tab"
        }
        _ if it.is_expanded => "Enter collapse · Tab next tab",
        _ => "Enter expand · Tab next tab",
    }
}

fn colour(tier: Option<Tier>, is_unlocked: bool) -> Style {
    match tier {
        Some(tier) => Color::Indexed(TIER_COLOURS[tier as usize]).into(),
        None if is_unlocked => Color::Green.into(),
        None => Style::new().dim(),
    }
}

fn edge(badge: &Achievement) -> Span<'static> {
    Span::styled("▌ ", colour(badge.tier, badge.unlocked))
}

fn card(badge: &Achievement, width: usize) -> Rows {
    let (style, (done, left)) = (colour(badge.tier, badge.unlocked), cells(badge.fill(), BAR_CELLS));
    let rank = Span::styled(format!("  {}", badge.rank_name()), style);
    let progress = match badge.progress_in_words() {
        words if words.is_empty() => Line::default(),
        words => vec![format!("{words} ").into(), Span::styled(done, style), left.dim(), " ".into()].into(),
    };
    vec![
        spread(vec![edge(badge), badge.name.as_str().bold(), rank], progress, width),
        fit(vec![edge(badge), badge.description.as_str().into()], width),
    ]
}

fn expansion(badge: &Achievement, width: usize) -> Rows {
    let unit = badge.unit.as_deref().unwrap_or_default();
    let ladder = badge.tiers.iter().map(|tier| {
        let date = tier.reached_at.map(|at| at.format("  %Y-%m-%d").to_string()).unwrap_or_default();
        let mark = if tier.reached_at.is_some() { '●' } else { '○' };
        let words = format!("{mark} {:8} {:>9} {unit}{date}", tier.name.name(), grouped(tier.threshold));
        Span::styled(words, colour(tier.reached_at.map(|_| tier.name), false))
    });
    let requirements = badge.requirements.iter().map(|it| {
        let mark = if it.value >= it.gte { '●' } else { '○' };
        Span::from(format!("{mark} {} / {} {}", grouped(it.value), grouped(it.gte), it.unit))
    });
    let sign = if badge.kind == AchievementKind::MultiCondition { "%" } else { "" };
    let evidence = badge.top_sessions.iter().zip(1..);
    let evidence =
        evidence.map(|(it, key)| Span::from(format!("{key}. {:>7}{sign}  {}", grouped(it.value), it.title)));
    let heading = (!badge.top_sessions.is_empty()).then_some("Chats that did most".bold());
    let lines = ladder.chain(requirements).chain(heading).chain(evidence);
    let mut rows = behind(edge(badge), badge.criteria.as_str().dim(), width);
    rows.extend(lines.map(|line| fit(vec![edge(badge), line], width)));
    rows
}
