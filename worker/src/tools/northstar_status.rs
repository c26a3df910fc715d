use serde::Deserialize;
use serde_json::{Value, json};
use stoa_audit::output;
use stoa_core::tools::{Need, Toolset};
use stoa_store::audits;

use super::{Context, Effect, Output, Tool, ToolError};

pub struct NorthstarStatus;

#[derive(Deserialize)]
pub struct Arguments {
    include_last_audit: Option<bool>,
}

impl Tool for NorthstarStatus {
    const NAME: &'static str = "northstar_status";
    const TOOLSET: Toolset = Toolset::Northstar;
    const NEED: Need = Need::Northstar;
    const DESCRIPTION: &'static str = "Say when your instructions were last audited, and what was found.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({ "type": "object", "properties": { "include_last_audit": { "type": "boolean" } } })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { include_last_audit }: Arguments,
    ) -> Result<Output, ToolError> {
        let audit =
            audits::get(context.store(), context.claim.workspace_id, context.claim.profile.id).await?;
        let Some((report, at)) = audit.report.zip(audit.finished_at) else {
            return Ok(Output::text(
                "This profile has not been audited in this workspace. northstar_audit does that.".to_owned(),
            ));
        };
        let body =
            if include_last_audit == Some(true) { output::text(&report) } else { output::totals(&report) };
        Ok(Output::text(format!(
            "The last audit, of scope {}, ended at {} UTC.\n{body}",
            report.scope,
            at.format("%Y-%m-%d %H:%M")
        )))
    }
}
