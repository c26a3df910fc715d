//! A whole Stoa of a test's own: `stoa up` in a temporary folder, with a scripted model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::client::{Client, field, http_client};
use crate::model::ScriptedModel;
use crate::process::{self, Process};
use crate::wait::eventually;

pub const ADMIN_EMAIL: &str = "admin@example.com";
pub const ADMIN_PASSWORD: &str = "the admin's long password";

pub struct StackBuilder {
    binary: PathBuf,
    parent_dir: PathBuf,
    /// `None` removes a default.
    changes: Vec<(String, Option<String>)>,
    worker: bool,
    anthropic: bool,
}

impl StackBuilder {
    /// Sets a variable for every process of the stack.
    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.changes.push((name.to_owned(), Some(value.to_string())));
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.changes.push((name.to_owned(), None));
        self
    }

    pub fn no_admin(self) -> Self {
        self.env_remove("STOA_ADMIN_EMAIL").env_remove("STOA_ADMIN_PASSWORD")
    }

    pub fn no_model(self) -> Self {
        self.env_remove("STOA_MODEL_URL").env_remove("STOA_MODEL_KEY").env_remove("STOA_MODEL")
    }

    pub fn no_worker(mut self) -> Self {
        self.worker = false;
        self
    }

    /// Has Stoa speak Anthropic's protocol to the scripted model.
    pub fn anthropic(mut self) -> Self {
        self.anthropic = true;
        self.env("STOA_MODEL_PROTOCOL", "anthropic")
    }

    /// Where the temporary folder is made.
    pub fn parent_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.parent_dir = dir.into();
        self
    }

    pub async fn start(self) -> Stack {
        let dir = TempDir::with_prefix_in("stoa-", &self.parent_dir)
            .unwrap_or_else(|error| panic!("cannot make a folder in {}: {error}", self.parent_dir.display()));
        let model = ScriptedModel::start().await;
        let chosen =
            self.changes.iter().find(|(name, _)| name == "STOA_DATA_DIR").and_then(|(_, path)| path.clone());
        let data_dir = chosen.map_or(dir.path().join("data"), PathBuf::from);
        let bears_on_the_database = ["STOA_DATA_DIR", "STOA_DATABASE_URL", "STOA_SECRET_KEY"];
        if !self.changes.iter().any(|(name, _)| bears_on_the_database.contains(&name.as_str())) {
            crate::template::copy_to(&self.binary, &data_dir).await;
        }
        let model_url = if self.anthropic { model.origin() } else { model.url() };

        let defaults = [
            ("STOA_DATA_DIR", data_dir.to_str().expect("the temporary folder's name is not UTF-8")),
            ("STOA_LISTEN", "127.0.0.1:0"),
            ("STOA_ADMIN_EMAIL", ADMIN_EMAIL),
            ("STOA_ADMIN_PASSWORD", ADMIN_PASSWORD),
            ("STOA_MODEL_URL", &model_url),
            ("STOA_MODEL_KEY", ScriptedModel::KEY),
            ("STOA_MODEL", ScriptedModel::NAME),
            ("STOA_AUTO_TITLES", "false"),
        ];
        let mut env = BTreeMap::from(defaults.map(|(name, value)| (name.to_owned(), value.to_owned())));
        for (name, value) in self.changes {
            match value {
                Some(value) => env.insert(name, value),
                None => env.remove(&name),
            };
        }

        let mut stack = Stack {
            model,
            binary: self.binary,
            env,
            has_worker: self.worker,
            ups: Vec::new(),
            joined: Mutex::default(),
            http: http_client(),
            registrar: OnceCell::new(),
            data_dir,
            dir,
        };
        stack.start_up().await;
        stack
    }
}

/// Dropping it ends every process that it started, and prints their logs if the test is failing.
pub struct Stack {
    pub model: ScriptedModel,
    binary: PathBuf,
    env: BTreeMap<String, String>,
    has_worker: bool,
    /// The last is the current one. The others are kept for their logs.
    ups: Vec<Process>,
    joined: Mutex<Vec<Process>>,
    http: reqwest::Client,
    /// The admin who creates members: signed in once, to stay clear of the login limits.
    registrar: OnceCell<Client>,
    data_dir: PathBuf,
    dir: TempDir,
}

impl Stack {
    pub fn builder(binary: impl Into<PathBuf>) -> StackBuilder {
        StackBuilder {
            binary: binary.into(),
            parent_dir: std::env::temp_dir(),
            changes: Vec::new(),
            worker: true,
            anthropic: false,
        }
    }

    /// The `stoa up` process.
    pub fn up(&self) -> &Process {
        self.ups.last().expect("a stack starts with `stoa up`")
    }

    pub fn url(&self) -> String {
        self.up().url()
    }

    /// Stops `stoa up`, if it still runs, and starts it on the same data. The port changes, so older clients
    /// need [`Client::via`].
    pub async fn restart(&mut self) {
        self.up().terminate().await;
        self.start_up().await;
    }

    pub async fn api(&self) -> Process {
        self.api_with(&[]).await
    }

    pub async fn api_with(&self, env: &[(&str, &str)]) -> Process {
        self.join("api", env).await
    }

