//! One check of Postgres for all of a process's open streams.
//!
//! It ends the streams of people who have lost access, and tells the others which runs are over, in case
//! Redis lost the news.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use stoa_core::access::{self, Action};
use stoa_store::redis::Channel;
use stoa_store::watchers::{self, Watch};
use tokio::sync::watch;
use uuid::Uuid;

use crate::App;

#[derive(Clone)]
pub enum Beat {
    Alive { finished_runs: Vec<Uuid> },
    Revoked,
}

#[derive(Clone, Default)]
pub struct Heartbeat {
    streams: Arc<Mutex<HashMap<Uuid, Stream>>>,
}

#[derive(Clone)]
struct Stream {
    watches: Vec<Watch>,
    beats: watch::Sender<Beat>,
}

/// One stream's share of the heartbeat.
pub struct Pulse {
    id: Uuid,
    heartbeat: Heartbeat,
    beats: watch::Receiver<Beat>,
}

impl Heartbeat {
    pub fn join(&self, watches: Vec<Watch>) -> Pulse {
        let (id, (sender, beats)) =
            (Uuid::now_v7(), watch::channel(Beat::Alive { finished_runs: Vec::new() }));
        self.streams.lock().insert(id, Stream { watches, beats: sender });
        Pulse { id, heartbeat: self.clone(), beats }
    }
}

impl Pulse {
    pub fn watch(&self, watches: Vec<Watch>) {
        if let Some(stream) = self.heartbeat.streams.lock().get_mut(&self.id) {
            stream.watches = watches;
        }
    }

    /// Cancel safe.
    pub async fn next(&mut self) -> Beat {
        match self.beats.changed().await {
            Ok(()) => self.beats.borrow_and_update().clone(),
            Err(_) => Beat::Revoked,
        }
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        self.heartbeat.streams.lock().remove(&self.id);
    }
}

/// Beats for ever: at each interval, and at once when someone has lost access.
pub async fn beat(app: &App) {
    let mut access_changes = app.hub.listen([Channel::Apis]).await;
    loop {
        let _ = tokio::time::timeout(app.settings.heartbeat, access_changes.next()).await;
        let streams: Vec<(Uuid, Stream)> = app.heartbeat.streams.lock().clone().into_iter().collect();
        let watches: Vec<Watch> = streams.iter().flat_map(|(_, stream)| stream.watches.clone()).collect();
        if watches.is_empty() {
            continue;
        }
        let facts = watchers::check(&app.store, &watches).await;
        // Without facts the streams stay open, and still get their sign of life.
        let facts = facts.inspect_err(|error| tracing::warn!(%error, "could not check on the open streams"));
        let mut facts = facts.unwrap_or_default().into_iter();

        for (id, stream) in streams {
            let (mut finished_runs, mut is_revoked) = (Vec::new(), false);
            for (watch, facts) in stream.watches.iter().zip(&mut facts) {
                let may_read =
                    |actor| access::check(actor, watch.scope, facts.membership, Action::Read).is_ok();
                is_revoked |= !facts.actor.is_some_and(may_read);
                finished_runs.extend(watch.run_id.filter(|_| facts.run_is_over));
            }
            if is_revoked {
                // No later beat may overwrite this one before the stream has read it.
                app.heartbeat.streams.lock().remove(&id);
            }
            stream.beats.send_replace(if is_revoked { Beat::Revoked } else { Beat::Alive { finished_runs } });
        }
    }
}
