use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::audit::AuditScope;
use stoa_core::tools::{Need, Toolset};
use stoa_store::{Error, audits, workspaces};

use super::{Context, Effect, Output, Tool, ToolError};

pub struct NorthstarAudit;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Format {
    Text,
    Json,
}

#[derive(Deserialize)]
pub struct Arguments {
    scope: Option<AuditScope>,
    output_format: Option<Format>,
}

impl Tool for NorthstarAudit {
    const NAME: &'static str = "northstar_audit";
    const TOOLSET: Toolset = Toolset::Northstar;
    const NEED: Need = Need::Northstar;
    const DESCRIPTION: &'static str = "Check your persona, memory, instruction files and skills for contradictions, duplicates and stale references.";
    // It stores its report, which doing it again only replaces.
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({ "type": "object", "properties": {
            "scope": { "type": "string", "enum": ["full", "home", "project", "skills"] },
            "output_format": { "type": "string", "enum": ["text", "json"] },
        } })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { scope, output_format }: Arguments,
    ) -> Result<Output, ToolError> {
        let (store, profile_id) = (context.store(), context.claim.profile.id);
        let audited = async {
            let workspace = workspaces::get(store, context.claim.workspace_id)
                .await?
                .ok_or(Error::Missing("workspace"))?;
            let order =
                audits::ask(store, &workspace, profile_id, scope.unwrap_or_default(), crate::audits::LEASE)
                    .await?;
            crate::audits::make(&context.worker, &order).await?;
            let audit = audits::get(store, workspace.id, profile_id).await?;
            match (audit.error, audit.report) {
                (None, Some(report)) if output_format == Some(Format::Json) => {
                    Ok(Output::text(json!(report).to_string()))
                }
                (None, Some(report)) => Ok(Output::text(stoa_audit::output::text(&report))),
                (error, _) => Err(error
                    .unwrap_or_else(|| "Another audit has taken its place. See northstar_status.".into())
                    .into()),
            }
        };
        context.unless_interrupted(audited).await
    }
}
