use chrono::{TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stoa_core::approvals::Rule;
use stoa_core::names::slug;
use stoa_core::notifications::Channel;
use stoa_core::schedules::{self as rules, MAX_PROMPT_CHARS, Schedule, on_the_clock};
use stoa_core::sessions::title_from;
use stoa_core::text::{shorten, storable};
use stoa_core::tools::{Need, Toolset};
use stoa_store::runs::Idempotency;
use stoa_store::runs::edits::Edit;
use stoa_store::schedules::{self, Change, Patch, firing};
use stoa_store::{notifications, sessions};
use uuid::Uuid;

use super::{Concern, Context, Effect, Output, Tool, ToolError};

const FREQUENT: TimeDelta = TimeDelta::minutes(5);
const MAX_LISTED: i64 = 100;
const PROMPT_CHARS_LISTED: usize = 500;

pub struct Cronjob;

#[derive(Deserialize, Serialize)]
pub struct Arguments {
    action: Action,
    job_id: Option<String>,
    name: Option<String>,
    prompt: Option<String>,
    schedule: Option<String>,
    timezone: Option<String>,
    repeat: Option<i32>,
    deliver: Option<String>,
    skills: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    List,
    Update,
    Pause,
    Resume,
    #[serde(alias = "delete")]
    Remove,
    Run,
}

impl Tool for Cronjob {
    const NAME: &'static str = "cronjob";
    const TOOLSET: Toolset = Toolset::Cron;
    const NEED: Need = Need::Person;
    const DESCRIPTION: &'static str = "Manage schedules: work that is done later, or again and again. Each run is a new \
        chat that knows only its prompt, and its last reply is sent to the person.";
    // Removing and running do not commit with the result, but doing either twice does it once.
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "action": { "type": "string", "enum": ["create", "list", "update", "pause", "resume", "remove", "run"] },
                "job_id": { "type": "string" },
                "name": { "type": "string" },
                "prompt": { "type": "string" },
                "schedule": {
                    "type": "string",
                    "description": "As in: every 30m; in 2 hours; weekdays at 7:05; tomorrow 9am; 2030-02-03 14:00; 0 9 * * 1",
                },
                "timezone": { "type": "string", "description": "IANA; the person's unless given" },
                "repeat": { "type": "integer", "description": "Runs in all; 0 is without end" },
                "deliver": { "type": "string", "description": "origin (default), local (nowhere), or app,push,email,webhook" },
                "skills": { "type": "array", "items": { "type": "string" } },
            },
            "required": ["action"],
        })
    }

    fn concern(arguments: Arguments) -> Option<Concern> {
        let mut given = json!(arguments);
        given.as_object_mut()?.retain(|_, value| !value.is_null());
        let timing = arguments.schedule.and_then(|typed| rules::parse(&typed, Utc::now(), Tz::UTC).ok());
        let times: Vec<_> =
            timing.iter().flat_map(|it| it.times_after(Utc::now(), Tz::UTC).take(3)).collect();
        let (id, description) = match arguments.action {
            Action::List => return None,
            Action::Remove => ("delete_schedule", "delete schedules, with their history"),
            _ if times.windows(2).any(|pair| pair[1] - pair[0] < FREQUENT) => {
                ("frequent_schedule", "have schedules fire more often than every five minutes")
            }
            _ => return Some(Concern::new(format!("{given:#}"), Some("json"))),
        };
        let rules = vec![Rule { id: id.into(), description: description.into() }];
        Some(Concern { rules, ..Concern::new(format!("{given:#}"), Some("json")) })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let (store, claim) = (context.store(), &context.claim);
        if let Some(Ok(Some(wanted))) = arguments.deliver.as_deref().map(channels) {
            check_channels(&context, &wanted).await?;
        }
        let old = match arguments.action {
            Action::List => return list(&context).await,
            Action::Create => return create(&context, arguments).await,
            _ => find(&context, arguments.job_id.as_deref().or(arguments.name.as_deref())).await?,
        };
        let (patch, done) = match arguments.action {
            Action::Remove => {
                schedules::delete(store, &old, claim.actor.id).await?;
                return Ok(Output::text(format!("Removed {}.", old.name)));
            }
            Action::Run => {
                let key = Some(format!("cronjob\n{}\n{}", context.reply_id, context.call.id));
                let once = Idempotency { key, request_hash: old.id.into() };
                firing::fire(store, &old, claim.actor.id, None, Some(&once)).await?;
                return Ok(Output::text(format!(
                    "Started {}. Its result goes to its history, not to this chat.",
                    old.name
                )));
            }
            Action::Pause => (Patch { is_paused: Some(true), ..Patch::default() }, "Paused."),
            Action::Resume => (Patch { is_paused: Some(false), ..Patch::default() }, "Resumed."),
            _ => (patch_of(&context, arguments, schedules::stored_zone(&old.timezone))?, "Updated."),
        };
        if patch.prompt.is_some() || patch.skills.is_some() {
            check_powers(&context, &old).await?;
        }
        Ok(saved(Change { id: old.id, scope: claim.scope, is_new: false, patch }, done))
    }
}

