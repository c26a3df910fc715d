//! `stoa approve`, `deny` and `answer`, and the same questions asked during `stoa run`.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use stoa_core::approvals::{Approval, ApprovalKind, Decision};
use uuid::Uuid;

use super::http::{Api, Page};
use super::keyboard;
use super::output::{self, Json};

const POLL: Duration = Duration::from_millis(300);

#[derive(Args)]
pub struct Approve {
    /// The request's id, from `stoa inbox`
    id: Uuid,
    /// Allow its like for the rest of the chat
    #[arg(long, conflicts_with = "always")]
    for_session: bool,
    /// Allow its like in this workspace from now on
    #[arg(long)]
    always: bool,
    #[command(flatten)]
    json: Json,
}

#[derive(Args)]
pub struct Reply {
    /// The request's id, from `stoa inbox`
    id: Uuid,
    /// What to tell the agent
    text: Vec<String>,
    #[command(flatten)]
    json: Json,
}

pub async fn approve(Approve { id, for_session, always, json }: Approve) -> Result<()> {
    let lasting = always.then_some(Decision::Always).or(for_session.then_some(Decision::Session));
    let answer = json!({"decision": lasting.unwrap_or(Decision::Once)});
    json.or_line(&send(&Api::signed_in()?, id, answer).await?, "Allowed.")
}

pub async fn reply(Reply { id, text, json }: Reply, decision: Option<Decision>) -> Result<()> {
    let answer = json!({"decision": decision, "note": Some(text.join(" ")).filter(|it| !it.is_empty())});
    let done = if decision.is_some() { "Denied." } else { "Answered." };
    json.or_line(&send(&Api::signed_in()?, id, answer).await?, done)
}

async fn send(api: &Api, id: Uuid, answer: Value) -> Result<Value> {
    api.post(&format!("approvals/{id}"), answer).await
}

/// What the agent wants, in a sentence.
pub fn headline(approval: &Approval) -> String {
    let who =
        approval.subagent_title.as_ref().map_or("The agent".into(), |it| format!("The subagent “{it}”"));
    let request = &approval.request;
    let deeds = Vec::from_iter(request.rules.iter().map(|rule| rule.description.as_str()));
    let place = request.path.as_ref().map(|path| format!(" ({path})")).unwrap_or_default();
    match request.kind {
        ApprovalKind::Question => format!("{who} asks:"),
        ApprovalKind::Approval if deeds.is_empty() => format!("{who} wants to use {}{place}:", request.tool),
        ApprovalKind::Approval => format!("{who} wants to {}{place}:", deeds.join(", and ")),
    }
}

/// A number stands for that one of the question's choices, unless it is itself one of them.
pub fn chosen(approval: &Approval, typed: &str) -> String {
    let choices = &approval.request.choices;
    let numbered = typed.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?));
    numbered.filter(|_| !choices.iter().any(|it| it == typed)).map_or(typed, String::as_str).to_owned()
}

/// Asks about whatever the session waits for, for as long as it is polled.
pub async fn attend(api: &Api, session_id: Uuid, is_parked: impl Fn() -> bool) -> Infallible {
    let path = format!("approvals?session_id={session_id}");
    let waiting = async || {
        tokio::time::sleep(POLL).await;
        if is_parked() {
            api.get::<Page<Approval>>(&path).await.ok().map(|page| page.items)
        } else {
            Some(Vec::new())
        }
    };
    let mut shown = HashSet::new();
    loop {
        let mut open = waiting().await.unwrap_or_default().into_iter();
        let Some(approval) = open.find(|it| shown.insert(it.id)) else { continue };
        let choices =
            approval.request.choices.iter().zip(1..).map(|(it, number)| format!("\n  {number}. {it}"));
        let subject = approval.request.subject.trim_end().replace('\n', "\n  ");
        output::note(format!("\n{}\n  {subject}{}", headline(&approval), String::from_iter(choices)));
        let ended =
            async { while waiting().await.is_none_or(|open| open.iter().any(|it| it.id == approval.id)) {} };
        let answer = tokio::select! {
            answer = ask(&approval) => answer,
            () = ended => {
                output::note("\n[it has been settled elsewhere]");
                continue;
            }
        };
        let id = approval.id;
        let trouble = match answer {
            Ok(answer) => send(api, id, answer).await.err().map(|error| format!("{error:#} ")),
            Err(_) => Some(String::new()),
        };
        if let Some(trouble) = trouble {
            let verb = if approval.request.kind == ApprovalKind::Question { "answer" } else { "approve" };
            output::note(format!("[{trouble}Waiting for `stoa {verb} {id}`, `stoa deny` or the web app]"));
        }
    }
}

async fn ask(approval: &Approval) -> Result<Value> {
    anyhow::ensure!(keyboard::is_there(), "nobody is there");
    loop {
        if approval.request.kind == ApprovalKind::Question {
            match keyboard::line("Your answer: ").await?.as_str() {
                "" => continue,
                typed => return Ok(json!({"note": chosen(approval, typed)})),
            }
        }
        let typed = keyboard::line("Allow it? [y]es, for this [c]hat, [a]lways, or [n]o: ").await?;
        let decision = match typed.to_lowercase().as_str() {
            "y" | "yes" => Decision::Once,
            "c" | "chat" => Decision::Session,
            "a" | "always" => Decision::Always,
            "n" | "no" => {
                let note = keyboard::line("A note for the agent, if you like: ").await?;
                return Ok(
                    json!({"decision": Decision::Deny, "note": Some(note).filter(|it| !it.is_empty())}),
                );
            }
            _ => continue,
        };
        return Ok(json!({"decision": decision}));
    }
}
