//! Counting messages toward badges, a moment after their runs have ended.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use stoa_achievements::{Catalogue, Counter, Record, Shelf, Tally, text};
use stoa_store::achievements::{self, Counting};
use stoa_store::bulk::giving_way;
use stoa_store::volume::blocking;
use stoa_store::{Result, Store, schedules};
use uuid::Uuid;

use crate::Worker;

/// Runs that end within it are counted together.
const PAUSE: Duration = Duration::from_secs(1);
const FAILURE: &str = "Stoa could not count your messages. The worker's log has the reason.";

pub async fn keep_up(worker: Arc<Worker>) {
    loop {
        worker.counting_due.notified().await;
        let mut people = achievements::waiting(&worker.store).await.unwrap_or_default();
        // A batch for each in turn, so that a rescan holds nobody up. Newcomers join at the next round.
        let mut behind = HashSet::new();
        while !people.is_empty() {
            let were_behind = std::mem::take(&mut behind);
            for user_id in people {
                let batch = count(&worker.store, user_id);
                let counted = if were_behind.contains(&user_id) {
                    giving_way(&worker.store, batch).await
                } else {
                    batch.await
                };
                match counted {
                    Ok(has_more) => behind.extend(has_more.then_some(user_id)),
                    Err(error) => {
                        tracing::warn!(%error, %user_id, "could not count toward achievements");
                        if !error.is_transient() {
                            let _ = achievements::record_failure(&worker.store, user_id, FAILURE).await;
                        }
                    }
                }
            }
            people = if !behind.is_empty() {
                achievements::waiting(&worker.store).await.unwrap_or_default()
            } else {
                Vec::new()
            };
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// Counts one batch. Returns whether a backlog is left.
async fn count(store: &Store, user_id: Uuid) -> Result<bool> {
    let Some(mut counting) = Counting::begin(store, user_id).await? else { return Ok(false) };
    let catalogue = &Catalogue::of(counting.catalogue.as_deref()).map_err(std::io::Error::other)?;
    let zone = schedules::stored_zone(counting.timezone.as_deref().unwrap_or("UTC"));
    let mut record: Record = parse(counting.record.as_deref())?;
    record.is_provisional |= counting.must_add_up;
    for (id, tally) in &counting.gone {
        record.absorb(catalogue, zone, *id, &parse(Some(tally))?, &Tally::default());
    }

    let (mut olds, mut counters) = (Vec::new(), Vec::new());
    for chat in &counting.chats {
        let old: Tally = parse(chat.tally.as_deref())?;
        let mut tally = if chat.starts_over { Tally::default() } else { old.clone() };
        (tally.started_at, tally.is_part) = (tally.started_at.or(chat.imported_start), chat.is_part);
        chat.imported_models
            .iter()
            .for_each(|name| tally.used_model(name, "", chat.imported_start.unwrap_or_default()));
        counters.push(Counter::new(catalogue, tally));
        olds.push(old);
    }
    counting.each_message(|place, message| counters[place].add(&message)).await?;
    let models = counting.models().await?;
    for ((chat, counter), old) in counting.chats.iter_mut().zip(counters).zip(olds) {
        let mut tally = counter.finish();
        models
            .iter()
            .filter(|it| it.session_id == chat.id)
            .for_each(|it| tally.used_model(&it.model, &it.provider, it.first_at));
        record.absorb(catalogue, zone, chat.id, &old, &tally);
        chat.tally = Some(serde_json::to_string(&tally).map_err(std::io::Error::from)?);
    }
    record.award(catalogue, Utc::now());
    let has_backlog = counting.save_tallies().await? && counting.was_full;

    if record.is_provisional && !has_backlog && !counting.is_importing().await? {
        let (tallies, unlocks) = counting.history().await?;
        let own = catalogue.clone();
        let add_up = move || {
            let tallies =
                tallies.into_iter().filter_map(|(id, json)| Some((id, serde_json::from_str(&json).ok()?)));
            std::io::Result::Ok(record.add_up(&own, zone, tallies))
        };
        record = blocking(add_up).await?;
        unlocks.iter().for_each(|it| record.grant(catalogue, &it.badge, it.tier.as_deref(), it.unlocked_at));
    }
    counting
        .commit(&serde_json::to_string(&record).map_err(std::io::Error::from)?, record.is_provisional)
        .await?;
    Ok(has_backlog)
}

/// What cannot be read is an error, and is never replaced by nothing: it has the dates of tiers.
fn parse<T: Default + serde::de::DeserializeOwned>(json: Option<&str>) -> std::io::Result<T> {
    Ok(json.map(serde_json::from_str).transpose()?.unwrap_or_default())
}

pub async fn for_prompt(store: &Store, user_id: Uuid) -> Result<String> {
    let catalogue = match stoa_store::plugins::catalogue(store).await {
        Err(stoa_store::Error::PluginOff(_)) => return Ok(String::new()),
        file => Catalogue::of(file?.as_deref()).map_err(std::io::Error::other)?,
    };
    let record = parse(achievements::get(store, user_id).await?.record.as_deref())?;
    Ok(text::for_prompt(&Shelf::of(&catalogue, &record, &Default::default()).summary()))
}
