use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::context::shortened;
use stoa_core::messages::{Message, MessageRole, Origin, ToolOutcome};
use stoa_core::runs::RunStatus;
use stoa_core::sessions::title_from;
use stoa_core::subagents::Subagent;
use stoa_core::text::storable;
use stoa_core::tools::Toolset;
use stoa_store::runs::parking::{Task, Wait};
use stoa_store::{messages, subagents};

use super::{Context, Effect, Output, Tool, ToolError};

pub struct DelegateTask;

#[derive(Deserialize)]
pub struct Arguments {
    #[serde(flatten)]
    single: Brief,
    tasks: Option<Vec<Brief>>,
}

#[derive(Deserialize)]
struct Brief {
    goal: Option<String>,
    context: Option<String>,
}

impl Tool for DelegateTask {
    const NAME: &'static str = "delegate_task";
    const TOOLSET: Toolset = Toolset::Delegation;
    const DESCRIPTION: &'static str = "Hand a goal to a subagent, or several tasks to as many side by side, and wait for their \
        reports. They have your tools and workspace, and know only what you tell them.";
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        let brief = json!({ "goal": { "type": "string" }, "context": { "type": "string" } });
        let mut properties = brief.clone();
        properties["tasks"] = json!({ "type": "array", "items": { "type": "object", "properties": brief, "required": ["goal"] } });
        json!({ "type": "object", "properties": properties })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { single, tasks }: Arguments,
    ) -> Result<Output, ToolError> {
        let (run_id, settings) = (context.claim.lease.run_id, &context.worker.settings);
        let look_up = || subagents::of_call(context.store(), run_id, context.reply_id, &context.call.id);
        let finished = context.hold.persist(look_up).await?;
        if !finished.is_empty() {
            return report(&context, &finished).await;
        }
        if context.claim.depth >= settings.subagent_depth {
            return Err("A subagent at this depth cannot delegate. Do the work yourself.".into());
        }
        let shared = single.context.clone();
        let briefs = tasks
            .filter(|tasks| !tasks.is_empty())
            .unwrap_or_else(|| vec![Brief { context: None, ..single }]);
        let left = i64::from(settings.subagents_per_run) - subagents::count(context.store(), run_id).await?;
        if briefs.len() as i64 > left {
            let limit = settings.subagents_per_run;
            return Err(format!(
                "None was started: a turn may have {limit} subagents, and {} are left.",
                left.max(0)
            )
            .into());
        }
        let task = |Brief { goal, context }| {
            let goal = storable(goal.unwrap_or_default());
            let title = title_from(&goal).ok_or("None was started: each task needs a goal.")?;
            let known = [shared.as_deref(), context.as_deref()]
                .into_iter()
                .flatten()
                .filter(|it| !it.trim().is_empty());
            let text = known.fold(goal, |text, more| format!("{text}\n\n{more}"));
            Ok(Task { title, brief: Message::automatic(Origin::Delegation, storable(text)) })
        };
        Ok(Output::waiting(Wait::Subagents(briefs.into_iter().map(task).collect::<Result<_, ToolError>>()?)))
    }
}

async fn report(context: &Context, finished: &[Subagent]) -> Result<Output, ToolError> {
    let mut reports = Vec::new();
    for (subagent, number) in finished.iter().zip(1..) {
        let last = context
            .hold
            .persist(|| messages::before(context.store(), subagent.session_id, i32::MAX, 1))
            .await?;
        let said =
            last.first().filter(|last| last.role == MessageRole::Assistant).map_or("", |last| &last.text);
        let status = match subagent.status {
            RunStatus::Succeeded => "done".to_owned(),
            RunStatus::Cancelled => "stopped by a person".to_owned(),
            _ => format!("failed: {}", subagent.error.as_deref().unwrap_or_default()),
        };
        // Each gets its share, so that a long report does not push another out.
        let said = shortened(said, context.output_budget * 4 / 5 / finished.len());
        reports.push(format!("## Subagent {number} ({status})\n{said}").trim_end().to_owned());
    }
    let is_any_done = finished.iter().any(|it| it.status == RunStatus::Succeeded);
    let outcome = if is_any_done { ToolOutcome::Succeeded } else { ToolOutcome::Failed };
    Ok(Output { outcome, ..Output::text(reports.join("\n\n")) })
}
