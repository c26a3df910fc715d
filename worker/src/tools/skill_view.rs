use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::skills::{MAIN_FILE, Skill, body, check_path};
use stoa_core::text::{decode, is_binary};
use stoa_core::tools::Toolset;
use stoa_store::{Store, skills};
use uuid::Uuid;

use super::output::page_of;
use super::{Context, Effect, Output, Tool, ToolError};

const MAX_FILES_NAMED: usize = 100;

pub struct SkillView;

#[derive(Deserialize)]
pub struct Arguments {
    name: String,
    file_path: Option<String>,
    offset: Option<usize>,
}

impl Tool for SkillView {
    const NAME: &'static str = "skill_view";
    const TOOLSET: Toolset = Toolset::Skills;
    const DESCRIPTION: &'static str = "Load a skill's instructions, or one of its files.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": { "name": { "type": "string" }, "file_path": { "type": "string" }, "offset": { "type": "integer" } },
            "required": ["name"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { name, file_path, offset }: Arguments,
    ) -> Result<Output, ToolError> {
        let skill = context.skill(&name).await?;
        let page =
            |text: &str| Output::text(page_of(text, offset.unwrap_or(0), context.output_budget * 9 / 10));
        let Some(path) = file_path.filter(|path| !path.trim().is_empty()) else {
            return Ok(page(&instructions(context.store(), &skill, context.claim.session_id).await?));
        };
        let path = check_path(&path).map_err(|complaint| format!("file_path {complaint}."))?;
        let bytes = skills::read(context.store(), skill.id, &path).await?;
        let bytes = bytes.ok_or_else(|| format!("The skill {} has no file {path:?}.", skill.name))?;
        match decode(&bytes) {
            text if is_binary(&text) => {
                Err(format!("{path:?} is not text. Commands find it in $SKILLS/{}.", skill.name).into())
            }
            text => Ok(page(&text)),
        }
    }
}

/// Its `SKILL.md` as the model gets it, and the names of its other files.
pub async fn instructions(store: &Store, skill: &Skill, session_id: Uuid) -> stoa_store::Result<String> {
    let (name, folder) = (&skill.name, format!("$SKILLS/{}", skill.name));
    let text = body(&skills::instructions(store, skill.id).await?)
        .replace("${HERMES_SKILL_DIR}", &folder)
        .replace("${CLAUDE_SKILL_DIR}", &folder)
        .replace("{baseDir}", &folder)
        .replace("${HERMES_SESSION_ID}", &session_id.to_string());
    let paths: Vec<String> = skills::files(store, skill.id)
        .await?
        .into_iter()
        .map(|it| it.path)
        .filter(|it| it != MAIN_FILE)
        .collect();
    let files = match paths.len() {
        0 => String::new(),
        count => format!(
            "\n\n[Read its files with skill_view. Commands find them, read-only, in {folder}: {}{}]",
            paths[..count.min(MAX_FILES_NAMED)].join(", "),
            if count > MAX_FILES_NAMED { ", …" } else { "" }
        ),
    };
    Ok(format!("{HEADING}{name}\n\n{text}{files}"))
}

/// A summary finds the skills that are in use by this.
pub const HEADING: &str = "# Skill: ";
