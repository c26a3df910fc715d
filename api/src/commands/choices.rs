//! The things that a command's argument can name, and which of them a person means.

use stoa_core::access::Scope;
use stoa_core::commands::{Fit, fit};
use stoa_store::{models, profiles, workspaces};
use uuid::Uuid;

use super::{Call, refusal};
use crate::problem::Result;

const MOST_NAMED: usize = 8;

pub struct Choice {
    pub id: Uuid,
    pub name: String,
    /// Tells it from another of the same name.
    pub unique_name: String,
    pub description: String,
    pub is_current: bool,
}

pub async fn of_models(call: &Call) -> Result<Vec<Choice>> {
    let all = models::list(&call.app.store, None, i64::MAX).await?;
    let chosen = chosen_model(call).await?;
    let choices = all.iter().map(|model| {
        let is_shared = all.iter().filter(|other| other.name == model.name).count() > 1;
        Choice {
            id: model.id,
            name: model.name.clone(),
            unique_name: if is_shared {
                format!("{} {}", model.provider_name, model.name)
            } else {
                model.name.clone()
            },
            description: model.provider_name.clone(),
            is_current: chosen.map_or(model.is_default, |id| id == model.id),
        }
    });
    Ok(choices.collect())
}

/// The chat's own, or else its profile's. `None` means the team's default.
pub async fn chosen_model(call: &Call) -> Result<Option<Uuid>> {
    let Some(session) = &call.session else { return Ok(None) };
    Ok(session
        .model_id
        .or(profiles::get(&call.app.store, session.profile_id).await?.and_then(|it| it.model_id)))
}

pub async fn of_profiles(call: &Call) -> Result<Vec<Choice>> {
    let scope = call.session.as_ref().map_or(Scope::user(call.caller.actor.id), |session| session.scope());
    let all = profiles::list(&call.app.store, &[scope, Scope::TEAM], None, i64::MAX).await?;
    let choices = all.iter().map(|profile| {
        let is_hidden =
            profile.scope != scope && all.iter().any(|it| it.scope == scope && it.name == profile.name);
        let name = if is_hidden { format!("team/{}", profile.name) } else { profile.name.clone() };
        Choice {
            id: profile.id,
            unique_name: name.clone(),
            name,
            description: profile.description.clone(),
            is_current: call.session.as_ref().is_some_and(|session| session.profile_id == profile.id),
        }
    });
    Ok(choices.collect())
}

pub async fn of_workspaces(call: &Call) -> Result<Vec<Choice>> {
    let scope = call.session.as_ref().map_or(Scope::user(call.caller.actor.id), |session| session.scope());
    let all = workspaces::list(&call.app.store, &[scope], None, i64::MAX).await?;
    let choices = all.into_iter().map(|workspace| Choice {
        id: workspace.id,
        unique_name: workspace.name.clone(),
        name: workspace.name,
        description: if workspace.is_default { "Default".to_owned() } else { String::new() },
        is_current: call.session.as_ref().is_some_and(|session| session.workspace_id == workspace.id),
    });
    Ok(choices.collect())
}

/// The best first.
pub fn fitting(choices: Vec<Choice>, typed: &str) -> Vec<(Fit, Choice)> {
    let best_fit = |choice: &Choice| {
        [&choice.name, &choice.unique_name].into_iter().filter_map(|name| fit(typed, name)).min()
    };
    let mut fitting: Vec<_> =
        choices.into_iter().filter_map(|choice| Some((best_fit(&choice)?, choice))).collect();
    fitting.sort_by_key(|(fit, _)| *fit);
    fitting
}

/// The one that fits best. A tie is not guessed at.
pub fn pick(choices: Vec<Choice>, typed: &str, kind: &str) -> Result<Choice> {
    let all = names(choices.iter());
    let mut fitting = fitting(choices, typed);
    let best =
        fitting.first().ok_or_else(|| refusal(format!("No {kind} fits “{typed}”. There are: {all}.")))?.0;
    fitting.retain(|(fit, _)| *fit == best);
    match fitting.len() {
        1 => Ok(fitting.remove(0).1),
        _ => Err(refusal(format!(
            "“{typed}” fits several: {}.",
            names(fitting.iter().map(|(_, choice)| choice))
        ))),
    }
}

pub fn names<'a>(choices: impl ExactSizeIterator<Item = &'a Choice>) -> String {
    let more = if choices.len() > MOST_NAMED { ", …" } else { "" };
    choices.take(MOST_NAMED).map(|choice| choice.unique_name.as_str()).collect::<Vec<_>>().join(", ") + more
}
