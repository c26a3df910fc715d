//! The settings of the server's processes. All are read before anything is started.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use ipnet::IpNet;
use secrecy::SecretString;
use stoa_core::models::{Dialect, Protocol, check_base_url, check_key};
use stoa_core::users::{check_email, check_password, normalise_email};
use stoa_sandbox::{Limits, Sandbox};
use stoa_store::keys::Keys;
use stoa_store::providers::{FirstModel, ProviderFields};
use url::Url;

pub use crate::address::DEFAULT_LISTEN;
use crate::address::base_url;
pub(crate) use crate::env;

const MIN_KEY_CHARS: usize = 32;

/// Where things are kept.
#[derive(Clone)]
pub struct Stores {
    pub database_url: String,
    pub redis_url: String,
    pub secret_key: SecretString,
    pub spare_key: Option<SecretString>,
    pub data_dir: PathBuf,
}

impl Stores {
    pub fn read() -> Result<Self> {
        Ok(Self {
            database_url: env::required("STOA_DATABASE_URL", database_url()?)?,
            redis_url: env::required("STOA_REDIS_URL", redis_url()?)?,
            secret_key: env::required("STOA_SECRET_KEY", secret_key()?)?,
            spare_key: spare_key()?,
            data_dir: env::required("STOA_DATA_DIR", data_dir()?)?,
        })
    }

    pub fn keys(&self) -> Result<Keys> {
        let mut keys = Keys::new(&self.secret_key)?;
        keys.spare = self.spare_key.as_ref().map(Keys::new).transpose()?.map(Box::new);
        Ok(keys)
    }

    /// Those that Postgres and Redis listen on, unless the web does too.
    pub fn ports(&self) -> Vec<u16> {
        let port = |url: &str, usual| Url::parse(url).ok().and_then(|url| url.port()).unwrap_or(usual);
        let ports = [port(&self.database_url, 5432), port(&self.redis_url, 6379)];
        ports.into_iter().filter(|port| ![80, 443].contains(port)).collect()
    }
}

pub fn database_url() -> Result<Option<String>> {
    store_url("STOA_DATABASE_URL", &["postgres://", "postgresql://"])
}

pub fn redis_url() -> Result<Option<String>> {
    store_url("STOA_REDIS_URL", &["redis://", "rediss://", "redis+unix://", "unix://"])
}

fn store_url(name: &str, schemes: &[&str]) -> Result<Option<String>> {
    env::read(name, |url| match Url::parse(url) {
        Ok(_) if schemes.iter().any(|scheme| url.starts_with(scheme)) => Ok(url.to_owned()),
        _ => Err(format!("must be a URL that starts with {}, with any password percent-encoded", schemes[0])),
    })
}

pub fn secret_key() -> Result<Option<SecretString>> {
    key("STOA_SECRET_KEY")
}

pub fn spare_key() -> Result<Option<SecretString>> {
    key("STOA_SPARE_SECRET_KEY")
}

fn key(name: &str) -> Result<Option<SecretString>> {
    env::read(name, |key| match key.chars().count() {
        MIN_KEY_CHARS.. => Ok(key.into()),
        _ => Err(format!("must have at least {MIN_KEY_CHARS} characters. `openssl rand -hex 32` makes one")),
    })
}

pub fn data_dir() -> Result<Option<PathBuf>> {
    env::read("STOA_DATA_DIR", |path| std::path::absolute(path))
}

/// What the API and the worker both need.
pub struct Common {
    pub database_connections: u32,
    pub runs_per_user: i32,
    pub grace: Duration,
    pub metrics: Option<SocketAddr>,
    pub first_model: Option<FirstModel>,
    pub allowed_private: Vec<IpNet>,
}

impl Common {
    pub fn read() -> Result<Self> {
        Ok(Self {
            database_connections: env::number("STOA_DATABASE_CONNECTIONS", 1..=1000)?.unwrap_or(12),
            runs_per_user: env::number("STOA_RUNS_PER_USER", 1..=1_000_000)?.unwrap_or(32),
            grace: env::seconds("STOA_SHUTDOWN_GRACE_SECONDS", 0.0..=86_400.0, 25.0)?,
            metrics: address("STOA_METRICS_LISTEN")?,
            first_model: first_model()?,
            allowed_private: env::list("STOA_ALLOW_PRIVATE", "addresses or ranges like 10.0.0.0/8", range)?,
        })
    }
}

fn address(name: &str) -> Result<Option<SocketAddr>> {
    env::read(name, |address| {
        let found = address.to_socket_addrs().ok().and_then(|found| found.min());
        found.ok_or(format!("must be an address and a port, such as 0.0.0.0:8780, not {address:?}"))
    })
}

fn lease() -> Result<Duration> {
    env::seconds("STOA_LEASE_SECONDS", 1.0..=3600.0, 15.0)
}

