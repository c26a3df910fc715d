//! Badges for sharing. Each export stands alone, and names no chat unless it is asked to.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Shelf;
use crate::text::cells;
use crate::view::*;

const COLUMNS: usize = 3;
const CARD_WIDTH: usize = 330;
const GAP: usize = 12;
const MARGIN: usize = 24;
const HEADING_HEIGHT: usize = 72;
/// A longer name is squeezed to fit.
const NAME_CHARS: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum AchievementFormat {
    #[default]
    Json,
    #[serde(alias = "md")]
    #[value(alias = "md")]
    Markdown,
    Svg,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    /// JSON unless given
    #[arg(long, ignore_case = true)]
    pub format: Option<AchievementFormat>,
    /// All for JSON, and otherwise the unlocked, unless given
    #[arg(long, ignore_case = true)]
    pub state: Option<AchievementStateFilter>,
    /// Name the chats that did most for each badge
    #[arg(long)]
    #[serde(default)]
    pub with_chats: bool,
}

#[derive(Serialize, ToSchema)]
pub struct AchievementExport {
    /// In Unix seconds.
    generated_at: i64,
    unlocked_count: usize,
    total_count: usize,
    achievements: Vec<Achievement>,
}

pub fn write(shelf: &Shelf, options: &ExportOptions, now: DateTime<Utc>) -> String {
    let format = options.format.unwrap_or_default();
    let usual = if format == AchievementFormat::Json {
        AchievementStateFilter::All
    } else {
        AchievementStateFilter::Unlocked
    };
    let mut achievements = shelf.in_state(options.state.unwrap_or(usual));
    for badge in achievements.iter_mut().filter(|_| !options.with_chats) {
        (badge.evidence, badge.top_sessions) = (None, Vec::new());
    }
    let (unlocked_count, total_count) = (shelf.count(AchievementState::Unlocked), shelf.badges.len());
    let subtitle = format!("{unlocked_count} of {total_count} unlocked, as of {}", now.format("%-d %B %Y"));
    match format {
        AchievementFormat::Json => {
            let export = AchievementExport {
                generated_at: now.timestamp(),
                unlocked_count,
                total_count,
                achievements,
            };
            format!("{:#}\n", serde_json::json!(export))
        }
        AchievementFormat::Markdown => markdown(&achievements, &subtitle, options.with_chats),
        AchievementFormat::Svg => svg(&achievements, &subtitle, options.with_chats),
    }
}

fn markdown(badges: &[Achievement], subtitle: &str, with_chats: bool) -> String {
    let mut text = format!("# Achievements\n\n{subtitle}.\n");
    let is_first = |at: usize| badges[..at].iter().all(|earlier| earlier.category != badges[at].category);
    for category in (0..badges.len()).filter(|at| is_first(*at)).map(|at| &badges[at].category) {
        let (heading, rule) = if with_chats { (" Best chat |", "---|") } else { ("", "") };
        text += &format!(
            "\n## {}\n\n| Badge | Tier | Progress | About |{heading}\n|---|---|---|---|{rule}\n",
            for_markdown(category)
        );
        for badge in badges.iter().filter(|badge| badge.category == *category) {
            let (done, left) = cells(badge.fill(), 10);
            let title = badge.evidence.as_ref().map_or("", |it| &it.title);
            text += &format!(
                "| {} | {} | {done}{left} {} | {} |{}\n",
                for_markdown(&badge.name),
                badge.rank_name(),
                badge.progress_in_words(),
                for_markdown(&badge.description),
                if with_chats { format!(" {} |", for_markdown(title)) } else { String::new() },
            );
        }
    }
    text
}

fn for_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '~' | '$' | '@' | ':' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn for_xml(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn svg(badges: &[Achievement], subtitle: &str, with_chats: bool) -> String {
    let card_height = if with_chats { 96 } else { 78 };
    let width = 2 * MARGIN + COLUMNS * (CARD_WIDTH + GAP) - GAP;
    let height = 2 * MARGIN + HEADING_HEIGHT + badges.len().div_ceil(COLUMNS) * (card_height + GAP) - GAP;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="system-ui, 'Segoe UI', Helvetica, Arial, sans-serif">
<title>Achievements: {subtitle}</title>
<rect width="{width}" height="{height}" rx="16" fill="#17181c"/>
<text x="{MARGIN}" y="50" font-size="24" font-weight="700" fill="#f3f3f5">Achievements</text>
<text x="{MARGIN}" y="74" font-size="14" fill="#a6a8b3">{subtitle}</text>
"##
    );
    for (place, badge) in badges.iter().enumerate() {
        let x = MARGIN + place % COLUMNS * (CARD_WIDTH + GAP);
        let y = MARGIN + HEADING_HEIGHT + place / COLUMNS * (card_height + GAP);
        svg += &format!("<g transform=\"translate({x} {y})\">{}</g>\n", card(badge, card_height));
    }
    svg + "</svg>\n"
}

fn card(badge: &Achievement, height: usize) -> String {
    const ROOM: usize = CARD_WIDTH - 88;
    let colour = match badge.tier {
        Some(tier) => ["#d9905f", "#c3c9d4", "#eec14f", "#6fd3ec", "#bd97f7"][tier as usize],
        None if badge.unlocked => "#6fcf97",
        None => "#8b8e9b",
    };
    let mark = match badge.tier {
        Some(tier) => ["I", "II", "III", "IV", "V"][tier as usize],
        None if badge.unlocked => "★",
        None if badge.discovered => "",
        None => "?",
    };
    let fit = |text: &str| {
        if text.chars().count() > NAME_CHARS {
            format!(r#" textLength="{ROOM}" lengthAdjust="spacingAndGlyphs""#)
        } else {
            String::new()
        }
    };
    let chat = badge.evidence.as_ref().map(|it| {
        let title = for_xml(&stoa_core::text::shorten(&it.title, NAME_CHARS + 5));
        format!(r##"<text x="72" y="82" font-size="11" fill="#a6a8b3">{title}</text>"##)
    });
    format!(
        r##"<title>{about}</title><rect width="{CARD_WIDTH}" height="{height}" rx="12" fill="#22242b"/>
<path d="M37 15l21 12v24l-21 12l-21-12v-24z" fill="{colour}" fill-opacity=".16" stroke="{colour}" stroke-width="2" stroke-linejoin="round"/>
<text x="37" y="45" font-size="16" font-weight="700" text-anchor="middle" fill="{colour}">{mark}</text>
<text x="72" y="28" font-size="13" font-weight="600" fill="#f3f3f5"{fit}>{name}</text>
<text x="72" y="47" font-size="12" fill="{colour}">{rank}</text>
<text x="{right}" y="47" font-size="12" text-anchor="end" fill="#a6a8b3">{progress}</text>
<rect x="72" y="56" width="{ROOM}" height="6" rx="3" fill="#363944"/><rect x="72" y="56" width="{done}" height="6" rx="3" fill="{colour}"/>{chat}"##,
        about = for_xml(&badge.description),
        fit = fit(&badge.name),
        name = for_xml(&badge.name),
        rank = badge.rank_name(),
        right = 72 + ROOM,
        progress = badge.progress_in_words(),
        done = ROOM * badge.fill() as usize / 100,
        chat = chat.unwrap_or_default(),
    )
}
