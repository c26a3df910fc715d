//! Cron expressions: reading them, and putting them in words.

use chrono::{NaiveDate, NaiveTime, Timelike, Weekday};
use croner::Cron;
use croner::errors::CronError;
use croner::parser::CronParser;

use super::calendar::{MONTHS, WEEKDAYS};

const FIELDS: &str =
    "minute, hour, day of the month, month and day of the week, and then seconds if you like";
/// With more times a day than this, the fields say it better than a list.
const MAX_LISTED: usize = 6;

pub fn compile(pattern: &str) -> Result<Cron, CronError> {
    CronParser::builder().sloppy_ranges(true).build().parse(pattern)
}

/// Makes a pattern of what a person typed, which has its seconds last. `None` if it is not meant as cron.
pub fn read(typed: &str) -> Option<Result<String, String>> {
    if let Some(nickname) = typed.strip_prefix('@') {
        return Some(expand(nickname.trim()).map(str::to_owned));
    }
    let tight = [",", "-", "/"]
        .iter()
        .fold(typed.to_owned(), |text, sign| text.split(sign).map(str::trim).collect::<Vec<_>>().join(sign));
    let fields: Vec<&str> = tight.split(' ').collect();
    let is_numeric = |field: &&str| field.chars().all(|c| c.is_ascii_digit() || ",-/".contains(c));
    let is_cron = typed.contains('*') || fields.len() >= 5 && fields[..2].iter().all(is_numeric);
    is_cron.then(|| checked(&fields))
}

fn expand(nickname: &str) -> Result<&'static str, String> {
    match nickname {
        "hourly" => Ok("0 0 * * * *"),
        "daily" | "midnight" => Ok("0 0 0 * * *"),
        "weekly" => Ok("0 0 0 * * 0"),
        "monthly" => Ok("0 0 0 1 * *"),
        "yearly" | "annually" => Ok("0 0 0 1 1 *"),
        _ => Err(format!("has @{nickname}, which is not @hourly, @daily, @weekly, @monthly or @yearly")),
    }
}

fn checked(typed: &[&str]) -> Result<String, String> {
    let (&[minute, hour, day, month, weekday], second) = match typed.split_first_chunk() {
        Some((five, [])) => (five, "0"),
        Some((five, [second])) => (five, *second),
        _ => return Err(format!("has {} fields, and cron has five: {FIELDS}", typed.len())),
    };
    let abbreviated = |field: &str, names: &[&str]| {
        names.iter().fold(field.to_owned(), |field, name| field.replace(name, &name[..3]))
    };
    let (month, weekday) = (abbreviated(month, &MONTHS), abbreviated(weekday, &WEEKDAYS));
    let fields = [
        (second, "second", "0 to 59", Some((60, "s"))),
        (minute, "minute", "0 to 59", Some((60, "m"))),
        (hour, "hour", "0 to 23", Some((24, "h"))),
        (day, "day of the month", "1 to 31", Some((31, "d"))),
        (&month, "month", "1 to 12, or JAN to DEC", None),
        (&weekday, "day of the week", "0 to 7, or SUN to SAT", None),
    ];
    for (place, (field, name, range, cycle)) in fields.into_iter().enumerate() {
        let mut alone = ["*"; 6];
        alone[place] = field;
        if compile(&alone.join(" ")).is_err() {
            return Err(format!(
                "has “{field}” as its {name}, which takes {range}, with ranges from low to high. The fields are {FIELDS}"
            ));
        }
        let step = field.strip_prefix("*/").and_then(|step| step.parse::<u32>().ok());
        if let Some((step, (_, unit))) = step.zip(cycle).filter(|(step, (length, _))| step > length) {
            return Err(format!("has a step of {step} in a field of {range}. Write “every {step}{unit}”"));
        }
    }
    Ok(fields.map(|(field, ..)| field).join(" "))
}

