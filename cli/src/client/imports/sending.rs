//! Reading on one thread while the last batches are on their way.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reqwest::Method;
use serde_json::{Value, json};
use stoa_core::imports::{Import, ImportItem, MAX_BATCH_BYTES, SourceRemark};
use stoa_import::{Batch, Options, Progress};
use tokio::sync::mpsc;

use crate::client::http::{Api, is_passing};
use crate::client::progress::Bar;

/// Enough to keep the API and Postgres busy together.
const AT_ONCE: usize = 3;
const RETRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

struct Parcel {
    body: Bytes,
    progress: Progress,
    /// Later items may name these, and these earlier ones.
    goes_alone: bool,
}

#[derive(serde::Serialize)]
struct Body<'a> {
    items: &'a [ImportItem],
    done: usize,
    total: usize,
}

/// A source that is refused outright leaves no import behind.
pub async fn send(api: &Api, new: Value, path: PathBuf, options: Options) -> Result<Import> {
    let (sender, mut parcels) = mpsc::channel(1);
    let reader = tokio::task::spawn_blocking(move || {
        stoa_import::read_all(&[&path], &options, |batch| {
            batch.items.is_empty() || sender.blocking_send(pack(batch)).is_ok()
        })
    });
    let Some(first) = parcels.recv().await else {
        reader.await??;
        let import: Import = api.post("imports", new).await?;
        return api.post(&format!("imports/{}/finish", import.id), json!({})).await;
    };
    let import: Import = api.post("imports", new).await?;
    let (route, bar) = (format!("imports/{}/items", import.id), Bar::new("Importing"));
    let sent = async {
        let (mut under_way, mut next) = (FuturesUnordered::new(), Some(first));
        while let Some(parcel) = next {
            let goes_alone = parcel.goes_alone;
            while under_way.len() >= if goes_alone { 1 } else { AT_ONCE } {
                under_way.next().await.transpose()?;
            }
            bar.show(parcel.progress.done as u64, parcel.progress.total as u64);
            under_way.push(deliver(api, &route, parcel.body));
            next = loop {
                tokio::select! {
                    Some(delivered) = under_way.next() => delivered?,
                    next = parcels.recv(), if !goes_alone || under_way.is_empty() => break next,
                }
            };
        }
        while under_way.next().await.transpose()?.is_some() {}
        anyhow::Ok(())
    };
    let sent = tokio::select! {
        sent = sent => sent,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
    };
    drop((bar, parcels));
    let finish = format!("imports/{}/finish", import.id);
    if let Err(error) = &sent {
        let _ = api.post::<Value>(&finish, json!({"error": format!("It broke off: {error}")})).await;
    }
    sent.context("the import broke off. What has come is whole, and running it again brings the rest")?;
    api.post(&finish, json!({"error": reader.await?.err().map(|error| error.to_string())})).await
}

fn pack(Batch { mut items, progress, .. }: Batch) -> Parcel {
    let encode = |items: &[ImportItem]| {
        serde_json::to_vec(&Body { items, done: progress.done, total: progress.total }).unwrap_or_default()
    };
    let mut body = encode(&items);
    // Only an item that travels alone can be so large, and only if it is mostly control characters.
    if let Some(item) = items.first_mut().filter(|_| body.len() as u64 > MAX_BATCH_BYTES) {
        let (kind, source_id, name) = item.identity();
        let note = format!("It takes more than {} MB as JSON.", MAX_BATCH_BYTES / 1_000_000);
        *item = ImportItem::Refused(SourceRemark { kind, source_id, name: name.into(), note });
        body = encode(&items);
    }
    let goes_alone =
        items.iter().any(|item| !matches!(item, ImportItem::Conversation(_) | ImportItem::Refused(_)));
    Parcel { body: body.into(), progress, goes_alone }
}

/// Sending a batch twice does no harm, so a restart of the server is waited out.
async fn deliver(api: &Api, route: &str, body: Bytes) -> Result<()> {
    for retries in 0.. {
        match api.send(Method::POST, route, |request| request.body(body.clone())).await {
            Err(error) if is_passing(&error) && retries < RETRIES => {
                tokio::time::sleep(FIRST_PAUSE * 2_u32.pow(retries)).await
            }
            sent => return sent.map(drop),
        }
    }
    Ok(())
}
