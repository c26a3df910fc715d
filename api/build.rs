//! Builds the web app, and writes the table with which `src/web.rs` embeds it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OLDEST_NODE: (u32, u32) = (20, 19);
const INPUTS: [&str; 8] = [
    "src", "public", "tooling", "index.html", "vite.config.ts", "tsconfig.json", "package.json",
    "package-lock.json",
];

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error={error}");
    }
}

fn embed() -> Result<()> {
    println!("cargo::rerun-if-env-changed=STOA_SKIP_WEB");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::new();
    if env::var_os("STOA_SKIP_WEB").is_none_or(|value| value.is_empty()) {
        let built = out.join("web");
        build(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../web"), &built)?;
        list(&built, &built, &mut table)?;
    }
    Ok(fs::write(out.join("web.rs"), format!("&[{table}]"))?)
}

fn build(web: &Path, built: &Path) -> Result<()> {
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed={}", web.join(input).display()));
    require_node()?;
    // The copy is written last, so an interrupted install is done again.
    let (lock, installed) = (web.join("package-lock.json"), web.join("node_modules/.installed-lock.json"));
    if fs::read(&installed).ok() != Some(fs::read(&lock)?) {
        run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(web))?;
        fs::copy(lock, installed)?;
    }
    // Not `npm run build`, which also writes types into `src` and so would make every build stale.
    run(Command::new("npm")
        .args(["exec", "--no", "vite", "build"])
        .env("STOA_WEB_OUT", built)
        .current_dir(web))
}

fn require_node() -> Result<()> {
    let printed =
        Command::new("node").arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    let printed = String::from_utf8_lossy(&printed);
    let mut numbers =
        printed.trim().trim_start_matches('v').split('.').map_while(|number| number.parse().ok());
    let problem = match numbers.next().zip(numbers.next()) {
        Some(version) if version >= OLDEST_NODE => return Ok(()),
        Some(_) => format!("this is Node {}", printed.trim()),
        None => "Node is missing".to_owned(),
    };
    let (major, minor) = OLDEST_NODE;
    Err(format!(
        "the web app needs Node {major}.{minor} or later with npm, and {problem}. Install it, run scripts/run, \
         or set STOA_SKIP_WEB=1 to build without the app"
    )
    .into())
}

/// Cargo shows a build script's output only when it fails, and takes its standard output for orders.
fn run(command: &mut Command) -> Result<()> {
    let status =
        command.stdout(std::io::stderr()).status().map_err(|error| format!("cannot run npm: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn list(root: &Path, folder: &Path, table: &mut String) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list(root, &path, table)?;
        } else {
            writeln!(table, "({:?}, include_bytes!({path:?})),", path.strip_prefix(root)?)?;
        }
    }
    Ok(())
}
