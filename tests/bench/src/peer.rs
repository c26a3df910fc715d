//! Hermes Agent: its API server on the same scripted model, with all that is not a turn switched off, and its export.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use stoa_testkit::hermes::write_files;
use stoa_testkit::{ScriptedModel, command, eventually, http_client};
use tempfile::TempDir;
use tokio::process::Child;

use crate::driver::Driver;

const KEY: &str = "a-key-that-works-only-on-loopback";
const WINDOW: u32 = 131_072;
const END_OF_CERTIFICATE: &str = "-----END CERTIFICATE-----\n";

pub struct Peer {
    pub pid: u32,
    url: String,
    _process: Child,
    _model: ScriptedModel,
    _home: TempDir,
}

impl Peer {
    /// `venv` is a Python environment that has Hermes.
    pub async fn start(venv: &Path, parent_dir: &Path) -> Result<Self> {
        let (model, home) = (ScriptedModel::start().await, tempfile::tempdir_in(parent_dir)?);
        model.stop_recording();
        prepare(home.path(), &model, &one_certificate(venv).await?);
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let process = command(venv.join("bin/hermes"))
            .args(["gateway", "run"])
            .current_dir(home.path().join("work"))
            .envs([("HOME", home.path()), ("HERMES_HOME", home.path())])
            // It parses its certificates several times a turn, even for plain HTTP.
            .env("SSL_CERT_FILE", home.path().join("certificate.pem"))
            .env("PATH", "/usr/bin:/bin")
            .envs([
                ("HERMES_SKIP_SSL_GUARD", "1"),
                ("HERMES_DISABLE_LAZY_INSTALLS", "1"),
                ("LANG", "C.UTF-8"),
            ])
            .envs([("API_SERVER_ENABLED", "true"), ("API_SERVER_HOST", "127.0.0.1")])
            .envs([("API_SERVER_PORT", port.as_str()), ("API_SERVER_KEY", KEY)])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start Hermes")?;
        let (url, http) = (format!("http://127.0.0.1:{port}"), http_client());
        eventually("Hermes to listen", || async { http.get(format!("{url}/health")).send().await.ok() })
            .await;
        let pid = process.id().context("Hermes has ended")?;
        Ok(Self { pid, url, _process: process, _model: model, _home: home })
    }

    pub fn driver(&self) -> Driver {
        Driver::new(&format!("{}/v1", self.url), KEY).asking_for("hermes-agent")
    }
}

/// The seconds that `hermes sessions export` takes to write out a copy of this database.
pub async fn export(venv: &Path, database: &Path, parent_dir: &Path, sessions: u64) -> Result<f64> {
    let home = tempfile::tempdir_in(parent_dir)?;
    std::fs::copy(database, home.path().join("state.db"))?;
    let hermes = async |arguments: &[&str]| {
        let mut command = command(venv.join("bin/hermes"));
        command.current_dir(&home).envs([("HOME", home.path()), ("HERMES_HOME", home.path())]);
        let output = command.env("HERMES_DISABLE_LAZY_INSTALLS", "1").args(arguments).output().await?;
        ensure!(output.status.success(), "Hermes failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };
    // Whatever opens a database first brings it up to date.
    hermes(&["sessions", "stats"]).await?;
    let start = Instant::now();
    hermes(&["sessions", "export", "all.jsonl"]).await?;
    let seconds = start.elapsed().as_secs_f64();
    // It also exits with 0 when it cannot open the database.
    let exported = File::open(home.path().join("all.jsonl")).context("Hermes exported nothing")?;
    let lines = BufReader::new(exported).lines().count();
    ensure!(lines as u64 == sessions, "Hermes exported {lines} of {sessions} sessions");
    Ok(seconds)
}

fn prepare(home: &Path, model: &ScriptedModel, certificate: &str) {
    let off = json!({"enabled": false});
    let config = json!({
        "model": {"provider": "custom", "default": ScriptedModel::NAME, "base_url": model.url(),
            "api_key": ScriptedModel::KEY, "context_length": WINDOW, "ollama_num_ctx": 0},
        "gateway": {"api_server": {"max_concurrent_runs": 0}, "respawn_storm": {"max_starts": 0}},
        "terminal": {"backend": "local", "cwd": home.join("work")},
        "security": {"tirith_enabled": false, "allow_lazy_installs": false},
        "model_catalog": off, "lsp": off, "curator": off, "auxiliary": {"title_generation": off},
        "kanban": {"dispatch_in_gateway": false},
        "memory": {"nudge_interval": 0},
        "skills": {"creation_nudge_interval": 0},
    });
    // Fresh caches are the only way to keep it from fetching its catalogues of models.
    let models = json!({ScriptedModel::NAME: {"context_length": WINDOW, "pricing": {}}});
    write_files(
        home,
        &[
            ("config.yaml", &config.to_string()),
            ("models_dev_cache.json", &json!({"none": {"models": {}}}).to_string()),
            ("cache/openrouter_model_metadata.json", &models.to_string()),
            ("certificate.pem", certificate),
            ("work/.keep", ""),
        ],
    );
}

async fn one_certificate(venv: &Path) -> Result<String> {
    let printed = command(venv.join("bin/python")).args(["-m", "certifi", "--contents"]).output().await?;
    let all = String::from_utf8(printed.stdout)?;
    Ok(all.split_inclusive(END_OF_CERTIFICATE).next().context("certifi has no certificates")?.to_owned())
}
