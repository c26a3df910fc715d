//! Whether a call may run, or must wait for a person. Silence is never consent.

use stoa_core::approvals::{Approval, ApprovalKind, ApprovalRequest, Decision, Rule, Verdict};
use stoa_core::messages::{ToolCall, ToolOutcome};
use stoa_core::profiles::ApprovalPolicy;
use stoa_core::runs::WaitReason;
use stoa_core::text::storable;
use stoa_store::runs::parking::Wait;
use stoa_store::volume::blocking;
use stoa_store::{approvals, grants};

use super::{Halt, Run};
use crate::tools::{Concern, Output};

pub(super) enum Leave {
    /// With the answer that gave it, if someone was asked.
    Given(Option<Verdict>),
    /// This takes the place of the call's result: a refusal, or a wait.
    Withheld(Box<Output>),
}

impl Run<'_> {
    pub(super) async fn seek_leave(&mut self, call: &ToolCall) -> Result<Leave, Halt> {
        let (store, claim, reply_id) = (&self.worker.store, &self.claim, self.reply_id());
        // An answer holds, whatever has happened to the policy or to the grants since.
        if claim.waited_for == Some(WaitReason::Approval)
            && let Some(asked) =
                self.read(|| approvals::of_call(store, claim.lease.run_id, reply_id, &call.id)).await?
        {
            return Ok(leave_from(asked));
        }
        let policy = claim.profile.approval_policy;
        let Some(tool) =
            self.offer.find(&call.name).ok().filter(|_| policy != ApprovalPolicy::Never).cloned()
        else {
            return Ok(Leave::Given(None));
        };
        let parsed = call.clone();
        let concern =
            blocking(move || std::io::Result::Ok(tool.concern(&parsed))).await.map_err(Halt::internal)?;
        let Some(Concern { subject, language, path, mut rules }) = concern else {
            return Ok(Leave::Given(None));
        };

        let any_use = Rule { id: format!("tool:{}", call.name), description: format!("use {}", call.name) };
        if policy == ApprovalPolicy::Always && rules.iter().all(|rule| rule.id != any_use.id) {
            rules.push(any_use);
        }
        if !rules.is_empty() {
            let granted =
                self.read(|| grants::rules(store, claim.workspace_id, claim.root_session_id)).await?;
            rules.retain(|rule| !granted.contains(&rule.id));
        }
        if rules.is_empty() {
            return Ok(Leave::Given(None));
        }
        if !claim.can_ask {
            return Ok(denied(
                "Not run: this needs a person's approval, and nobody can be asked during this run.",
                None,
            ));
        }
        let request = ApprovalRequest {
            kind: ApprovalKind::Approval,
            tool: call.name.clone(),
            subject: storable(subject),
            language: language.map(str::to_owned),
            path: path.map(storable),
            rules,
            choices: Vec::new(),
        };
        let wait = Wait::Person { request, patience: self.worker.settings.patience_with_people };
        Ok(Leave::Withheld(Box::new(Output::waiting(wait))))
    }
}

fn leave_from(asked: Approval) -> Leave {
    match asked.verdict {
        Some(verdict) if verdict.decision != Decision::Deny => Leave::Given(Some(verdict)),
        Some(verdict) => {
            let note = verdict.note.as_ref().map(|note| format!(" They say: {note}")).unwrap_or_default();
            denied(
                &format!("Not run: the person denied it. Do not try to do the same another way.{note}"),
                Some(verdict),
            )
        }
        None => denied("Not run: nobody approved it in time. Do not try to do the same another way.", None),
    }
}

fn denied(text: &str, verdict: Option<Verdict>) -> Leave {
    Leave::Withheld(Box::new(Output { outcome: ToolOutcome::Denied, verdict, ..Output::text(text) }))
}
