//! A conversation that arrives for the first time, or again.

use chrono::{DateTime, Datelike, Utc};
use stoa_core::imports::{MAX_ROWS, MAX_TEXT_BYTES, Reading, SourceConversation, SourceMessage};
use stoa_core::names::label;
use stoa_core::sessions::tags_in;
use stoa_core::text::shorten;
use uuid::Uuid;

use super::batch::{Arrival, Done, checked};
use super::rows::{self, FINGERPRINT_BYTES};
use crate::volume::blocking;
use crate::{Error, Result, search};

/// Leaves room for the mark of a fork.
const MAX_TITLE_CHARS: usize = 190;
const MAX_MODELS: usize = 1_000;
const MAX_TOKENS: i64 = 1 << 50;

/// The last read of the same conversation, and the session that has it.
pub(super) struct Earlier {
    pub session_id: Uuid,
    user_id: Uuid,
    source_id: String,
    reading: Reading,
    fingerprints: Vec<u8>,
    last_at: DateTime<Utc>,
    started_at: DateTime<Utc>,
    profile: String,
    title: Option<String>,
    archived: bool,
    profile_id: Uuid,
}

struct Read {
    conversation: SourceConversation,
    fingerprints: Vec<u8>,
    last_at: DateTime<Utc>,
    profile_id: Uuid,
}

pub(super) async fn store(arrival: &mut Arrival<'_>, mut conversation: SourceConversation) -> Result<Done> {
    check(&mut conversation)?;
    let profile_id = arrival.profile_id(&conversation.profile).await?;
    let read = blocking(move || {
        let last_at =
            conversation.messages.iter().map(|it| it.created_at).max().unwrap_or(conversation.started_at);
        let fingerprints = rows::fingerprints(&conversation.messages);
        std::io::Result::Ok(Read { conversation, fingerprints, last_at, profile_id })
    });
    let read = read.await?;
    let Some(earlier) = earlier(arrival, &read.conversation.source_id).await? else {
        return create(arrival, read, false).await.map(Done::imported);
    };
    if earlier.source_id != read.conversation.source_id {
        return store_remnant(arrival, &earlier, read).await;
    }

    let (id, new) = (earlier.session_id, &read.conversation);
    let pairs =
        earlier.fingerprints.chunks(FINGERPRINT_BYTES).zip(read.fingerprints.chunks(FINGERPRINT_BYTES));
    let common = pairs.take_while(|(old, new)| old == new).count();
    let (has_all, has_more) =
        (common * FINGERPRINT_BYTES == earlier.fingerprints.len(), common < new.messages.len());
    if new.reading < earlier.reading || new.reading == earlier.reading && !has_all && !has_more {
        return Ok(Done::unchanged(id));
    }
    if new.reading == earlier.reading && !has_all {
        // Ids are unique only within one file, and a profile can be cloned with its history.
        let is_anothers = new.profile != earlier.profile || arrival.actor.id != earlier.user_id;
        if is_anothers || (new.started_at - earlier.started_at).num_seconds() != 0 {
            let reason = format!(
                "Another conversation, of the profile {}, has the same id. Import this one into a project.",
                earlier.profile
            );
            return Ok(Done::refused(reason));
        } else if read.last_at < earlier.last_at {
            return Ok(Done::unchanged(id));
        }
    }
    let is_continued = is_continued(arrival, &earlier).await?;
    if has_all && !has_more {
        let is_same =
            (&new.title, new.archived, profile_id) == (&earlier.title, earlier.archived, earlier.profile_id);
        if !is_same || new.reading != earlier.reading {
            describe(arrival, id, &read, false, !is_continued).await?;
        }
        return Ok(if is_same { Done::unchanged(id) } else { Done::updated(id) });
    }
    if is_continued {
        let note = "It had been continued in Stoa, so what is new came as a fork.".to_owned();
        let mut done = Done::updated(create(arrival, read, true).await?).noting([note]);
        done.made = true;
        return Ok(done);
    }
    if !arrival.dry_run {
        sqlx::query!("DELETE FROM messages WHERE session_id = $1 AND number > $2", id, common as i32)
            .execute(&mut *arrival.connection)
            .await?;
        describe(arrival, id, &read, !has_all, true).await?;
        let owners = (id, arrival.scope.id, arrival.actor.id);
        rows::insert(
            arrival.connection,
            owners,
            read.conversation.messages.into_iter().skip(common).collect(),
            common,
        )
        .await?;
    }
    Ok(if earlier.reading == Reading::Board { Done::imported(id) } else { Done::updated(id) })
}

