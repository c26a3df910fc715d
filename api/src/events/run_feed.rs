//! One run's events, for as long as the watcher may see them.

use stoa_core::access::Scope;
use stoa_core::runs::Run;
use stoa_store::redis::{Channel, Listener, Signal};
use stoa_store::watchers::Watch;

use super::follower::Follower;
use super::heartbeat::{Beat, Pulse};
use super::{Item, until};
use crate::App;
use crate::access::Caller;

pub struct RunFeed {
    app: App,
    follower: Follower,
    listener: Listener,
    pulse: Pulse,
}

impl RunFeed {
    pub async fn resume(app: &App, caller: Caller, run: &Run, last_event_id: Option<&str>) -> Self {
        // Listening comes first, so that an entry is either in the log by now or arrives live.
        let listener = app.hub.listen([Channel::Session(run.session_id)]).await;
        let follower = Follower::resume(&app.store, run, last_event_id).await;
        Self::new(app, caller, run.scope(), listener, follower)
    }

    pub fn new(app: &App, caller: Caller, scope: Scope, listener: Listener, follower: Follower) -> Self {
        let watch = Watch { credential: caller.credential, scope, run_id: Some(follower.run_id) };
        Self { app: app.clone(), follower, listener, pulse: app.heartbeat.join(vec![watch]) }
    }

    /// `None` after `done`, or once the watcher has lost access.
    pub async fn next(&mut self) -> Option<Item> {
        let store = &self.app.store;
        loop {
            if let Some((id, event)) = self.follower.next_event() {
                return Some(Item::Run(id, event));
            }
            if self.follower.is_spent() {
                return None;
            }
            tokio::select! {
                biased;
                beat = self.pulse.next() => {
                    let Beat::Alive { finished_runs } = beat else { return None };
                    if !finished_runs.is_empty() {
                        self.follower.catch_up(store).await;
                    }
                    return Some(Item::Heartbeat);
                }
                signal = self.listener.next() => match &*signal {
                    Signal::Entry(entry) if entry.run_id == self.follower.run_id => self.follower.hear(store, entry).await,
                    Signal::Missed => self.follower.catch_up(store).await,
                    _ => {}
                },
                () = until(self.follower.recheck_at) => self.follower.recheck(store).await,
            }
        }
    }
}