/// It gets this chat's workspace, profile, toolsets and model, and so can do no more than this chat.
async fn create(context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
    let (store, claim) = (context.store(), &context.claim);
    let patch = patch_of(context, arguments, schedules::zone_of(store, claim.actor.id).await?)?;
    let (Some(prompt), Some(_)) = (&patch.prompt, &patch.schedule) else {
        return Err("prompt and schedule are needed to create one.".into());
    };
    let chat = sessions::get(store, claim.session_id, claim.actor.id).await?.ok_or("This chat is gone.")?;
    let patch = Patch {
        name: patch.name.clone().or_else(|| title_from(prompt)),
        workspace_id: Some(claim.workspace_id),
        profile_id: Some(claim.profile.id),
        toolsets: Some(chat.toolsets),
        model_id: Some(chat.model_id),
        effort: Some(chat.effort),
        ..patch
    };
    let id = Uuid::now_v7();
    Ok(saved(
        Change { id, scope: claim.scope, is_new: true, patch },
        &format!("Created, with the job_id {id}."),
    ))
}

fn patch_of(context: &Context, given: Arguments, usual_zone: Tz) -> Result<Patch, ToolError> {
    let said =
        |text: Option<String>| text.map(|it| storable(it.trim().to_owned())).filter(|it| !it.is_empty());
    let masked = |text| said(text).map(|text| context.kit.mask.read().text(text));
    let zone = said(given.timezone).map(|name| rules::timezone(&name)).transpose();
    let zone = zone.map_err(|complaint| format!("timezone {complaint}."))?.unwrap_or(usual_zone);
    let schedule = said(given.schedule)
        .map(|typed| rules::parse(&typed, Utc::now(), zone).map(|timing| (typed, timing)));
    let prompt = masked(given.prompt);
    if prompt.as_ref().is_some_and(|prompt| prompt.chars().count() > MAX_PROMPT_CHARS) {
        return Err(format!("prompt may have at most {MAX_PROMPT_CHARS} characters.").into());
    }
    let skill = |name: &String| {
        slug(name.rsplit('/').next().unwrap_or_default()).map_err(|it| format!("A skill's name {it}."))
    };
    Ok(Patch {
        name: masked(given.name).and_then(|name| title_from(&name)),
        prompt,
        schedule: schedule.transpose().map_err(|complaint| format!("schedule {complaint}."))?,
        zone: Some(zone),
        repeat: given.repeat.map(|times| Some(times).filter(|times| *times > 0)),
        deliver: said(given.deliver).as_deref().map(channels).transpose()?,
        skills: given.skills.map(|names| names.iter().map(skill).collect()).transpose()?,
        ..Patch::default()
    })
}

