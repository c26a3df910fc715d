//! The audit's score on labelled cases, and what must not change a finding. `cases/README.md` has the format.

#![allow(clippy::print_stdout, clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use stoa_audit::sources::{Source, Tree, kind_of};
use stoa_audit::{Subject, audit};
use stoa_core::audit::{AuditScope, Finding, FindingCategory, Severity};

#[derive(Clone, Deserialize)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    expect: Vec<Expected>,
}

#[derive(Clone, Debug, Deserialize)]
struct Expected {
    category: FindingCategory,
    severity: Option<Severity>,
    at: BTreeSet<(String, usize)>,
}

fn cases(path: &str) -> Vec<Case> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn findings(files: &BTreeMap<String, String>) -> Vec<Finding> {
    let paths = Vec::from_iter(files.keys().cloned());
    let exists = |path: &str| {
        paths
            .iter()
            .any(|it| it.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    };
    let sources = files
        .iter()
        .filter_map(|(path, text)| Some(Source::new(path.clone(), kind_of(path, AuditScope::Full)?, text)));
    let tree = &Tree::new(&paths, &exists);
    audit(Subject {
        scope: AuditScope::Full,
        sources: sources.collect(),
        tree,
        repertoire: None,
        skipped: Vec::new(),
    })
    .findings
}

/// The percentages of the expected findings that were found, and of the reports that were right.
fn score(path: &str) -> (usize, usize) {
    let (mut expected, mut found, mut reported) = (0, 0, 0);
    for Case { name, files, expect } in cases(path) {
        let mut reports = findings(&files);
        (expected, reported) = (expected + expect.len(), reported + reports.len());
        for wanted in expect {
            let is_it = |it: &Finding| {
                let at = BTreeSet::from_iter(it.locations.iter().map(|at| (at.path.clone(), at.line)));
                it.category == wanted.category
                    && at == wanted.at
                    && wanted.severity.is_none_or(|severity| severity == it.severity)
            };
            match reports.iter().position(is_it) {
                Some(place) => (found, _) = (found + 1, reports.remove(place)),
                None => println!(
                    "missed in {name}: {:?}",
                    Vec::from_iter(wanted.at.iter().map(|(path, line)| files[path].lines().nth(line - 1)))
                ),
            }
        }
        for Finding { severity, message, locations, .. } in reports {
            let places =
                Vec::from_iter(locations.iter().map(|at| format!("{}:{} {}", at.path, at.line, at.text)));
            println!("false {severity} in {name}: {message} {places:?}");
        }
    }
    println!("{path}: found {found} of {expected}, in {reported} reports");
    (100 * found / expected.max(1), 100 * found / reported.max(1))
}

#[test]
fn the_cases_that_it_was_tuned_on_hold() {
    let given = std::env::var("STOA_AUDIT_CASES").unwrap_or("cases/first.jsonl,cases/second.jsonl".into());
    let scores = Vec::from_iter(given.split(',').map(score));
    assert!(scores.iter().all(|(recall, precision)| *recall >= 90 && *precision >= 95), "{scores:?}");
}

#[test]
fn those_that_were_held_back_mostly_do() {
    let (recall, precision) = score("cases/held-back.jsonl");
    assert!(recall >= 80 && precision >= 90);
}

#[test]
fn the_way_that_a_file_was_saved_changes_nothing() {
    let wrap = |line: &str| match line.match_indices(' ').nth(3) {
        Some((at, _)) if line.starts_with("- ") && line[at + 1..].starts_with(char::is_alphabetic) => {
            format!("{}\n  {}", &line[..at], &line[at + 1..])
        }
        _ => line.into(),
    };
    let savings: [&dyn Fn(&str) -> String; 5] = [
        &|text| {
            format!(
                "\u{feff}{}",
                text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\n', "\r\n")
            )
        },
        &|text| text.replace("\n- ", "\n* "),
        &|text| text.replace("\n- ", "\n1) "),
        &|text| text.replace("\n- ", "\n• "),
        &|text| Vec::from_iter(text.lines().map(wrap)).join("\n"),
    ];
    let ids = |files: &BTreeMap<String, String>| {
        BTreeSet::from_iter(findings(files).into_iter().map(|finding| finding.id))
    };
    for (case, save) in cases("cases/first.jsonl").into_iter().zip(savings.iter().cycle()) {
        assert_eq!(
            ids(&case.files.iter().map(|(path, text)| (path.clone(), save(text))).collect()),
            ids(&case.files),
            "{}",
            case.name
        );
    }
}
