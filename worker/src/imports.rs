//! Reading the files that were uploaded to an import, and undoing imports.
//!
//! A worker that takes over reads from the start, and finds stored what is stored.

use std::path::Path;
use std::sync::Arc;

use stoa_core::imports::ImportStatus;
use stoa_import::{Batch, Options};
use stoa_store::imports::jobs::{self, Claimed};
use stoa_store::volume::blocking;
use stoa_store::{Error, Result, imports};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::Worker;

const AT_ONCE: usize = 2;
/// A file that brings workers down must not go on doing so.
const MAX_STALLS: i32 = 3;

pub async fn keep_up(worker: Arc<Worker>) {
    let mut under_way = JoinSet::new();
    loop {
        tokio::select! {
            () = worker.imports_due.notified(), if under_way.len() < AT_ONCE => {}
            Some(_) = under_way.join_next() => continue,
            () = worker.shutdown.begun.cancelled() => break,
        }
        match jobs::claim(&worker.store, worker.settings.lease).await {
            Ok(claimed) => {
                claimed.into_iter().for_each(|it| drop(under_way.spawn(see_through(worker.clone(), it))))
            }
            Err(error) => tracing::warn!(%error, "could not look for imports"),
        }
    }
    under_way.join_all().await;
}

async fn see_through(worker: Arc<Worker>, claimed: Claimed) {
    let (store, import, lease) = (&worker.store, &claimed.import, worker.settings.lease);
    let work = async {
        if import.status == ImportStatus::Undoing {
            return imports::undo(store, import).await;
        }
        let failure = match claimed.stalls {
            MAX_STALLS.. => {
                Some(format!("{MAX_STALLS} workers in a row were lost while reading it. Try `stoa import`."))
            }
            _ => read(&worker, &claimed).await?,
        };
        imports::finish(store, import.id, import.attempt, failure.as_deref()).await.map(drop)
    };
    let hold = async {
        loop {
            tokio::time::sleep(lease / 3).await;
            // Once it has ended there is nothing to renew, and its files may still be being removed.
            if matches!(jobs::renew(store, import, lease).await, Ok(false)) {
                break tokio::time::sleep(lease).await;
            }
        }
    };
    tokio::select! {
        worked = work => if let Err(error) = worked {
            tracing::warn!(%error, import_id = %import.id, "an import broke off, and will be taken up again");
        },
        () = hold => {}
        () = worker.shutdown.begun.cancelled() => drop(jobs::renew(store, import, std::time::Duration::ZERO).await),
    }
}

/// Returns why it failed, if it did for good.
async fn read(worker: &Worker, Claimed { import, timezone, .. }: &Claimed) -> Result<Option<String>> {
    let (volume, id) = (worker.store.volume.clone(), import.id);
    let (files, scratch) = blocking(move || volume.import_files(id)).await?;
    let options = Options {
        only_conversations: false,
        kinds: import.kinds.clone(),
        with_secrets: import.with_secrets,
        timezone: timezone.clone(),
        scratch,
    };
    let (sender, mut batches) = mpsc::channel(1);
    let reader = tokio::task::spawn_blocking(move || {
        stoa_import::read_all(&files.iter().map(Path::new).collect::<Vec<_>>(), &options, |batch| {
            sender.blocking_send(batch).is_ok()
        })
    });
    while let Some(Batch { items, progress, .. }) = batches.recv().await {
        match imports::add(
            &worker.store,
            id,
            import.attempt,
            items,
            (progress.done as i32, progress.total as i32),
        )
        .await
        {
            Err(Error::Missing(_)) => return Ok(Some("You may no longer add things there.".into())),
            added => added?,
        }
    }
    Ok(match reader.await {
        Ok(read) => read.err().map(|error| stoa_core::text::storable(error.to_string())),
        Err(_) => Some("Stoa could not read it. The worker's log has the reason.".into()),
    })
}