/// For what is left of a conversation once Hermes has pruned its first sessions. Only what follows the stored
/// messages is new.
async fn store_remnant(arrival: &mut Arrival<'_>, earlier: &Earlier, read: Read) -> Result<Done> {
    const TELLING: usize = 2 * FINGERPRINT_BYTES;
    let (id, stored) = (earlier.session_id, earlier.fingerprints.len() / FINGERPRINT_BYTES);
    let last = &earlier.fingerprints[earlier.fingerprints.len().saturating_sub(TELLING)..];
    let ends_like_it = |count: &usize| read.fingerprints[..count * FINGERPRINT_BYTES].ends_with(last);
    let known = (1..=read.conversation.messages.len()).rfind(ends_like_it);
    match known {
        _ if read.last_at <= earlier.last_at
            && known.is_none_or(|it| it == read.conversation.messages.len()) =>
        {
            Ok(Done::unchanged(id))
        }
        Some(known) if !is_continued(arrival, earlier).await? => {
            let Read { mut conversation, fingerprints, .. } = read;
            let new = conversation.messages.split_off(known);
            let fingerprints = [&earlier.fingerprints, &fingerprints[known * FINGERPRINT_BYTES..]].concat();
            describe(arrival, id, &Read { conversation, fingerprints, ..read }, false, false).await?;
            rows::insert(arrival.connection, (id, arrival.scope.id, arrival.actor.id), new, stored).await?;
            Ok(Done::updated(id))
        }
        _ => create(arrival, read, false).await.map(Done::imported),
    }
}

fn check(conversation: &mut SourceConversation) -> Result<()> {
    let SourceConversation { source_id, continuations, title, messages, models, usage, started_at, .. } =
        conversation;
    let invalid = |field, complaint: &str| Err(Error::Invalid(field, complaint.into()));
    checked("id", label(source_id))?;
    *title = title.as_deref().and_then(|title| label(&shorten(title, MAX_TITLE_CHARS)).ok());
    continuations.truncate(MAX_ROWS);
    continuations.retain(|id| label(id).is_ok());
    models.truncate(MAX_MODELS);
    models.retain(|name| label(name).is_ok());
    let counts = [usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens];
    let times = messages.iter().map(|message| message.created_at).chain([*started_at]);
    if messages.len() > MAX_ROWS || messages.iter().map(SourceMessage::size).sum::<usize>() > MAX_TEXT_BYTES {
        invalid(
            "messages",
            &format!("may be {MAX_ROWS} at most, with {} MB of text", MAX_TEXT_BYTES / 1_000_000),
        )
    } else if { times }.any(|time| !(1..=9999).contains(&time.year())) {
        invalid("times", "must be in the years 1 to 9999")
    } else if counts
        .into_iter()
        .chain(usage.cost.map(|it| it.floor() as i64))
        .any(|it| !(0..MAX_TOKENS).contains(&it))
    {
        invalid("usage", "is negative or impossibly large")
    } else {
        Ok(())
    }
}

/// Keeps other imports of this conversation, and runs in its session, waiting until the transaction ends.
pub(super) async fn earlier(arrival: &mut Arrival<'_>, source_id: &str) -> Result<Option<Earlier>> {
    sqlx::query!(
        "SELECT FROM pg_advisory_xact_lock(hashtextextended($1, uuid_hash_extended($2, 0)))",
        source_id,
        arrival.scope.id
    )
    .execute(&mut *arrival.connection)
    .await?;
    let select = sqlx::query_as!(
        Earlier,
        r#"SELECT session_id, user_id, i.source_id, reading AS "reading: _", fingerprints, last_at, s.created_at AS started_at, profile, i.title,
                  i.archived, i.profile_id
           FROM imported_sessions i, LATERAL (SELECT scope_id, created_at FROM sessions WHERE id = session_id FOR NO KEY UPDATE) s
           WHERE (i.source_id = $1 OR continuations <> '{}' AND continuations @> ARRAY [$1]) AND scope_id = $2
           ORDER BY i.source_id = $1 DESC, session_id DESC LIMIT 1"#,
        source_id,
        arrival.scope.id
    );
    Ok(select.fetch_optional(&mut *arrival.connection).await?)
}

async fn is_continued(arrival: &mut Arrival<'_>, earlier: &Earlier) -> Result<bool> {
    let select = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM jobs WHERE session_id = $1) OR EXISTS (SELECT FROM messages WHERE session_id = $1 AND number > $2) AS "it!""#,
        earlier.session_id,
        (earlier.fingerprints.len() / FINGERPRINT_BYTES) as i32
    );
    Ok(select.fetch_one(&mut *arrival.connection).await?)
}