fn channels(deliver: &str) -> Result<Option<Vec<Channel>>, String> {
    let channel = |name: &str| match name.trim() {
        "slack" | "discord" | "ntfy" => Ok(Channel::Webhook),
        name => name.parse().map_err(|_| {
            format!("deliver has {name:?}. It takes origin, local, or some of app,push,email,webhook.")
        }),
    };
    match deliver.to_lowercase().as_str() {
        "origin" | "all" => Ok(None),
        "local" => Ok(Some(Vec::new())),
        names => names.split(',').map(channel).collect::<Result<_, _>>().map(Some),
    }
}

async fn check_channels(context: &Context, wanted: &[Channel]) -> Result<(), ToolError> {
    let usable = notifications::channels_of(context.store(), context.claim.actor.id).await?;
    let Some(missing) = wanted.iter().find(|channel| !usable.contains(channel)) else { return Ok(()) };
    Err(format!(
        "Nothing was saved: {missing} is not set up for this person. They can see to that in Settings → Notifications. \
         Without deliver, results reach them in the app."
    )
    .into())
}

/// Or a chat could have done by a schedule what it may not do itself.
async fn check_powers(context: &Context, schedule: &Schedule) -> Result<(), ToolError> {
    let claim = &context.claim;
    let profile = stoa_store::profiles::get(context.store(), schedule.profile_id).await?;
    let toolsets = schedule.toolsets.clone().or(profile.and_then(|profile| profile.toolsets));
    let is_within = (schedule.profile_id, schedule.workspace_id)
        == (claim.profile.id, Some(claim.workspace_id))
        && toolsets.unwrap_or(Toolset::ALL.into()).into_iter().all(|toolset| claim.standing.has(toolset));
    let refusal = "That schedule has another profile, workspace or tools than this chat, so only a person can change \
        its prompt or skills, on the Schedules page.";
    if is_within { Ok(()) } else { Err(refusal.into()) }
}

fn saved(change: Change, done: &str) -> Output {
    let when = change.patch.schedule.as_ref().zip(change.patch.zone).and_then(|((_, timing), zone)| {
        let next = on_the_clock(timing.next_after(Utc::now(), zone)?, zone);
        Some(format!(" {} ({zone}). Next: {next}.", timing.describe(zone)))
    });
    Output::stored(Edit::Schedule(Box::new(change)), format!("{done}{}", when.unwrap_or_default()))
}

/// By its id, or by a name that only it has. Only the chat's own scope is searched.
async fn find(context: &Context, wanted: Option<&str>) -> Result<Schedule, ToolError> {
    let (wanted, scope) =
        (wanted.map(str::trim).ok_or("job_id is needed for this action.")?, context.claim.scope);
    let mut found = match wanted.parse() {
        Ok(id) => Vec::from_iter(schedules::get(context.store(), id).await?.filter(|it| it.scope() == scope)),
        Err(_) => schedules::named(context.store(), scope, &storable(wanted.to_owned())).await?,
    };
    found
        .pop()
        .filter(|_| found.is_empty())
        .ok_or(format!("No one schedule is {wanted:?}. Use list for their ids.").into())
}

async fn list(context: &Context) -> Result<Output, ToolError> {
    let all = schedules::list(context.store(), &[context.claim.scope], None, MAX_LISTED).await?;
    let line = |it: &Schedule| {
        let next = it.next_run_at.map(|next| on_the_clock(next, schedules::stored_zone(&it.timezone)));
        let last = it
            .last_run
            .as_ref()
            .map(|run| json!({"at": run.due_at, "status": run.status, "error": run.error}));
        let line = json!({
            "job_id": it.id, "name": it.name, "schedule": it.meaning, "timezone": it.timezone, "status": it.status, "next": next,
            "last": last, "runs": it.runs, "repeat": it.repeat, "skills": it.skills, "prompt": shorten(&it.prompt, PROMPT_CHARS_LISTED),
        });
        line.to_string()
    };
    let lines = all.iter().map(line).collect::<Vec<_>>().join("\n");
    let mut output = Output::text(if all.is_empty() { "There are no schedules here.".into() } else { lines });
    if all.len() as i64 == MAX_LISTED {
        output.add_note("These are the newest. Older ones can be named by job_id or by name");
    }
    Ok(output)
}
