//! Phrases that name days and times of day, in any order: "every friday 5pm", "3 feb at noon".

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use chrono::{DateTime, Datelike, Days, FixedOffset, NaiveDate, NaiveTime, Timelike, Utc};
use chrono_tz::Tz;

use super::Timing;
use super::parse::EXAMPLES;

pub const WEEKDAYS: [&str; 7] =
    ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
pub const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
];
const PARTS_OF_DAY: [(&str, RangeInclusive<u32>); 3] =
    [("morning", 1..=11), ("afternoon", 13..=18), ("evening", 17..=23)];
const NO_SUCH_DATE: &str = "can never happen: there is no such date";
/// Stands for the last day of a month.
const LAST: u32 = u32::MAX;

type Tokens<'a> = &'a [&'a str];

/// All that a phrase has said.
#[derive(Default)]
struct Said {
    repeats: bool,
    daily: bool,
    weekly: bool,
    monthly: bool,
    yearly: bool,
    /// It speaks of the afternoon, the evening or the night.
    is_late: bool,
    /// The hours of the parts of the day that it names, which may settle what "at 8" means.
    hours: BTreeSet<u32>,
    /// Cron's mark for which of the month's Mondays, say, is meant.
    nth: Option<&'static str>,
    /// Only after a date in figures is "-10:00" an offset, and not the end of a span of hours.
    has_figures: bool,
    /// Sunday is 0.
    weekdays: BTreeSet<u32>,
    days_of_month: BTreeSet<u32>,
    month: Option<u32>,
    year: Option<i32>,
    times: BTreeSet<NaiveTime>,
    offset: Option<FixedOffset>,
}

pub fn read(tokens: Tokens, now: DateTime<Utc>, zone: Tz) -> Result<Timing, String> {
    let (mut said, mut rest, today) = (Said::default(), tokens, now.with_timezone(&zone).date_naive());
    let names_month = tokens.iter().any(|word| place_in(&MONTHS, word).is_some());
    said.hours =
        PARTS_OF_DAY.into_iter().filter(|(part, _)| tokens.contains(part)).flat_map(|it| it.1).collect();
    while !rest.is_empty() {
        let wants_day = names_month && said.days_of_month.is_empty();
        rest = match said.take_days(rest, today, wants_day)? {
            Some(rest) => rest,
            None => said.take_time(rest)?,
        };
    }
    if said.times.is_empty() {
        return Err("must say at what time, as in “every day at 9am” or “2030-02-03 14:00”".into());
    }
    if said.is_late && said.times.iter().any(|time| (6..12).contains(&time.hour())) {
        return Err("has a time of the morning for later in the day. Write it with pm".into());
    }
    if said.nth.is_some() && !said.monthly {
        return Err("could count by the week or by the month. For the latter write “first monday of every month at 9am”".into());
    }
    if said.repeats { said.recurring() } else { said.once(today) }
}

impl Said {
    /// Takes a word or two that say on which days. Returns what is left.
    fn take_days<'a>(
        &mut self,
        tokens: Tokens<'a>,
        today: NaiveDate,
        wants_day: bool,
    ) -> Result<Option<Tokens<'a>>, String> {
        let [word, after @ ..] = tokens else { return Ok(None) };
        let mut rest = after;
        match (*word, after) {
            ("on" | "the" | "and" | "of" | "once" | "t" | "," | "&" | "." | "/", _) => {}
            ("every" | "each", _) => self.repeats = true,
            ("a", ["day" | "week" | "month" | "year", ..]) => {}
            ("week" | "weekly", _) => (self.repeats, self.weekly) = (true, true),
            ("year" | "yearly" | "annually", _) => (self.repeats, self.yearly) = (true, true),
            ("morning" | "afternoon" | "evening" | "night", _) => {
                (self.daily, self.is_late) =
                    (self.weekdays.is_empty() && self.month.is_none(), *word != "morning");
            }
            ("tonight", _) => {
                self.on_date(today);
                self.is_late = true;
            }
            ("this", [day, ..]) if let Some(day) = weekday(day) => {
                self.on_date(
                    today + Days::new(((day + 7 - today.weekday().num_days_from_sunday()) % 7).into()),
                );
            }
            (_, [day, ..]) if weekday(day).is_some() && nth(word).is_some() && !is_number(word) => {
                self.nth = nth(word)
            }
            (_, ["st" | "nd" | "rd" | "th", day, ..]) if weekday(day).is_some() && nth(word).is_some() => {
                (self.nth, rest) = (nth(word), &after[1..]);
            }
            ("month" | "monthly", _) => (self.repeats, self.monthly) = (true, true),
            ("last", ["day", more @ ..]) => {
                self.days_of_month.insert(LAST);
                rest = more;
            }
            ("day", [day, more @ ..]) if self.monthly && is_number(day) => {
                self.days_of_month.insert(number(day));
                rest = more;
            }
            ("day" | "daily" | "everyday", _) => (self.repeats, self.daily) = (true, true),
            ("weekday" | "weekdays" | "workday" | "workdays", _) => self.on_days(1..=5),
            ("business" | "work" | "working", ["day" | "days", more @ ..]) => {
                self.on_days(1..=5);
                rest = more;
            }
            ("weekend" | "weekends", _) => self.on_days(6..=7),
            ("today", _) => self.on_date(today),
            ("tomorrow", _) => self.on_date(today + Days::new(1)),
            (year, ["-" | "/" | ".", month, "-" | "/" | ".", day, more @ ..]) if is_number(year) => {
                if year.len() != 4 {
                    return Err(
                        "has a date whose day and month could be either way round. Write it as 2030-02-03"
                            .into(),
                    );
                }
                let date = NaiveDate::from_ymd_opt(number(year) as i32, number(month), number(day));
                self.on_date(date.ok_or(NO_SUCH_DATE)?);
                self.has_figures = true;
                rest = more;
            }
            (day, ["st" | "nd" | "rd" | "th", more @ ..]) if is_number(day) => {
                self.days_of_month.insert(number(day));
                rest = more;
            }
            (_, [":" | "am" | "pm", ..]) if is_number(word) => return Ok(None),
            (year, _)
                if is_number(year) && year.len() == 4 && self.month.is_some() && self.year.is_none() =>
            {
                self.year = Some(number(year) as i32);
            }
            (day, _) if is_number(day) && wants_day => _ = self.days_of_month.insert(number(day)),
            _ => match (place_in(&MONTHS, word), weekday(word), after) {
                (Some(month), ..) if self.month.is_none() => self.month = Some(month + 1),
                (_, Some(first), ["-" | "to" | "through" | "thru", last, more @ ..]) => {
                    let Some(last) = weekday(last) else { return Ok(None) };
                    self.on_days(first..=first + (last + 7 - first) % 7);
                    rest = more;
                }
                (_, Some(day), _) => {
                    self.weekdays.insert(day);
                    self.repeats |= word.ends_with("days") || self.weekdays.len() > 1;
                }
                _ => return Ok(None),
            },
        }
        Ok(Some(rest))
    }

    fn on_days(&mut self, days: RangeInclusive<u32>) {
        self.repeats = true;
        self.weekdays.extend(days.map(|day| day % 7));
    }

    fn on_date(&mut self, date: NaiveDate) {
        (self.year, self.month) = (Some(date.year()), Some(date.month()));
        self.days_of_month.insert(date.day());
    }

    fn take_time<'a>(&mut self, tokens: Tokens<'a>) -> Result<Tokens<'a>, String> {
        let tokens = if let ["at" | "@", rest @ ..] = tokens { rest } else { tokens };
        let (hour, minute, second, rest) = match tokens {
            ["noon" | "midday", rest @ ..] | ["12", "noon", rest @ ..] => ("12", Some("00"), "00", rest),
            ["midnight", rest @ ..] | ["12", "midnight", rest @ ..] => ("00", Some("00"), "00", rest),
            [hour, ":", minute, ":", second, ".", _, rest @ ..]
            | [hour, ":", minute, ":", second, rest @ ..] => (*hour, Some(*minute), *second, rest),
            [hour, ":" | ".", minute, rest @ ..] if is_number(minute) => (*hour, Some(*minute), "00", rest),
            [hour, rest @ ..] => (*hour, None, "00", rest),
            [] => return Ok(tokens),
        };
        if !is_number(hour) {
            return Err(format!("has “{hour}”, which is not understood there. {EXAMPLES}"));
        }
        let is_bare = minute.is_none() && !hour.starts_with('0');
        let (hour, rest) = match (number(hour), rest) {
            (hour @ 1..=12, ["am", rest @ ..]) => (hour % 12, rest),
            (hour @ 1..=12, ["pm", rest @ ..]) => (hour % 12 + 12, rest),
            (_, [half @ ("am" | "pm"), ..]) => {
                return Err(format!("has {hour}{half}, and {half} goes with 1 to 12"));
            }
            (hour @ 1..=11, ["oclock", rest @ ..] | rest)
                if is_bare && self.hours.contains(&hour) != self.hours.contains(&(hour + 12)) =>
            {
                (if self.hours.contains(&hour) { hour } else { hour + 12 }, rest)
            }
            (1..=12, _) if is_bare => {
                return Err(format!(
                    "has {hour}, which could be morning or evening. Write {hour}am, {hour}pm or {hour}:00"
                ));
            }
            (hour, ["oclock" | "h", rest @ ..] | rest) => (hour, rest),
        };
        let minute = minute.unwrap_or("00");
        let time =
            NaiveTime::from_hms_opt(hour, number(minute), number(second)).filter(|_| minute.len() == 2);
        self.times.insert(time.ok_or("has a time that no clock shows. A day runs from 00:00 to 23:59")?);
        self.take_offset(rest)
    }

    fn take_offset<'a>(&mut self, tokens: Tokens<'a>) -> Result<Tokens<'a>, String> {
        let tokens = match tokens {
            ["z" | "utc" | "gmt", rest @ ..] => {
                self.offset = FixedOffset::east_opt(0);
                rest
            }
            _ => tokens,
        };
        let (sign, hours, minutes, rest) = match tokens {
            [sign @ ("+" | "-"), hours, ":", minutes, rest @ ..] => (*sign, *hours, *minutes, rest),
            [sign @ ("+" | "-"), both, rest @ ..] if both.len() == 4 && is_number(both) => {
                (*sign, &both[..2], &both[2..], rest)
            }
            [sign @ ("+" | "-"), hours, rest @ ..] => (*sign, *hours, "00", rest),
            _ => return Ok(tokens),
        };
        let is_offset = (self.has_figures || self.offset.is_some())
            && number(hours) <= 14
            && number(minutes) < 60
            && !matches!(rest, ["am" | "pm", ..]);
        let seconds = is_offset.then(|| (number(hours) * 60 + number(minutes)) as i32 * 60);
        let seconds = seconds.ok_or("must give each time by itself, and an offset such as +01:00")?;
        self.offset = FixedOffset::east_opt(if sign == "-" { -seconds } else { seconds });
        Ok(rest)
    }

    fn recurring(&self) -> Result<Timing, String> {
        let list = |numbers: &BTreeSet<u32>| {
            let each = numbers.iter().map(|it| if *it == LAST { "l".into() } else { it.to_string() });
            each.collect::<Vec<_>>().join(",")
        };
        let names_dates = self.monthly || self.month.is_some() || !self.days_of_month.is_empty();
        let days = match () {
            () if self.offset.is_some() => {
                return Err("repeats, and so takes no offset or span of hours. Choose a time zone for it, or use cron".into());
            }
            () if let Some(nth) = self.nth.filter(|_| {
                self.weekdays.len() == 1 && self.month.is_none() && self.days_of_month.is_empty()
            }) =>
            {
                format!("* * {}{nth}", list(&self.weekdays))
            }
            () if self.weekly && names_dates
                || self.monthly && self.month.is_some()
                || self.yearly && self.month.is_none() =>
            {
                return Err(
                    "must name days that fit how often it repeats, as in “every year on feb 3 at 9am”".into(),
                );
            }
            () if self.year.is_some() || names_dates && (self.daily || !self.weekdays.is_empty()) => {
                return Err("names its days in two ways. Keep one, or use cron, where “0 9 * * MON#2” is each second Monday".into());
            }
            () if !self.weekdays.is_empty() => format!("* * {}", list(&self.weekdays)),
            () if self.daily => "* * *".to_owned(),
            () if self.days_of_month.is_empty() => {
                return Err(
                    "must say on which days, as in “every friday 5pm” or “every month on the 1st at 9am”"
                        .into(),
                );
            }
            () => format!(
                "{} {} *",
                list(&self.days_of_month),
                self.month.map_or("*".into(), |it| it.to_string())
            ),
        };
        let pattern =
            |time: &NaiveTime| format!("{} {} {} {days}", time.second(), time.minute(), time.hour());
        Ok(Timing::Cron { patterns: self.times.iter().map(pattern).collect() })
    }

    fn once(&self, today: NaiveDate) -> Result<Timing, String> {
        let (days, times) = (Vec::from_iter(&self.days_of_month), Vec::from_iter(&self.times));
        let (Some(month), [day], [time]) = (self.month, days.as_slice(), times.as_slice()) else {
            return Err(
                "could mean once or again and again. Give one date and time, or put “every” before the day"
                    .into(),
            );
        };
        // Eight years always have a 29 February.
        let years = self.year.map_or(today.year()..=today.year() + 8, |year| year..=year);
        let mut dates = years.filter_map(|year| NaiveDate::from_ymd_opt(year, month, **day));
        let date = dates.find(|date| self.year.is_some() || *date >= today).ok_or(NO_SUCH_DATE)?;
        if self.weekdays.iter().any(|day| *day != date.weekday().num_days_from_sunday()) {
            return Err(date.format("has the wrong day of the week: %-d %B %Y is a %A").to_string());
        }
        let at = date.and_time(**time);
        Ok(self.offset.map_or(Timing::Local { at }, |offset| Timing::Instant { at: (at - offset).and_utc() }))
    }
}

pub fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// What is no number is too large for any field.
fn number(token: &str) -> u32 {
    token.parse::<u16>().unwrap_or(u16::MAX).into()
}

/// Any start of a name will do, from three letters.
fn place_in(names: &[&str], word: &str) -> Option<u32> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word)).map(|place| place as u32)
}

pub fn weekday(word: &str) -> Option<u32> {
    place_in(&WEEKDAYS, word).or_else(|| place_in(&WEEKDAYS, word.strip_suffix('s')?))
}

fn nth(word: &str) -> Option<&'static str> {
    match word {
        "first" | "1" => Some("#1"),
        "second" | "2" => Some("#2"),
        "third" | "3" => Some("#3"),
        "fourth" | "4" => Some("#4"),
        "last" => Some("#l"),
        _ => None,
    }
}