async fn create(arrival: &mut Arrival<'_>, read: Read, is_fork: bool) -> Result<Uuid> {
    let (id, new, usage) = (Uuid::now_v7(), &read.conversation, read.conversation.usage);
    if arrival.dry_run {
        return Ok(id);
    }
    let title = if is_fork {
        Some(format!("{} (fork)", new.title.as_deref().unwrap_or("Chat")))
    } else {
        new.title.clone()
    };
    sqlx::query!(
        "WITH session AS (
             INSERT INTO sessions (id, scope_id, workspace_id, kind, title, title_words, tags, profile_id, source_id, archived,
                                   input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost, created_at, updated_at)
             SELECT $1, $2, id, $3, $4, $5::text::tsvector, $6, $7, CASE WHEN NOT $8 THEN $9 END, $10, $11, $12, $13, $14, $15, $16,
                    least($17, now())
             FROM workspaces WHERE scope_id = $2 AND is_default
         ), seen AS (INSERT INTO read_marks VALUES ($18, $1, now())
         ), pin AS (INSERT INTO pins SELECT $18, $1 WHERE $19
         ), news AS (INSERT INTO uncounted VALUES ($18, $1))
         INSERT INTO imported_sessions (session_id, user_id, source_id, reading, fingerprints, last_at, models, profile, title,
                                        archived, profile_id, given_title, continuations)
         VALUES ($1, $18, $9, $20, $21, $17, $22, $23, $24, $10, $7, $4, $25)",
        id,
        arrival.scope.id,
        new.kind as _,
        title,
        title.as_deref().map(search::title_words),
        &tags_in(title.as_deref().unwrap_or_default()),
        read.profile_id,
        is_fork,
        new.source_id,
        new.archived,
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens,
        usage.cost,
        new.started_at,
        read.last_at,
        arrival.actor.id,
        new.pinned,
        new.reading as _,
        read.fingerprints,
        &new.models,
        new.profile,
        new.title,
        &new.continuations,
    )
    .execute(&mut *arrival.connection)
    .await?;
    rows::insert(arrival.connection, (id, arrival.scope.id, arrival.actor.id), read.conversation.messages, 0)
        .await?;
    Ok(id)
}

/// Brings all but the messages up to date. What a person has changed stands, and so does a continued chat's usage.
async fn describe(
    arrival: &mut Arrival<'_>,
    id: Uuid,
    read: &Read,
    replaces: bool,
    is_untouched: bool,
) -> Result<()> {
    let (new, usage) = (&read.conversation, read.conversation.usage);
    sqlx::query!(
        "WITH source AS (
             UPDATE imported_sessions SET reading = $2, fingerprints = $3, generation = generation + $4::bool::int, last_at = $5,
                 models = $6, profile = $7, title = $8, archived = $9, profile_id = $10,
                 given_title = CASE WHEN given_title IS NOT DISTINCT FROM title THEN $8 ELSE given_title END,
                 continuations = ARRAY (SELECT DISTINCT unnest(continuations || $21))
             WHERE session_id = $1 RETURNING user_id
         ), news AS (INSERT INTO uncounted SELECT user_id, $1 FROM source
         ), seen AS (UPDATE read_marks SET read_at = now() WHERE session_id = $1 AND user_id = $20 AND $13)
         UPDATE sessions s SET (title, title_words, tags) = (
                 SELECT $8, $11::text::tsvector, $12::text[] WHERE s.title IS NOT DISTINCT FROM old.title
                 UNION ALL SELECT s.title, s.title_words, s.tags WHERE s.title IS DISTINCT FROM old.title),
             archived = CASE WHEN s.archived = old.archived AND $13 AND NOT is_task THEN $9 ELSE s.archived END,
             profile_id = CASE WHEN s.profile_id = old.profile_id AND $13 THEN $10 ELSE s.profile_id END,
             (input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost, created_at, updated_at) = (
                 SELECT $14::bigint, $15::bigint, $16::bigint, $17::bigint, $18::float8, $19::timestamptz, least($5, now()) WHERE $13
                 UNION ALL SELECT input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost, created_at, updated_at WHERE NOT $13)
         FROM imported_sessions old WHERE id = $1 AND session_id = $1",
        id,
        new.reading as _,
        read.fingerprints,
        replaces,
        read.last_at,
        &new.models,
        new.profile,
        new.title,
        new.archived,
        read.profile_id,
        new.title.as_deref().map(search::title_words),
        &tags_in(new.title.as_deref().unwrap_or_default()),
        is_untouched,
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens,
        usage.cost,
        new.started_at,
        arrival.actor.id,
        &new.continuations,
    )
    .execute(&mut *arrival.connection)
    .await?;
    Ok(())
}
