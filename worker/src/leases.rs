//! The runs that this worker holds, and for how long.
//!
//! A hold's deadline counts from when the claim or renewal was *sent*, so it passes before Postgres'
//! own. Once passed it is never extended: the command may have been killed, and the run given away.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use stoa_store::redis::{Listener, Signal};
use stoa_store::runs::leases::{self, Lease};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::Worker;
use crate::events::RunLog;

const RENEWALS_PER_LEASE: u32 = 3;
const PAUSE_BEFORE_ASKING_AGAIN: Duration = Duration::from_millis(200);

/// Why work in hand must be broken off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interruption {
    Cancelled,
    ShutDown,
    LeaseLost,
}

pub struct Hold {
    run_id: Uuid,
    /// Set once the claim has succeeded.
    pub log: OnceLock<Arc<RunLog>>,
    pub cancelled: CancellationToken,
    deadline: watch::Sender<Instant>,
    grace_over: CancellationToken,
}

impl Hold {
    pub fn deadline(&self) -> watch::Receiver<Instant> {
        self.deadline.subscribe()
    }

    pub fn is_held(&self) -> bool {
        Instant::now() < *self.deadline.borrow()
    }

    pub fn interruption(&self) -> Option<Interruption> {
        if !self.is_held() {
            Some(Interruption::LeaseLost)
        } else if self.cancelled.is_cancelled() {
            Some(Interruption::Cancelled)
        } else {
            self.grace_over.is_cancelled().then_some(Interruption::ShutDown)
        }
    }

    pub async fn interrupted(&self) -> Interruption {
        let mut deadline = self.deadline();
        loop {
            let ends = *deadline.borrow_and_update();
            if let Some(interruption) = self.interruption() {
                return interruption;
            }
            tokio::select! {
                () = self.cancelled.cancelled() => {}
                () = self.grace_over.cancelled() => {}
                () = tokio::time::sleep_until(ends.into()) => {}
                _ = deadline.changed() => {}
            }
        }
    }

    /// Asks Postgres, riding out a restart of it for as long as the lease lasts.
    pub async fn persist<T, F>(&self, attempt: impl Fn() -> F) -> stoa_store::Result<T>
    where
        F: Future<Output = stoa_store::Result<T>>,
    {
        loop {
            match attempt().await {
                Err(error) if error.is_transient() && self.is_held() => {
                    tracing::warn!(%error, "could not reach a store, and will try again");
                    tokio::time::sleep(PAUSE_BEFORE_ASKING_AGAIN).await;
                }
                result => return result,
            }
        }
    }

    fn move_deadline(&self, to: Instant) {
        self.deadline.send_if_modified(|deadline| {
            let is_held = Instant::now() < *deadline;
            if is_held {
                *deadline = to;
            }
            is_held
        });
    }
}

pub struct Leases {
    length: Duration,
    grace_over: CancellationToken,
    holds: Mutex<HashMap<Uuid, Vec<Arc<Hold>>>>,
}

/// Keeps a hold renewed until it is dropped.
pub struct Registration<'a> {
    leases: &'a Leases,
    pub hold: Arc<Hold>,
}

impl Leases {
    pub fn new(length: Duration, grace_over: CancellationToken) -> Self {
        Self { length, grace_over, holds: Mutex::default() }
    }

    /// Called before the claim is sent, so that a cancellation just after it is not missed.
    pub fn register(&self, run_id: Uuid) -> Registration<'_> {
        let hold = Arc::new(Hold {
            run_id,
            log: OnceLock::new(),
            cancelled: CancellationToken::new(),
            deadline: watch::Sender::new(Instant::now() + self.length),
            grace_over: self.grace_over.child_token(),
        });
        self.holds.lock().entry(run_id).or_default().push(hold.clone());
        Registration { leases: self, hold }
    }

    pub fn count(&self) -> usize {
        self.holds.lock().len()
    }

    fn of_run(&self, run_id: Uuid) -> Vec<Arc<Hold>> {
        self.holds.lock().get(&run_id).cloned().unwrap_or_default()
    }

    fn claimed(&self) -> Vec<(Lease, Arc<Hold>)> {
        let holds = self.holds.lock();
        let held = holds.values().flatten().filter(|hold| hold.is_held());
        held.filter_map(|hold| Some((hold.log.get()?.lease, hold.clone()))).collect()
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        let mut holds = self.leases.holds.lock();
        let mut of_run = holds.remove(&self.hold.run_id).unwrap_or_default();
        of_run.retain(|hold| !Arc::ptr_eq(hold, &self.hold));
        if !of_run.is_empty() {
            holds.insert(self.hold.run_id, of_run);
        }
    }
}

/// Renews the leases, and passes on what is said to workers about their runs.
pub async fn keep(worker: Arc<Worker>, mut signals: Listener) {
    let renewing = async {
        let mut pause = worker.leases.length / RENEWALS_PER_LEASE;
        loop {
            tokio::time::sleep(pause).await;
            // After a failure there is still time for several more tries.
            pause = worker.leases.length / if renew(&worker).await { RENEWALS_PER_LEASE } else { 10 };
        }
    };
    let listening = async {
        loop {
            match *signals.next().await {
                Signal::Cancel(run_id) => {
                    worker.leases.of_run(run_id).iter().for_each(|hold| hold.cancelled.cancel())
                }
                Signal::CheckpointWanted(run_id) => {
                    worker
                        .leases
                        .of_run(run_id)
                        .iter()
                        .filter_map(|hold| hold.log.get())
                        .for_each(RunLog::checkpoint);
                }
                Signal::TrialWanted(id) => drop(tokio::spawn(crate::plugins::take_trial(worker.clone(), id))),
                Signal::ChecksWanted => worker.checks_wanted.notify_one(),
                // A missed cancellation comes with the next renewal, and watchers ask again.
                _ => {}
            }
        }
    };
    tokio::join!(renewing, listening);
}

async fn renew(worker: &Worker) -> bool {
    let (leases, holds): (Vec<Lease>, Vec<Arc<Hold>>) = worker.leases.claimed().into_iter().unzip();
    if leases.is_empty() {
        return true;
    }
    let (sent, length) = (Instant::now(), worker.leases.length);
    let renewed: HashMap<Lease, bool> =
        match tokio::time::timeout(length, leases::renew(&worker.store, &leases, length)).await {
            Ok(Ok(renewed)) => renewed.into_iter().collect(),
            Ok(Err(error)) => {
                tracing::warn!(%error, "could not renew the leases");
                return false;
            }
            Err(_) => return false,
        };
    for (lease, hold) in leases.iter().zip(holds) {
        hold.move_deadline(if renewed.contains_key(lease) { sent + length } else { sent });
        if renewed.get(lease) == Some(&true) {
            hold.cancelled.cancel();
        }
    }
    true
}
