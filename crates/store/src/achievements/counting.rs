//! One transaction's counting for one person. Its counts and its position commit together.

use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use sqlx::PgTransaction;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::messages::{MessageRole, Said, ToolCall};
use uuid::Uuid;

use super::chats::{self, Chat};
use crate::{Result, Store};

const CHATS_AT_A_TIME: i64 = 100;

pub struct Counting<'a> {
    store: &'a Store,
    transaction: PgTransaction<'static>,
    user_id: Uuid,
    pub record: Option<String>,
    pub timezone: Option<String>,
    /// The one that has taken the place of the release's.
    pub catalogue: Option<Vec<u8>>,
    /// Something has changed that all the tallies bear on.
    pub must_add_up: bool,
    /// It took as much as a batch may.
    pub was_full: bool,
    pub chats: Vec<Chat>,
    /// Tallies that no longer count, by session.
    pub gone: Vec<(Uuid, String)>,
}

pub struct ModelUse {
    pub session_id: Uuid,
    pub model: String,
    /// Its name and its address.
    pub provider: String,
    pub first_at: DateTime<Utc>,
}

pub struct Unlock {
    pub badge: String,
    pub tier: Option<String>,
    pub unlocked_at: DateTime<Utc>,
}

impl<'a> Counting<'a> {
    /// `None` if another worker is counting for this person.
    pub async fn begin(store: &'a Store, user_id: Uuid) -> Result<Option<Self>> {
        let mut transaction = store.begin().await?;
        let lock = sqlx::query_scalar!(
            r#"SELECT pg_try_advisory_xact_lock(uuid_hash_extended($1, 1)) AS "it!""#,
            user_id
        );
        if !lock.fetch_one(&mut *transaction).await? {
            return Ok(None);
        }
        // The lock keeps a removal or a new catalogue from landing in the middle of a batch.
        let plugin =
            sqlx::query_scalar!("SELECT id FROM plugins WHERE name = 'achievements' AND is_active FOR SHARE");
        let Some(plugin_id) = plugin.fetch_optional(&mut *transaction).await? else {
            // Enabling it has everything counted again.
            sqlx::query!("DELETE FROM uncounted WHERE user_id = $1 AND NOT from_the_start", user_id)
                .execute(&mut *transaction)
                .await?;
            return Ok(transaction.commit().await.map(|()| None)?);
        };
        let take = sqlx::query!(
            r#"WITH taken AS (
                   DELETE FROM uncounted WHERE ctid = ANY (ARRAY (SELECT ctid FROM uncounted WHERE user_id = $1 LIMIT $2)) RETURNING *
               )
               SELECT record, timezone, status = 'removed' AS "is_removed!", EXISTS (SELECT FROM taken WHERE session_id IS NULL) AS "must_add_up!",
                      (SELECT count(*) = $2 FROM taken) AS "was_full!",
                      ARRAY (SELECT DISTINCT session_id FROM taken WHERE session_id IS NOT NULL) AS "ids!",
                      ARRAY (SELECT session_id FROM taken WHERE from_the_start) AS "rescanned!",
                      (SELECT content FROM plugin_files WHERE plugin_id = $3 AND path = 'catalogue.yaml') AS catalogue
               FROM users LEFT JOIN achievement_records ON user_id = id WHERE id = $1"#,
            user_id,
            CHATS_AT_A_TIME,
            plugin_id
        );
        let Some(taken) = take.fetch_optional(&mut *transaction).await?.filter(|taken| !taken.is_removed)
        else {
            return Ok(transaction.commit().await.map(|()| None)?);
        };
        let (chats, gone) = chats::load(&mut transaction, user_id, &taken.ids, &taken.rescanned).await?;
        Ok(Some(Self {
            store,
            transaction,
            user_id,
            record: taken.record,
            timezone: taken.timezone,
            catalogue: taken.catalogue,
            must_add_up: taken.must_add_up || !gone.is_empty(),
            was_full: taken.was_full,
            chats,
            gone,
        }))
    }

    /// Calls `take` with a chat's place and each of its new messages: those that the person imported, and those of
    /// their own runs. A fork's copies belong to a run of another session.
    pub async fn each_message(&mut self, mut take: impl FnMut(usize, Said)) -> Result<()> {
        let column = |of: fn(&Chat) -> i32| Vec::from_iter(self.chats.iter().map(of));
        let (ids, throughs, imported) =
            (self.ids(), column(|chat| chat.through), column(|chat| chat.imported));
        let select = sqlx::query!(
            r#"SELECT place AS "place!", number AS "number!", role AS "role!: MessageRole", text AS "text!", created_at AS "at!",
                      tool_calls AS "calls!: Json<Vec<ToolCall>>", tool ->> 'name' AS tool_name
               FROM unnest($2::uuid[], $3::int[], $4::int[]) WITH ORDINALITY chat (id, through, imported, place), LATERAL (
                   SELECT * FROM messages WHERE session_id = chat.id AND number > through AND NOT summary AND role <> 'system'
                     AND CASE WHEN run_id IS NULL THEN number <= imported
                         ELSE (SELECT user_id = $1 AND session_id = chat.id FROM jobs WHERE id = run_id) END
                   ORDER BY number) m"#,
            self.user_id,
            &ids,
            &throughs,
            &imported
        );
        let mut rows = select.fetch(&mut *self.transaction);
        while let Some(row) = rows.try_next().await? {
            let place = row.place as usize - 1;
            self.chats[place].through = self.chats[place].through.max(row.number);
            if self.chats[place].skipped.contains(&row.number) {
                continue;
            }
            take(
                place,
                Said {
                    role: row.role,
                    text: row.text,
                    tool_calls: row.calls.0,
                    tool_name: row.tool_name,
                    at: row.at,
                },
            );
        }
        Ok(())
    }

    pub async fn models(&mut self) -> Result<Vec<ModelUse>> {
        let ids = self.ids();
        let select = sqlx::query_as!(
            ModelUse,
            r#"SELECT chat AS "session_id!", model AS "model!", first_at AS "first_at!", coalesce((
                          SELECT p.name || ' ' || base_url FROM models m JOIN providers p ON p.id = provider_id WHERE m.id = model_id), '') AS "provider!"
               FROM unnest($2::uuid[]) chat, LATERAL (
                   SELECT model, model_id, min(c.created_at) AS first_at FROM jobs JOIN model_calls c ON run_id = jobs.id
                   WHERE session_id = chat AND jobs.user_id = $1 AND NOT is_side GROUP BY 1, 2) used"#,
            self.user_id,
            &ids
        );
        Ok(select.fetch_all(&mut *self.transaction).await?)
    }

    /// Stores each chat's `tally`. Returns whether the person has more to be counted.
    pub async fn save_tallies(&mut self) -> Result<bool> {
        let column = |of: fn(&Chat) -> i32| Vec::from_iter(self.chats.iter().map(of));
        let save = sqlx::query_scalar!(
            r#"WITH saved AS (
                   INSERT INTO tallies (user_id, session_id, through, source_id, generation, imported, counted, tally, is_copy)
                   SELECT $1, * FROM unnest($2::uuid[], $3::int[], $4::text[], $5::int[], $6::int[], $7::bytea[], $8::text[], $9::bool[])
                   ON CONFLICT (user_id, session_id) DO UPDATE
                   SET through = excluded.through, generation = excluded.generation, imported = excluded.imported,
                       counted = excluded.counted, tally = excluded.tally
               )
               SELECT EXISTS (SELECT FROM uncounted WHERE user_id = $1) AS "it!""#,
            self.user_id,
            &self.ids(),
            &column(|chat| chat.through),
            &Vec::from_iter(self.chats.iter().map(|chat| chat.source_id.clone())) as _,
            &column(|chat| chat.generation),
            &column(|chat| chat.imported),
            &Vec::from_iter(self.chats.iter().map(|chat| chat.counted.clone())),
            &Vec::from_iter(self.chats.iter().map(|chat| chat.tally.clone().unwrap_or_default())),
            &Vec::from_iter(self.chats.iter().map(|chat| chat.is_copy)),
        );
        Ok(save.fetch_one(&mut *self.transaction).await?)
    }

    /// While one is under way, adding up would be in vain.
    pub async fn is_importing(&mut self) -> Result<bool> {
        let select = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM imports WHERE user_id = $1 AND status IN ('open', 'running') AND NOT dry_run
                                AND updated_at > now() - interval '10 seconds') AS "it!""#,
            self.user_id
        );
        Ok(select.fetch_one(&mut *self.transaction).await?)
    }

    pub async fn history(&mut self) -> Result<(Vec<(Uuid, String)>, Vec<Unlock>)> {
        crate::allow_slow_work(&mut self.transaction).await?;
        let tallies = sqlx::query!("SELECT session_id, tally FROM tallies WHERE user_id = $1", self.user_id);
        let tallies =
            tallies.map(|row| (row.session_id, row.tally)).fetch_all(&mut *self.transaction).await?;
        let unlocks = sqlx::query_as!(
            Unlock,
            "SELECT badge, tier, unlocked_at FROM imported_unlocks WHERE user_id = $1",
            self.user_id
        );
        Ok((tallies, unlocks.fetch_all(&mut *self.transaction).await?))
    }

    /// A record that `is_provisional` comes up again, and holds a rescan open.
    pub async fn commit(mut self, record: &str, is_provisional: bool) -> Result<()> {
        sqlx::query!(
            "WITH again AS (INSERT INTO uncounted SELECT $1 WHERE $3 AND NOT EXISTS (SELECT FROM uncounted WHERE user_id = $1))
             INSERT INTO achievement_records AS old (user_id, record, counted_at) VALUES ($1, $2, now())
             ON CONFLICT (user_id) DO UPDATE SET record = $2, counted_at = now(), error = NULL, scan_finished_at = coalesce(
                 old.scan_finished_at, CASE WHEN NOT $3 AND old.scan_started_at < now() AND NOT EXISTS (
                     SELECT FROM uncounted WHERE user_id = $1 AND (from_the_start OR session_id IS NULL)) THEN clock_timestamp() END)",
            self.user_id,
            record,
            is_provisional
        )
        .execute(&mut *self.transaction)
        .await?;
        self.transaction.commit().await?;
        self.store.announce(ChangeKind::Achievements, self.user_id, Scope::user(self.user_id)).await;
        Ok(())
    }

    fn ids(&self) -> Vec<Uuid> {
        self.chats.iter().map(|chat| chat.id).collect()
    }
}
