//! Every badge as one person sees it. A secret is masked here, so nothing further on can give it away.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use uuid::Uuid;

use crate::catalogue::{Badge, Catalogue};
use crate::record::{Record, Standing, lookup};
use crate::view::*;

const SHOWN_SESSIONS: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
pub struct AchievementFilter {
    /// All unless given
    #[arg(long, ignore_case = true)]
    pub state: Option<AchievementStateFilter>,
    /// A category's name in any case, or `all`
    #[arg(long)]
    pub category: Option<String>,
    /// By name unless given. `progress` is the way to the next tier, and `evidence` the count itself
    #[arg(long = "sort", alias = "sort-by", ignore_case = true)]
    pub sort_by: Option<AchievementSort>,
    /// Ascending, except for `evidence` and `unlocked_at`
    #[arg(long, ignore_case = true)]
    pub order: Option<SortOrder>,
    /// The most to list
    #[arg(long)]
    #[param(value_type = Option<u32>, minimum = 1)]
    pub limit: Option<std::num::NonZeroUsize>,
}

pub struct Shelf {
    /// In the catalogue's order.
    pub badges: Vec<Achievement>,
    categories: Vec<String>,
    total_sessions: u64,
    total_tool_calls: u64,
}

impl Shelf {
    /// `titles` has the chats that may be named.
    pub fn of(catalogue: &Catalogue, record: &Record, titles: &HashMap<Uuid, Option<String>>) -> Self {
        let mut secrets = 0;
        let show = |badge: &Badge| {
            secrets += usize::from(badge.secret);
            let shown = unmasked(catalogue, badge, record, titles);
            let is_untouched = badge.metrics().all(|metric| lookup(&record.totals)(metric) == 0);
            if badge.secret && is_untouched && !shown.unlocked { masked(shown, secrets) } else { shown }
        };
        Self {
            badges: catalogue.badges.iter().map(show).collect(),
            categories: catalogue.categories().into_iter().map(str::to_owned).collect(),
            total_sessions: lookup(&record.totals)("session_count"),
            total_tool_calls: lookup(&record.totals)("total_tool_calls"),
        }
    }

    /// By its id or its name, in any case.
    pub fn find(&self, typed: &str) -> Option<&Achievement> {
        let is_it = |text: &String| text.eq_ignore_ascii_case(typed.trim());
        self.badges.iter().find(|badge| is_it(&badge.id) || badge.discovered && is_it(&badge.name))
    }

    /// The error says what is wrong with the category.
    pub fn list(&self, filter: &AchievementFilter) -> Result<Achievements, String> {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let category = filter.category.as_deref().map(letters).filter(|name| name != "all");
        let is_in_category = |name: &String| category.as_ref().is_none_or(|wanted| letters(name) == *wanted);
        if !self.categories.iter().any(is_in_category) {
            return Err(format!("must be all or one of {}", self.categories.join(", ")));
        }
        let mut matched = self.in_state(filter.state.unwrap_or(AchievementStateFilter::All));
        matched.retain(|badge| is_in_category(&badge.category));
        sort(&mut matched, filter.sort_by.unwrap_or(AchievementSort::Name), filter.order);
        let matched_count = matched.len();
        matched.truncate(filter.limit.map_or(usize::MAX, usize::from));
        Ok(Achievements {
            filtered_count: matched.len(),
            achievements: matched,
            unlocked_count: self.count(AchievementState::Unlocked),
            discovered_count: self.count(AchievementState::Discovered),
            secret_count: self.count(AchievementState::Secret),
            total_count: self.badges.len(),
            matched_count,
            categories: self.categories.clone(),
            generated_at: 0,
            is_stale: false,
            error: None,
        })
    }

    pub fn in_state(&self, state: AchievementStateFilter) -> Vec<Achievement> {
        let is_wanted = |badge: &&Achievement| match state {
            AchievementStateFilter::Unlocked => badge.state == AchievementState::Unlocked,
            AchievementStateFilter::Discovered => badge.state == AchievementState::Discovered,
            AchievementStateFilter::Secret => badge.state == AchievementState::Secret,
            AchievementStateFilter::All => true,
        };
        self.badges.iter().filter(is_wanted).cloned().collect()
    }

    pub fn count(&self, state: AchievementState) -> usize {
        self.badges.iter().filter(|badge| badge.state == state).count()
    }

    pub fn summary(&self) -> AchievementSummary {
        let of = |category: &String| {
            Vec::from_iter(self.badges.iter().filter(|badge| badge.category == *category))
        };
        let unlocks = |category: &String| of(category).iter().filter(|badge| badge.unlocked).count();
        let (mut strengths, mut gaps): (Vec<_>, Vec<_>) =
            self.categories.iter().cloned().partition(|it| unlocks(it) > 0);
        strengths.sort_by_key(|category| Reverse(unlocks(category)));
        strengths.truncate(5);
        gaps.sort_by_key(|category| Reverse(of(category).iter().map(|badge| badge.progress_pct).max()));
        gaps.truncate(3);
        let unlocked_ids =
            Vec::from_iter(self.badges.iter().filter(|it| it.unlocked).map(|badge| badge.id.clone()));
        AchievementSummary {
            total_sessions: self.total_sessions,
            total_tool_calls: self.total_tool_calls,
            unlocked_count: unlocked_ids.len(),
            total_count: self.badges.len(),
            top_tier: self.badges.iter().filter_map(|badge| badge.tier).max(),
            unlocked_ids,
            top_categories: strengths.clone(),
            strengths,
            gaps,
        }
    }
}

