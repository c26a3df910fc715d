//! Making a finding. All of its text goes through the mask here.

use std::sync::LazyLock;

use regex::Regex;
use stoa_core::audit::{Confidence, Finding, FindingCategory, Location, Severity};
use stoa_core::text::shorten;

use crate::sources::Source;

const MAX_PASSAGE_CHARS: usize = 500;
const MAX_LOCATIONS: usize = 50;

pub struct Place<'a> {
    pub source: &'a Source,
    pub line: usize,
    pub text: String,
}

pub fn finding(
    category: FindingCategory,
    (severity, confidence): (Severity, Confidence),
    message: String,
    fix: String,
    places: &[&Place<'_>],
) -> Finding {
    let location = |place: &&Place<'_>| Location {
        path: place.source.path.clone(),
        line: place.line,
        text: shorten(&masked(&place.text), MAX_PASSAGE_CHARS).into_owned(),
        kind: place.source.kind,
        id: place.source.id.clone(),
    };
    let (message, locations) =
        (masked(&message), Vec::from_iter(places.iter().take(MAX_LOCATIONS).map(location)));
    // FNV-1a, which is the same in every release. Lines are left out, so that an edit above changes nothing.
    let parts = locations
        .iter()
        .flat_map(|it| [&it.path, &it.text])
        .chain([&message])
        .flat_map(|part| part.bytes().chain([0]));
    let hash = parts
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    Finding {
        id: format!("{hash:016x}"),
        category,
        severity,
        confidence,
        message,
        locations,
        fix: masked(&fix),
        dismissed: false,
    }
}

/// The gravest first, and each once.
pub fn put_in_order(findings: &mut Vec<Finding>) {
    let places = |it: &Finding| Vec::from_iter(it.locations.iter().map(|at| (at.path.clone(), at.line)));
    let subject = |it: &Finding| if it.locations.len() == 1 { it.message.clone() } else { String::new() };
    findings.sort_by_cached_key(|it| (it.category, places(it), subject(it), it.severity));
    findings.dedup_by_key(|it| (it.category, places(it), subject(it)));
    findings.sort_by_key(|it| it.severity);
}

fn masked(text: &str) -> String {
    #[allow(clippy::expect_used, reason = "the pattern is a constant")]
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x)
            (?<named> (?i: (?:key|token|secret|password|passwd|pwd|credential)s? ["'`]? \s* [:=] \s* ["'`]? ) ) [^\s"'`]{4,}
          | (?<told> (?i: bearer | password (?:\ is)? | token (?:\ is)? | key (?:\ is)? | secret (?:\ is)? ) \ ["'`]? ) [^\s"'`]* [0-9] [^\s"'`]* [^\s"'`.,;]
          | (?<address> ://[^\s:/@]+: ) [^\s@]+
          | \b (?: sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox[a-z]|hf|npm|stoa ) [-_] [\w-]{12,}
          | \b (?: AKIA | ASIA | AIza | eyJ ) [\w.-]{12,}
          | \b [A-Za-z0-9+_]{32,} ={0,2}"#;
        Regex::new(pattern).expect("a wrong pattern")
    });
    SECRET.replace_all(text, "$named$told$address[hidden]").into_owned()
}
