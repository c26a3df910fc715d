//! Reading a slash command, and finding what a person means by a part of a name.

/// The name and the argument of `/name argument`.
pub fn split(text: &str) -> Option<(String, &str)> {
    let rest = text.trim().strip_prefix('/')?;
    let (name, argument) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    Some((name.to_lowercase(), argument.trim()))
}

/// How well a name fits what was typed. Less is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// But for case and punctuation.
    Same,
    Beginning,
    /// It has each of the words.
    Words,
    /// It has the letters in order.
    Letters,
}

pub fn fit(typed: &str, name: &str) -> Option<Fit> {
    let letters =
        |text: &str| -> String { text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect() };
    let (wanted, has) = (letters(typed), letters(name));
    let mut rest = has.chars();
    match () {
        () if typed == name => Some(Fit::Exact),
        () if wanted.is_empty() && !typed.is_empty() => None,
        () if wanted == has => Some(Fit::Same),
        () if has.starts_with(&wanted) => Some(Fit::Beginning),
        () if typed.split_whitespace().all(|word| has.contains(&letters(word))) => Some(Fit::Words),
        () => wanted.chars().all(|wanted| rest.any(|c| c == wanted)).then_some(Fit::Letters),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_fits_as_people_type_it() {
        let name = "claude-sonnet-4.5";
        let cases = [
            (name, Some(Fit::Exact)),
            ("Claude Sonnet 4 5", Some(Fit::Same)),
            ("claude", Some(Fit::Beginning)),
            ("4.5 sonnet", Some(Fit::Words)),
            ("sonet", Some(Fit::Letters)),
            ("opus", None),
            ("?", None),
        ];
        for (typed, expected) in cases {
            assert_eq!(fit(typed, name), expected, "{typed}");
        }
    }
}
