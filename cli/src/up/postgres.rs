//! The private Postgres.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Signal, geteuid};
use stoa_store::database::Database;
use tokio::process::Command;

use super::saved::Access;
use super::server::{Home, Server, find_program};
use crate::private_file;

const DEBIAN_VERSIONS: &str = "/usr/lib/postgresql";
/// The kernel caches the same files, and gives that memory back when it is needed. So Postgres' own cache is small.
const SETTINGS: [&str; 7] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=on",
    "max_connections=200",
    "jit=off",
    "shared_buffers=16MB",
    "wal_buffers=4MB",
];

pub struct Postgres {
    home: Home,
    access: Access,
    programs: PathBuf,
    /// Postgres refuses to run as root, so under root it runs as this user and group.
    owner: Option<(u32, u32)>,
}

impl Postgres {
    pub async fn prepare(data_dir: &Path, access: &Access) -> Result<Self> {
        let home = Home::open(data_dir.join("postgres")).await?;
        let version = fs::read_to_string(home.path.join("data/PG_VERSION")).ok();
        let programs = find_programs(version.as_deref().map(str::trim))?;
        let owner = if geteuid().is_root() { Some(give_away(&home.path).await?) } else { None };
        let postgres = Self { home, access: access.clone(), programs, owner };
        if version.is_none() {
            postgres.create().await?;
        }
        Ok(postgres)
    }

    /// Made under another name first, so that an interrupted start leaves no half of a database.
    async fn create(&self) -> Result<()> {
        let (draft, password) = (self.home.path.join("new"), self.home.path.join("password"));
        let _ = fs::remove_dir_all(&draft);
        private_file::write(&password, &self.access.password)?;
        chown(&password, self.owner.map(|(user, _)| user), None)?;

        let mut initdb = self.program("initdb", "new");
        initdb
            .args(["--username=stoa", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--pwfile"]);
        initdb.arg(self.inside("password"));
        let status = self.home.spawn(initdb, Signal::TERM)?.wait().await?;
        fs::remove_file(password)?;
        ensure!(status.success(), "Postgres could not create its database:\n{}", self.home.end_of_log());
        fs::rename(draft, self.home.path.join("data"))?;
        Ok(fs::File::open(&self.home.path)?.sync_all()?)
    }

    fn program(&self, name: &str, data: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        command.arg("-D").arg(self.inside(data));
        command
    }

    fn inside(&self, name: &str) -> PathBuf {
        if self.owner.is_some() { self.home.inherited_path().join(name) } else { self.home.path.join(name) }
    }
}

impl Server for Postgres {
    const NAME: &'static str = "Postgres";
    const STOP: Signal = Signal::INT;

    fn home(&self) -> &Home {
        &self.home
    }

    fn last_port(&self) -> Option<u16> {
        self.access.port
    }

    fn command(&self, port: u16) -> Command {
        let mut command = self.program("postgres", "data");
        command.arg("-p").arg(port.to_string()).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command
    }

    fn url(&self, port: u16) -> String {
        format!("postgres://stoa:{}@127.0.0.1:{port}/postgres", self.access.password)
    }

    async fn answers(url: &str) -> stoa_store::Result<()> {
        Database::connect(url, 1).await.map(drop)
    }
}

/// A database opens only with the major version that made it. A new one takes the newest.
fn find_programs(version: Option<&str>) -> Result<PathBuf> {
    let installed = fs::read_dir(DEBIAN_VERSIONS).into_iter().flatten().flatten();
    let mut installed: Vec<u32> =
        installed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    installed.retain(|found| version.is_none_or(|wanted| wanted == found.to_string()));
    installed.sort_unstable();
    let of_debian =
        installed.iter().rev().map(|found| PathBuf::from(format!("{DEBIAN_VERSIONS}/{found}/bin")));
    let on_path =
        find_program("initdb").and_then(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()));
    let name = version.map_or("Postgres".to_owned(), |version| format!("Postgres {version}"));
    let found = of_debian.chain(on_path).find(|folder| folder.join("initdb").is_file());
    found.with_context(|| format!("{name} is not installed. Install it, or set STOA_DATABASE_URL"))
}

/// Hands the folder to an ordinary user, unless one has it already.
async fn give_away(folder: &Path) -> Result<(u32, u32)> {
    let now = fs::metadata(folder)?;
    if now.uid() != 0 {
        return Ok((now.uid(), now.gid()));
    }
    for name in ["postgres", "nobody"] {
        if let (Some(user), Some(group)) = (id("-u", name).await, id("-g", name).await) {
            chown(folder, Some(user), Some(group))?;
            return Ok((user, group));
        }
    }
    bail!("Postgres does not run as root, and there is no user postgres or nobody to run it as")
}

async fn id(which: &str, name: &str) -> Option<u32> {
    let output = Command::new("id").args([which, name]).output().await.ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
}
