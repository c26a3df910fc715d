//! `stoa schedule`.

use anyhow::Result;
use chrono::{DateTime, Utc};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use stoa_core::models::Effort;
use stoa_core::schedules::{DeliveryState, Firing, Schedule, on_the_clock, timezone};
use stoa_core::spending::dollars;
use stoa_core::text::shorten;

use super::http::{Api, read};
use super::output;

const CELL_CHARS: usize = 50;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List schedules
    List {
        /// A project's name or id
        #[arg(long)]
        project: Option<String>,
    },
    /// Create a schedule
    #[command(alias = "create")]
    Add {
        /// Such as "weekdays at 7:05", "every 30m", "in 2 hours" or "0 9 * * 1"
        when: String,
        /// What the agent is asked each time
        #[arg(required = true)]
        prompt: Vec<String>,
        /// A project's name or id. Without it the schedule is private
        #[arg(long)]
        project: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Change a schedule
    Edit {
        /// Its name or id
        schedule: String,
        /// Its new times, as for add
        #[arg(long)]
        when: Option<String>,
        /// Its new prompt
        #[arg(long)]
        prompt: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Show a schedule, with its latest firings
    Show {
        /// Its name or id
        schedule: String,
        /// The most firings to list
        #[arg(long, default_value = "20")]
        limit: std::num::NonZeroUsize,
    },
    /// Stop a schedule from firing
    Pause {
        /// Its name or id
        schedule: String,
    },
    /// Let a schedule fire again
    Resume {
        /// Its name or id
        schedule: String,
    },
    /// Fire a schedule now
    Run {
        /// Its name or id
        schedule: String,
        /// Text to follow its prompt, this once
        text: Vec<String>,
    },
    /// Delete a schedule, with its history
    #[command(alias = "remove")]
    Delete {
        /// Its name or id
        schedule: String,
    },
    /// Say what a time means, without saving anything
    Preview {
        /// Such as weekdays at 7:05
        #[arg(required = true)]
        when: Vec<String>,
        /// Such as Europe/Berlin. The one in your settings unless given
        #[arg(long)]
        timezone: Option<String>,
    },
}

#[derive(Args)]
struct Options {
    /// The prompt's first line unless given
    #[arg(long)]
    name: Option<String>,
    /// Such as Europe/Berlin. The one in your settings unless given
    #[arg(long)]
    timezone: Option<String>,
    /// A workspace's name or id
    #[arg(long)]
    workspace: Option<String>,
    /// A profile's name or id
    #[arg(long)]
    profile: Option<String>,
    /// A model's name or id
    #[arg(long)]
    model: Option<String>,
    /// How hard the model thinks, from none to max
    #[arg(long)]
    effort: Option<Effort>,
    /// Skills that each firing is given, with commas between them
    #[arg(long, alias = "skill", value_delimiter = ',')]
    skills: Option<Vec<String>>,
    /// How often it fires in all; 0 is without end
    #[arg(long)]
    repeat: Option<u32>,
    /// How long a firing is kept; 0 is for ever
    #[arg(long)]
    keep_days: Option<u32>,
}

pub async fn run(Arguments { command, json }: Arguments) -> Result<()> {
    let api = &Api::signed_in()?;
    let schedule: Value = match command {
        Command::List { project } => return list(api, project, json).await,
        Command::Show { schedule, limit } => return show(api, schedule, limit.get(), json).await,
        Command::Preview { when, timezone } => return preview(api, when.join(" "), timezone, json).await,
        Command::Add { when, prompt, project, mut options } => {
            let prompt = prompt.join(" ");
            options.name = options.name.or_else(|| stoa_core::sessions::title_from(&prompt));
            let mut new = options.body(api, Some(when), Some(prompt)).await?;
            new["project_id"] = json!(api.id_of("projects", project).await?);
            api.post("schedules", new).await?
        }
        Command::Edit { schedule, when, prompt, options } => {
            let (path, patch) = (path_of(api, schedule).await?, options.body(api, when, prompt).await?);
            read(api.send(Method::PATCH, &path, |request| request.json(&patch)).await?).await?
        }
        Command::Pause { schedule } => act(api, schedule, "pause", json!({})).await?,
        Command::Resume { schedule } => act(api, schedule, "resume", json!({})).await?,
        Command::Run { schedule, text } => {
            let fired = act(api, schedule, "run", json!({"text": text.join(" ")})).await?;
            let chat = fired["session_id"].as_str().unwrap_or_default();
            return if json {
                output::json(&fired)
            } else {
                output::line(format!("Started. `stoa session show {chat}` shows it."))
            };
        }
        Command::Delete { schedule } => {
            let path = path_of(api, schedule).await?;
            api.send(Method::DELETE, &path, |request| request).await?;
            return if json { output::json(&json!({"deleted": true})) } else { output::line("Deleted.") };
        }
    };
    if json { output::json(&schedule) } else { print_heading(&serde_json::from_value(schedule)?) }
}

impl Options {
    /// Only what was given.
    async fn body(self, api: &Api, when: Option<String>, prompt: Option<String>) -> Result<Value> {
        let skills =
            self.skills.map(|names| Vec::from_iter(names.into_iter().filter(|name| !name.is_empty())));
        let mut body = json!({
            "schedule": when, "prompt": prompt, "name": self.name, "timezone": self.timezone, "effort": self.effort, "skills": skills,
            "workspace_id": api.id_of("workspaces", self.workspace).await?,
            "profile_id": api.id_of("profiles", self.profile).await?,
            "model_id": api.id_of("models", self.model).await?,
        });
        body.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        for (field, limit) in [("repeat", self.repeat), ("keep_days", self.keep_days)] {
            if let Some(limit) = limit {
                body[field] = json!((limit > 0).then_some(limit));
            }
        }
        Ok(body)
    }
}

async fn path_of(api: &Api, typed: String) -> Result<String> {
    Ok(format!("schedules/{}", api.id_of("schedules", Some(typed)).await?.unwrap_or_default()))
}

async fn act(api: &Api, schedule: String, action: &str, body: Value) -> Result<Value> {
    let path = format!("{}/{action}", path_of(api, schedule).await?);
    api.post(&path, body).await
}

fn local(time: DateTime<Utc>, zone: &str) -> String {
    time.with_timezone(&timezone(zone).unwrap_or_default()).format("%Y-%m-%d %H:%M:%S").to_string()
}

fn print_heading(it: &Schedule) -> Result<()> {
    let state = match (it.next_run_at, it.paused_reason) {
        (Some(next), _) => {
            format!("Next: {}.", on_the_clock(next, timezone(&it.timezone).unwrap_or_default()))
        }
        (None, Some(reason)) => format!("It is paused. {}", reason.describe()),
        (None, None) => format!("It is {}.", it.status),
    };
    output::line(format!("{}  {}\n{} ({}). {state}", it.id, it.name, it.meaning, it.timezone))
}

async fn list(api: &Api, project: Option<String>, as_json: bool) -> Result<()> {
    let project = api.id_of("projects", project).await?.unwrap_or_default();
    let found = api.list(&format!("schedules?project_id={project}"), usize::MAX).await?.items;
    if as_json {
        return output::json(&json!({"items": found, "next_cursor": null}));
    }
    if found.is_empty() {
        output::note("No schedules. `stoa schedule add \"weekdays at 9am\" \"…\"` makes one.");
        return Ok(());
    }
    let cells = |it: Schedule| {
        let next = it
            .next_run_at
            .map_or(it.status.to_string(), |next| format!("{} {}", local(next, &it.timezone), it.timezone));
        let [name, meaning] = [&it.name, &it.meaning].map(|text| shorten(text, CELL_CHARS).into_owned());
        [
            it.id.to_string(),
            name,
            meaning,
            next,
            it.last_run.map(|run| run.status.to_string()).unwrap_or_default(),
        ]
    };
    let schedules: Vec<Schedule> = serde_json::from_value(found.into())?;
    output::table(["ID", "NAME", "WHEN", "NEXT", "LAST"], schedules.into_iter().map(cells))?;
    if api.get::<Value>("schedules/heartbeat").await?["is_alive"] == false {
        output::note("No worker is running, so nothing fires.");
    }
    Ok(())
}

async fn show(api: &Api, schedule: String, limit: usize, as_json: bool) -> Result<()> {
    let path = path_of(api, schedule).await?;
    let mut schedule: Value = api.get(&path).await?;
    schedule["firings"] = api.list(&format!("{path}/runs?"), limit).await?.items.into();
    if as_json {
        return output::json(&schedule);
    }
    let firings: Vec<Firing> = serde_json::from_value(schedule["firings"].take())?;
    let schedule: Schedule = serde_json::from_value(schedule)?;
    print_heading(&schedule)?;
    output::line(format!("\n{}\n", schedule.prompt))?;
    let cells = |it: Firing| {
        let counts = [(it.missed, "missed before"), (it.skipped, "skipped after")];
        let notes: String =
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("[{count} {what}] ")).collect();
        let result = it.error.unwrap_or(it.output).split_whitespace().collect::<Vec<_>>().join(" ");
        [
            local(it.due_at, &schedule.timezone),
            it.status.to_string(),
            it.usage.cost.map(dollars).unwrap_or_default(),
            if it.delivery == DeliveryState::None { String::new() } else { it.delivery.to_string() },
            it.session_id.to_string(),
            notes + &shorten(&result, CELL_CHARS),
        ]
    };
    if firings.is_empty() {
        return output::line("It has not fired yet.");
    }
    output::table(["DUE", "STATUS", "COST", "DELIVERY", "CHAT", "RESULT"], firings.into_iter().map(cells))
}

async fn preview(api: &Api, when: String, typed_zone: Option<String>, as_json: bool) -> Result<()> {
    let query = [("schedule", when), ("timezone", typed_zone.unwrap_or_default())];
    let found: Value =
        read(api.send(Method::GET, "schedules/preview", |request| request.query(&query)).await?).await?;
    if as_json {
        return output::json(&found);
    }
    let [meaning, zone] = ["meaning", "timezone"].map(|field| found[field].as_str().unwrap_or_default());
    output::line(format!("{meaning} ({zone})"))?;
    let times: Vec<DateTime<Utc>> = serde_json::from_value(found["times"].clone())?;
    times.into_iter().try_for_each(|time| {
        output::line(format!("  {}", on_the_clock(time, timezone(zone).unwrap_or_default())))
    })
}
