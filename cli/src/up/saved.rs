//! What `stoa up` makes up once and then keeps, so that `stoa.env` stays true across restarts.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use stoa_store::keys::random_token;

use crate::private_file;

const FILE: &str = "up.json";

#[derive(Serialize, Deserialize)]
pub struct Saved {
    /// Used unless STOA_SECRET_KEY is set.
    pub secret_key: String,
    pub postgres: Access,
    pub redis: Access,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    pub password: String,
    pub port: Option<u16>,
}

impl Saved {
    /// New secrets are on disk before anything is locked with them.
    pub fn load(data_dir: &Path) -> Result<Self> {
        let path = data_dir.join(FILE);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let access = || random_token().map(|password| Access { password, port: None });
                let new = Self { secret_key: random_token()?, postgres: access()?, redis: access()? };
                new.save(data_dir).map(|()| new)
            }
            read => read
                .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?))
                .with_context(|| format!("cannot read {}", path.display())),
        }
    }

    pub fn save(&self, data_dir: &Path) -> Result<()> {
        private_file::write(&data_dir.join(FILE), serde_json::to_vec_pretty(self)?)
    }
}
