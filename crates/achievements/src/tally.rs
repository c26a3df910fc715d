//! What one person did in one chat. Counting goes on from any point, and comes to the same.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Datelike, Timelike, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use stoa_core::messages::Said;

use crate::catalogue::{Catalogue, Fact, Metric};
use crate::{models, reading};

/// Past the highest tier that counts either, a set stops growing.
const MAX_DISTINCT: usize = 20_000;
const SECONDS_IN_A_STEP: i64 = 3_600;

/// By metric. One that is missing is 0.
pub(crate) type Values = BTreeMap<String, u64>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Its first message's time, unless it is set before.
    pub started_at: Option<DateTime<Utc>>,
    /// It is a subagent's, or a further copy of a conversation, and so is no chat of its own.
    pub is_part: bool,
    messages: u64,
    errors: u64,
    /// Of calls and words, before any metric's `needs`.
    counts: Values,
    signs: BTreeSet<String>,
    tools: BTreeSet<String>,
    files: BTreeSet<u64>,
    pub(crate) models: BTreeMap<String, ModelUse>,
    /// What the metrics gained in each hour, under the time of that hour's last message. Tiers are dated by it.
    steps: Vec<(DateTime<Utc>, Values)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelUse {
    pub first_at: DateTime<Utc>,
    is_local: bool,
}

impl Tally {
    pub fn used_model(&mut self, name: &str, provider: &str, at: DateTime<Utc>) {
        if !name.trim().is_empty() && !name.eq_ignore_ascii_case("none") {
            let used = self.models.entry(name.into()).or_insert(ModelUse { first_at: at, is_local: false });
            *used = ModelUse {
                first_at: used.first_at.min(at),
                is_local: used.is_local || models::is_local(name, provider),
            };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.messages == 0
    }

    /// Each gain with its time. Distinct models and makers are left to the record, which knows the other chats'.
    pub(crate) fn gains<'a>(
        &'a self,
        catalogue: &'a Catalogue,
        zone: Tz,
    ) -> impl Iterator<Item = (DateTime<Utc>, &'a str, u64)> {
        let start = self.started_at.filter(|_| !self.is_part && !self.is_empty());
        let of_the_chat = catalogue.metrics.iter().filter_map(move |metric| {
            let local = start?.with_timezone(&zone);
            let holds = match metric.fact? {
                Fact::Chats => true,
                Fact::WeekendChats => local.weekday().number_from_monday() > 5,
                Fact::NightChats => !(6..23).contains(&local.hour()),
                Fact::LocalChats => self.models.values().any(|model| model.is_local),
                _ => false,
            };
            holds.then_some((start?, metric.name.as_str(), 1))
        });
        let steps = self
            .steps
            .iter()
            .flat_map(|(at, gains)| gains.iter().map(|(name, gain)| (*at, name.as_str(), *gain)));
        of_the_chat.chain(steps)
    }

    /// Every metric, as if this were the person's only chat.
    pub(crate) fn values(&self, catalogue: &Catalogue, zone: Tz) -> Values {
        let mut values = Values::new();
        self.gains(catalogue, zone)
            .for_each(|(_, name, gain)| *values.entry(name.into()).or_default() += gain);
        set_model_counts(catalogue, &self.models.keys().cloned().collect(), &mut values);
        values
    }
}

pub(crate) fn set_model_counts(catalogue: &Catalogue, names: &BTreeSet<String>, values: &mut Values) {
    for metric in catalogue.metrics.iter().filter(|_| !names.is_empty()) {
        let count = match metric.fact {
            Some(Fact::Models) => names.len(),
            Some(Fact::Vendors) => BTreeSet::from_iter(names.iter().map(|name| models::vendor(name))).len(),
            _ => continue,
        };
        values.insert(metric.name.clone(), count as u64);
    }
}

/// A tally that is being added to.
pub struct Counter<'a> {
    catalogue: &'a Catalogue,
    tally: Tally,
    /// These two are by the metrics' places. `settled` is what the steps add up to.
    counts: Vec<u64>,
    settled: Vec<u64>,
}

impl<'a> Counter<'a> {
    pub fn new(catalogue: &'a Catalogue, tally: Tally) -> Self {
        let of = |values: &Values, metric: &Metric| values.get(&metric.name).copied().unwrap_or(0);
        let counts = catalogue.metrics.iter().map(|metric| of(&tally.counts, metric)).collect();
        let settled = catalogue
            .metrics
            .iter()
            .map(|metric| tally.steps.iter().map(|(_, gains)| of(gains, metric)).sum())
            .collect();
        Self { catalogue, tally, counts, settled }
    }

    pub fn add(&mut self, message: &Said) {
        let step_of = |time: &DateTime<Utc>| time.timestamp().div_euclid(SECONDS_IN_A_STEP);
        match self.tally.steps.last_mut() {
            Some((last, _)) if step_of(last) >= step_of(&message.at) => *last = message.at.max(*last),
            _ => {
                self.settle();
                self.tally.steps.push((message.at, Values::new()));
            }
        }
        let (Self { catalogue, tally, counts, .. }, mut has_error) = (self, false);
        tally.started_at.get_or_insert(message.at);
        tally.messages += 1;
        for call in message.tool_calls.iter().filter(|call| !call.name.is_empty()) {
            let name = call.name.to_lowercase();
            catalogue
                .metrics
                .iter()
                .zip(&mut *counts)
                .for_each(|(metric, count)| *count += u64::from(metric.counts_call(&name)));
        }
        for name in message.tool_calls.iter().map(|call| &call.name).chain(&message.tool_name) {
            if !name.is_empty() && tally.tools.len() < MAX_DISTINCT && !tally.tools.contains(name) {
                tally.tools.insert(name.clone());
            }
        }
        reading::pieces(message, |text| {
            catalogue.keywords.find(text, |list| {
                match list.checked_sub(counts.len()).map(|it| &catalogue.signs[it]) {
                    None => counts[list] += 1,
                    Some(sign) => {
                        has_error |= sign == "error";
                        if !tally.signs.contains(sign) {
                            tally.signs.insert(sign.clone());
                        }
                    }
                }
            });
            for path in reading::paths(text) {
                tally.files.extend(Some(path).filter(|_| tally.files.len() < MAX_DISTINCT));
            }
        });
        tally.errors += u64::from(has_error);
    }

    pub fn finish(mut self) -> Tally {
        self.settle();
        let named = self.catalogue.metrics.iter().zip(self.counts).filter(|(_, count)| *count > 0);
        Tally { counts: named.map(|(metric, count)| (metric.name.clone(), count)).collect(), ..self.tally }
    }

    /// Puts what has been gained into the last step.
    fn settle(&mut self) {
        let Tally { messages, errors, signs, tools, files, steps, .. } = &mut self.tally;
        let Some((_, gains)) = steps.last_mut() else { return };
        for ((metric, count), settled) in
            self.catalogue.metrics.iter().zip(&self.counts).zip(&mut self.settled)
        {
            let value = match metric.fact {
                Some(Fact::Messages) => *messages,
                Some(Fact::Errors) => *errors,
                Some(Fact::Tools) => tools.len() as u64,
                Some(Fact::Files) => files.len() as u64,
                Some(_) => 0,
                None if *errors < metric.least_errors
                    || !metric.needs.iter().all(|sign| signs.contains(sign)) =>
                {
                    0
                }
                None if metric.calls.is_empty() && metric.words.is_empty() => 1,
                None => *count,
            };
            if value > *settled {
                *gains.entry(metric.name.clone()).or_default() += value - std::mem::replace(settled, value);
            }
        }
    }
}
