//! Goals: the agent takes turn after turn until a judging model says that it is done.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::messages::{Message, Origin};
use crate::named_enum;
use crate::usage::Usage;

pub const DEFAULT_MAX_TURNS: i32 = 20;
const MAX_FAILED_VERDICTS: i32 = 3;

named_enum! {
    pub enum GoalStatus { Active, Paused, Done }
}

named_enum! {
    /// `done` also covers an agent that cannot go on without a person.
    pub enum GoalVerdict { Done, Continue }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Goal {
    pub text: String,
    pub status: GoalStatus,
    /// Since it was set or last resumed.
    pub turns_used: i32,
    pub max_turns: i32,
    pub last_verdict: Option<GoalVerdict>,
    pub last_reason: Option<String>,
    pub paused_reason: Option<String>,
    /// Turns in a row after which the judge failed or could not be understood.
    pub failed_verdicts: i32,
    /// Of its finished turns, the judge included.
    pub tokens: i64,
    pub cost: Option<f64>,
    /// Its current or last turn. No other run is judged.
    pub run_id: Uuid,
}

/// What the judge said of a turn.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Judgement {
    pub verdict: GoalVerdict,
    #[serde(default)]
    pub reason: String,
}

impl Judgement {
    /// Models wrap their JSON in fences and in words.
    pub fn find_in(answer: &str) -> Option<Self> {
        answer.match_indices('{').find_map(|(at, _)| {
            let mut values = serde_json::Deserializer::from_str(&answer[at..]).into_iter();
            let value: serde_json::Value = values.next()?.ok()?;
            let verdict = value["verdict"].as_str()?.trim().to_lowercase().parse().ok()?;
            let reason = crate::text::shorten(value["reason"].as_str().unwrap_or_default(), 500);
            Some(Self { verdict, reason: crate::text::storable(reason.into_owned()) })
        })
    }
}

impl Goal {
    pub fn new(text: String, max_turns: i32, run_id: Uuid) -> Self {
        Self {
            text,
            status: GoalStatus::Active,
            turns_used: 0,
            max_turns,
            last_verdict: None,
            last_reason: None,
            paused_reason: None,
            failed_verdicts: 0,
            tokens: 0,
            cost: None,
            run_id,
        }
    }

    /// Counts a finished turn. If the goal is still active afterwards, another turn is due.
    pub fn after_turn(&mut self, judgement: Option<&Judgement>, spent: &Usage) {
        self.turns_used += 1;
        self.tokens += spent.input_tokens + spent.output_tokens;
        self.cost = spent.cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
        if let Some(Judgement { verdict, reason }) = judgement {
            (self.last_verdict, self.last_reason) = (Some(*verdict), Some(reason.clone()));
        }
        self.failed_verdicts = if judgement.is_some() { 0 } else { self.failed_verdicts + 1 };
        if judgement.is_some_and(|it| it.verdict == GoalVerdict::Done) {
            (self.status, self.paused_reason) = (GoalStatus::Done, None);
        } else if self.failed_verdicts >= MAX_FAILED_VERDICTS {
            self.pause(format!("The judge gave no verdict {MAX_FAILED_VERDICTS} times in a row."));
        } else if self.turns_used >= self.max_turns {
            self.pause(format!("It reached its limit of {} turns.", self.max_turns));
        }
    }

    pub fn pause(&mut self, reason: impl Into<String>) {
        if self.status == GoalStatus::Active {
            (self.status, self.paused_reason) = (GoalStatus::Paused, Some(reason.into()));
        }
    }

    /// A turn that succeeds names the next or ends the goal. So if an active goal's turn is over, it
    /// failed or was stopped.
    pub fn settled(mut self, is_turn_unfinished: bool) -> Self {
        if !is_turn_unfinished {
            self.pause("Its last turn failed or was stopped.");
        }
        self
    }

    pub fn resume(&mut self) {
        (self.status, self.paused_reason) = (GoalStatus::Active, None);
        (self.turns_used, self.failed_verdicts) = (0, 0);
    }

    /// The message that begins its next turn.
    pub fn continuation(&self) -> Message {
        let reason = self.last_reason.as_deref().filter(|reason| !reason.is_empty());
        let missing = reason.map(|reason| format!("\n\nThe judge says: {reason}")).unwrap_or_default();
        let text = format!(
            "[Continuing toward your standing goal]\n{}{missing}\n\nTake the next step. Say so plainly when it is done, or if you need a person.",
            self.text
        );
        Message::automatic(Origin::Goal, text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_is_found_in_whatever_surrounds_it() {
        let found = Judgement::find_in(
            "Thinking {aloud}.\n```json\n{\"verdict\": \"Done\", \"reason\": \"ok {}\"}\n```",
        );
        assert_eq!(found, Some(Judgement { verdict: GoalVerdict::Done, reason: "ok {}".into() }));
        assert_eq!(Judgement::find_in("It is not done. {\"verdict\": \"maybe\"}"), None);
    }
}
