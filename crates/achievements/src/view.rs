//! What clients are given. The names and types that Hermes has are kept, its Unix times among them.

use chrono::{DateTime, Utc};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub enum Tier {
    Copper,
    Silver,
    Gold,
    Diamond,
    Olympian,
}

impl Tier {
    pub const ALL: [Self; 5] = [Self::Copper, Self::Silver, Self::Gold, Self::Diamond, Self::Olympian];

    pub fn name(self) -> &'static str {
        ["Copper", "Silver", "Gold", "Diamond", "Olympian"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AchievementState {
    Unlocked,
    Discovered,
    Secret,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AchievementKind {
    Lifetime,
    BestSession,
    MultiCondition,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Achievement {
    /// While it is a secret, only `secret_` and a number.
    pub id: String,
    pub name: String,
    pub description: String,
    /// What it takes, in a sentence.
    pub criteria: String,
    pub category: String,
    pub kind: AchievementKind,
    pub icon: String,
    /// Whether it began as a secret.
    pub secret: bool,
    pub state: AchievementState,
    pub unlocked: bool,
    pub discovered: bool,
    pub threshold_metric: Option<String>,
    /// What `progress` counts.
    pub unit: Option<String>,
    pub tiers: Vec<AchievementTier>,
    pub requirements: Vec<AchievementRequirement>,
    /// Null for a `multi_condition` badge, even once it is unlocked.
    pub tier: Option<Tier>,
    pub next_tier: Option<Tier>,
    /// Its metric, or the mean of its conditions' percentages.
    pub progress: u64,
    pub next_threshold: Option<u64>,
    /// Of the way from its tier to the next.
    pub progress_pct: u64,
    /// In Unix seconds.
    pub unlocked_at: Option<i64>,
    /// The first of `top_sessions`.
    pub evidence: Option<AchievementEvidence>,
    /// The chats that did most for it, of those that you can still see.
    pub top_sessions: Vec<AchievementEvidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AchievementTier {
    pub name: Tier,
    pub threshold: u64,
    /// When the history crossed it, to within an hour.
    pub reached_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AchievementRequirement {
    pub metric: String,
    pub unit: String,
    pub gte: u64,
    pub value: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AchievementEvidence {
    pub session_id: Uuid,
    pub title: String,
    /// The badge's `progress` in that chat alone.
    pub value: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Achievements {
    pub achievements: Vec<Achievement>,
    /// These four count the whole catalogue, whatever the filter.
    pub unlocked_count: usize,
    pub discovered_count: usize,
    pub secret_count: usize,
    pub total_count: usize,
    /// How many are in this answer.
    pub filtered_count: usize,
    /// How many passed the filter, before `limit`.
    pub matched_count: usize,
    pub categories: Vec<String>,
    /// In Unix seconds.
    pub generated_at: i64,
    /// Whether some messages are still to be counted.
    pub is_stale: bool,
    /// Why the last count failed.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AchievementSummary {
    pub total_sessions: u64,
    pub total_tool_calls: u64,
    pub unlocked_count: usize,
    pub total_count: usize,
    pub top_tier: Option<Tier>,
    pub unlocked_ids: Vec<String>,
    /// Up to five categories, by their number of unlocks.
    pub strengths: Vec<String>,
    /// The same as `strengths`.
    pub top_categories: Vec<String>,
    /// Up to three categories with no unlock, the nearest to one first.
    pub gaps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum AchievementStateFilter {
    Unlocked,
    Discovered,
    Secret,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum AchievementSort {
    Name,
    Tier,
    Progress,
    Evidence,
    UnlockedAt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SortOrder {
    Asc,
    Desc,
}

impl Achievement {
    /// Its tier, or the word for its state.
    pub fn rank_name(&self) -> &'static str {
        match (self.tier, self.state) {
            (Some(tier), _) => tier.name(),
            (None, AchievementState::Unlocked) => "Unlocked",
            (None, AchievementState::Discovered) => "Locked",
            (None, AchievementState::Secret) => "Secret",
        }
    }

    /// How full a bar beside [`Self::progress_in_words`] is. Unlike `progress_pct`, it starts from nothing.
    pub fn fill(&self) -> u64 {
        self.next_threshold.map_or(0, |next| {
            (self.progress.saturating_mul(100) / next.max(1)).min(100).max(self.progress_pct)
        })
    }

    /// Such as "531 / 1,200".
    pub fn progress_in_words(&self) -> String {
        match self.next_threshold {
            None => String::new(),
            Some(_) if self.kind == AchievementKind::MultiCondition => format!("{}%", self.progress_pct),
            Some(next) => format!("{} / {}", grouped(self.progress), grouped(next)),
        }
    }
}

pub fn grouped(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}
