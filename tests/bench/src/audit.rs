//! `stoa audit` on many skills.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;
use stoa_testkit::hermes::write_files;

const SIZES: [usize; 2] = [1_000, 10_000];
const DIRECTIVES: usize = 30;
const OPENINGS: [&str; 6] = ["Always", "Never", "You must", "Do not", "", "When in doubt,"];
const VERBS: [&str; 10] =
    ["check", "write", "delete", "update", "log", "send", "use", "review", "format", "store"];

/// For each size: its skills, its seconds and its findings.
#[derive(Serialize)]
pub struct Audits(Vec<(usize, f64, u64)>);

pub async fn measure(stoa: &Path, dir: &Path) -> Result<Audits> {
    let mut random = fastrand::Rng::with_seed(1);
    let words = Vec::from_iter(
        (0..5_000).map(|length| String::from_iter((0..5 + length % 5).map(|_| random.lowercase()))),
    );
    let mut rows = Vec::new();
    for skills in SIZES {
        let folder = tempfile::tempdir_in(dir)?;
        for number in 0..skills {
            let mut text = format!("---\nname: s{number}\ndescription: A skill.\n---\n\n# Steps\n\n");
            for _ in 0..DIRECTIVES {
                let [a, b, c, d] =
                    [(); 4].map(|()| &words[(words.len() as f64).powf(random.f64()) as usize - 1]);
                text += &format!(
                    "- {} {} the {a} {b} before the {c} of each {d}.\n",
                    OPENINGS[random.usize(..6)],
                    VERBS[random.usize(..10)]
                );
            }
            write_files(folder.path(), &[(&format!("skills/s{number}/SKILL.md"), &text)]);
        }
        let start = Instant::now();
        let output =
            stoa_testkit::command(stoa).args(["audit", "--json"]).arg(folder.path()).output().await?;
        let (seconds, report) =
            (start.elapsed().as_secs_f64(), serde_json::from_slice::<Value>(&output.stdout)?);
        ensure!(report["sources"].as_array().map(Vec::len) == Some(skills), "not every skill was read");
        let findings = report["counts"]
            .as_object()
            .into_iter()
            .flat_map(|counts| counts.values())
            .filter_map(Value::as_u64);
        rows.push((skills, seconds, findings.sum()));
    }
    Ok(Audits(rows))
}

impl fmt::Display for Audits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nAn audit of skills with {DIRECTIVES} directives each:")?;
        self.0.iter().try_for_each(|(skills, seconds, findings)| {
            writeln!(f, "- {skills} take {seconds:.2} s, and have {findings} findings")
        })
    }
}
