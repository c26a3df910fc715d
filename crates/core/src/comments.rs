//! What people say to each other in a session, and whom it names.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::projects::Member;
use crate::tasks::TaskStatus;

/// A remark, or the record of a move. The agent sees neither.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Comment {
    pub id: Uuid,
    /// Null for the move that a successful run makes.
    pub author_id: Option<Uuid>,
    /// Empty for a move.
    pub text: String,
    /// The people that it names.
    pub mentions: Vec<Uuid>,
    pub moved_to: Option<TaskStatus>,
    /// The number of the message that it follows, or 0.
    pub after_number: i32,
    pub created_at: DateTime<Utc>,
}

/// The members that `@` names: by whole name, first name, address or the part of that before the `@`.
/// The longest fit counts. The error follows the field's name.
pub fn mentions_in(text: &str, members: &[Member]) -> Result<Vec<Uuid>, String> {
    let (text, mut named) = (fold(text), Vec::new());
    let members: Vec<(&Member, [String; 4])> = members.iter().map(|it| (it, ways_to_name(it))).collect();
    // Outside code, and not in the middle of an address.
    for prose in text.split('`').step_by(2) {
        let marks = prose.match_indices('@').filter(|(at, _)| !prose[..*at].ends_with(is_inside_a_name));
        for rest in marks.map(|(at, _)| &prose[at + 1..]) {
            let fit = |names: &[String; 4]| {
                names.iter().filter(|name| begins_with(rest, name)).map(String::len).max()
            };
            let Some(longest) = members.iter().filter_map(|(_, names)| fit(names)).max() else { continue };
            let fitting = members.iter().filter(|(_, names)| fit(names) == Some(longest));
            match fitting.map(|(member, _)| *member).collect::<Vec<_>>().as_slice() {
                [member] if named.contains(&member.user_id) => {}
                [member] => named.push(member.user_id),
                several => {
                    let all: Vec<String> =
                        several.iter().map(|it| format!("{} ({})", it.name, it.email)).collect();
                    let (typed, all) = (&rest[..longest], all.join(" or "));
                    return Err(format!(
                        "has @{typed}, which could be {all}. Write the whole name or the address"
                    ));
                }
            }
        }
    }
    Ok(named)
}

fn ways_to_name(member: &Member) -> [String; 4] {
    let (name, email) = (&member.name, &member.email);
    [name, name.split(' ').next().unwrap_or(name), email, email.split('@').next().unwrap_or(email)].map(fold)
}

fn fold(text: &str) -> String {
    text.to_lowercase().nfkd().filter(|c| !is_combining_mark(*c)).collect()
}

/// Scripts without spaces have no boundary to look for.
fn is_inside_a_name(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && c < '\u{2e80}'
}

fn begins_with(text: &str, name: &str) -> bool {
    let goes_on =
        |rest: &str| rest.strip_prefix(['.', '-', '@']).unwrap_or(rest).starts_with(is_inside_a_name);
    !name.is_empty() && text.strip_prefix(name).is_some_and(|rest| !goes_on(rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::projects::ProjectRole;

    #[test]
    fn people_are_named_as_others_type_them() {
        let people =
            [("Ann Lee", "al@x.org"), ("Ann Roy", "ann.roy@x.org"), ("José", "j@x.org"), ("田中", "t@x.org")];
        let member = |((name, email), id): (&(&str, &str), u128)| Member {
            user_id: Uuid::from_u128(id),
            name: (*name).into(),
            email: (*email).into(),
            role: ProjectRole::Viewer,
            status: crate::users::UserStatus::Active,
        };
        let members: Vec<Member> = people.iter().zip(0..).map(member).collect();
        let named =
            |text| mentions_in(text, &members).map(|ids| ids.iter().map(Uuid::as_u128).collect::<Vec<_>>());

        assert_eq!(named("@ann lee, (@JOSE) and @Ann.Roy. Again @al@x.org"), Ok(vec![0, 2, 1]));
        assert_eq!(named("これは＠田中さんへ"), Ok(vec![3]));
        assert_eq!(named("me@al.org `@al` @alan @j.smith @ @nobody"), Ok(vec![]));
        assert!(named("Thanks @Ann!").unwrap_err().contains("Ann Lee (al@x.org) or Ann Roy"));
    }
}
