//! A TCP proxy on loopback that a test can slow down, stall and cut.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use reqwest::Url;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Condition {
    Sound,
    /// Each piece waits this long, in either direction.
    Slow(Duration),
    /// Connections stay open, and nothing passes.
    Stalled,
    /// Requests arrive, and their answers are held up.
    Deaf,
    /// Connections are closed, and what they had not delivered is lost.
    Cut,
}

pub struct Link {
    /// The target's address with the proxy's port.
    pub url: String,
    condition: watch::Sender<Condition>,
    server: JoinHandle<()>,
}

impl Link {
    /// Only the port of `target` is used, so nothing leaves loopback.
    pub async fn to(target: &str) -> Self {
        let mut url = Url::parse(target).expect("a link's target is a URL");
        let target = SocketAddr::from((Ipv4Addr::LOCALHOST, url.port().expect("the target has no port")));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("cannot bind to loopback");
        url.set_port(listener.local_addr().ok().map(|it| it.port())).expect("the target has no host");
        let (condition, watched) = watch::channel(Condition::Sound);
        let server = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(carry(client, target, watched.clone()));
                while connections.try_join_next().is_some() {}
            }
        });
        Self { url: url.into(), condition, server }
    }

    pub fn set(&self, condition: Condition) {
        self.condition.send_replace(condition);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn carry(
    mut client: TcpStream,
    target: SocketAddr,
    condition: watch::Receiver<Condition>,
) -> Option<()> {
    let mut server = TcpStream::connect(target).await.ok()?;
    client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let mut until_cut = condition.clone();
    tokio::select! {
        biased;
        _ = until_cut.wait_for(|it| *it == Condition::Cut) => None,
        ended = pass(from_client, to_server, condition.clone(), &[Condition::Stalled]) => ended,
        ended = pass(from_server, to_client, condition, &[Condition::Stalled, Condition::Deaf]) => ended,
    }
}

async fn pass(
    mut from: ReadHalf<'_>,
    mut to: WriteHalf<'_>,
    mut condition: watch::Receiver<Condition>,
    held_by: &[Condition],
) -> Option<()> {
    let mut buffer = vec![0; 16 * 1024];
    loop {
        let count = from.read(&mut buffer).await.ok().filter(|count| *count > 0)?;
        let now = *condition.wait_for(|it| !held_by.contains(it) && *it != Condition::Cut).await.ok()?;
        if let Condition::Slow(delay) = now {
            tokio::time::sleep(delay).await;
        }
        to.write_all(&buffer[..count]).await.ok()?;
    }
}
