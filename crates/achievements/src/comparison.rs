//! What putting one catalogue in the place of another would do to people's badges. It names no secret one.

use crate::catalogue::{Badge, Catalogue};
use crate::record::{Record, lookup};
use crate::view::grouped;

#[derive(Default)]
pub struct Comparison {
    pub warnings: Vec<String>,
    /// Whether a badge would be gone.
    pub removes: bool,
}

pub fn compare(old: &Catalogue, new: &Catalogue, records: &[Record]) -> Comparison {
    let mut found = Comparison::default();
    let held = |record: &Record, id: &str| record.badges.get(id).map_or(0, |it| it.reached_at.len());
    for badge in &old.badges {
        let successor = new.badges.iter().find(|it| it.id == badge.id);
        let is_secret = badge.secret || successor.is_some_and(|it| it.secret);
        let name = name_of(badge, is_secret);
        let Some(successor) = successor else {
            let orphans = records.iter().filter(|record| held(record, &badge.id) > 0).count();
            found.warnings.push(format!("Removed: {name}. Unlocks that would be orphaned: {orphans}."));
            found.removes = true;
            continue;
        };
        if thresholds(badge) != thresholds(successor) {
            let is_short = |record: &&Record| {
                let progress = successor.progress(lookup(record.values_for(successor)));
                successor.steps().partition_point(|step| *step <= progress) < held(record, &badge.id)
            };
            let how = if is_secret {
                String::new()
            } else {
                format!(", from {} to {}", thresholds(badge), thresholds(successor))
            };
            let keepers = match records.iter().filter(is_short).count() {
                0 => String::new(),
                count => format!(" People who keep a tier that these would not give them: {count}."),
            };
            found.warnings.push(format!("Thresholds moved: {name}{how}.{keepers}"));
        }
    }
    let added = new.badges.iter().filter(|badge| old.badges.iter().all(|it| it.id != badge.id));
    found.warnings.extend(added.map(|badge| format!("Added: {}.", name_of(badge, badge.secret))));
    found
}

/// How many unlocks there are in all.
pub fn unlocks(records: &[Record]) -> usize {
    records.iter().flat_map(|record| record.badges.values()).filter(|it| !it.reached_at.is_empty()).count()
}

fn name_of(badge: &Badge, is_secret: bool) -> &str {
    if is_secret { "a secret badge" } else { &badge.id }
}

fn thresholds(badge: &Badge) -> String {
    match &badge.tiers {
        Some((metric, steps)) => format!("{} {metric}", steps.map(grouped).join(" / ")),
        None => Vec::from_iter(badge.all.iter().map(|(metric, it)| format!("{} {metric}", grouped(*it))))
            .join(" and "),
    }
}
