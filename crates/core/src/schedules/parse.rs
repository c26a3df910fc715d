//! Reading a schedule as a person types it.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use unicode_normalization::UnicodeNormalization;

use super::{Timing, calendar, cron, on_the_clock};

const MAX_CHARS: usize = 200;
const MAX_SECONDS: f64 = 100.0 * 365.0 * 86_400.0;
const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
pub(super) const EXAMPLES: &str =
    "Try “every 30m”, “weekdays at 7:05”, “in 2 hours”, “2030-02-03 14:00” or cron such as “0 9 * * 1-5”";

/// What it gives has a time after `now`. The complaint follows the field's name, as in "can never happen".
pub fn parse(typed: &str, now: DateTime<Utc>, zone: Tz) -> Result<Timing, String> {
    if typed.chars().count() > MAX_CHARS {
        return Err(format!("may have at most {MAX_CHARS} characters"));
    }
    let text = tidy(typed);
    let timing = match cron::read(if text == "hourly" { "@hourly" } else { &text }) {
        Some(pattern) => Timing::Cron { patterns: vec![pattern?] },
        None => phrase(&tokens(&text), now.trunc_subsecs(0), zone)?,
    };
    if timing.next_after(now, zone).is_some() {
        return Ok(timing);
    }
    Err(match timing {
        Timing::Cron { .. } => "can never happen: there is no such date".into(),
        _ => format!("is in the past: it is now {} in {zone}", on_the_clock(now.trunc_subsecs(0), zone)),
    })
}

/// Undoes what phones, documents and chat programs do to pasted text.
fn tidy(typed: &str) -> String {
    let plain = typed.nfkc().filter_map(|c| match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '"' | '\'' | '`' | '“' | '”' | '‘' | '’' => None,
        '\u{2010}'..='\u{2015}' | '−' => Some('-'),
        _ => Some(c),
    });
    let text = plain.collect::<String>().to_lowercase().replace("a.m", "am").replace("p.m", "pm");
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(['.', ' ']).to_owned()
}

/// Runs of digits, runs of letters, and single signs. So spacing never matters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_alike = |c: char| {
            c.is_ascii_digit() && first.is_ascii_digit() || c.is_alphabetic() && first.is_alphabetic()
        };
        let length = text.find(|c| !is_alike(c)).unwrap_or(text.len()).max(first.len_utf8());
        tokens.push(&text[..length]);
        text = text[length..].trim_start();
    }
    tokens
}

fn phrase(tokens: &[&str], now: DateTime<Utc>, zone: Tz) -> Result<Timing, String> {
    match tokens {
        [] => Err(format!("must not be empty. {EXAMPLES}")),
        ["in", length @ ..] | [length @ .., "from", "now"] => match duration(length) {
            Some((seconds, [])) => Ok(Timing::Instant { at: now + TimeDelta::seconds(in_range(seconds)?) }),
            _ => Err("must give a length in seconds, minutes, hours, days or weeks, as in “in 2 hours”. \
                      For anything else give a date and a time"
                .into()),
        },
        ["every" | "each", "day" | "week", ..] => calendar::read(tokens, now, zone),
        ["every" | "each", "second", day, ..] if calendar::weekday(day).is_some() => {
            calendar::read(tokens, now, zone)
        }
        ["every" | "each", _, "months" | "years", ..] => Err(
            "counts months or years, which differ in length. Use cron, where “0 9 1 */3 *” is each quarter"
                .into(),
        ),
        ["every" | "each", length @ ..] => match duration(length) {
            Some((seconds, [])) => Ok(Timing::Interval { since: now, seconds: in_range(seconds)? }),
            Some(_) => Err("has an interval, which counts from now and takes no day or time. \
                            For set times try “mon, wed, fri at 9am”, or cron such as “*/15 9-17 * * 1-5”"
                .into()),
            None => calendar::read(tokens, now, zone),
        },
        _ if duration(tokens).is_some_and(|(_, rest)| rest.is_empty()) => {
            Err("could mean once or again and again. Put “in” or “every” before it".into())
        }
        _ => calendar::read(tokens, now, zone),
    }
}

fn in_range(seconds: f64) -> Result<i64, String> {
    let is_fine = (1.0..=MAX_SECONDS).contains(&seconds);
    is_fine.then(|| seconds.round() as i64).ok_or("must be from a second to a hundred years long".into())
}

/// The seconds in the "1h 30m" at the start, and what follows it.
fn duration<'a>(tokens: &'a [&'a str]) -> Option<(f64, &'a [&'a str])> {
    let (amount, rest) = match tokens {
        [whole, ".", fraction, rest @ ..] => (format!("{whole}.{fraction}").parse().ok()?, rest),
        ["half", "a" | "an", rest @ ..] | ["half", rest @ ..] => (0.5, rest),
        ["a" | "an", rest @ ..] => (1.0, rest),
        ["other", rest @ ..] => (2.0, rest),
        ["second", "minute" | "hour" | "day" | "week", ..] => (2.0, &tokens[1..]),
        [digits, rest @ ..] if calendar::is_number(digits) => (digits.parse().ok()?, rest),
        [word, rest @ ..] => match NUMBERS.iter().position(|number| number == word) {
            Some(place) => (place as f64 + 1.0, rest),
            None => (1.0, tokens),
        },
        [] => return None,
    };
    let (unit, rest) = rest.split_first()?;
    let seconds = amount
        * match *unit {
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3_600.0,
            "d" | "day" | "days" => 86_400.0,
            "w" | "wk" | "wks" | "week" | "weeks" => 604_800.0,
            _ => return None,
        };
    let more = if let ["and" | ",", more @ ..] = rest { more } else { rest };
    let more = duration(more).filter(|(_, left)| more.len() - left.len() > 1);
    Some(more.map_or((seconds, rest), |(more, rest)| (seconds + more, rest)))
}
