//! Planned changes to skills and plugins: showing a plan, asking, and having that very plan applied.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use anyhow::{Result, bail};
use bytes::Bytes;
use clap::{Args, ValueEnum};
use reqwest::Method;
use serde_json::Value;
use stoa_core::plans::Plan;

use super::http::{Api, read};
use super::output;

const BREAKS: u8 = 1;
const NO_PREVIEW: u8 = 2;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Planning {
    /// Show the plan, and change nothing. Exits with 1 if something would break, and with 2 if there is no preview
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Apply the plan that a dry run gave this id, or nothing
    #[arg(long, value_name = "ID", allow_hyphen_values = true, conflicts_with = "dry_run")]
    plan: Option<String>,
    /// Show the differences of new and deleted files too
    #[arg(long)]
    diff: bool,
    /// How to print the plan
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

/// A request that answers with a plan.
pub struct Operation {
    pub method: Method,
    pub path: String,
    pub query: Vec<(&'static str, String)>,
    pub body: Bytes,
    /// It brings in a stranger's instructions, so whoever is at a terminal is asked first.
    pub is_foreign: bool,
}

impl Operation {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        Self { method, path: path.into(), query: Vec::new(), body: Bytes::new(), is_foreign: false }
    }

    pub fn with_json(self, body: Value) -> Self {
        Self { body: body.to_string().into(), ..self }
    }

    pub fn foreign(self) -> Self {
        Self { is_foreign: true, ..self }
    }

    pub fn with(mut self, name: &'static str, value: Option<String>) -> Self {
        self.query.extend(value.map(|value| (name, value)));
        self
    }

    async fn send(&self, api: &Api, intent: (&str, &str)) -> Result<Plan> {
        let finish = |request: reqwest::RequestBuilder| {
            request.query(&self.query).query(&[intent]).body(self.body.clone())
        };
        read(api.send(self.method.clone(), &self.path, finish).await?).await
    }
}

impl Planning {
    pub async fn carry_out(self, prepare: impl AsyncFnOnce(&Api) -> Result<Operation>) -> Result<ExitCode> {
        let done = async {
            let api = Api::signed_in()?;
            let operation = prepare(&api).await?;
            self.plan_and_apply(&api, &operation).await
        };
        match done.await {
            Err(error) if self.dry_run => {
                output::note(format!("error: {error:#}"));
                Ok(NO_PREVIEW.into())
            }
            done => done,
        }
    }

    pub fn may_ask(&self) -> bool {
        !self.yes && !self.dry_run && self.plan.is_none() && stdin().is_terminal()
    }

    async fn plan_and_apply(&self, api: &Api, operation: &Operation) -> Result<ExitCode> {
        let mut was_shown = false;
        let id = match &self.plan {
            Some(id) => id.clone(),
            None => {
                let plan = operation.send(api, ("dry_run", "true")).await?;
                if self.dry_run {
                    self.print(&plan)?;
                    let breaks = if plan.has_breaking_changes { BREAKS } else { 0 };
                    return Ok(if plan.preview_error.is_some() { NO_PREVIEW } else { breaks }.into());
                }
                was_shown = self.confirm(&plan, operation.is_foreign && !plan.is_empty())?;
                plan.id
            }
        };
        let applied = operation.send(api, ("plan_id", &id)).await?;
        if was_shown && !self.is_json() { output::line("Done.") } else { self.print(&applied) }?;
        Ok(ExitCode::SUCCESS)
    }

    /// Returns whether the plan had to be shown. A script that names a removal means it, and so is not asked.
    fn confirm(&self, plan: &Plan, is_foreign: bool) -> Result<bool> {
        let can_ask = self.may_ask();
        if self.yes || !(plan.needs_confirmation || (plan.has_breaking_changes || is_foreign) && can_ask) {
            return Ok(false);
        }
        output::note(describe(plan, self.diff));
        if !can_ask {
            bail!("nothing was changed. If you accept the above, run it again with --yes");
        }
        output::note("Go on? [y/N]");
        let answer = stdin().lines().next().transpose()?.unwrap_or_default();
        if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            bail!("nothing was changed");
        }
        Ok(true)
    }

    fn is_json(&self) -> bool {
        self.json || self.format == Format::Json
    }

    fn print(&self, plan: &Plan) -> Result<()> {
        let end = match (plan.is_empty(), plan.applied) {
            _ if self.is_json() => return output::json(plan),
            (true, _) => "There is nothing to change.".into(),
            (_, true) => "Done.".into(),
            (_, false) => format!("Nothing was changed. To apply exactly this, use --plan {}", plan.id),
        };
        output::line(format!("{}\n{end}", describe(plan, self.diff)))
    }
}

fn describe(plan: &Plan, with_every_diff: bool) -> String {
    let files = plan.file_ops.iter().map(|file| {
        let is_shown = with_every_diff || !plan.applied && file.op == stoa_core::plans::FileAction::Overwrite;
        let diff = file.diff.iter().filter(|_| is_shown).flat_map(|diff| diff.lines());
        let diff = String::from_iter(diff.map(|line| format!("\n      {line}")));
        format!("{:<9} {} ({} bytes){diff}", file.op.to_string(), one_line(&file.path), file.bytes)
    });
    let value = |value: &Value| if value.is_null() { "(none)".into() } else { value.to_string() };
    let settings =
        plan.config_ops.iter().map(|it| format!("{}: {} -> {}", it.key, value(&it.old), value(&it.new)));
    let state = |state: &Option<String>| one_line(state.as_deref().unwrap_or("(none)"));
    let states =
        plan.state_ops.iter().map(|it| format!("{}: {} -> {}", it.subject, state(&it.old), state(&it.new)));
    let breaking = plan.has_breaking_changes.then_some("This deletes or loses something.");
    let warnings =
        plan.warnings.iter().chain(&plan.preview_error).map(String::as_str).chain(breaking).map(one_line);
    let sections: [(&str, Vec<String>); 4] = [
        ("Files", files.collect()),
        ("Settings", settings.collect()),
        ("State", states.collect()),
        ("Warnings", warnings.collect()),
    ];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    let sections = sections.map(|(heading, lines)| format!("\n{heading}\n  {}\n", lines.join("\n  ")));
    format!("{}\n{}", one_line(&plan.summary), String::from_iter(sections))
}

/// A plugin's own words must not pass for further lines of the plan.
fn one_line(text: &str) -> String {
    text.trim().replace('\n', " ⏎ ")
}
