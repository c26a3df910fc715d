//! Keeping each message once.
//!
//! A compaction stores copies of the first rows (the head), then a summary, then copies of the last rows (the
//! tail). A copy may have its original's time or a new one, so it is known by that time or by its position.
//! Text alone proves nothing: people repeat "continue", and some models give every call the same id.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use stoa_core::imports::SourceMessage;

use crate::rows::{Entry, Row};

const PICTURES: [&str; 2] = ["[screenshot]", "[Attached image — stripped after compression]"];

/// A compaction, by its rows' places.
struct Compaction {
    summary: usize,
    /// Whether the words that it carried, which are the next row, are shown before it.
    words_come_first: bool,
}

pub fn each_once(entries: Vec<Entry>, has_exact_times: bool) -> Vec<SourceMessage> {
    let (mut rows, mut compactions) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry {
            Entry::Plain(row) => rows.push(row),
            Entry::Summary { summary, words, words_come_first } => {
                compactions.push(Compaction { summary: rows.len(), words_come_first });
                rows.extend([summary].into_iter().chain(words));
            }
        }
    }
    rows.iter_mut().for_each(|row| row.timestamp = row.timestamp.filter(|_| has_exact_times));
    let is_copy = find_copies(&rows, &compactions);
    let mut order = Vec::from_iter(0..rows.len());
    for Compaction { summary, words_come_first } in compactions {
        let moves_words = words_come_first && !is_copy[summary + 1];
        let tail = is_copy[summary + 1..].iter().zip(&rows[summary + 1..]);
        let tail = tail.take_while(|(is_copy, row)| **is_copy && row.message.summary_keeps.is_none()).count();
        rows[summary].message.summary_keeps = Some(tail as u32 + u32::from(moves_words));
        if moves_words {
            order.swap(summary, summary + 1);
        }
    }
    let mut messages =
        Vec::from_iter(rows.into_iter().zip(is_copy).map(|(row, is_copy)| (!is_copy).then_some(row.message)));
    order.into_iter().filter_map(|place| messages[place].take()).collect()
}

fn find_copies(rows: &[Row], compactions: &[Compaction]) -> Vec<bool> {
    let likeness = likenesses(rows);
    let mut seen = HashSet::new();
    let has_been_seen = |(row, likeness): (&Row, &usize)| {
        row.timestamp.is_some_and(|time| !seen.insert((*likeness, time.to_bits())))
    };
    let mut is_copy = Vec::from_iter(rows.iter().zip(&likeness).map(has_been_seen));

    // A result may have been replaced by a stub, such as "[read_file] read a.txt".
    let repeats = |original: usize, copy: usize| {
        let (original, copy) = (&rows[original].message, &rows[copy].message);
        copy.result.is_none() || copy.text == original.text || copy.text.starts_with('[')
    };
    let (mut start, mut summaries) = (0, HashSet::new());
    for (number, &Compaction { summary, .. }) in compactions.iter().enumerate() {
        if !summaries.insert(&rows[summary].message.text) {
            is_copy[summary] = true;
            continue;
        }
        // The longest run of at most `longest` rows from `first` on that ends just before `end` too.
        let overlap = |first: usize, end: usize, longest: usize, is_whole: &dyn Fn(usize) -> bool| {
            let mut lengths = overlaps(&likeness[first..first + longest], &likeness[end - longest..end]);
            lengths.find(|length| is_whole(*length)).unwrap_or(0)
        };
        let head = overlap(start, summary, (summary - start) / 2, &|length| {
            (0..length).all(|at| repeats(start + at, summary - length + at))
        });
        let end = summary - head;
        let next =
            compactions[number + 1..].iter().find(|it| !summaries.contains(&rows[it.summary].message.text));
        let following = next.map_or(rows.len(), |next| next.summary) - summary - 1;
        let tail = overlap(summary + 1, end, following.min(end - start), &|length| {
            (0..length).all(|at| repeats(end - length + at, summary + 1 + at))
        });
        is_copy[end..summary].fill(true);
        is_copy[summary + 1..][..tail].fill(true);
        start = end;
    }
    is_copy
}

/// A number for each row, which is the same for rows that are alike.
fn likenesses(rows: &[Row]) -> Vec<usize> {
    let (mut known, mut numbers) = (HashMap::new(), Vec::new());
    for Row { message, .. } in rows {
        let calls = message.tool_calls.iter().map(|call| call.id.as_str());
        let ids = Vec::from_iter(calls.chain(message.result.iter().filter_map(|it| it.call_id.as_deref())));
        let text = ids.iter().all(|id| id.is_empty()).then(|| comparable(&message.text));
        let next = known.len();
        numbers
            .push(*known.entry((message.role, message.summary_keeps.is_some(), ids, text)).or_insert(next));
    }
    numbers
}

fn comparable(text: &str) -> Cow<'_, str> {
    let present = PICTURES.iter().filter(|picture| text.contains(**picture));
    present.fold(text.trim().into(), |text, picture| text.replace(picture, "[image]").into())
}

/// The lengths, longest first, at which `beginning` starts with what `ending` ends with. By Knuth, Morris and
/// Pratt's table, so that thousands of alike rows cost no more than others.
fn overlaps(beginning: &[usize], ending: &[usize]) -> impl Iterator<Item = usize> {
    /// Each is then checked row by row.
    const MAX_TRIED: usize = 100;
    let joined = [beginning, &[usize::MAX], ending].concat();
    let mut borders = vec![0; joined.len()];
    for at in 1..joined.len() {
        let mut length = borders[at - 1];
        while length > 0 && joined[at] != joined[length] {
            length = borders[length - 1];
        }
        borders[at] = length + usize::from(joined[at] == joined[length]);
    }
    let longest = borders.last().copied();
    let shorter = move |length: &usize| borders.get(length.checked_sub(1)?).copied();
    std::iter::successors(longest, shorter).take_while(|length| *length > 0).take(MAX_TRIED)
}