pub fn describe(patterns: &[String]) -> String {
    let crons: Vec<Cron> = patterns.iter().filter_map(|pattern| compile(pattern).ok()).collect();
    // Several patterns come only from a phrase, and differ only in their time of day.
    let plain = || {
        let mut times: Vec<NaiveTime> = crons.iter().map(times_of).collect::<Option<Vec<_>>>()?.concat();
        let days = days_of(crons.first()?, patterns.first()?, *times.first()?)?;
        times.sort();
        Some(format!("{days} at {}", listed(&times.into_iter().map(time_of_day).collect::<Vec<_>>())))
    };
    plain().unwrap_or_else(|| {
        let each = patterns
            .iter()
            .filter_map(|it| compile(&spelt_out(it)).ok())
            .map(|cron| cron.describe().replace("At every", "Every"));
        each.map(|words| words.trim_end_matches('.').to_owned()).collect::<Vec<_>>().join("; ")
    })
}

/// `*/45` is at 0 and at 45 minutes, and not every 45.
fn spelt_out(pattern: &str) -> String {
    let fields = pattern.split(' ').zip([60, 60, 24, 0, 0, 0]).map(|(field, cycle)| {
        match field.strip_prefix("*/").and_then(|step| step.parse::<usize>().ok()) {
            Some(step) if step > 0 && cycle % step != 0 => {
                (0..cycle).step_by(step).map(|at| at.to_string()).collect::<Vec<_>>().join(",")
            }
            _ => field.to_owned(),
        }
    });
    fields.collect::<Vec<_>>().join(" ")
}

fn times_of(cron: &Cron) -> Option<Vec<NaiveTime>> {
    let pattern = &cron.pattern;
    let hours = (0..24).filter(|hour| pattern.hour_match(*hour) == Ok(true));
    let minutes = (0..60).filter(|minute| pattern.minute_match(*minute) == Ok(true));
    let seconds = (0..60).filter(|second| pattern.second_match(*second) == Ok(true));
    let times = hours.flat_map(|hour| minutes.clone().map(move |minute| (hour, minute))).flat_map(
        |(hour, minute)| {
            seconds.clone().filter_map(move |second| NaiveTime::from_hms_opt(hour, minute, second))
        },
    );
    Some(times.take(MAX_LISTED + 1).collect::<Vec<_>>()).filter(|times| times.len() <= MAX_LISTED)
}

fn days_of(cron: &Cron, pattern: &str, time: NaiveTime) -> Option<String> {
    let is_list = |field: &str| field.chars().all(|c| c.is_ascii_digit() || c == ',');
    match pattern.split(' ').skip(3).collect::<Vec<_>>()[..] {
        ["*", "*", weekday] if !weekday.contains(['#', 'l']) => {
            let week = NaiveDate::from_isoywd_opt(2024, 1, Weekday::Mon)?.iter_days().take(7);
            let days = week.filter(|day| cron.is_time_matching(&day.and_time(time)) == Ok(true));
            let names: Vec<String> = days.map(|day| day.format("%A").to_string()).collect();
            Some(match names.len() {
                7 => "Every day".into(),
                5 if !names.iter().any(|name| name.starts_with('S')) => "Every weekday".into(),
                _ => format!("Every {}", listed(&names)),
            })
        }
        ["l", "*", "*"] => Some("On the last day of every month".into()),
        [days, "*", "*"] if is_list(days) => Some(format!(
            "On day {} of every month",
            listed(&days.split(',').map(str::to_owned).collect::<Vec<_>>())
        )),
        [day, month, "*"] => {
            let date = NaiveDate::from_ymd_opt(2024, month.parse().ok()?, day.parse().ok()?)?;
            Some(date.format("Every %-d %B").to_string())
        }
        _ => None,
    }
}

pub fn time_of_day(time: NaiveTime) -> String {
    time.format(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).to_string()
}

pub fn listed(parts: &[String]) -> String {
    match parts {
        [most @ .., _, last] => format!("{} and {last}", parts[..=most.len()].join(", ")),
        _ => parts.concat(),
    }
}
