//! The agent's loop.
//!
//! The stored history alone decides each step: if the last reply has calls without results, run them;
//! otherwise ask the model. So going on with another worker's run is no different from beginning one.

mod approvals;
mod calls;
mod files;
mod goals;
mod journal;
mod offer;
mod openings;
mod reply;
mod summaries;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use stoa_core::access::{self, Action};
use stoa_core::messages::{Message, MessageRole, open_calls};
use stoa_core::runs::{Ending, Failure, FailureCode, Opening};
use stoa_store::runs::parking::Wait;
use stoa_store::runs::steps::Step;
use stoa_store::runs::{self, Claim};
use stoa_telemetry::traces::Span;
use uuid::Uuid;

pub use self::offer::Offer;
use crate::events::RunLog;
use crate::kit::Kit;
use crate::leases::{Hold, Interruption, Registration};
use crate::{Worker, titles};

/// A run that has cost this many workers in a row their lease, with nothing to show, is not tried again.
const MAX_STALLS: i32 = 4;

/// One attempt at a run.
struct Run<'a> {
    worker: &'a Arc<Worker>,
    claim: Claim,
    hold: Arc<Hold>,
    log: Arc<RunLog>,
    span: Arc<Span>,
    offer: Arc<Offer>,
    kit: Arc<Kit>,
    /// The session's messages, exactly as they are stored, without those that a summary had taken in before this run.
    history: Vec<Message>,
    /// The system prompt is new, and is stored with the next commit.
    prompt_is_unsaved: bool,
    /// A message may be waiting to join the run.
    is_steered: bool,
    /// The provider has broken off the last reply, and goes on with it when it is sent back.
    is_paused: bool,
    /// A message's number, and the tokens that the provider counted up to it.
    reported_context: Option<(i32, i64)>,
}

/// Why the loop stops.
enum Halt {
    /// The run is over, and this step is its last.
    End(Ending, Box<Step>),
    /// The call of this id waits for this.
    Park(String, Box<Wait>),
    HandBack,
    LeaseLost,
}

impl Halt {
    fn end(ending: Ending) -> Self {
        Self::End(ending, Box::default())
    }

    fn fail(code: FailureCode, message: impl Into<String>) -> Self {
        Self::end(Ending::Failed(Failure::new(code, message)))
    }

    fn internal(error: impl std::fmt::Display) -> Self {
        tracing::error!(%error, "a run failed for a reason of Stoa's own");
        Self::fail(
            FailureCode::Internal,
            "Stoa could not go on with this run. The worker's log has the reason.",
        )
    }
}

impl From<Interruption> for Halt {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Cancelled => Self::end(Ending::Cancelled),
            Interruption::ShutDown => Self::HandBack,
            Interruption::LeaseLost => Self::LeaseLost,
        }
    }
}

/// Claims a run and works on it. If anything goes wrong on the way, the sweep gives it to another worker.
pub async fn take_up(worker: &Arc<Worker>, run_id: Uuid) {
    let registration = worker.leases.register(run_id);
    let opened = async {
        let Some(claim) = runs::claim(&worker.store, run_id, worker.settings.lease).await? else {
            return Ok(None);
        };
        Run::open(worker, claim, registration.hold.clone()).await.map(Some)
    };
    match opened.await {
        Ok(Some(run)) => run.span.clone().around(see_through(run, registration)).await,
        Ok(None) => {}
        Err(error) => tracing::warn!(%error, "could not take up a run"),
    }
}

async fn see_through(mut run: Run<'_>, registration: Registration<'_>) {
    let worker = run.worker;
    let halt =
        AssertUnwindSafe(run.go_on()).catch_unwind().await.unwrap_or_else(|_| Halt::internal("a panic"));
    let deserves_title = matches!(halt, Halt::End(Ending::Succeeded, _))
        && matches!(run.claim.opening, None | Some(Opening::Skill { .. } | Opening::Prompt { .. }));
    run.kit.close().await;
    let left = match halt {
        Halt::End(ending, step) => run.end(ending, *step).await,
        Halt::Park(call_id, wait) => run.park(&call_id, &wait).await,
        Halt::HandBack => run.hand_back().await,
        Halt::LeaseLost => Err(Halt::LeaseLost),
    };
    if left.is_err() {
        tracing::warn!(attempt = run.claim.lease.attempt, "lost the lease on a run");
    } else if deserves_title && worker.settings.auto_titles {
        drop(registration);
        titles::generate(worker, run.claim, &run.history).await;
    }
}

impl Run<'_> {
    async fn go_on(&mut self) -> Halt {
        if let Err(halt) = self.resume().await {
            return halt;
        }
        loop {
            if let Err(halt) = self.step().await {
                return halt;
            }
        }
    }

    async fn resume(&mut self) -> Result<(), Halt> {
        let Claim { actor, scope, membership, stalls, .. } = self.claim;
        let may_run = self.claim.is_active && access::check(actor, scope, membership, Action::Write).is_ok();
        if !may_run && !self.claim.cancel_requested {
            return Err(Halt::fail(
                FailureCode::AccessLost,
                "Its sender may no longer send messages in this chat.",
            ));
        }
        if stalls >= MAX_STALLS && !self.claim.cancel_requested {
            let message = format!("{stalls} workers in a row were lost while working on this run.");
            return Err(Halt::fail(FailureCode::WorkersLost, message));
        }
        let (worker, claim) = (self.worker, &self.claim);
        self.offer = tokio::select! {
            biased;
            offer = self.read(|| Offer::to(worker, claim)) => offer?,
            interruption = self.hold.interrupted() => return Err(interruption.into()),
        };
        if self.claim.has.secrets {
            let provisions =
                self.read(|| stoa_store::network::provisions(&worker.store, self.claim.workspace_id)).await?;
            self.kit.mask.write().add(provisions.secrets.iter().map(|(_, value)| value));
        }
        self.make_own_copy().await?;
        self.report_unknown_outcome().await
    }

    async fn step(&mut self) -> Result<(), Halt> {
        if let Some(interruption) = self.hold.interruption() {
            return Err(interruption.into());
        }
        if self.worker.shutdown.begun.is_cancelled() {
            return Err(Halt::HandBack);
        }
        let calls = open_calls(&self.history);
        if !calls.is_empty() {
            return self.run_next_calls(&calls).await;
        }
        if self.follow_opening().await? {
            return Ok(());
        }
        if self.history.last().is_some_and(|last| last.role == MessageRole::Assistant) && !self.is_paused {
            return self.conclude().await;
        }
        let max_steps = self.worker.settings.max_steps;
        if self.replies().count() >= max_steps {
            let message = format!("The run reached its limit of {max_steps} steps. Send a message to go on.");
            return Err(Halt::fail(FailureCode::StepLimit, message));
        }
        self.ask_plugins().await?;
        if self.is_steered {
            self.take_steering().await?;
        }
        self.ask_model().await
    }

    /// This run's, newest first.
    fn own_messages(&self) -> impl Iterator<Item = &Message> {
        self.history.iter().rev().take_while(|message| message.run_id == Some(self.claim.lease.run_id))
    }

    /// The model's replies in this run, newest first.
    fn replies(&self) -> impl Iterator<Item = &Message> {
        self.own_messages().filter(|message| message.role == MessageRole::Assistant)
    }

    /// The reply whose calls are being answered.
    fn reply_id(&self) -> Uuid {
        self.replies().next().map_or(Uuid::nil(), |reply| reply.id)
    }
}
