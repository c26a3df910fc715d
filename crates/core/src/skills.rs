//! Skills: folders with a `SKILL.md`, read as leniently as the format's guide advises.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;
use crate::names::slug;
use crate::text::{decode, shorten, storable};

pub const MAIN_FILE: &str = "SKILL.md";
pub const MAX_FILE_BYTES: usize = 10_000_000;
pub const MAX_SKILL_BYTES: i64 = 50_000_000;
pub const MAX_FILES: i64 = 1_000;
const MAX_MAIN_CHARS: usize = 100_000;
const MAX_DESCRIPTION_CHARS: usize = 1_024;
const MAX_PATH_BYTES: usize = 255;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Skill {
    pub id: Uuid,
    pub scope: Scope,
    /// `/name` runs it. In a chat, one of the chat's own scope hides the team's of the same name.
    pub name: String,
    pub description: String,
    pub category: Option<String>,
    /// Raised by a change to any of its files.
    pub version: i32,
    /// Who made the last change, or for whom the agent did.
    pub author_id: Option<Uuid>,
    pub by_agent: bool,
    /// Null for one that was written here.
    pub origin: Option<SkillOrigin>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

named_enum! {
    /// A plugin's skill is changed only through its plugin.
    pub enum SkillOriginKind { Registry, Upload, Plugin }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SkillOrigin {
    pub kind: SkillOriginKind,
    /// The registry's address, the upload's name, or the plugin's.
    pub source: String,
    /// These three are the registry's.
    pub owner: Option<String>,
    pub slug: Option<String>,
    pub version: Option<String>,
}

impl Skill {
    /// The plugin that it belongs to.
    pub fn plugin(&self) -> Option<&str> {
        self.origin.as_ref().filter(|it| it.kind == SkillOriginKind::Plugin).map(|it| it.source.as_str())
    }
}

impl SkillOrigin {
    pub fn new(kind: SkillOriginKind, source: &str) -> Self {
        Self { kind, source: source.into(), owner: None, slug: None, version: None }
    }
}

/// Contents by path.
pub type Files = BTreeMap<String, Vec<u8>>;
/// Each file's SHA-256 in hex, by path.
pub type Hashes = BTreeMap<String, String>;

/// A whole skill, checked and ready to be stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Package {
    pub name: String,
    pub description: String,
    pub category: Option<String>,
    /// With its `SKILL.md`.
    pub files: Files,
}

/// A stored skill, with all that a plan compares.
pub struct Installed {
    pub skill: Skill,
    pub files: Files,
    /// As it was installed, if it was.
    pub hashes: Option<Hashes>,
}

/// What the store is to make of one skill. It is refused unless the skill still has `version`.
pub struct SkillWrite {
    pub id: Uuid,
    /// `None` for a new one.
    pub version: Option<i32>,
    /// `None` deletes it.
    pub wanted: Option<(Package, SkillOrigin)>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SkillFile {
    pub path: String,
    pub bytes: i32,
}

/// A `SKILL.md`, with what its front matter says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    pub name: String,
    pub description: String,
    /// Without a byte order mark, and with plain line ends.
    pub text: String,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

impl Document {
    /// Like [`Self::parse`], from a file.
    pub fn read(bytes: &[u8], default_name: Option<&str>) -> Result<Self, String> {
        match decode(bytes) {
            text if text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(bytes).is_err() => {
                Err("must be saved as UTF-8".into())
            }
            text => Self::parse(&storable(text.into_owned()), default_name),
        }
    }

    /// `default_name` serves if the front matter has none. The error completes "SKILL.md …".
    pub fn parse(typed: &str, default_name: Option<&str>) -> Result<Self, String> {
        if typed.chars().count() > MAX_MAIN_CHARS {
            return Err(format!(
                "may have at most {MAX_MAIN_CHARS} characters. Move the rest to other files"
            ));
        }
        let text =
            typed.trim_start_matches('\u{feff}').trim_start().replace("\r\n", "\n").replace('\r', "\n");
        let (front, _) = split(&text)
            .ok_or("must begin with front matter: a name and a description between two lines of ---")?;
        let parsed = serde_saphyr::from_str::<FrontMatter>(front).unwrap_or_default();
        let name = parsed.name.or_else(|| Some(plain_value(front, "name")?.split(" #").next()?.to_owned()));
        let description = parsed.description.or_else(|| plain_value(front, "description"));
        let name = name.as_deref().or(default_name).ok_or("must have a name in its front matter")?;
        let name = slug(name).map_err(|complaint| format!("has a name that {complaint}"))?;
        let words = description.unwrap_or_default().replace(char::is_control, " ");
        match words.split_whitespace().collect::<Vec<_>>().join(" ") {
            description if description.is_empty() => {
                Err("must have a description in its front matter, which tells the agent when to use it"
                    .into())
            }
            description => Ok(Self {
                name,
                description: shorten(&description, MAX_DESCRIPTION_CHARS).into_owned(),
                text,
            }),
        }
    }
}

/// The instructions, without the front matter.
pub fn body(text: &str) -> &str {
    split(text).map_or(text, |(_, body)| body).trim()
}

/// The text with this description in its front matter, which is begun if it has none.
pub fn described(text: &str, description: &str) -> String {
    let text = text.trim_start().replace("\r\n", "\n");
    let (front, body) = split(&text).unwrap_or(("", &text));
    let others = String::from_iter(front.split_inclusive('\n').filter(|it| !it.starts_with("description:")));
    format!("---\n{others}description: {}\n---\n{body}", serde_json::Value::from(description))
}

fn split(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[start..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// For front matter that is not YAML, most often because of a colon in the description.
fn plain_value(front: &str, key: &str) -> Option<String> {
    let mut lines = front.lines();
    let first = lines
        .find_map(|line| line.split_once(':').filter(|(name, _)| name.trim_end().eq_ignore_ascii_case(key)))?
        .1
        .trim();
    let first = if matches!(first.trim_end_matches(['-', '+']), ">" | "|") { "" } else { first };
    let is_key =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let rest = lines
        .take_while(|line| {
            !line.starts_with('#') && !line.split_once(':').is_some_and(|(name, _)| is_key(name))
        })
        .map(str::trim);
    let value = std::iter::once(first).chain(rest).collect::<Vec<_>>().join(" ");
    let value = value.trim();
    let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    Some(unquoted.unwrap_or(value).to_owned()).filter(|value| !value.is_empty())
}

/// A file's path in its skill. The error completes "The path …".
pub fn check_path(typed: &str) -> Result<String, String> {
    let parts: Vec<&str> =
        typed.trim().split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() || parts.contains(&"..") || typed.trim().starts_with(['/', '\\']) {
        return Err("must lie inside the skill, as scripts/run.sh does".into());
    }
    match parts.join("/") {
        path if path.len() > MAX_PATH_BYTES || path.contains(char::is_control) => {
            Err(format!("must be one line of at most {MAX_PATH_BYTES} bytes"))
        }
        path if path.eq_ignore_ascii_case(MAIN_FILE) => Ok(MAIN_FILE.into()),
        path => Ok(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn head(text: &str) -> Result<(String, String), String> {
        Document::parse(text, Some("folder")).map(|it| (it.name, it.description))
    }

    #[test]
    fn any_file_is_refused_or_reads_the_same_once_it_is_stored() {
        let samples = [
            "---\nname: pdf\ndescription: Use when: a PDF is given\nmetadata: {tags: [a, &b c, *b]}\n---\nBody",
            "\u{feff}---\r\nname: 'PDF tools' # note\r\ndescription: >-\r\n  Two\r\n  lines\r\n...\r\n",
        ];
        for text in stoa_testkit::mangled(&samples, 1_000) {
            if let Ok(read) = Document::read(text.as_bytes(), Some("folder")) {
                assert!(!read.text.contains('\0') && !read.description.contains('\n'), "{text:?}");
                assert_eq!(Document::read(read.text.as_bytes(), Some("folder")), Ok(read), "{text:?}");
            }
        }
    }

    #[test]
    fn front_matter_reads_the_same_however_it_was_saved() {
        for text in [
            "---\nname: pdf\ndescription: \"Use when: a PDF is given\"\n---\nBody",
            "\u{feff}---\r\nname: pdf\r\ndescription: 'Use when: a PDF is given'\r\n---\r\nBody",
            "\n--- \nname: PDF\ndescription: Use when: a PDF is given\n---",
            "---\nname: pdf\ndescription: Use when: a PDF\n  is given\nversion: 1\n---\n",
            "---\nName: pdf # short\nDescription: Use when: a PDF\nis given\nversion: 1\n---\n",
            "---\nmetadata:\n  name: other\n  x: [1, {a: no}]\nname: pdf\ndescription: >-\n  Use when:\n  a PDF is given\n---\n",
        ] {
            assert_eq!(head(text), Ok(("pdf".into(), "Use when: a PDF is given".into())), "{text}");
        }
        assert_eq!(head("---\ndescription: no\n---\n"), Ok(("folder".into(), "no".into())));
    }

    #[test]
    fn a_refusal_names_its_cause() {
        assert!(head("# Title").unwrap_err().contains("front matter"));
        assert!(head("---\nname: a\ndescription: b\n").unwrap_err().contains("two lines"));
        assert!(head("---\nname: a\n---\n").unwrap_err().contains("description"));
    }

    #[test]
    fn a_path_stays_inside_its_skill() {
        assert_eq!(check_path("./scripts\\run.sh").as_deref(), Ok("scripts/run.sh"));
        assert_eq!(check_path("skill.md").as_deref(), Ok(MAIN_FILE));
        for refused in ["", ".", "../a", "a/../../b", "/etc/passwd", "a\nb"] {
            assert!(check_path(refused).is_err(), "{refused}");
        }
    }
}
