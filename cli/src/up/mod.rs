//! `stoa up`: the whole service on one machine, with a Postgres and a Redis of its own.
//!
//! ```text
//! stoa.env     what another `stoa api` or `stoa worker` needs to join
//! up.json      the key, the passwords and the ports, kept from one start to the next
//! postgres/    the database and its log
//! redis/       Redis' settings and its log
//! ```

mod postgres;
mod redis;
mod saved;
mod server;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use secrecy::ExposeSecret;
use stoa_store::volume::create_private;

use self::postgres::Postgres;
use self::redis::Redis;
use self::saved::Saved;
use self::server::Running;
use crate::private_file;
use crate::serve::Roles;
use crate::settings::{self, Stores, env};

/// Processes that share the stores must agree on these.
const PASSED_ON: [&str; 4] =
    ["STOA_SPARE_SECRET_KEY", "STOA_LEASE_SECONDS", "STOA_RUNS_PER_USER", "STOA_PUBLIC_URL"];

const ENV_FILE: &str = "stoa.env";

fn data_dir() -> Result<std::path::PathBuf> {
    let data_dir = settings::data_dir()?.or_else(|| Some(dirs::data_dir()?.join("stoa")));
    data_dir.context("STOA_DATA_DIR is not set, and there is no home folder to keep data in")
}

/// Those of the `stoa up` that uses this data folder.
pub fn running_stores() -> Result<Stores> {
    let (data_dir, path) = (data_dir()?, data_dir()?.join(ENV_FILE));
    let lines = std::fs::read_to_string(&path)
        .with_context(|| format!("STOA_DATABASE_URL is not set, and {} cannot be read", path.display()))?;
    let value = |name: &str| {
        let value = lines.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        value.map(str::to_owned).with_context(|| format!("{} has no {name}", path.display()))
    };
    let secret_key = value("STOA_SECRET_KEY")?.into();
    Ok(Stores {
        database_url: value("STOA_DATABASE_URL")?,
        redis_url: value("STOA_REDIS_URL")?,
        secret_key,
        spare_key: value("STOA_SPARE_SECRET_KEY").ok().map(Into::into),
        data_dir,
    })
}

pub async fn up(with_worker: bool) -> Result<()> {
    let roles =
        Roles::prepare(Some(settings::Api::read()?), with_worker.then(settings::Worker::read).transpose()?)?;
    let private = PrivateStores::start().await?;
    write_env_file(&private.stores)?;
    tracing::info!(data_dir = %private.stores.data_dir.display(), "the stores are up");
    let served = roles.serve(private.stores.clone()).await;
    private.stop().await;
    served
}

/// The stores that the variables name, and in place of any that they do not, one in the data folder.
pub struct PrivateStores {
    pub stores: Stores,
    postgres: Option<Running>,
    redis: Option<Running>,
    _lock: File,
}

impl PrivateStores {
    pub async fn start() -> Result<Self> {
        let (database_url, redis_url) = (settings::database_url()?, settings::redis_url()?);
        let (secret_key, spare_key, data_dir) =
            (settings::secret_key()?, settings::spare_key()?, data_dir()?);
        let _lock = claim(&data_dir)?;
        let mut saved = Saved::load(&data_dir)?;
        let (postgres, redis) = tokio::join!(
            url_or_start(database_url, async || server::start(
                Postgres::prepare(&data_dir, &saved.postgres).await?
            )
            .await),
            url_or_start(redis_url, async || server::start(Redis::prepare(&data_dir, &saved.redis).await?)
                .await),
        );
        let ((database_url, postgres), (redis_url, redis)) = (postgres?, redis?);
        saved.postgres.port = postgres.as_ref().map(|running| running.port).or(saved.postgres.port);
        saved.redis.port = redis.as_ref().map(|running| running.port).or(saved.redis.port);
        saved.save(&data_dir)?;

        let secret_key = secret_key.unwrap_or_else(|| saved.secret_key.into());
        let stores = Stores { database_url, redis_url, secret_key, spare_key, data_dir };
        Ok(Self { stores, postgres, redis, _lock })
    }

    /// So that `stoa up` opens a private database that was restored, with no variable set.
    pub fn keep_key(&self) -> Result<()> {
        let Stores { secret_key, data_dir, .. } = &self.stores;
        match self.postgres {
            Some(_) => Saved { secret_key: secret_key.expose_secret().into(), ..Saved::load(data_dir)? }
                .save(data_dir),
            None => Ok(()),
        }
    }

    pub async fn stop(self) {
        futures::future::join_all(self.postgres.into_iter().chain(self.redis).map(Running::stop)).await;
    }
}

async fn url_or_start(
    given: Option<String>,
    start: impl AsyncFnOnce() -> Result<Running>,
) -> Result<(String, Option<Running>)> {
    match given {
        Some(url) => Ok((url, None)),
        None => start().await.map(|running| (running.url.clone(), Some(running))),
    }
}

/// The folder is this process's for as long as the file stays open.
fn claim(data_dir: &Path) -> Result<File> {
    let lock = create_private(data_dir).and_then(|()| File::create(data_dir.join("up.lock")));
    let lock = lock.with_context(|| format!("STOA_DATA_DIR: cannot write in {}", data_dir.display()))?;
    lock.try_lock()
        .map_err(|_| anyhow!("STOA_DATA_DIR: another `stoa up` is using {}", data_dir.display()))?;
    Ok(lock)
}

fn write_env_file(stores: &Stores) -> Result<()> {
    let mut lines = format!(
        "STOA_DATABASE_URL={}\nSTOA_REDIS_URL={}\nSTOA_SECRET_KEY={}\nSTOA_DATA_DIR={}\n",
        stores.database_url,
        stores.redis_url,
        stores.secret_key.expose_secret(),
        stores.data_dir.display(),
    );
    for name in PASSED_ON {
        lines.extend(env::text(name)?.map(|value| format!("{name}={value}\n")));
    }
    private_file::write(&stores.data_dir.join(ENV_FILE), lines)
}
