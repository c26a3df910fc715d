//! Which of a session's messages are still to be counted.
//!
//! One conversation can be in several sessions: a fork, or a second copy in a project. Each of its messages is
//! counted by the first tally that meets it, and is known by its fingerprint.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::Result;
use crate::imports::FINGERPRINT_BYTES;

pub struct Chat {
    pub id: Uuid,
    pub tally: Option<String>,
    /// Whether `tally` is to be replaced, and not added to.
    pub starts_over: bool,
    /// It is a subagent's, or has a conversation that another tally has begun.
    pub is_part: bool,
    /// Set if the person imported it.
    pub imported_start: Option<DateTime<Utc>>,
    pub imported_models: Vec<String>,
    /// The number of the last message that has been counted.
    pub(super) through: i32,
    /// The numbers of those that another tally has.
    pub(super) skipped: HashSet<i32>,
    pub(super) source_id: Option<String>,
    pub(super) generation: i32,
    pub(super) imported: i32,
    pub(super) counted: Vec<u8>,
    pub(super) is_copy: bool,
}

/// How often each fingerprint occurs.
struct Bag<'a>(HashMap<&'a [u8], usize>);

impl<'a> Bag<'a> {
    fn of(lists: impl Iterator<Item = &'a Vec<u8>>) -> Self {
        let mut counts = HashMap::new();
        lists
            .flat_map(|list| list.chunks(FINGERPRINT_BYTES))
            .for_each(|it| *counts.entry(it).or_default() += 1);
        Self(counts)
    }

    fn take(&mut self, fingerprint: &[u8]) -> bool {
        self.0.get_mut(fingerprint).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// Also deletes and returns the tallies that no longer count: those of an undone import, and those of a deleted
/// conversation that has come again.
pub(super) async fn load(
    connection: &mut PgConnection,
    user_id: Uuid,
    ids: &[Uuid],
    rescanned: &[Uuid],
) -> Result<(Vec<Chat>, Vec<(Uuid, String)>)> {
    let forget = sqlx::query!(
        "DELETE FROM tallies WHERE user_id = $1 AND session_id = ANY (ARRAY (
             SELECT session_id FROM tallies WHERE user_id = $1 AND is_void
             UNION ALL
             SELECT old.session_id FROM imported_sessions i JOIN tallies old USING (user_id, source_id)
             WHERE i.session_id = ANY ($2) AND user_id = $1 AND old.through <= old.imported AND old.imported <= length(fingerprints) / 8
               AND NOT EXISTS (SELECT FROM sessions WHERE id = old.session_id)
               AND NOT EXISTS (SELECT FROM tallies WHERE user_id = $1 AND session_id = i.session_id)))
         RETURNING session_id, tally",
        user_id,
        ids
    );
    let gone = forget.map(|row| (row.session_id, row.tally)).fetch_all(&mut *connection).await?;
    let select = sqlx::query!(
        r#"SELECT s.id, s.kind, s.created_at, t.tally AS "tally?", t.through AS "through?", t.generation AS "counted_generation?",
                  t.imported AS "met?", t.counted AS "counted?", t.is_copy AS "is_copy?", i.source_id AS "source_id?",
                  i.generation AS "generation?", i.fingerprints AS "fingerprints?", i.models AS "models?"
           FROM sessions s LEFT JOIN tallies t ON t.user_id = $1 AND t.session_id = s.id
           LEFT JOIN imported_sessions i ON i.session_id = s.id AND i.user_id = $1
           WHERE s.id = ANY ($2) ORDER BY s.id"#,
        user_id,
        ids
    );
    let rows = select.fetch_all(&mut *connection).await?;
    let sources = Vec::from_iter(rows.iter().filter_map(|row| row.source_id.clone()));
    let mut twins: HashMap<Uuid, (Option<String>, Vec<u8>)> = HashMap::new();
    if !sources.is_empty() {
        let select = sqlx::query!(
            "SELECT session_id, source_id, counted FROM tallies WHERE user_id = $1 AND source_id = ANY ($2)",
            user_id,
            &sources
        );
        twins.extend(
            select.map(|row| (row.session_id, (row.source_id, row.counted))).fetch_all(connection).await?,
        );
    }

    let mut chats = Vec::new();
    for row in rows {
        let (generation, fingerprints) = (row.generation.unwrap_or(0), row.fingerprints.unwrap_or_default());
        let is_same_read = row.counted_generation == Some(generation);
        let others =
            twins.iter().filter(|(id, (source_id, _))| **id != row.id && *source_id == row.source_id);
        let (mut own, mut theirs) =
            (Bag::of(row.counted.iter()), Bag::of(others.map(|(_, (_, counted))| counted)));
        let (met, mut counted, mut skipped) =
            (row.met.filter(|_| is_same_read).unwrap_or(0), Vec::new(), HashSet::new());
        for (fingerprint, number) in fingerprints.chunks(FINGERPRINT_BYTES).zip(1..) {
            let is_own = own.take(fingerprint) || !theirs.take(fingerprint) && number > met;
            if is_own { counted.extend(fingerprint) } else { skipped.extend([number]) }
        }
        let (is_copy, starts_over) =
            (row.is_copy.unwrap_or(!skipped.is_empty()), rescanned.contains(&row.id) || !is_same_read);
        twins.insert(row.id, (row.source_id.clone(), counted.clone()));
        chats.push(Chat {
            id: row.id,
            tally: row.tally,
            starts_over,
            is_part: row.kind == "subagent" || is_copy,
            imported_start: row.source_id.as_ref().map(|_| row.created_at),
            imported_models: row.models.unwrap_or_default(),
            through: row.through.filter(|_| !starts_over).unwrap_or(0),
            skipped,
            source_id: row.source_id,
            generation,
            imported: (fingerprints.len() / FINGERPRINT_BYTES) as i32,
            counted,
            is_copy,
        });
    }
    Ok((chats, gone))
}
