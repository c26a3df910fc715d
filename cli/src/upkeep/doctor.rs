//! `stoa doctor`: what is wrong, and how to mend it. It migrates nothing, and spends no tokens.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use stoa_core::workers::SandboxState;
use stoa_models::{Endpoint, ErrorKind};
use stoa_store::database::Database;
use stoa_store::keys::Keys;
use stoa_store::redis::Redis;
use stoa_store::volume::Volume;
use stoa_store::{Store, models, settings as choices, upkeep, workers};

use crate::client::output;
use crate::settings::{self, Stores};

const OLDEST_POSTGRES: i32 = 15;
const OLDEST_REDIS: u32 = 7;
const LOW_DISK_BYTES: u64 = 1_000_000_000;

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
struct Finding {
    subject: &'static str,
    verdict: Verdict,
    found: String,
    remedy: Option<&'static str>,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

pub async fn examine(as_json: bool) -> Result<ExitCode> {
    let mut findings = Findings::default();
    let remedy =
        "Run this with the server's own STOA_* variables, or while `stoa up` runs, with its STOA_DATA_DIR.";
    let read = || anyhow::Ok((super::stores()?, settings::Worker::read()?, settings::Api::read()?));
    if let Some((stores, worker, _)) =
        findings.need("settings", read().map_err(|error| format!("{error:#}")), remedy)
    {
        findings.examine(&stores, &worker).await?;
    }
    if as_json {
        output::json(&serde_json::json!({"items": findings.0}))?;
    } else {
        for Finding { subject, verdict, found, remedy } in &findings.0 {
            let mark = ["ok", "warn", "FAULT"][*verdict as usize];
            output::line(format!("{mark:6}{subject:10}{found}"))?;
            remedy.iter().try_for_each(|remedy| output::line(format!("{:16}{remedy}", "")))?;
        }
    }
    Ok(if findings.0.iter().any(|it| it.verdict == Verdict::Fault) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

impl Findings {
    fn fine(&mut self, subject: &'static str, found: impl ToString) {
        self.0.push(Finding { subject, verdict: Verdict::Ok, found: found.to_string(), remedy: None });
    }

    fn warn(&mut self, subject: &'static str, found: impl ToString, remedy: &'static str) {
        self.0.push(Finding {
            subject,
            verdict: Verdict::Warning,
            found: found.to_string(),
            remedy: Some(remedy),
        });
    }

    fn fault(&mut self, subject: &'static str, found: impl ToString, remedy: &'static str) {
        self.0.push(Finding {
            subject,
            verdict: Verdict::Fault,
            found: found.to_string(),
            remedy: Some(remedy),
        });
    }

    fn need<T>(
        &mut self,
        subject: &'static str,
        got: Result<T, impl ToString>,
        remedy: &'static str,
    ) -> Option<T> {
        got.map_err(|error| self.fault(subject, error, remedy)).ok()
    }

    async fn examine(&mut self, stores: &Stores, worker: &settings::Worker) -> Result<()> {
        let keys = stores.keys()?;
        let (database, redis, volume) =
            (self.postgres(stores, &keys).await, self.redis(stores).await, self.volume(stores));
        if let Some(volume) = &volume {
            let sandbox = stoa_worker::test_sandbox(&worker.settings.sandbox, volume.root()).await;
            match (sandbox.state, sandbox.notes.join("; ")) {
                (SandboxState::On, notes) if notes.is_empty() => self.fine("sandbox", "commands are confined"),
                (SandboxState::On, notes) => self.warn("sandbox", notes, "A newer kernel on the workers' machines closes that."),
                (SandboxState::Off, notes) => self.warn("sandbox", notes, "Unset STOA_SANDBOX, unless one person alone uses this Stoa."),
                (SandboxState::Broken, notes) => self.fault(
                    "sandbox",
                    notes,
                    "Workers need a kernel whose lsm= list has landlock, and a volume on which it works. Until then commands are off.",
                ),
            }
        }
        if let (Some(database), Some(redis), Some(volume)) = (database, redis, volume) {
            let store = Store { database, redis, volume, keys, runs_per_user: 1 };
            self.workers(&store).await?;
            self.models(&store, &stoa_models::Client::new(worker.model_silence)?).await?;
        }
        Ok(())
    }

    /// Only one that Stoa can use as it is.
    async fn postgres(&mut self, stores: &Stores, keys: &Keys) -> Option<Database> {
        let remedy = "Check that it runs, and the host, the password and the sslmode in STOA_DATABASE_URL.";
        let database = self.need("postgres", Database::connect(&stores.database_url, 1).await, remedy)?;
        let it = self.need("postgres", upkeep::condition(&database).await, remedy)?;
        let version = format!("version {}", it.major_version);
        if it.major_version < OLDEST_POSTGRES {
            self.fault("postgres", version, "Upgrade it to 15 or later.");
            return None;
        }
        match it.is_durable {
            true => self.fine("postgres", version),
            false => self.warn(
                "postgres",
                "a crash can lose what it has committed",
                "Turn fsync and synchronous_commit on.",
            ),
        }
        match it.key_id {
            Some(id) if !keys.has(&id) => {
                self.fault(
                    "key",
                    stoa_store::Error::WrongKey,
                    "Set STOA_SECRET_KEY to that key. Nothing can stand in for it.",
                );
                return None;
            }
            Some(id) if id != keys.id() => {
                self.warn(
                    "key",
                    "the database still needs the spare key",
                    "Once every process has the new key, run `stoa rotate-key`.",
                );
            }
            _ => self.fine("key", "it fits the database"),
        }
        if !it.is_migrated {
            self.warn(
                "schema",
                "it is older than this release",
                "Run `stoa migrate`, or start this release.",
            );
        }
        it.is_migrated.then_some(database)
    }

    async fn redis(&mut self, stores: &Stores) -> Option<Redis> {
        let remedy = "Check that it runs, and the host and the password in STOA_REDIS_URL. With TLS that begins rediss://.";
        let redis = self.need("redis", Redis::connect(&stores.redis_url).await, remedy)?;
        match redis.major_version().await {
            Some(version) if version < OLDEST_REDIS => {
                self.fault("redis", format!("version {version}"), "Upgrade it to 7 or later.")
            }
            version => self
                .fine("redis", version.map_or("it answers".into(), |version| format!("version {version}"))),
        }
        Some(redis)
    }

    fn volume(&mut self, stores: &Stores) -> Option<Volume> {
        let (path, remedy) =
            (stores.data_dir.display(), "Mount the shared volume at STOA_DATA_DIR, writable by this user.");
        let written = || {
            let volume = Volume::open(&stores.data_dir)?;
            let mut file = tempfile::tempfile_in(volume.root())?;
            std::io::Write::write_all(&mut file, b"stoa").and_then(|()| file.sync_all())?;
            let space = rustix::fs::statvfs(volume.root())?;
            std::io::Result::Ok((volume, space.f_bavail * space.f_frsize))
        };
        let (volume, free) =
            self.need("volume", written().map_err(|error| format!("{path}: {error}")), remedy)?;
        let found = format!("{path} has {:.1} GB free", free as f64 / 1e9);
        match free < LOW_DISK_BYTES {
            true => self.warn(
                "volume",
                found,
                "Enlarge it, or delete workspaces. Commands are killed when it is nearly full.",
            ),
            false => self.fine("volume", found),
        }
        Some(volume)
    }

    async fn workers(&mut self, store: &Store) -> Result<()> {
        let alive: Vec<_> =
            workers::list(&store.database).await?.into_iter().filter(|it| it.is_alive).collect();
        match alive.len() {
            0 => self.warn(
                "workers",
                "none is alive, so nothing runs",
                "Start `stoa worker`, and read its log if it stops.",
            ),
            count => self.fine("workers", format!("{count} alive")),
        }
        for it in alive.iter().map(|it| &it.report).filter(|it| it.sandbox.state == SandboxState::Broken) {
            let found = format!("the one on {} has no sandbox: {}", it.host, it.sandbox.notes.join("; "));
            self.fault("workers", found, "Run `stoa doctor` there.");
        }
        Ok(())
    }

    /// Each provider is asked for its list, once.
    async fn models(&mut self, store: &Store, client: &stoa_models::Client) -> Result<()> {
        if choices::team(store).await?.model_id.is_none() {
            self.warn(
                "models",
                "the team has no default model",
                "Add one in Settings → Models, or set STOA_MODEL_URL and STOA_MODEL.",
            );
        }
        let mut all = models::list(store, None, i64::MAX).await?;
        all.sort_by_key(|model| model.provider_id);
        for some in all.chunk_by(|one, next| one.provider_id == next.provider_id) {
            let Some(first) = models::callable(store, some[0].id).await? else { continue };
            let (url, remedy) =
                (first.base_url.clone(), "Check its address and its key in Settings → Models.");
            let Some(key) = self.need(
                "models",
                first.key.map_err(|_| format!("the key for {url} cannot be read")),
                remedy,
            ) else {
                continue;
            };
            let endpoint = Endpoint {
                protocol: first.protocol,
                base_url: first.base_url,
                key,
                dialect: first.dialect,
                model: first.name,
                max_output_tokens: None,
                effort: None,
                source: String::new(),
            };
            match client.discover(&endpoint).await {
                Ok(offered) => match some.iter().find(|model| offered.iter().all(|it| it.name != model.name))
                {
                    Some(model) => self.warn(
                        "models",
                        format!("{url} does not list {}", model.name),
                        "Check the name, unless it is an alias.",
                    ),
                    None => {
                        self.fine("models", format!("{url} has all {} that are set up there", some.len()))
                    }
                },
                // A key that may chat but not list gets a 403, and a server with no list a 404.
                Err(error) if error.kind == ErrorKind::Transient || error.status == Some(401) => {
                    self.fault("models", format!("{url}: {error}"), remedy)
                }
                Err(error) => {
                    self.warn("models", format!("{url} refused to list its models: {error}"), remedy)
                }
            }
        }
        Ok(())
    }
}