    pub async fn worker(&self) -> Process {
        self.worker_with(&[]).await
    }

    pub async fn worker_with(&self, env: &[(&str, &str)]) -> Process {
        self.join("worker", env).await
    }

    pub fn anonymous(&self) -> Client {
        Client::new(self.http.clone(), self.url())
    }

    /// Signs the first admin in, anew at each call.
    pub async fn admin(&self) -> Client {
        self.anonymous().sign_in(&self.env["STOA_ADMIN_EMAIL"], &self.env["STOA_ADMIN_PASSWORD"]).await
    }

    /// Creates the member `NAME@example.com` and signs them in.
    pub async fn member(&self, name: &str) -> Client {
        let admin = self.registrar.get_or_init(|| self.admin()).await.via(self.up());
        let email = format!("{}@example.com", name.to_lowercase());
        let password = format!("a long password for {name}");
        let user = json!({"email": email, "name": name, "password": password, "role": "member"});
        let created = admin.post("/users", user).await.expect(201);
        let mut member = self.anonymous().sign_in(&email, &password).await;
        member.id = field(&created, "id");
        member
    }

    pub async fn database(&self) -> PgPool {
        let url = self.setting("STOA_DATABASE_URL");
        PgPoolOptions::new().max_connections(4).connect(&url).await.expect("cannot reach Postgres")
    }

    pub async fn redis(&self) -> MultiplexedConnection {
        let client = redis::Client::open(self.setting("STOA_REDIS_URL")).expect("STOA_REDIS_URL is no URL");
        // The defaults are a second or less, which a busy machine overruns.
        let config = redis::AsyncConnectionConfig::new()
            .set_connection_timeout(Some(crate::DEADLINE))
            .set_response_timeout(Some(crate::DEADLINE));
        client.get_multiplexed_async_connection_with_config(&config).await.expect("cannot reach Redis")
    }

    /// Removes all keys and cached scripts, as a restart of Redis would.
    pub async fn wipe_redis(&self) {
        let mut wipe = redis::pipe();
        wipe.cmd("FLUSHALL").cmd("SCRIPT").arg("FLUSH");
        wipe.exec_async(&mut self.redis().await).await.expect("cannot wipe Redis");
    }

    /// Returns once it is gone. `stoa up` then starts another.
    pub async fn crash_redis(&self) {
        let _ = redis::cmd("SHUTDOWN").exec_async(&mut self.redis().await).await;
    }

    /// Like [`crash_redis`](Self::crash_redis). What Postgres had not written to its log is lost.
    pub async fn crash_postgres(&self) {
        let file = std::fs::read_to_string(self.data_dir.join("postgres/data/postmaster.pid"));
        let pid = file.ok().and_then(|text| Pid::from_raw(text.lines().next()?.parse().ok()?));
        let pid = pid.expect("Postgres is not running");
        kill_process(pid, Signal::QUIT).expect("cannot signal Postgres");
        eventually("Postgres to exit", || async { test_kill_process(pid).err() }).await;
    }

    pub fn data_dir(&self) -> &Path {
        &self.data_dir
    }

    /// What a joining process gets: `stoa.env`, overlaid with the builder's variables.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let file = std::fs::read_to_string(self.data_dir.join("stoa.env")).expect("cannot read stoa.env");
        let written =
            file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
        written.map(|(name, value)| (name.to_owned(), value.to_owned())).chain(self.env.clone()).collect()
    }

    pub fn setting(&self, name: &str) -> String {
        self.settings().remove(name).unwrap_or_else(|| panic!("the stack has no setting {name}"))
    }

    /// The binary with no settings. Its home is the stack's own, so `stoa login` leaves yours alone.
    pub fn command(&self) -> tokio::process::Command {
        let mut command = process::command(&self.binary);
        command.env("HOME", self.home());
        command
    }

    pub fn home(&self) -> PathBuf {
        let home = self.dir.path().join("home");
        std::fs::create_dir_all(&home).expect("cannot make a home folder");
        home
    }

    async fn start_up(&mut self) {
        let args: &[&str] = if self.has_worker { &["up"] } else { &["up", "--no-worker"] };
        let log = self.dir.path().join(format!("up-{}.log", self.ups.len()));
        self.ups.push(Process::spawn(&self.binary, args, &self.env, log));
        self.up().wait_for_record("api ready").await;
        if self.has_worker {
            self.up().wait_for_record("worker ready").await;
        }
    }

    async fn join(&self, role: &str, extra: &[(&str, &str)]) -> Process {
        let mut env = self.settings();
        env.extend(extra.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        let process = {
            let mut joined = self.joined.lock();
            let log = self.dir.path().join(format!("{role}-{}.log", joined.len()));
            let process = Process::spawn(&self.binary, &[role], &env, log);
            joined.push(process.clone());
            process
        };
        process.wait_for_record(&format!("{role} ready")).await;
        process
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let joined = self.joined.get_mut();
        if std::thread::panicking() {
            self.ups.iter().chain(joined.iter()).for_each(Process::print_logs);
        }
        for process in joined {
            process.resume();
            process.kill();
        }
        self.ups.iter().for_each(Process::shut_down);
    }
}
