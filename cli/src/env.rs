//! Reading one variable. Every error names it, and none shows a value that may be secret.

use std::env::VarError;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

pub const BOOLEANS: [(&str, bool); 6] =
    [("true", true), ("false", false), ("1", true), ("0", false), ("on", true), ("off", false)];

/// Spaces around a value are dropped, such as the line end of a secret that came from a file.
/// Blank is the same as unset.
pub fn text(name: &str) -> Result<Option<String>> {
    match std::env::var(name) {
        Ok(value) => Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8"),
    }
}

/// The complaint of `parse` follows the variable's name, as in "must be a number".
pub fn read<T, E: Display>(name: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Option<T>> {
    text(name)?.map(|value| parse(&value).map_err(|complaint| anyhow!("{name} {complaint}"))).transpose()
}

pub fn number<T: FromStr + PartialOrd + Display>(name: &str, range: RangeInclusive<T>) -> Result<Option<T>> {
    read(name, |value| {
        let number = value.parse().ok().filter(|number| range.contains(number));
        number.ok_or(format!("must be a number from {} to {}, not {value:?}", range.start(), range.end()))
    })
}

pub fn seconds(name: &str, range: RangeInclusive<f64>, default: f64) -> Result<Duration> {
    Ok(Duration::from_secs_f64(number(name, range)?.unwrap_or(default)))
}

pub fn megabytes(name: &str, range: RangeInclusive<u64>, default: u64) -> Result<u64> {
    Ok(number(name, range)?.unwrap_or(default) * 1_000_000)
}

pub fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    read(name, |value| {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)).map(|(_, it)| *it);
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        chosen.ok_or(format!("must be one of {}, not {value:?}", words.join(", ")))
    })
}

/// Items with commas between them.
pub fn list<T>(name: &str, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let items = read(name, |value| {
        let items = value.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.map(|item| parse(item).ok_or(format!("must list {what}, and {item:?} is not one"))).collect()
    })?;
    Ok(items.unwrap_or_default())
}

pub fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or(anyhow!(
        "{name} is not set. `stoa up` needs no settings, and writes them to stoa.env for others"
    ))
}
