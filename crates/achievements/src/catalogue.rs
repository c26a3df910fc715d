//! The data file, checked and made ready for counting.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde::Deserialize;

use crate::keywords::Keywords;
use crate::view::Tier;

const MAX_BYTES: usize = 500_000;
/// With these two, the product of a badge's conditions fits 128 bits.
const MAX_CONDITIONS: usize = 4;
const MAX_CONDITION: u64 = 100_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    signs: BTreeMap<String, Vec<String>>,
    metrics: BTreeMap<String, Metric>,
    badges: Vec<Badge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fact {
    Errors,
    Messages,
    Tools,
    Files,
    Chats,
    WeekendChats,
    NightChats,
    LocalChats,
    Models,
    Vendors,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Metric {
    pub name: String,
    pub unit: String,
    pub calls: Vec<String>,
    pub words: Vec<String>,
    pub needs: Vec<String>,
    pub least_errors: u64,
    pub fact: Option<Fact>,
    pub best: bool,
}

impl Metric {
    pub fn counts_call(&self, tool: &str) -> bool {
        self.calls.iter().any(|pattern| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
            (Some(end), _) => tool.ends_with(end),
            (_, Some(start)) => tool.starts_with(start),
            _ => tool == pattern,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Badge {
    pub id: String,
    pub name: String,
    pub description: String,
    pub category: String,
    pub icon: String,
    pub secret: bool,
    pub tiers: Option<(String, [u64; Tier::ALL.len()])>,
    pub all: Vec<(String, u64)>,
    pub in_one_chat: bool,
}

impl Badge {
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.tiers
            .iter()
            .map(|(metric, _)| metric)
            .chain(self.all.iter().map(|(metric, _)| metric))
            .map(String::as_str)
    }

    /// Its metric, or else the mean of its conditions' percentages, rounded down.
    pub fn progress(&self, value: impl Fn(&str) -> u64) -> u64 {
        if let Some((metric, _)) = &self.tiers {
            return value(metric);
        }
        let whole: u128 = self.all.iter().map(|(_, needed)| u128::from(*needed)).product();
        let part = |(metric, needed): &(String, u64)| {
            u128::from(value(metric).min(*needed)) * (whole / u128::from(*needed))
        };
        (100 * self.all.iter().map(part).sum::<u128>() / (whole * self.all.len() as u128)) as u64
    }

    /// The progress at which each tier is reached. One without tiers has a single step.
    pub fn steps(&self) -> &[u64] {
        self.tiers.as_ref().map_or(&[100], |(_, thresholds)| thresholds)
    }
}

pub struct Catalogue {
    pub(crate) metrics: Vec<Metric>,
    pub(crate) signs: Vec<String>,
    pub(crate) badges: Vec<Badge>,
    /// A list for each metric, and then one for each sign.
    pub(crate) keywords: Keywords,
}

impl Catalogue {
    #[allow(clippy::expect_used, reason = "the file is compiled in, and every test reads it")]
    pub fn built_in() -> &'static Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Catalogue>> = LazyLock::new(|| {
            Catalogue::parse(include_str!("../catalogue.yaml")).expect("catalogue.yaml is wrong").into()
        });
        &BUILT_IN
    }

    /// That of a file, or else the release's. The last file is remembered, since it seldom changes.
    pub fn of(file: Option<&[u8]>) -> Result<Arc<Self>, String> {
        static LAST: Mutex<Option<(Vec<u8>, Arc<Catalogue>)>> = Mutex::new(None);
        let Some(file) = file else { return Ok(Self::built_in().clone()) };
        if let Some((_, catalogue)) = LAST.lock().as_ref().filter(|(known, _)| known == file) {
            return Ok(catalogue.clone());
        }
        if file.len() > MAX_BYTES {
            return Err(format!("it may have at most {MAX_BYTES} bytes"));
        }
        let catalogue = Arc::new(Self::parse(&stoa_core::text::decode(file))?);
        *LAST.lock() = Some((file.into(), catalogue.clone()));
        Ok(catalogue)
    }

    pub fn parse(yaml: &str) -> Result<Self, String> {
        let File { signs, metrics, badges } =
            serde_saphyr::from_str(yaml).map_err(|error| error.to_string())?;
        let mut ids = std::collections::BTreeSet::new();
        for badge in &badges {
            if badge.id.is_empty() || !ids.insert(&badge.id) {
                return Err(format!("the id {:?} is empty or comes twice", badge.id));
            } else if badge.all.len() > MAX_CONDITIONS || badge.all.iter().any(|(_, it)| *it > MAX_CONDITION)
            {
                return Err(format!(
                    "{} may have {MAX_CONDITIONS} conditions, each up to {MAX_CONDITION}",
                    badge.id
                ));
            }
            let rises = badge.steps().is_sorted_by(|a, b| a < b) && badge.steps()[0] > 0;
            if let Some(unknown) = badge.metrics().find(|name| !metrics.contains_key(*name)) {
                return Err(format!("{} names the unknown metric {unknown}", badge.id));
            } else if badge.tiers.is_some() != badge.all.is_empty()
                || !rises
                || badge.all.iter().any(|(_, it)| *it == 0)
            {
                return Err(format!("{} needs either rising tiers or conditions above 0", badge.id));
            }
        }
        if let Some(unknown) =
            metrics.values().flat_map(|metric| &metric.needs).find(|it| !signs.contains_key(*it))
        {
            return Err(format!("there is no sign {unknown}"));
        }
        let keywords = Keywords::new(metrics.values().map(|metric| &metric.words).chain(signs.values()))?;
        let metrics = metrics.into_iter().map(|(name, metric)| Metric { name, ..metric }).collect();
        Ok(Self { metrics, signs: signs.into_keys().collect(), badges, keywords })
    }

    pub(crate) fn place_of(&self, metric: &str) -> Option<usize> {
        self.metrics.binary_search_by(|it| it.name.as_str().cmp(metric)).ok()
    }

    /// In the order of their first badges.
    pub fn categories(&self) -> Vec<&str> {
        let mut categories = Vec::new();
        for badge in &self.badges {
            if !categories.contains(&badge.category.as_str()) {
                categories.push(&badge.category);
            }
        }
        categories
    }
}
