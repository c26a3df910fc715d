//! Running plugins' hooks: in the sandbox, under a time limit, with no network and no workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use stoa_core::plugins::{FOLDER_VARIABLE, Hook, HookTrial, Plugin};
use stoa_core::text::{shorten, storable};
use stoa_sandbox::{Command, Exit};
use stoa_store::plugins;
use stoa_store::redis::trials;
use stoa_store::volume::{Folder, blocking};
use tempfile::TempDir;
use uuid::Uuid;

use crate::Worker;
use crate::commands::skill_folders;

const MAX_OUTPUT_BYTES: usize = 64_000;
const MAX_CONTEXT_CHARS: usize = 8_000;
const MAX_ERROR_BYTES: u64 = 100_000;
const LAST_WORDS_CHARS: usize = 300;
/// The launcher's own deadline, which matters only if this process stalls.
const SPARE_TIME: Duration = Duration::from_secs(10);

struct Failure {
    /// It follows the hook's name.
    what: String,
    /// The last line of its errors, which may quote what it was given.
    last_words: Option<String>,
}

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { what: format!("could not be run: {error}"), last_words: None }
    }
}

pub async fn folder_of(worker: &Worker, name: &str) -> stoa_store::Result<PathBuf> {
    let found = plugins::active(&worker.store).await?.into_iter().find(|plugin| plugin.name() == name);
    worker
        .skill_folders
        .unpack_plugin(&worker.store, &found.ok_or(stoa_store::Error::Missing("plugin"))?)
        .await
}

/// What the active plugins add to a turn. One that fails adds nothing, and admins are told.
pub async fn context(worker: &Worker, input: &Value) -> Option<String> {
    let active = plugins::active(&worker.store).await.unwrap_or_default();
    let ask = async |plugin: &Plugin| {
        let trial = HookTrial::of(plugin, Hook::PreLlmCall, input.clone())?;
        let folder = worker.skill_folders.unpack_plugin(&worker.store, plugin).await.ok()?;
        match run(worker, &folder, trial).await {
            Ok(output) => {
                Some(format!("[Context from the plugin {}]\n{}", plugin.name(), context_in(&output)?))
            }
            Err(Failure { what, .. }) => {
                tracing::warn!(plugin = plugin.name(), "the hook pre_llm_call {what}");
                let error = format!(
                    "Its hook pre_llm_call {what}. A rescan tries it on a sample, and quotes its errors."
                );
                plugins::report_failure(&worker.store, plugin, &error).await.ok().and(None)
            }
        }
    };
    futures::future::join_all(active.iter().map(ask))
        .await
        .into_iter()
        .flatten()
        .reduce(|a, b| a + "\n\n" + &b)
}

/// `{"context": …}`, as in Hermes, or plain text.
fn context_in(output: &str) -> Option<String> {
    let text = match serde_json::from_str(output) {
        Ok(Value::Object(answer)) => answer.get("context")?.as_str()?.to_owned(),
        Ok(Value::Null) => return None,
        _ => output.to_owned(),
    };
    Some(storable(shorten(text.trim(), MAX_CONTEXT_CHARS).into_owned())).filter(|text| !text.is_empty())
}

/// Runs a hook for an API process, unless another worker is quicker. Its files need not be installed.
pub async fn take_trial(worker: Arc<Worker>, id: Uuid) {
    let Ok(Some((trial, files))) = trials::take(&worker.store.redis, id).await else { return };
    let tried = async {
        let folder = blocking(move || {
            let folder = TempDir::with_prefix("stoa-plugin-")?;
            files
                .iter()
                .try_for_each(|(path, content)| skill_folders::write(folder.path(), path, content))?;
            std::io::Result::Ok(folder)
        });
        run(&worker, folder.await?.path(), trial).await
    };
    let outcome = tried.await.map_err(|Failure { what, last_words }| match last_words {
        Some(words) => format!("{what}: {words}"),
        None => what,
    });
    trials::answer(&worker.store.redis, id, outcome).await;
}

async fn run(worker: &Worker, folder: &Path, trial: HookTrial) -> Result<String, Failure> {
    let (sandbox, scratch) = (worker.sandbox.as_ref()?, TempDir::with_prefix("stoa-hook-")?);
    let (temp, timeout) = (scratch.path().canonicalize()?, Duration::from_secs(trial.seconds));
    tokio::fs::write(temp.join("stdin"), trial.input.to_string()).await?;
    let command = Command {
        script: format!("exec <\"$TMPDIR/stdin\" 2>\"$TMPDIR/stderr\"\n{}", trial.command),
        workdir: folder.into(),
        workspace: temp.clone(),
        home: temp.clone(),
        temp: temp.clone(),
        readable: vec![folder.into()],
        variables: vec![(FOLDER_VARIABLE.into(), folder.into())],
        timeout,
        ..Command::default()
    };
    let (mut running, mut output) =
        (sandbox.start(command, Instant::now() + timeout + SPARE_TIME).await?, Vec::new());
    while output.len() <= MAX_OUTPUT_BYTES && running.read(&mut output).await? > 0 {}
    if output.len() > MAX_OUTPUT_BYTES {
        running.stop();
    }
    let what = match running.wait().await {
        _ if output.len() > MAX_OUTPUT_BYTES => format!("printed more than {MAX_OUTPUT_BYTES} bytes"),
        Exit::Code(0) => return Ok(String::from_utf8_lossy(&output).into_owned()),
        Exit::Code(code) => format!("exited with {code}"),
        Exit::TimedOut => format!("took more than {} s", trial.seconds),
        Exit::Failed(reason) => format!("could not be run: {reason}"),
        _ => "was killed".into(),
    };
    Err(Failure { what, last_words: last_words(temp).await })
}

/// The hook could have put a link or a pipe in the file's place.
async fn last_words(temp: PathBuf) -> Option<String> {
    let read = move || std::io::Result::Ok(Folder::open(temp)?.read("stderr", MAX_ERROR_BYTES).ok());
    let errors = blocking(read).await.ok()??;
    let last =
        String::from_utf8_lossy(&errors).lines().rfind(|line| !line.trim().is_empty())?.trim().to_owned();
    Some(shorten(last.trim_end_matches('.'), LAST_WORDS_CHARS).into_owned())
}
