//! The proxy that is a command's only way out. It tunnels `CONNECT`, and passes plain HTTP on.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HOST, PROXY_AUTHORIZATION};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Position, Url};

use crate::{Client, Guard, Refusal};

/// More wait their turn, so one command cannot use up the worker's file descriptors.
const MAX_CONNECTIONS: usize = 128;
const MAX_REFUSALS_KEPT: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

type Answer = Response<Either<Incoming, Full<Bytes>>>;

/// Dropping it closes its port and every connection.
pub struct Proxy {
    port: u16,
    shared: Arc<Shared>,
    _closer: DropGuard,
}

struct Shared {
    guard: Arc<Guard>,
    allowed_hosts: Mutex<Option<Vec<String>>>,
    refusals: Mutex<Vec<Refusal>>,
    closed: CancellationToken,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("Stoa refused this connection: {0}.")]
    Refused(#[from] Refusal),
    #[error("Stoa could not connect: {0}.")]
    Unreachable(#[from] io::Error),
    #[error("The server's answer broke off: {0}.")]
    Broken(#[from] hyper::Error),
}

impl Proxy {
    /// It refuses everything until [`Self::allow`] has been called.
    pub async fn start(client: &Client) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let shared = Arc::new(Shared {
            guard: client.guard.clone(),
            allowed_hosts: Mutex::new(Some(Vec::new())),
            refusals: Mutex::default(),
            closed: CancellationToken::new(),
        });
        let proxy =
            Self { port: listener.local_addr()?.port(), _closer: shared.closed.clone().drop_guard(), shared };
        proxy.shared.spawn(accept(listener, proxy.shared.clone()));
        Ok(proxy)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// `None` allows every host that the guard does.
    pub fn allow(&self, hosts: Option<Vec<String>>) {
        *self.shared.allowed_hosts.lock() = hosts;
    }

    /// The first few since the last call. Programs seldom show the reason that they were given.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        std::mem::take(&mut self.shared.refusals.lock())
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let (context, place) = (shared.clone(), Arc::new(place));
        let service =
            hyper::service::service_fn(move |request| context.clone().answer(request, place.clone()));
        let connection =
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        shared.spawn(connection.with_upgrades());
    }
}

impl Shared {
    fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(work));
    }

    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
        place: Arc<OwnedSemaphorePermit>,
    ) -> Result<Answer, Infallible> {
        let failure = match self.pass_on(request, place).await {
            Ok(answer) => return Ok(answer),
            Err(failure) => failure,
        };
        let mut answer = Response::new(Either::Right(Full::from(format!("{failure}\n"))));
        *answer.status_mut() = StatusCode::BAD_GATEWAY;
        if let Failure::Refused(refusal) = failure {
            *answer.status_mut() = StatusCode::FORBIDDEN;
            let mut refusals = self.refusals.lock();
            if refusals.len() < MAX_REFUSALS_KEPT && !refusals.contains(&refusal) {
                refusals.push(refusal);
            }
        }
        Ok(answer)
    }

    async fn pass_on(
        &self,
        mut request: Request<Incoming>,
        place: Arc<OwnedSemaphorePermit>,
    ) -> Result<Answer, Failure> {
        let is_tunnel = request.method() == Method::CONNECT;
        let target = if is_tunnel { format!("http://{}", request.uri()) } else { request.uri().to_string() };
        // Sent on as it is, a request for https would travel in the clear.
        let url = Url::parse(&target).ok().filter(|url| url.scheme() == "http").ok_or(Refusal::NotHttp)?;
        let mut server = self.connect(&url).await?;
        if is_tunnel {
            self.spawn(async move {
                if let Ok(client) = hyper::upgrade::on(request).await {
                    let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
                }
                drop(place);
            });
            return Ok(Response::new(Either::Right(Full::default())));
        }

        *request.uri_mut() = request.uri().path_and_query().cloned().map(Into::into).unwrap_or_default();
        let headers = request.headers_mut();
        for name in [PROXY_AUTHORIZATION.as_str(), CONNECTION.as_str(), "proxy-connection"] {
            headers.remove(name);
        }
        headers.insert(
            HOST,
            url[Position::BeforeHost..Position::AfterPort].parse().map_err(|_| Refusal::NotHttp)?,
        );
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(server)).await?;
        self.spawn(connection);
        Ok(sender.send_request(request).await?.map(Either::Left))
    }

    async fn connect(&self, url: &Url) -> Result<TcpStream, Failure> {
        let port = self.guard.check(url, self.allowed_hosts.lock().as_deref())?;
        let mut last_error = io::ErrorKind::NotFound.into();
        for address in self.guard.resolve(url.host_str().unwrap_or_default(), port).await? {
            match tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await {
                Ok(Ok(stream)) => return Ok(stream.set_nodelay(true).map(|()| stream)?),
                Ok(Err(error)) => last_error = error,
                Err(elapsed) => last_error = elapsed.into(),
            }
        }
        Err(last_error.into())
    }
}
