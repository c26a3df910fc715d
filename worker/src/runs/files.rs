//! A run's bearing on its workspace: the copy that it may need, and the scans that tell what it changed.

use stoa_core::runs::FailureCode;
use stoa_store::changes;
use stoa_store::volume::{RunChanges, Snapshots, blocking};

use super::{Halt, Run};

impl Run<'_> {
    fn snapshots(&self) -> Snapshots {
        self.worker.store.volume.snapshots(&self.claim.workspace_folder)
    }

    pub(super) async fn make_own_copy(&self) -> Result<(), Halt> {
        if self.claim.copy_id.is_none() {
            return Ok(());
        }
        let (snapshots, hold) = (self.snapshots(), self.hold.clone());
        let made = blocking(move || snapshots.make_copy(|| hold.interruption().is_some())).await;
        made.map_err(|error| match self.hold.interruption() {
            Some(interruption) => interruption.into(),
            None => Halt::fail(FailureCode::Internal, format!("The workspace could not be copied: {error}.")),
        })
    }

    /// Before each call with outside effects. Only the first scans.
    pub(super) async fn prepare_for_changes(&self) {
        let (Some(run_id), snapshots) = (self.claim.tracked_run_id, self.snapshots()) else { return };
        if let Err(error) = changes::begin(&self.worker.store, snapshots, run_id).await {
            tracing::warn!(%error, "could not note that a run's changes are untracked");
        }
    }

    /// Before it waits for a person. A subagent does not, since others may be at work beside it.
    pub(super) async fn pause_tracking(&self) {
        let (run_id, snapshots) = (self.claim.lease.run_id, self.snapshots());
        if self.hold.is_held()
            && let Err(error) = blocking(move || snapshots.pause_run(run_id)).await
        {
            tracing::warn!(%error, "could not save what a run has changed so far");
        }
    }

    /// `None` if there is nothing to record. A subagent's changes are found by the run at the top.
    pub(super) async fn find_changes(&self) -> Option<RunChanges> {
        let (run_id, snapshots) = (self.claim.lease.run_id, self.snapshots());
        if self.claim.tracked_run_id != Some(run_id) || !self.has_called_tools() {
            return None;
        }
        let found = blocking(move || std::io::Result::Ok(snapshots.changes_of_run(run_id))).await;
        Some(found.unwrap_or_else(|error| Err(error.to_string())))
            .filter(|changes| changes != &Ok(Vec::new()))
    }

    pub(super) async fn tidy_up(&self) {
        if !self.has_called_tools() {
            return;
        }
        let (volume, folder) = (self.worker.store.volume.clone(), self.claim.workspace_folder.clone());
        let run_id = self.claim.lease.run_id;
        let removed = blocking(move || {
            volume.snapshots(&folder).end_run(run_id);
            volume.remove_temp(&folder, run_id)
        });
        if let Err(error) = removed.await {
            tracing::warn!(%error, "could not remove a run's temporary folder");
        }
    }

    fn has_called_tools(&self) -> bool {
        self.replies().any(|reply| !reply.tool_calls.is_empty())
    }
}
