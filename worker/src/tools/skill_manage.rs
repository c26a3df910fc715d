use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::approvals::Rule;
use stoa_core::names::slug;
use stoa_core::skills::{Document, MAIN_FILE, MAX_FILE_BYTES, Skill, check_path};
use stoa_core::text::{shorten, storable};
use stoa_core::tools::Toolset;
use stoa_store::profiles;
use stoa_store::runs::edits;
use stoa_store::skills::{self, Change, Edit};

use super::edit::diff;
use super::patch::replace;
use super::{Concern, Context, Effect, Output, Tool, ToolError};

const MAX_CATEGORY_CHARS: usize = 100;

pub struct SkillManage;

#[derive(Deserialize)]
pub struct Arguments {
    action: Action,
    name: String,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    category: Option<String>,
    file_path: Option<String>,
    file_content: Option<String>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Patch,
    Edit,
    Delete,
    WriteFile,
    RemoveFile,
}

impl Tool for SkillManage {
    const NAME: &'static str = "skill_manage";
    const TOOLSET: Toolset = Toolset::Skills;
    const DESCRIPTION: &'static str = "Save a procedure that is worth repeating as a skill, or mend one. content is a whole \
        SKILL.md: YAML front matter with name and description, then Markdown. patch changes SKILL.md, or file_path.";
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        let text = json!({ "type": "string" });
        json!({
            "type": "object",
            "properties": {
                "action": { "type": "string", "enum": ["create", "patch", "edit", "delete", "write_file", "remove_file"] },
                "name": text, "content": text, "old_string": text, "new_string": text, "category": text,
                "file_path": text, "file_content": text,
            },
            "required": ["action", "name"],
        })
    }

    fn concern(it: Arguments) -> Option<Concern> {
        let path = format!("{}/{}", it.name, it.file_path.as_deref().unwrap_or(MAIN_FILE));
        let concern = match it.action {
            Action::Patch => Concern::of_replacement(&path, &it.old_string?, &it.new_string?),
            Action::Create | Action::Edit => Concern::new(it.content?, None),
            Action::WriteFile => Concern::new(it.file_content.or(it.content)?, None),
            Action::RemoveFile => Concern::new(format!("Remove {path}"), None),
            Action::Delete => Concern {
                rules: vec![Rule {
                    id: "delete_skill".into(),
                    description: "delete skills, with their files".into(),
                }],
                ..Concern::new(format!("Delete the skill {}", it.name), None)
            },
        };
        Some(Concern { path: Some(path), ..concern })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let Arguments {
            action,
            name,
            content,
            old_string,
            new_string,
            replace_all,
            category,
            file_path,
            file_content,
        } = arguments;
        let category = category.map(|it| storable(shorten(it.trim(), MAX_CATEGORY_CHARS).replace('\n', " ")));
        let category = category.filter(|category| !category.is_empty());
        let path = file_path.filter(|it| !it.trim().is_empty()).map(|it| check_path(&it)).transpose();
        let path = path.map_err(|complaint| format!("file_path {complaint}."))?;
        let needed = |what: &str| ToolError(format!("{what} is needed for this action."));
        if action == Action::Create {
            let name = slug(&name).map_err(|complaint| format!("name {complaint}."))?;
            let document = document(&content.ok_or_else(|| needed("content"))?, &name)?;
            let diff = diff(MAIN_FILE, b"", document.text.as_bytes());
            let change = Change::create(context.claim.scope, document, category);
            let profile = profiles::get(context.store(), context.claim.profile.id).await?;
            let is_hidden = profile.and_then(|it| it.skills).is_some_and(|listed| !listed.contains(&name));
            let caveat = if is_hidden {
                " You cannot use or change it until a person adds it to your profile's skills."
            } else {
                ""
            };
            return Ok(Output {
                diff,
                ..Output::stored(edits::Edit::Skill(change), format!("Created the skill {name}.{caveat}"))
            });
        }

        let skill = context.skill(&name).await?;
        if skill.scope != context.claim.scope {
            return Err("That skill is the team's, which only admins change. Create one of the same name to use here.".into());
        }
        let path = match (action, path) {
            (Action::Delete, _) => return Ok(changed(&skill, Edit::Delete, "Deleted", None)),
            (Action::Edit | Action::Patch, None) => MAIN_FILE.to_owned(),
            (_, path) => path.ok_or_else(|| needed("file_path"))?,
        };
        let before = skills::read(context.store(), skill.id, &path).await?;
        let missing = || format!("The skill has no file {path:?}.");
        let after = match action {
            Action::RemoveFile if path == MAIN_FILE => {
                return Err("SKILL.md cannot be removed. Delete the skill instead.".into());
            }
            Action::RemoveFile => before.as_ref().map(|_| None).ok_or_else(missing)?,
            Action::Patch => {
                let (old, new) =
                    old_string.zip(new_string).ok_or_else(|| needed("old_string and new_string"))?;
                Some(replace(before.as_ref().ok_or_else(missing)?, &old, &new, replace_all == Some(true))?.0)
            }
            Action::WriteFile => {
                Some(file_content.or(content).ok_or_else(|| needed("file_content"))?.into_bytes())
            }
            _ => Some(content.ok_or_else(|| needed("content"))?.into_bytes()),
        };
        let diff = diff(&path, &before.unwrap_or_default(), after.as_deref().unwrap_or_default());
        let edit = match after {
            Some(after) if after.len() > MAX_FILE_BYTES => {
                return Err(format!("A file may have {MAX_FILE_BYTES} bytes.").into());
            }
            Some(after) if path == MAIN_FILE => Edit::Update {
                document: Some(document(&String::from_utf8_lossy(&after), &skill.name)?),
                category: category.map(Some),
            },
            content => Edit::File { path, content },
        };
        Ok(changed(&skill, edit, "Updated", diff))
    }
}

fn changed(skill: &Skill, edit: Edit, verb: &str, diff: Option<String>) -> Output {
    let change = Change::of(skill, Some(skill.version), edit);
    Output { diff, ..Output::stored(edits::Edit::Skill(change), format!("{verb} the skill {}.", skill.name)) }
}

/// The call's name counts, whatever the front matter says.
fn document(content: &str, name: &str) -> Result<Document, ToolError> {
    let parsed = Document::parse(&storable(content.to_owned()), Some(name));
    Ok(Document {
        name: name.to_owned(),
        ..parsed.map_err(|complaint| format!("Not saved: SKILL.md {complaint}."))?
    })
}