/// Those that are equal stay in the order of their names.
fn sort(badges: &mut [Achievement], by: AchievementSort, order: Option<SortOrder>) {
    let falls = matches!(by, AchievementSort::Evidence | AchievementSort::UnlockedAt);
    let falls = order.map_or(falls, |order| order == SortOrder::Desc);
    badges.sort_by_key(|badge| badge.name.to_lowercase());
    badges.sort_by(|a, b| {
        let (a, b) = if falls { (b, a) } else { (a, b) };
        match by {
            AchievementSort::Name => a.name.to_lowercase().cmp(&b.name.to_lowercase()),
            AchievementSort::Tier => (a.tier, a.unlocked).cmp(&(b.tier, b.unlocked)),
            AchievementSort::Progress => a.progress_pct.cmp(&b.progress_pct),
            AchievementSort::Evidence => a.progress.cmp(&b.progress),
            AchievementSort::UnlockedAt => a.unlocked_at.cmp(&b.unlocked_at),
        }
    });
}

fn unmasked(
    catalogue: &Catalogue,
    badge: &Badge,
    record: &Record,
    titles: &HashMap<Uuid, Option<String>>,
) -> Achievement {
    let (nothing, value) = (Standing::default(), lookup(record.values_for(badge)));
    let Standing { reached_at, contributions, .. } = record.badges.get(&badge.id).unwrap_or(&nothing);
    let metric = |name: &str| catalogue.place_of(name).map(|place| &catalogue.metrics[place]);
    let unit = |name: &str| {
        metric(name)
            .map_or(String::new(), |it| format!("{}{}", it.unit, if it.best { " in one chat" } else { "" }))
    };
    let (progress, steps) = (badge.progress(&value), badge.steps());
    let reached = reached_at.len().min(steps.len());
    let base = reached.checked_sub(1).map_or(0, |step| steps[step]);
    let tier_at = |step: usize| Tier::ALL.get(step).copied().filter(|_| badge.tiers.is_some());

    let rung = |(step, threshold): (usize, &u64)| {
        Some(AchievementTier {
            name: tier_at(step)?,
            threshold: *threshold,
            reached_at: reached_at.get(step).copied(),
        })
    };
    let requirement = |(name, gte): &(String, u64)| AchievementRequirement {
        metric: name.clone(),
        unit: unit(name),
        gte: *gte,
        value: value(name),
    };
    let requirements = Vec::from_iter(badge.all.iter().map(requirement));
    let named = contributions.iter().filter_map(|it| {
        let title = titles.get(&it.session_id)?.clone().unwrap_or_else(|| "Untitled".into());
        Some(AchievementEvidence { session_id: it.session_id, title, value: it.value })
    });
    let top_sessions = Vec::from_iter(named.take(SHOWN_SESSIONS));
    let (kind, criteria) = match &badge.tiers {
        Some((name, thresholds)) => (
            if metric(name).is_some_and(|it| it.best) {
                AchievementKind::BestSession
            } else {
                AchievementKind::Lifetime
            },
            format!("Reach {} {}.", thresholds.map(grouped).join(" / "), unit(name)),
        ),
        None => {
            let each =
                Vec::from_iter(requirements.iter().map(|it| format!("{} {}", grouped(it.gte), it.unit)))
                    .join(" and ");
            let criteria = if badge.in_one_chat {
                format!("{}, all in one chat", each.replace(" in one chat", ""))
            } else {
                each
            };
            (AchievementKind::MultiCondition, format!("Reach {criteria}."))
        }
    };
    Achievement {
        id: badge.id.clone(),
        name: badge.name.clone(),
        description: badge.description.clone(),
        criteria,
        category: badge.category.clone(),
        kind,
        icon: badge.icon.clone(),
        secret: badge.secret,
        state: if reached > 0 { AchievementState::Unlocked } else { AchievementState::Discovered },
        unlocked: reached > 0,
        discovered: true,
        threshold_metric: badge.tiers.as_ref().map(|(name, _)| name.clone()),
        unit: badge.tiers.as_ref().map(|(name, _)| unit(name)),
        tiers: steps.iter().enumerate().filter_map(rung).collect(),
        requirements,
        tier: reached.checked_sub(1).and_then(tier_at),
        next_tier: tier_at(reached),
        progress,
        next_threshold: steps.get(reached).or(steps.last()).copied(),
        progress_pct: steps
            .get(reached)
            .map_or(100, |next| (100 * progress.saturating_sub(base) / (next - base)).min(99)),
        unlocked_at: reached_at.first().map(|at| at.timestamp()),
        evidence: top_sessions.first().cloned(),
        top_sessions,
    }
}

fn masked(badge: Achievement, number: usize) -> Achievement {
    Achievement {
        id: format!("secret_{number}"),
        name: "???".into(),
        description: "It shows itself at the first sign of it in your chats.".into(),
        criteria: "Keep working, and it may turn up.".into(),
        icon: "secret".into(),
        state: AchievementState::Secret,
        discovered: false,
        threshold_metric: None,
        unit: None,
        tiers: Vec::new(),
        requirements: Vec::new(),
        next_threshold: None,
        ..badge
    }
}
