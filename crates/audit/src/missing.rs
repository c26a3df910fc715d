//! Tools, skills and models that instructions name, and that the profile does not have.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use stoa_core::audit::{Confidence, Finding, FindingCategory, Severity};

use crate::findings::{Place, finding};
use crate::passages::Passage;

/// Hermes' tools that Stoa lacks. Skills that were written for it name them without saying that they are tools.
const FAMILIES: [&str; 6] =
    ["browser_", "image_generate", "text_to_speech", "send_message", "mixture_of_agents", "mcp_"];

#[derive(Default)]
pub struct Repertoire {
    pub tools: BTreeSet<String>,
    /// Those that Stoa has, and that the profile has switched off.
    pub tools_off: BTreeSet<String>,
    pub skills: BTreeSet<String>,
    pub models: BTreeSet<String>,
}

#[allow(clippy::expect_used, reason = "the patterns are constants")]
static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"`([a-z][a-z0-9_]*)` tool\b|\btool `([a-z][a-z0-9_]*)`|\b([a-z]+(?:_[a-z0-9]+)+)\b(`? tool\b)?",
        r"`/?([a-z][a-z0-9_:-]*)` skill\b|\bskill `/?([a-z][a-z0-9_:-]*)`|\bthe ([a-z0-9]+(?:-[a-z0-9]+)+) skill\b",
        r"(?i)\b((?:gpt|claude|gemini|llama|qwen|mistral|deepseek|grok)(?:-?[a-z]+)*-?[0-9][a-z0-9.-]*[a-z0-9]|gpt-[0-9])\b",
    ]
    .map(|pattern| Regex::new(pattern).expect("a wrong pattern"))
});

impl Repertoire {
    pub(crate) fn missing_in(&self, passage: &Passage, place: &Place<'_>) -> Vec<Finding> {
        let (text, [tools, skills, models]) = (&place.text, &*PATTERNS);
        let lower = text.to_lowercase();
        if passage.is_in_table
            || ["never ", "not ", "n't ", "avoid ", "if ", "e.g", "example"]
                .iter()
                .any(|hedge| lower.contains(hedge))
        {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut report = |category, message: String, fix: &str| {
            found.push(finding(
                category,
                (Severity::Warning, Confidence::Medium),
                message,
                fix.into(),
                &[place],
            ));
        };
        let name_in = |captures: &regex::Captures<'_>| {
            captures.iter().skip(1).flatten().next().map(|it| it.as_str().to_owned())
        };
        for captures in tools.captures_iter(text) {
            let name = name_in(&captures).unwrap_or_default();
            let is_called_a_tool = captures.get(3).is_none() || captures.get(4).is_some();
            if self.tools_off.contains(&name) {
                report(
                    FindingCategory::MissingTool,
                    format!("The tool {name} is switched off."),
                    "Switch its toolset on, or reword this.",
                );
            } else if !self.tools.contains(&name)
                && (is_called_a_tool || FAMILIES.iter().any(|it| name.starts_with(it)))
            {
                report(
                    FindingCategory::MissingTool,
                    format!("This profile has no tool {name}."),
                    "Add an MCP server that has it, or name another.",
                );
            }
        }
        for name in skills.captures_iter(text).filter_map(|captures| name_in(&captures)) {
            if !self.skills.contains(name.rsplit(':').next().unwrap_or_default()) {
                report(
                    FindingCategory::MissingSkill,
                    format!("This profile has no skill {name}."),
                    "Add the skill, or name another.",
                );
            }
        }
        let is_a_choice = ["use ", "model", "switch ", "prefer "].iter().any(|word| lower.contains(word));
        for name in models.find_iter(&lower).map(|it| it.as_str()).filter(|_| is_a_choice) {
            if !self.models.iter().any(|model| model.to_lowercase().contains(name)) {
                report(
                    FindingCategory::MissingModel,
                    format!("The team has no model {name}."),
                    "Ask an admin to add it, or name another.",
                );
            }
        }
        found
    }
}
