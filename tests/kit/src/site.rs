//! A web site on loopback, for agents to reach or to be refused.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Response, Uri};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// A request that the site received.
#[derive(Debug, Clone)]
pub struct Visit {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub struct Site {
    address: SocketAddr,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

#[derive(Default)]
struct Shared {
    pages: Mutex<HashMap<String, Response<Bytes>>>,
    visits: Mutex<Vec<Visit>>,
}

impl Site {
    pub async fn start() -> Self {
        Self::start_at(Ipv4Addr::LOCALHOST).await
    }

    /// At another loopback address, so that one site can be allowed and another not.
    pub async fn start_at(host: Ipv4Addr) -> Self {
        assert!(host.is_loopback());
        let listener = TcpListener::bind((host, 0)).await.expect("cannot bind to loopback");
        let (address, shared) = (listener.local_addr().expect("the listener has no address"), Arc::default());
        let router = Router::new().fallback(answer).with_state(Arc::clone(&shared));
        let server = tokio::spawn(async { axum::serve(listener, router).await.expect("the site stopped") });
        Self { address, shared, server }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Serves this for any method, and for any query unless `path` has one. Gives its address.
    pub fn page(&self, path: &str, content_type: &str, body: impl Into<Bytes>) -> String {
        self.add(path, Response::builder().header("content-type", content_type).body(body.into()))
    }

    pub fn answer(&self, path: &str, status: u16, headers: &[(&str, &str)], body: &str) {
        let head = headers
            .iter()
            .fold(Response::builder().status(status), |head, (name, it)| head.header(*name, *it));
        self.add(path, head.body(body.to_owned().into()));
    }

    pub fn redirect(&self, path: &str, to: &str) -> String {
        self.add(path, Response::builder().status(302).header("location", to).body(Bytes::new()))
    }

    /// Serves all the files in a folder beneath `path`.
    pub fn folder(&self, path: &str, folder: &Path) {
        for entry in folder.read_dir().expect("cannot list the folder").flatten() {
            let path = format!("{path}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.folder(&path, &entry.path());
            } else {
                self.page(
                    &path,
                    "application/octet-stream",
                    std::fs::read(entry.path()).expect("cannot read"),
                );
            }
        }
    }

    /// Oldest first.
    pub fn visits(&self) -> Vec<Visit> {
        self.shared.visits.lock().clone()
    }

    fn add(&self, path: &str, page: axum::http::Result<Response<Bytes>>) -> String {
        self.shared.pages.lock().insert(path.to_owned(), page.expect("a bad header"));
        self.url(path)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response<Body> {
    shared.visits.lock().push(Visit { uri: uri.to_string(), headers, body });
    let not_found = || Response::builder().status(404).body(Bytes::new()).expect("a bad status");
    let pages = shared.pages.lock();
    pages.get(&uri.to_string()).or(pages.get(uri.path())).cloned().unwrap_or_else(not_found).map(Body::from)
}
