//! Finding the sets that share most of a set's concepts, without comparing every pair.

use std::collections::HashMap;

use crate::words::Concept;

/// Of a longer set, only so many concepts are paired.
const MAX_PAIRED: usize = 12;
const MAX_CANDIDATES: usize = 300;

/// Each set is listed under each of its concepts, and each pair of them. A pair is rare even where its words are not.
#[derive(Default)]
pub struct Index {
    lists: HashMap<(u64, Concept, Concept), Vec<u32>>,
    pub has_left_some_out: std::cell::Cell<bool>,
}

fn pairs(set: &[Concept]) -> impl Iterator<Item = (Concept, Concept)> {
    let set = &set[..set.len().min(MAX_PAIRED)];
    (0..set.len()).flat_map(move |first| set[first..].iter().map(move |second| (set[first], *second)))
}

impl Index {
    /// `shelf` keeps apart the sets that are never looked for together.
    pub fn add(&mut self, shelf: u64, set: &[Concept], number: usize) {
        for (a, b) in pairs(set).chain([(Concept::MAX, Concept::MAX)]) {
            self.lists.entry((shelf, a, b)).or_default().push(number as u32);
        }
    }

    /// All that contain the set, and some that only overlap it.
    pub fn like(&self, shelf: u64, set: &[Concept]) -> Vec<usize> {
        let keys = pairs(set)
            .filter(|(a, b)| (a == b) == (set.len() == 1))
            .chain(set.is_empty().then_some((Concept::MAX, Concept::MAX)));
        let mut lists = Vec::from_iter(keys.filter_map(|(a, b)| self.lists.get(&(shelf, a, b))));
        lists.sort_by_key(|list| list.len());
        if lists.first().is_some_and(|rarest| rarest.len() > MAX_CANDIDATES) {
            self.has_left_some_out.set(true);
        }
        let mut found =
            Vec::from_iter(lists.into_iter().flatten().take(MAX_CANDIDATES).map(|number| *number as usize));
        found.sort_unstable();
        found.dedup();
        found
    }
}