fn first_model() -> Result<Option<FirstModel>> {
    let protocols = [
        ("openai", Protocol::Openai),
        ("responses", Protocol::Responses),
        ("anthropic", Protocol::Anthropic),
    ];
    let protocol = env::choice("STOA_MODEL_PROTOCOL", &protocols)?.unwrap_or_default();
    let key =
        env::read("STOA_MODEL_KEY", |key| check_key(key).map(|key| key.map(SecretString::from)))?.flatten();
    let context_window = env::number("STOA_MODEL_CONTEXT_WINDOW", 1..=i32::MAX)?;
    match (env::read("STOA_MODEL_URL", check_base_url)?, env::text("STOA_MODEL")?) {
        (Some(base_url), Some(model)) => {
            let name = Url::parse(&base_url)?.host_str().unwrap_or_default().to_owned();
            let provider = ProviderFields { name, protocol, base_url, dialect: Dialect::default() };
            Ok(Some(FirstModel { provider, key, model, context_window }))
        }
        (None, None) if key.is_none() => Ok(None),
        (Some(_), None) => bail!("STOA_MODEL must name the model to use at STOA_MODEL_URL"),
        (None, _) => {
            bail!("STOA_MODEL_URL must give the provider's address, such as https://api.openai.com/v1")
        }
    }
}

pub struct Api {
    pub listen: SocketAddr,
    /// How long it goes on serving once it has turned unready.
    pub drain: Duration,
    pub admin: Option<(String, SecretString)>,
    pub settings: stoa_api::Settings,
}

impl Api {
    pub fn read() -> Result<Self> {
        let listen = address("STOA_LISTEN")?;
        let email =
            env::read("STOA_ADMIN_EMAIL", |email| check_email(email).map(|()| normalise_email(email)))?;
        let password =
            env::read("STOA_ADMIN_PASSWORD", |it| check_password(it).map(|()| SecretString::from(it)))?;
        if email.is_some() != password.is_some() {
            bail!("STOA_ADMIN_EMAIL and STOA_ADMIN_PASSWORD must be set together");
        }
        let settings = stoa_api::Settings {
            public_url: env::read("STOA_PUBLIC_URL", base_url)?,
            trusted_proxies: env::list("STOA_TRUSTED_PROXIES", "addresses or ranges like 10.0.0.0/8", range)?,
            max_upload_bytes: env::megabytes("STOA_MAX_UPLOAD_MB", 1..=1_000_000, 1000)?,
            workspace_roots: env::list("STOA_WORKSPACE_ROOTS", "folders", folder)?,
            heartbeat: (lease()? / 3).min(Duration::from_secs(10)),
            tools: stoa_worker::catalogue(),
        };
        Ok(Self {
            listen: listen.unwrap_or(DEFAULT_LISTEN),
            drain: env::seconds("STOA_DRAIN_SECONDS", 0.0..=3600.0, 0.0)?,
            admin: email.zip(password),
            settings,
        })
    }
}

fn folder(path: &str) -> Option<PathBuf> {
    std::fs::canonicalize(path).ok().filter(|path| path.is_dir())
}

fn range(typed: &str) -> Option<IpNet> {
    typed.parse().ok().or_else(|| Some(typed.parse::<IpAddr>().ok()?.into()))
}

pub struct Worker {
    pub model_silence: Duration,
    pub settings: stoa_worker::Settings,
}

impl Worker {
    pub fn read() -> Result<Self> {
        let sandbox = Sandbox {
            confined: env::choice("STOA_SANDBOX", &[("on", true), ("off", false)])?.unwrap_or(true),
            readable: env::list("STOA_SANDBOX_READ", "folders", folder)?,
            limits: Limits {
                processes: env::number("STOA_COMMAND_PROCESSES", 1..=1_000_000)?.unwrap_or(512),
                memory_bytes: env::megabytes("STOA_COMMAND_MEMORY_MB", 16..=10_000_000, 4000)?,
                disk_reserve_bytes: env::megabytes("STOA_DISK_RESERVE_MB", 0..=10_000_000, 200)?,
            },
            launchers: Default::default(),
        };
        let settings = stoa_worker::Settings {
            concurrency: env::number("STOA_WORKER_CONCURRENCY", 1..=1_000_000)?.unwrap_or(1000),
            lease: lease()?,
            max_steps: env::number("STOA_MAX_STEPS", 1..=100_000)?.unwrap_or(100),
            model_retries: env::number("STOA_MODEL_RETRIES", 0..=20)?.unwrap_or(4),
            auto_titles: env::choice("STOA_AUTO_TITLES", &env::BOOLEANS)?.unwrap_or(true),
            patience_with_people: env::seconds(
                "STOA_APPROVAL_TIMEOUT_SECONDS",
                1.0..=31_536_000.0,
                604_800.0,
            )?,
            subagent_depth: env::number("STOA_SUBAGENT_DEPTH", 1..=10)?.unwrap_or(2),
            subagents_per_run: env::number("STOA_SUBAGENTS_PER_RUN", 1..=1000)?.unwrap_or(10),
            delivery_retry: env::seconds("STOA_DELIVERY_RETRY_SECONDS", 0.01..=3600.0, 5.0)?,
            public_url: env::read("STOA_PUBLIC_URL", base_url)?,
            sandbox,
        };
        Ok(Self {
            model_silence: env::seconds("STOA_MODEL_TIMEOUT_SECONDS", 1.0..=86_400.0, 300.0)?,
            settings,
        })
    }
}
