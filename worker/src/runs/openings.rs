//! What a slash command has a run do. Like every step, each is decided by the stored history alone.

use stoa_core::messages::{Message, MessageRole, Origin, ToolCall, ToolOutcome};
use stoa_core::runs::{Ending, Failure, FailureCode, Opening};
use stoa_store::runs::edits::Edit;
use stoa_store::runs::steps::Step;
use stoa_store::skills;

use super::{Halt, Run};
use crate::tools::skill_view;

const SKIPPED: &str = "Skipped, because the command before it did not succeed.";

impl Run<'_> {
    /// Returns whether it has taken a step. If not, it is the model's turn.
    pub(super) async fn follow_opening(&mut self) -> Result<bool, Halt> {
        let own: Vec<&Message> = self.own_messages().collect();
        if self.claim.is_skipped {
            // Left unanswered, the request would be taken up by the model in a later turn.
            let is_request = own.iter().any(|message| message.role == MessageRole::User);
            let message = is_request.then(|| Message::new(MessageRole::Assistant, "Not done.".into()));
            let ending = Ending::Failed(Failure::new(FailureCode::Skipped, SKIPPED));
            return Err(Halt::End(ending, Box::new(Step { message, ..Step::default() })));
        }
        let result = own.iter().find_map(|message| message.tool.as_ref()).map(|tool| tool.outcome);
        match self.claim.opening.clone() {
            Some(Opening::Compact { request }) => self.compact(&request).await?,
            Some(Opening::Change(change)) => {
                let step = Step { edit: Some(Edit::Session(change)), ..Step::default() };
                return Err(match self.try_commit(step).await? {
                    Ok(_) => Halt::end(Ending::Succeeded),
                    Err(refusal) => Halt::fail(FailureCode::CommandFailed, refusal.to_string()),
                });
            }
            Some(Opening::Call { name, arguments }) => match result {
                Some(ToolOutcome::Succeeded) => return Err(Halt::end(Ending::Succeeded)),
                Some(_) => {
                    return Err(Halt::fail(FailureCode::CommandFailed, format!("{name} did not succeed.")));
                }
                None => {
                    let call = ToolCall {
                        id: format!("call_{}", self.claim.lease.run_id.simple()),
                        name,
                        arguments,
                    };
                    self.append(Message {
                        tool_calls: vec![call],
                        ..Message::new(MessageRole::Assistant, String::new())
                    })
                    .await?;
                }
            },
            Some(Opening::Skill { name, request }) if own.len() == 1 => {
                self.hand_over_skills(&[name], "The person has started this skill. Follow it now.", &request)
                    .await?
            }
            Some(Opening::Skills { names }) if own.len() == 1 => {
                let request = own[0].text.clone();
                self.hand_over_skills(&names, "This schedule has those skills. Follow them now.", &request)
                    .await?
            }
            Some(Opening::Prompt { text }) if own.len() == 1 => {
                self.append(Message::automatic(Origin::Skill, text)).await?
            }
            Some(Opening::Skill { .. } | Opening::Skills { .. } | Opening::Prompt { .. }) | None => {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Before a turn's first reply. What they add is a message, so the prompt stays the same and a takeover keeps it.
    pub(super) async fn ask_plugins(&mut self) -> Result<(), Halt> {
        let is_past_that =
            |it: &Message| it.role == MessageRole::Assistant || it.origin == Some(Origin::Plugin);
        if !std::mem::take(&mut self.claim.has.hooks)
            || self.claim.standing.is_subagent
            || self.own_messages().any(is_past_that)
        {
            return Ok(());
        }
        let input = serde_json::json!({
            "session_id": self.claim.session_id,
            "user_message": self.own_messages().last().map(|request| &request.text),
            "is_first_turn": self.history.iter().all(|it| it.role != MessageRole::Assistant),
            "model": self.claim.model.as_ref().map(|model| &model.name),
        });
        let context = tokio::select! {
            context = crate::plugins::context(self.worker, &input) => context,
            interruption = self.hold.interrupted() => return Err(interruption.into()),
        };
        match context {
            Some(text) => self.append(Message::automatic(Origin::Plugin, text)).await,
            None => Ok(()),
        }
    }

    async fn hand_over_skills(&mut self, names: &[String], cue: &str, request: &str) -> Result<(), Halt> {
        let (store, claim, mut text) = (&self.worker.store, &self.claim, String::new());
        let all = self.read(|| skills::usable(store, claim.scope, claim.profile.id)).await?;
        for name in names {
            let is_gone = || {
                Halt::fail(FailureCode::CommandFailed, format!("This chat no longer has the skill {name}."))
            };
            let skill = all.iter().find(|skill| skill.name == *name).ok_or_else(is_gone)?;
            let instructions = self.read(|| skill_view::instructions(store, skill, claim.session_id)).await?;
            text += &format!("{}\n\n", instructions.replace("$ARGUMENTS", request));
        }
        text += &format!("[{cue}]\n{request}");
        self.append(Message::automatic(Origin::Skill, text.trim_end().to_owned())).await
    }
}
