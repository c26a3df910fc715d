//! The private Redis. It saves nothing, since nothing in it needs to last.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::process::Signal;
use tokio::process::Command;

use super::saved::Access;
use super::server::{Home, Server, find_program};
use crate::private_file;

pub struct Redis {
    home: Home,
    access: Access,
    program: PathBuf,
}

impl Redis {
    pub async fn prepare(data_dir: &Path, access: &Access) -> Result<Self> {
        let program = find_program("redis-server").or_else(|| find_program("valkey-server"));
        let program = program.context("redis-server is not installed. Install it, or set STOA_REDIS_URL")?;
        let home = Home::open(data_dir.join("redis")).await?;
        // In a file, because anyone can read a command line. Only event logs and counters are ever evicted.
        let settings = format!(
            "bind 127.0.0.1\nrequirepass {}\nsave \"\"\nappendonly no\nloglevel warning\n\
             maxmemory 512mb\nmaxmemory-policy volatile-ttl\n",
            access.password
        );
        private_file::write(&home.path.join("redis.conf"), settings)?;
        Ok(Self { home, access: access.clone(), program })
    }
}

impl Server for Redis {
    const NAME: &'static str = "Redis";
    const STOP: Signal = Signal::TERM;

    fn home(&self) -> &Home {
        &self.home
    }

    fn last_port(&self) -> Option<u16> {
        self.access.port
    }

    fn command(&self, port: u16) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(self.home.path.join("redis.conf")).arg("--port").arg(port.to_string());
        command.arg("--dir").arg(&self.home.path);
        command
    }

    fn url(&self, port: u16) -> String {
        format!("redis://:{}@127.0.0.1:{port}", self.access.password)
    }

    async fn answers(url: &str) -> stoa_store::Result<()> {
        stoa_store::redis::Redis::connect(url).await.map(drop)
    }
}
