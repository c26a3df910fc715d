//! `cron/jobs.json`.

use serde_json::Value;
use stoa_core::imports::{ImportItem, ItemKind, SourceSchedule};

use super::Home;
use super::config::{strings, toolsets};
use crate::cells::{Cells, try_parse};
use crate::{Output, Result};

const FILE: &str = "cron/jobs.json";

pub fn read(home: &Home<'_>, timezone: Option<&str>, out: &mut Output<'_>) -> Result<()> {
    let Some(text) = home.text(FILE, out)?.filter(|text| !text.trim().is_empty()) else { return Ok(()) };
    let file: Value = match try_parse(&escape_controls(&text)) {
        Ok(file) => file,
        Err(error) => return home.refuse(FILE, format!("is not JSON at line {}", error.line()), out),
    };
    let Some(jobs) = file.as_array().or(file["jobs"].as_array()) else {
        return home.refuse(FILE, "has no list of jobs", out);
    };
    for (job, number) in jobs.iter().zip(1..) {
        let id = job.text("id").unwrap_or_else(|| format!("job {number}"));
        let source_id = format!("{}/{id}", home.profile());
        let name = job.text("name").unwrap_or(id);
        // What was typed has meant different things in different releases. This is what it meant then.
        let when = &job["schedule"];
        let schedule = match when["kind"].as_str() {
            Some("cron") => when.text("expr"),
            Some("interval") => when.number("minutes").map(|minutes| format!("every {minutes}m")),
            Some("once") => when.text("run_at"),
            _ => None,
        };
        let Some(schedule) = schedule else {
            out.refuse(
                ItemKind::Schedule,
                &source_id,
                &name,
                "Its schedule is missing, or of an unknown kind.",
            )?;
            continue;
        };
        let from_script =
            job.text("script").map(|script| format!("Run the script {script}, and reply with its output."));
        let skills = strings(if job["skills"].is_array() { &job["skills"] } else { &job["skill"] });
        let from_skills = (!skills.is_empty()).then(|| "Follow the skills that you are given.".to_owned());
        out.push(ImportItem::Schedule(SourceSchedule {
            source_id,
            name,
            prompt: job.text("prompt").or(from_script).or(from_skills).unwrap_or_default(),
            schedule,
            timezone: timezone.map(str::to_owned),
            profile: home.profile(),
            model: job.text("model"),
            skills,
            toolsets: toolsets(&strings(&job["enabled_toolsets"])),
            repeat: job["repeat"].number("times").map(|times| times as i32).filter(|times| *times > 0),
            runs: job["repeat"].count("completed").min(i32::MAX.into()) as i32,
            notes: notes(job),
        }))?;
    }
    Ok(())
}

fn notes(job: &Value) -> Vec<String> {
    let destinations = strings(&job["deliver"]).join(",");
    let platform =
        |name: &str| job["origin"].text("platform").filter(|_| name == "origin").unwrap_or(name.into());
    let is_platform =
        |name: &&str| !["", "local"].contains(name) && (*name != "origin" || job["origin"].is_object());
    let platforms = Vec::from_iter(destinations.split(',').map(str::trim).filter(is_platform).map(platform));
    let notes = [
        job.text("script").map(|it| {
            format!("It uses the script {it}, which did not come along: upload it to the workspace.")
        }),
        job.flag("no_agent").then(|| "It had no_agent set, and will now be run by a model.".into()),
        (!strings(&job["context_from"]).is_empty())
            .then(|| "It uses context_from, and will not get those jobs' output.".into()),
        (!platforms.is_empty()).then(|| {
            format!("It delivered to {}. Choose a webhook, mail or push instead.", platforms.join(", "))
        }),
        job.text("workdir").map(|it| format!("It ran in {it}, and will run in the default workspace.")),
    ];
    notes.into_iter().flatten().collect()
}

/// Hermes accepts raw line breaks and tabs inside strings, so files that were edited by hand have them.
fn escape_controls(json: &str) -> String {
    let (mut escaped, mut is_in_string, mut is_escaped) = (String::new(), false, false);
    for c in json.chars() {
        match c {
            '\0'..='\x1f' if is_in_string => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    escaped
}
