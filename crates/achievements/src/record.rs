//! One person's totals, the tiers that they have earned, and the chats that did most for each badge.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::catalogue::{Badge, Catalogue, Fact};
use crate::tally::{Tally, Values, set_model_counts};
use crate::view::Tier;

/// More than are shown, since some may be deleted or out of reach by then.
const KEPT_CONTRIBUTIONS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub(crate) totals: Values,
    models: BTreeSet<String>,
    pub(crate) badges: BTreeMap<String, Standing>,
    /// Some dates or figures are provisional, until it is [added up](Record::add_up) again.
    pub is_provisional: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// When each step was reached. It never gets shorter.
    pub reached_at: Vec<DateTime<Utc>>,
    /// The greatest first.
    pub contributions: Vec<Contribution>,
    /// For a badge that is earned in one chat: the best one's metrics.
    pub best: Values,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Contribution {
    pub session_id: Uuid,
    pub value: u64,
    started_at: DateTime<Utc>,
}

pub(crate) fn lookup(values: &Values) -> impl Fn(&str) -> u64 {
    |metric| values.get(metric).copied().unwrap_or(0)
}

impl Standing {
    fn reach(&mut self, steps: usize, at: DateTime<Utc>) {
        self.reached_at.iter_mut().take(steps).for_each(|date| *date = at.min(*date));
        self.reached_at.resize(steps.max(self.reached_at.len()), at);
    }
}

fn steps_reached(badge: &Badge, progress: u64) -> usize {
    badge.steps().partition_point(|step| *step <= progress)
}

impl Record {
    /// The metrics that a badge is judged by.
    pub(crate) fn values_for(&self, badge: &Badge) -> &Values {
        static NONE: Values = Values::new();
        if badge.in_one_chat {
            self.badges.get(&badge.id).map_or(&NONE, |standing| &standing.best)
        } else {
            &self.totals
        }
    }

    /// Takes in a tally that has grown from `before`, at a cost that does not depend on the history's size.
    pub fn absorb(
        &mut self,
        catalogue: &Catalogue,
        zone: Tz,
        session_id: Uuid,
        before: &Tally,
        after: &Tally,
    ) {
        let (old, new) = (before.values(catalogue, zone), after.values(catalogue, zone));
        for metric in
            catalogue.metrics.iter().filter(|it| !matches!(it.fact, Some(Fact::Models | Fact::Vendors)))
        {
            let (old, new, total) =
                (lookup(&old)(&metric.name), lookup(&new)(&metric.name), lookup(&self.totals)(&metric.name));
            self.is_provisional |= new < old;
            if new != old {
                self.totals.insert(
                    metric.name.clone(),
                    if metric.best { total.max(new) } else { (total + new).saturating_sub(old) },
                );
            }
        }
        self.models.extend(after.models.keys().cloned());
        set_model_counts(catalogue, &self.models, &mut self.totals);
        for badge in &catalogue.badges {
            let value = badge.progress(lookup(&new));
            if value == 0 {
                continue;
            }
            let standing = self.badges.entry(badge.id.clone()).or_default();
            let started_at = after.started_at.unwrap_or_default();
            // What lies before a tier's date may move that date.
            self.is_provisional |=
                before.is_empty() && standing.reached_at.last().is_some_and(|date| started_at < *date);
            standing.contributions.retain(|it| it.session_id != session_id);
            standing.contributions.push(Contribution { session_id, value, started_at });
            standing.contributions.sort_by_key(|it| Reverse((it.value, it.started_at, it.session_id)));
            standing.contributions.truncate(KEPT_CONTRIBUTIONS);
            if badge.in_one_chat && standing.contributions[0].session_id == session_id {
                standing.best = badge.metrics().map(|metric| (metric.into(), lookup(&new)(metric))).collect();
            }
        }
    }

    /// Awards the tiers that the totals have reached, with `now` for a date until it is added up again.
    pub fn award(&mut self, catalogue: &Catalogue, now: DateTime<Utc>) {
        for badge in &catalogue.badges {
            let steps = steps_reached(badge, badge.progress(lookup(self.values_for(badge))));
            if steps > self.badges.get(&badge.id).map_or(0, |standing| standing.reached_at.len()) {
                self.badges.entry(badge.id.clone()).or_default().reach(steps, now);
                self.is_provisional = true;
            }
        }
    }

