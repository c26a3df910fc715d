//! Making a chat: empty, or with the messages of a fork or an import.

use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::messages::Message;
use stoa_core::models::Effort;
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::sessions::{Session, tags_in};
use stoa_core::tools::Toolset;
use uuid::Uuid;

use crate::{Error, Result, Store, messages, search};

const MESSAGES_AT_A_TIME: usize = 200;

/// What is `None` comes from the profile, or else from the creator's and the scope's defaults.
pub struct NewSession {
    pub id: Uuid,
    pub creator: Uuid,
    pub scope: Scope,
    pub title: Option<String>,
    pub workspace_id: Option<Uuid>,
    pub profile_id: Option<Uuid>,
    pub toolsets: Option<Vec<Toolset>>,
    pub model_id: Option<Uuid>,
    pub effort: Option<Effort>,
    /// With their numbers, and with ids of their own.
    pub messages: Vec<Message>,
}

impl NewSession {
    pub fn empty(creator: Uuid, scope: Scope) -> Self {
        let id = Uuid::now_v7();
        Self {
            id,
            creator,
            scope,
            title: None,
            workspace_id: None,
            profile_id: None,
            toolsets: None,
            model_id: None,
            effort: None,
            messages: Vec::new(),
        }
    }
}

pub async fn create(store: &Store, new: &NewSession) -> Result<Session> {
    let mut transaction = store.begin().await?;
    insert(&mut transaction, new).await?;
    transaction.commit().await?;
    super::changed(store, new.id, new.creator).await
}

/// A task's own copy stands for its original.
pub(crate) async fn insert(connection: &mut sqlx::PgConnection, new: &NewSession) -> Result<()> {
    if let Some(profile_id) = new.profile_id {
        super::change::check_profile(connection, profile_id, new.scope.id).await?;
    }
    let insert = sqlx::query!(
        "INSERT INTO sessions (id, scope_id, workspace_id, kind, title, title_words, tags, profile_id, toolsets, model_id, effort)
         SELECT $1, $2, coalesce(w.copy_of, w.id), 'chat', $3, $4::text::tsvector, $5, p.id, $11,
                coalesce($6, CASE WHEN p.model_id IS NULL THEN default_model_id END),
                coalesce($7, CASE WHEN p.effort IS NULL THEN default_effort END)
         FROM workspaces w, users, profiles p
         WHERE w.scope_id = $2 AND coalesce(w.id = $8, is_default) AND users.id = $9 AND p.id = coalesce(
             $10, (SELECT id FROM profiles WHERE id = default_profile_id AND scope_id IN ($2, $12)), $13)",
        new.id,
        new.scope.id,
        new.title,
        new.title.as_deref().map(search::title_words),
        &tags_in(new.title.as_deref().unwrap_or_default()),
        new.model_id,
        new.effort as _,
        new.workspace_id,
        new.creator,
        new.profile_id,
        new.toolsets.as_ref().map(Json) as _,
        Scope::TEAM.id,
        DEFAULT_PROFILE,
    );
    if insert.execute(&mut *connection).await?.rows_affected() == 0 {
        return Err(Error::Missing("workspace"));
    }
    for some in new.messages.chunks(MESSAGES_AT_A_TIME) {
        sqlx::query!(
            "INSERT INTO messages (id, session_id, number, role, author_id, origin, text, reasoning, tool_calls, tool_call_id, tool,
                                   attachments, native, summary, kept, incomplete, replaced, words, created_at)
             SELECT id, $1, number, role, author_id, origin, text, reasoning, tool_calls, tool_call_id, tool,
                    attachments, native, summary, kept, incomplete, replaced, words, created_at
             FROM jsonb_populate_recordset(NULL::messages, $2)",
            new.id,
            messages::as_rows(new.scope.id, some) as _,
        )
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}
