use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::tools::Toolset;

use super::{Context, Effect, Output, Tool, ToolError};

pub struct SkillsList;

#[derive(Deserialize)]
pub struct Arguments {
    category: Option<String>,
}

impl Tool for SkillsList {
    const NAME: &'static str = "skills_list";
    const TOOLSET: Toolset = Toolset::Skills;
    const DESCRIPTION: &'static str = "List the skills that you can use.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({ "type": "object", "properties": { "category": { "type": "string" } } })
    }

    async fn run(&self, context: Context, Arguments { category }: Arguments) -> Result<Output, ToolError> {
        let wanted = category.unwrap_or_default().trim().to_lowercase();
        let mut lines = Vec::new();
        for skill in context.skills().await? {
            if wanted.is_empty()
                || skill.category.as_ref().is_some_and(|category| category.to_lowercase() == wanted)
            {
                let category = skill.category.map(|category| format!(" ({category})")).unwrap_or_default();
                lines.push(format!("{}{category}: {}", skill.name, skill.description));
            }
        }
        Ok(Output::text(if lines.is_empty() { "There are none.".into() } else { lines.join("\n") }))
    }
}
