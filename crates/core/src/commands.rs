//! Reading a slash command, and finding what a person means by a part of a name.

/// An MCP tool has the longest.
const MAX_NAME_BYTES: usize = 256;

/// The name and the argument of `/name argument`.
pub fn split(text: &str) -> Option<(String, &str)> {
    let rest = text.trim().strip_prefix('/')?;
    let (name, argument) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    Some((name.to_lowercase(), argument.trim()))
}

/// `/model sonnet` does, and `/etc/hosts is wrong` does not.
pub fn looks_like_one(text: &str) -> bool {
    let is_of_a_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let rest = text.strip_prefix('/').map(|rest| rest.trim_start_matches(is_of_a_name));
    rest.is_some_and(|rest| {
        rest.is_empty() || rest.starts_with(char::is_whitespace) || rest.starts_with("&&")
    })
}

/// The commands of `/a && /b`. An `&&` in quotes, or before anything but a known command, belongs to the
/// command before it, so a shell line stays whole.
pub fn chain(text: &str, is_command: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut commands, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at + c.len_utf8()..];
        // An apostrophe in a word, or one that is never closed, opens nothing.
        let opens = matches!(c, '"' | '\'' | '`') && !text[..at].ends_with(char::is_alphanumeric);
        if opens && let Some(length) = rest.find(c) {
            at += length + 1;
        } else if let Some(next) = text[at..].strip_prefix("&&")
            && split(&next[..next.floor_char_boundary(MAX_NAME_BYTES)])
                .is_some_and(|(name, _)| is_command(name.split("&&").next().unwrap_or_default()))
        {
            commands.push(text[start..at].trim());
            start = at + 2;
        }
        at += c.len_utf8();
    }
    commands.push(text[start..].trim());
    commands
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
    fn a_chain_splits_only_before_a_known_command() {
        let split = |text| chain(text, |name| ["a", "b"].contains(&name));
        assert_eq!(split("/a it's one && /B it's two&&/a&&/b"), ["/a it's one", "/B it's two", "/a", "/b"]);
        for whole in ["/a make && /bin/ls && ls", "/a echo 'x && /b y'", r#"/a {"c": "x && /b "}"#] {
            assert_eq!(split(whole), [whole]);
        }
    }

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
