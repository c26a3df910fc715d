//! The names of profiles, skills and MCP servers, which also serve in commands, folders and tools' names.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub const MAX_NAME_CHARS: usize = 64;
const MAX_LABEL_CHARS: usize = 200;

/// A name or a title: one line, without the spaces that pasting leaves around it.
pub fn label(typed: &str) -> Result<String, String> {
    let lines: Vec<&str> =
        typed.split(char::is_control).map(str::trim).filter(|line| !line.is_empty()).collect();
    match lines.join(" ") {
        label if label.is_empty() => Err("must not be empty".into()),
        label if label.chars().count() > MAX_LABEL_CHARS => {
            Err(format!("may have at most {MAX_LABEL_CHARS} characters"))
        }
        label => Ok(label),
    }
}

/// The name that a person means: "Code Review" is `code-review`.
pub fn slug(typed: &str) -> Result<String, String> {
    let plain: String = typed.to_lowercase().nfkd().filter(|c| !is_combining_mark(*c)).collect();
    if plain.chars().any(|c| c.is_alphanumeric() && !c.is_ascii()) {
        return Err("may have only the letters a to z, digits, hyphens and underscores".into());
    }
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-") {
        name if name.is_empty() => Err("must have a letter or a digit".into()),
        name if name.len() > MAX_NAME_CHARS => Err(format!("may have at most {MAX_NAME_CHARS} characters")),
        name => Ok(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_plain_or_refused() {
        assert_eq!(slug(" Café  Review! ").as_deref(), Ok("cafe-review"));
        assert_eq!(slug("../my_server").as_deref(), Ok("my_server"));
        for refused in ["", "--", "レビュー", "a-税", &"a".repeat(65)] {
            assert!(slug(refused).is_err(), "{refused}");
        }
    }
}
