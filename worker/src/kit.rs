//! What one attempt at a run holds outside Postgres. It all ends when the run ends, parks or moves on.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use stoa_net::Proxy;
use tokio::sync::OnceCell;

use crate::commands::Process;
use crate::masking::Mask;
use crate::mcp::Connections;

#[derive(Default)]
pub struct Kit {
    /// Started for the first command that has a network.
    pub proxy: OnceCell<Proxy>,
    /// Every secret that the run's tools have been given.
    pub mask: RwLock<Mask>,
    /// Oldest first, those that have ended included.
    pub background: Mutex<Vec<Arc<Background>>>,
    pub servers: Connections,
}

pub struct Background {
    pub handle: String,
    pub command: String,
    pub process: Process,
}

impl Kit {
    /// Returns when no process is left.
    pub async fn close(&self) {
        let background = std::mem::take(&mut *self.background.lock());
        futures::future::join_all(background.iter().map(|it| it.process.kill())).await;
        self.servers.close().await;
    }
}
