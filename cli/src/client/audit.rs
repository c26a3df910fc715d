//! `stoa audit`. It reads a folder, and needs no server.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use stoa_audit::sources::{MAX_FILE_BYTES, Source, Tree, is_left_out, kind_of};
use stoa_audit::{Subject, audit};
use stoa_core::audit::{AuditReport, AuditScope, Severity, Skipped};

use super::output;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, or a Hermes home
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// home is personas and memory, and project the instruction files
    #[arg(long, default_value = "full", value_parser = ["full", "home", "project", "skills"], ignore_case = true)]
    scope: String,
    /// How to print the report
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Exit with 1 if there is a finding of this severity or a graver one
    #[arg(long, default_value = "never", value_parser = ["error", "warning", "info", "never"], ignore_case = true)]
    fail_on: String,
}

/// A folder that cannot be audited gives 2, so that CI can tell that from a finding.
pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let report = match examine(&arguments.dir, arguments.scope.to_lowercase().parse()?) {
        Ok(report) => report,
        Err(error) => {
            output::note(format!("error: {error:#}"));
            return Ok(ExitCode::from(2));
        }
    };
    match if arguments.json { Format::Json } else { arguments.format } {
        Format::Text => output::line(stoa_audit::output::text(&report))?,
        Format::Json => output::json(&report)?,
        Format::Sarif => output::json(&stoa_audit::output::sarif(&report))?,
    }
    let limit = arguments.fail_on.to_lowercase().parse::<Severity>().ok();
    let fails = report.findings.iter().any(|finding| limit.is_some_and(|limit| finding.severity <= limit));
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn examine(dir: &Path, scope: AuditScope) -> Result<AuditReport> {
    let root = dir.canonicalize().with_context(|| format!("cannot read {}", dir.display()))?;
    ensure!(root.is_dir(), "{} is not a folder", dir.display());
    // A home may have Hermes' own source in it.
    let source_of_hermes = root.join("hermes-agent");
    let mut walk = ignore::WalkBuilder::new(&root);
    walk.hidden(false).parents(false).git_global(false).ignore(false).sort_by_file_name(std::cmp::Ord::cmp);
    walk.filter_entry(move |entry| {
        entry.depth() == 0
            || !is_left_out(&entry.file_name().to_string_lossy()) && entry.path() != source_of_hermes
    });

    // By the file that each really is, so that a link is no duplicate of its target.
    let (mut files, mut found, mut skipped) = (Vec::new(), BTreeMap::new(), Vec::new());
    for entry in walk.build() {
        let Ok(entry) = entry.inspect_err(|error| {
            skipped.push(Skipped { subject: "a folder".into(), reason: format!("{error}.") })
        }) else {
            continue;
        };
        let path =
            entry.path().strip_prefix(&root).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        if let Some(kind) = kind_of(&path, scope).filter(|_| !entry.path().is_dir()) {
            let real = entry.path().canonicalize().unwrap_or(entry.path().to_owned());
            if !entry.path_is_symlink() || !found.contains_key(&real) {
                found.insert(real, (path.clone(), kind));
            }
        }
        files.extend(entry.file_type().is_some_and(|kind| !kind.is_dir()).then_some(path));
    }
    let mut sources = Vec::new();
    for (real, (path, kind)) in found {
        match Source::read(path, kind, read(&real, &root)) {
            Ok(source) => sources.push(source),
            Err(unread) => skipped.push(unread),
        }
    }
    let exists = |path: &str| root.join(path).exists();
    Ok(audit(Subject { scope, sources, tree: &Tree::new(&files, &exists), repertoire: None, skipped }))
}

/// In CI the folder may be a stranger's, and its passages are printed.
fn read(path: &Path, root: &Path) -> Result<Vec<u8>, String> {
    if !path.starts_with(root) || !path.is_file() {
        return Err("is not an ordinary file inside the folder".into());
    }
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| format!("cannot be read: {error}"))
}
