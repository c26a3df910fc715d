//! What labelled cases do not cover: masks, ids, repertoires and advice. `tests/cases.rs` has those.

use stoa_core::audit::{AuditReport, AuditScope, FindingCategory, Severity};

use crate::sources::{Source, Tree, kind_of};
use crate::{Repertoire, Subject, audit, output};

fn report(files: &[(&str, &str)], repertoire: Option<Repertoire>) -> AuditReport {
    let paths = Vec::from_iter(files.iter().map(|(path, _)| path.to_string()));
    let exists = |path: &str| paths.iter().any(|it| it.starts_with(path));
    let sources = files.iter().filter_map(|(path, text)| {
        Some(Source::new(path.to_string(), kind_of(path, AuditScope::Full)?, text))
    });
    audit(Subject {
        scope: AuditScope::Full,
        sources: sources.collect(),
        tree: &Tree::new(&paths, &exists),
        repertoire,
        skipped: Vec::new(),
    })
}

fn clash(first: (&str, &str), second: (&str, &str)) -> Option<Severity> {
    let findings = report(&[first, second], None).findings;
    findings
        .iter()
        .find(|finding| finding.category == FindingCategory::Contradiction)
        .map(|finding| finding.severity)
}

#[test]
fn a_directive_needs_enough_words_to_be_opposed() {
    for (one, other, expected) in [
        ("Do not reconcile the ledger.", "Reconcile the ledger daily.", Some(Severity::Error)),
        ("Never guess.", "Always guess.", Some(Severity::Error)),
        ("Do NOT edit.", "Edit the skill.", None),
        ("Fix code, not test.", "Test the retrieval.", None),
        ("Don't look at it.", "Look at the spec.", None),
        ("You skipped TDD.", "Start with TDD.", None),
        ("No need to re-review.", "Run one scoped re-review of the fixes.", None),
    ] {
        assert_eq!(clash(("AGENTS.md", one), ("CLAUDE.md", other)), expected, "{one}");
    }
}

#[test]
fn rules_clash_only_where_one_agent_is_under_both() {
    let (yes, no) = ("Always squash commits.", "Never squash commits.");
    for (first, second, meets) in [
        ("AGENTS.md", "a/AGENTS.md", true),
        ("a/AGENTS.md", "b/AGENTS.md", false),
        ("SOUL.md", "profiles/work/SOUL.md", false),
    ] {
        assert_eq!(clash((first, yes), (second, no)).is_some(), meets, "{second}");
    }
}

#[test]
fn a_moved_file_is_suggested() {
    let found =
        report(&[("AGENTS.md", "Run scripts/release.sh first."), ("tools/release.sh", "")], None).findings;
    assert_eq!(found[0].fix, "It may be tools/release.sh now.");
}

#[test]
fn secrets_are_masked_in_every_output() {
    for secret in [
        "API_KEY=hush1234",
        "sk-hush1234567890abcd",
        "postgres://me:hush@db.invalid",
        "the password hush1234",
        "Bearer hush.1234",
    ] {
        let line = format!("Always sign in to the portal with {secret} each morning.");
        let found = report(&[("AGENTS.md", &line), ("CLAUDE.md", &line)], None);
        let printed = format!("{} {}", output::text(&found), output::sarif(&found));
        assert!(
            found.findings.len() == 1 && !printed.contains("hush") && printed.contains("[hidden]"),
            "{printed}"
        );
    }
}

#[test]
fn a_findings_id_follows_its_text_and_not_its_line() {
    let id = |text| {
        report(&[("AGENTS.md", text), ("CLAUDE.md", "Never use lodash.")], None).findings[0].id.clone()
    };
    assert_eq!(id("Use lodash."), id("# Style\n\nUse lodash."));
    assert_ne!(id("Use lodash."), id("Always use lodash."));
}

#[test]
fn only_what_the_profile_lacks_is_missing() {
    let set = |name: &str| [name.to_owned()].into();
    let has = Repertoire {
        tools: set("read_file"),
        tools_off: set("web_search"),
        skills: set("pdf"),
        models: set("openai/gpt-5"),
    };
    let text = "Call the read_file tool. Call web_search. Load the `pdf` skill. Load the `docx` skill. Use gpt-5. Use gpt-4o. \
                Never use the `old` tool. Set user_id.";
    let messages =
        report(&[("AGENTS.md", text)], Some(has)).findings.into_iter().map(|finding| finding.message);
    assert_eq!(
        Vec::from_iter(messages),
        [
            "The tool web_search is switched off.",
            "This profile has no skill docx.",
            "The team has no model gpt-4o."
        ]
    );
}

#[test]
fn advice_is_short_and_says_nothing_of_notes() {
    let many: String = (0..200).map(|number| format!("- Read docs/page{number}.md first.\n")).collect();
    let advice = output::advice(&report(&[("AGENTS.md", &many)], None));
    assert!((1_500..=output::MAX_ADVICE_CHARS).contains(&advice.chars().count()));
    let twice = "Run the linter before each commit.";
    assert_eq!(output::advice(&report(&[("AGENTS.md", twice), ("CLAUDE.md", twice)], None)), "");
}

#[test]
fn any_text_gives_findings_that_point_into_it_and_the_same_with_other_line_ends() {
    let samples = [
        "# Git\n\n- Never push to main without asking, unless it's a fix; use pnpm, not npm.\n- Keep lines under 100 characters.\n",
        "Do not:\n1. **Squash** commits in production\n2. Edit docs/guide.md or `a/b.rs`\n\n| Tool | Use |\n|---|---|\n| Indent | 2 spaces |",
        "---\nglobs: '*.ts'\n---\nWhen testing, always push to main. You may use npm (e.g. v1.2). API_KEY=sk-abcdefghijklmnopqrstuvwx",
    ];
    for text in stoa_testkit::mangled(&samples, 300).map(|text| text.replace('\r', "")) {
        let places = |text: &str| {
            let findings = report(&[("AGENTS.md", text), ("CLAUDE.md", samples[0])], None).findings;
            Vec::from_iter(findings.into_iter().flat_map(|it| it.locations).map(|it| (it.path, it.line)))
        };
        let found = places(&text);
        let lines = 1..=text.lines().count();
        assert!(found.iter().all(|(path, line)| path != "AGENTS.md" || lines.contains(line)), "{text:?}");
        assert_eq!(places(&text.replace('\n', "\r\n")), found, "{text:?}");
    }
}
