//! `stoa task`.

use anyhow::{Result, bail};
use clap::Subcommand;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::changes::RanCommand;
use stoa_core::spending::dollars;
use stoa_core::tasks::{Task, TaskState, TaskStatus};
use stoa_core::text::shorten;
use uuid::Uuid;

use super::http::Api;
use super::output::{self, Json};
use super::transcript::describe;

const CELL_CHARS: usize = 50;

#[derive(Subcommand)]
pub enum Command {
    /// List the board's tasks
    List {
        /// A project's name or id
        #[arg(long)]
        project: Option<String>,
        /// backlog, in_progress, in_review or done
        #[arg(long, value_parser = status_named)]
        status: Option<TaskStatus>,
        /// Also those that were done more than a week ago
        #[arg(long)]
        all: bool,
        /// The most to list
        #[arg(long, default_value = "200")]
        limit: std::num::NonZeroUsize,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Create a task, and start it
    Add {
        /// What the agent is to do
        #[arg(required = true)]
        text: Vec<String>,
        /// A project's name or id. Without it the task is private
        #[arg(long)]
        project: Option<String>,
        /// Save it for later
        #[arg(long)]
        backlog: bool,
        /// Someone's name, address or id
        #[arg(long)]
        reviewer: Option<String>,
        /// A profile's name or id
        #[arg(long)]
        profile: Option<String>,
        /// A model's name or id
        #[arg(long)]
        model: Option<String>,
        /// How hard the model thinks, from none to max
        #[arg(long)]
        effort: Option<stoa_core::models::Effort>,
        /// Pursue the text as a goal, for up to this many turns
        #[arg(long, value_name = "TURNS")]
        goal: Option<i32>,
        /// Work in a copy of the workspace, which is merged when the task is done
        #[arg(long)]
        own_copy: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a task, with what it changed and the commands that it ran
    Show {
        /// The task's id
        id: Uuid,
        /// Print the diffs too
        #[arg(long)]
        diff: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Move a task to backlog, in_progress, in_review or done
    Move {
        /// The task's id
        id: Uuid,
        /// Where to
        #[arg(value_parser = status_named)]
        status: TaskStatus,
        /// With in_progress: the changes to request
        #[arg(long)]
        note: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write to your teammates on a task. The agent does not see it
    Comment {
        /// The task's id
        id: Uuid,
        /// The comment
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        json: Json,
    },
    /// Undo what a task changed in this round, unless someone has edited it since
    Undo {
        /// The task's id
        id: Uuid,
        /// Only this file
        #[arg(long)]
        path: Option<String>,
        #[command(flatten)]
        json: Json,
    },
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub kind: String,
    pub added: i64,
    pub removed: i64,
    pub diff: Option<String>,
    pub is_edited_since: bool,
}

/// Also as the board's columns are headed.
fn status_named(typed: &str) -> Result<TaskStatus, &'static str> {
    match typed.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
        "review" => Ok(TaskStatus::InReview),
        name => name.parse().map_err(|_| "it must be backlog, in_progress, in_review or done"),
    }
}

pub async fn run(command: Command) -> Result<()> {
    let api = &Api::signed_in()?;
    match command {
        Command::List { project, status, all, limit, json } => {
            let [project, status] = [api.id_of("projects", project).await?, status.map(|it| it.to_string())]
                .map(Option::unwrap_or_default);
            let found = api
                .list(&format!("tasks?project_id={project}&status={status}&all={all}"), limit.get())
                .await?;
            if json {
                return output::json(&json!({"items": found.items, "next_cursor": found.next_cursor}));
            }
            print_table(serde_json::from_value(found.items.into())?)
        }
        Command::Add { text, project, backlog, reviewer, profile, model, effort, goal, own_copy, json } => {
            let new = json!({
                "text": text.join(" "),
                "status": backlog.then_some(TaskStatus::Backlog),
                "project_id": api.id_of("projects", project).await?,
                "reviewer_id": api.id_of("users", reviewer).await?,
                "profile_id": api.id_of("profiles", profile).await?,
                "model_id": api.id_of("models", model).await?,
                "effort": effort, "goal_turns": goal, "own_copy": own_copy,
            });
            print_line(api.post("tasks", new).await?, json)
        }
        Command::Show { id, diff, json } => show(api, id, diff, json).await,
        Command::Move { id, status: TaskStatus::InProgress, note: Some(note), json } => {
            api.post::<Value>(&format!("tasks/{id}/request-changes"), json!({"note": note})).await?;
            print_line(api.get(&format!("tasks/{id}")).await?, json)
        }
        Command::Comment { id, text, json } => {
            let new = json!({"text": text.join(" ")});
            json.or_line(&api.post::<Value>(&format!("sessions/{id}/comments"), new).await?, "Commented.")
        }
        Command::Undo { id, path, json } => {
            let (route, selection) =
                (format!("sessions/{id}/changes/undo"), json!({"path": path, "this_round": true}));
            json.or_line(&api.post::<Value>(&route, selection).await?, "Undone.")
        }
        Command::Move { note: Some(_), .. } => bail!("--note goes with in_progress"),
        Command::Move { id, status, note: None, json } => print_line(
            api.call(Method::PATCH, &format!("tasks/{id}"), json!({"status": status})).await?,
            json,
        ),
    }
}

/// What its card says.
pub fn news(task: &Task) -> String {
    let news = match (task.state, &task.asks, &task.blocked_by) {
        (None, ..) => task.result.clone().unwrap_or_default(),
        (_, Some(asks), _) => format!("Needs an answer: {}", asks.subject),
        (_, _, Some(blocker)) => format!("Waits for {}", blocker.title),
        (Some(TaskState::Failed), ..) => format!("Failed: {}", task.error.as_deref().unwrap_or_default()),
        (Some(TaskState::Queued), ..) => "Queued".to_owned(),
        (Some(TaskState::Stopped), ..) => "Stopped".to_owned(),
        (Some(TaskState::Running | TaskState::NeedsAnswer), ..) => {
            task.step.as_ref().map_or("Working".to_owned(), describe)
        }
    };
    news.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn cost(task: &Task) -> String {
    task.cost.map_or(if task.run_id.is_some() { "unknown" } else { "" }.to_owned(), dollars)
}

fn print_line(task: Value, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&task);
    }
    let task: Task = serde_json::from_value(task)?;
    output::line(format!("{}  {}  {}", task.id, task.status, task.title))
}

fn print_table(tasks: Vec<Task>) -> Result<()> {
    if tasks.is_empty() {
        output::note("No tasks. `stoa task add \"…\"` starts one.");
        return Ok(());
    }
    let cells = |task: Task| {
        let [title, news] = [&task.title, &news(&task)].map(|text| shorten(text, CELL_CHARS).into_owned());
        [task.id.to_string(), task.status.to_string(), cost(&task), title, news]
    };
    output::table(["ID", "STATUS", "COST", "TITLE", "NOW"], tasks.into_iter().map(cells))
}

async fn show(api: &Api, id: Uuid, with_diffs: bool, as_json: bool) -> Result<()> {
    let mut task: Value = api.get(&format!("tasks/{id}")).await?;
    let changes = format!("sessions/{id}/changes?this_round=true");
    let mut first: Value = api.get(&format!("{changes}&limit=1")).await?;
    (task["files"], task["commands"]) =
        (api.list(&changes, usize::MAX).await?.items.into(), first["commands"].take());
    if as_json {
        return output::json(&task);
    }
    let files: Vec<ChangedFile> = serde_json::from_value(task["files"].take())?;
    let commands: Vec<RanCommand> = serde_json::from_value(task["commands"].take())?;
    let task: Task = serde_json::from_value(task)?;
    output::line(
        format!("{}\n{}, round {}, cost {}", task.title, task.status, task.round, cost(&task)).trim_end(),
    )?;
    output::line(format!("\n{}", task.text.clone().unwrap_or_else(|| news(&task))))?;
    for command in commands {
        let ending =
            command.exit_code.map(|code| format!("exit {code}")).or(command.outcome.map(|it| it.to_string()));
        output::line(format!(
            "$ {}  [{}]",
            shorten(&command.command.replace('\n', " "), 4 * CELL_CHARS),
            ending.as_deref().unwrap_or("running")
        ))?;
    }
    for file in files {
        output::line(format!(
            "{:8}  {}  +{} -{}{}",
            file.kind,
            file.path.replace('\n', " "),
            file.added,
            file.removed,
            if file.is_edited_since { "  (edited since)" } else { "" }
        ))?;
        output::text(file.diff.as_deref().filter(|_| with_diffs).unwrap_or_default())?;
    }
    first["untracked"]
        .as_str()
        .map_or(Ok(()), |why| output::line(format!("Some changes were not recorded: {why}")))
}
