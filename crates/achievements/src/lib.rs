//! Badges, from a person's history.
//!
//! Messages are counted into one [`Tally`] for each chat, tallies add up to a [`Record`], and a [`Shelf`] is
//! what a person is shown of that. All that is counted is in `catalogue.yaml`.

mod catalogue;
pub mod command;
pub mod comparison;
pub mod export;
mod keywords;
mod models;
mod reading;
mod record;
mod shelf;
mod tally;
#[cfg(test)]
mod tests;
pub mod text;
mod view;

pub use catalogue::Catalogue;
pub use record::{Contribution, Record};
pub use shelf::{AchievementFilter, Shelf};
pub use tally::{Counter, Tally};
pub use view::*;