    /// Keeps a tier that was earned elsewhere. An id that the catalogue lacks is ignored.
    pub fn grant(&mut self, catalogue: &Catalogue, id: &str, tier: Option<&str>, at: DateTime<Utc>) {
        if let Some(badge) = catalogue.badges.iter().find(|badge| badge.id == id) {
            let steps = Tier::ALL.iter().position(|it| Some(it.name()) == tier).unwrap_or(0) + 1;
            self.badges.entry(id.into()).or_default().reach(steps.min(badge.steps().len()), at);
        }
    }

    /// The chats that it names.
    pub fn session_ids(&self) -> BTreeSet<Uuid> {
        self.badges.values().flat_map(|standing| &standing.contributions).map(|it| it.session_id).collect()
    }

    /// Works everything out from all the tallies, and dates each tier by replaying them. No tier is lost, and no
    /// date gets later.
    pub fn add_up(
        &self,
        catalogue: &Catalogue,
        zone: Tz,
        tallies: impl Iterator<Item = (Uuid, Tally)>,
    ) -> Self {
        let (mut new, mut gains, mut first_uses) = (Self::default(), Vec::new(), BTreeMap::new());
        for (chat, (session_id, tally)) in tallies.enumerate() {
            new.absorb(catalogue, zone, session_id, &Tally::default(), &tally);
            let own = tally.gains(catalogue, zone);
            gains.extend(
                own.filter_map(|(at, metric, gain)| Some((at, chat, catalogue.place_of(metric)?, gain))),
            );
            for (name, used) in tally.models {
                let first_at = first_uses.entry(name).or_insert(used.first_at);
                *first_at = used.first_at.min(*first_at);
            }
        }
        new.date_models(catalogue, first_uses);
        new.replay(catalogue, gains);
        for (id, standing) in &self.badges {
            for (step, at) in standing.reached_at.iter().enumerate() {
                new.badges.entry(id.clone()).or_default().reach(step + 1, *at);
            }
        }
        Self { is_provisional: false, ..new }
    }

    fn date(&mut self, badge: &Badge, progress: u64, at: DateTime<Utc>) {
        let steps = steps_reached(badge, progress);
        if steps > self.badges.get(&badge.id).map_or(0, |standing| standing.reached_at.len()) {
            self.badges.entry(badge.id.clone()).or_default().reach(steps, at);
        }
    }

    fn date_models(&mut self, catalogue: &Catalogue, first_uses: BTreeMap<String, DateTime<Utc>>) {
        let mut in_order = Vec::from_iter(first_uses);
        in_order.sort_by_key(|(_, at)| *at);
        let (mut names, mut values) = (BTreeSet::new(), Values::new());
        for (name, at) in in_order {
            names.insert(name);
            set_model_counts(catalogue, &names, &mut values);
            catalogue.badges.iter().for_each(|badge| self.date(badge, badge.progress(lookup(&values)), at));
        }
    }

    /// Each gain has its time, its chat, its metric's place and its size.
    fn replay(&mut self, catalogue: &Catalogue, mut gains: Vec<(DateTime<Utc>, usize, usize, u64)>) {
        let uses = |name: &str| {
            Vec::from_iter(catalogue.badges.iter().filter(|badge| badge.metrics().any(|it| it == name)))
        };
        let badges_of = Vec::from_iter(catalogue.metrics.iter().map(|metric| uses(&metric.name)));
        let (mut totals, mut in_chats) = (vec![0; catalogue.metrics.len()], HashMap::new());
        gains.sort_unstable();
        for (at, chat, place, gain) in gains {
            if catalogue.metrics[place].best {
                let in_chat = in_chats.entry((chat, place)).or_insert(0);
                *in_chat += gain;
                totals[place] = totals[place].max(*in_chat);
            } else {
                totals[place] += gain;
            }
            for badge in &badges_of[place] {
                let value = |place| {
                    if badge.in_one_chat {
                        in_chats.get(&(chat, place)).copied().unwrap_or(0)
                    } else {
                        totals[place]
                    }
                };
                self.date(badge, badge.progress(|metric| catalogue.place_of(metric).map_or(0, value)), at);
            }
        }
    }
}
