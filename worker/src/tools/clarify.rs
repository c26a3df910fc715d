use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::approvals::{ApprovalKind, ApprovalRequest, Decision};
use stoa_core::messages::ToolOutcome;
use stoa_core::text::storable;
use stoa_core::tools::{Need, Toolset};
use stoa_store::approvals;
use stoa_store::runs::parking::Wait;

use super::{Context, Effect, Output, Tool, ToolError};

const MAX_CHOICES: usize = 8;

pub struct Clarify;

#[derive(Deserialize)]
pub struct Arguments {
    question: String,
    choices: Option<Vec<String>>,
}

impl Tool for Clarify {
    const NAME: &'static str = "clarify";
    const TOOLSET: Toolset = Toolset::Planning;
    const NEED: Need = Need::TopSession;
    const DESCRIPTION: &'static str = "Ask the person one question, and wait for the answer. Use it when a wrong guess would \
        be costly, and not to ask leave for a command: that is asked for you.";
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": { "question": { "type": "string" }, "choices": { "type": "array", "items": { "type": "string" } } },
            "required": ["question"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { question, choices }: Arguments,
    ) -> Result<Output, ToolError> {
        let tidy = |text: String| Some(storable(text.trim().to_owned())).filter(|text| !text.is_empty());
        let choices: Vec<String> = choices.into_iter().flatten().filter_map(tidy).collect();
        if choices.len() > MAX_CHOICES {
            return Err(format!("A question may have {MAX_CHOICES} choices.").into());
        }
        let subject = tidy(question).ok_or("The question is empty.")?;
        if !context.claim.can_ask {
            return Err("Nobody can answer during this run. End your turn with the question instead.".into());
        }
        let look_up = || {
            approvals::of_call(
                context.store(),
                context.claim.lease.run_id,
                context.reply_id,
                &context.call.id,
            )
        };
        let Some(asked) = context.hold.persist(look_up).await? else {
            let (kind, tool) = (ApprovalKind::Question, Self::NAME.into());
            let request = ApprovalRequest {
                kind,
                tool,
                subject,
                language: None,
                path: None,
                rules: Vec::new(),
                choices,
            };
            return Ok(Output::waiting(Wait::Person {
                request,
                patience: context.worker.settings.patience_with_people,
            }));
        };
        let note = asked.verdict.as_ref().and_then(|verdict| verdict.note.as_deref()).unwrap_or_default();
        let (outcome, text) = match asked.verdict.as_ref().map(|verdict| verdict.decision) {
            None => (
                ToolOutcome::Denied,
                "Nobody answered in time. Do not guess: end your turn with the question.".to_owned(),
            ),
            Some(Decision::Deny) => {
                (ToolOutcome::Denied, format!("The person chose not to answer. {note}").trim_end().to_owned())
            }
            Some(_) => (ToolOutcome::Succeeded, note.to_owned()),
        };
        Ok(Output { outcome, verdict: asked.verdict, ..Output::text(text) })
    }
}
