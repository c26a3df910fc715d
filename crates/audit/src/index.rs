//! Finding the sets that share a set's concepts, without comparing every pair.

use std::cell::Cell;

use foldhash::HashMap;

use crate::words::Concept;

/// Every set is listed under it.
const ANY: Concept = Concept::MAX;
const MAX_LOOKED_AT: usize = 50_000;
const MAX_CANDIDATES: usize = 300;

/// Each set is listed under each of its concepts, with a sketch that rules most of a list out at a glance.
#[derive(Default)]
pub struct Index {
    lists: HashMap<(u64, Concept), Vec<(u64, u32)>>,
    pub has_left_some_out: Cell<bool>,
}

/// A bit for each concept. Two may share one.
fn sketch(set: &[Concept]) -> u64 {
    set.iter().fold(0, |bits, concept| bits | 1 << (concept % u64::BITS))
}

impl Index {
    /// `shelf` keeps apart the sets that are never looked for together.
    pub fn add(&mut self, shelf: u64, set: &[Concept], number: usize) {
        let entry = (sketch(set), number as u32);
        set.iter()
            .chain(&[ANY])
            .for_each(|concept| self.lists.entry((shelf, *concept)).or_default().push(entry));
    }

    /// All that lack at most `may_lack` of the set's concepts, and a few others.
    pub fn having(&self, shelf: u64, set: &[Concept], may_lack: usize) -> Vec<usize> {
        let list = |concept: &Concept| self.lists.get(&(shelf, *concept)).map_or(&[][..], Vec::as_slice);
        let mut lists = Vec::from_iter(if set.is_empty() { &[ANY] } else { set }.iter().map(list));
        // Such a set is in at least one of any so many lists, so the shortest will do.
        lists.sort_unstable_by_key(|list| list.len());
        lists.truncate(may_lack + 1);
        let (wanted, mut found) = (sketch(set), Vec::new());
        for list in lists {
            let entries = list[..list.len().min(MAX_LOOKED_AT)].iter();
            let likely = entries.filter(|(bits, _)| {
                let lacking = wanted & !bits;
                lacking == 0 || may_lack > 0 && lacking.count_ones() as usize <= may_lack
            });
            let before = found.len();
            found.extend(likely.take(MAX_CANDIDATES).map(|(_, number)| *number as usize));
            if list.len() > MAX_LOOKED_AT || found.len() - before == MAX_CANDIDATES {
                self.has_left_some_out.set(true);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
