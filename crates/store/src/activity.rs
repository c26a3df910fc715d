//! The activity log. Postgres refuses to change or delete an entry.

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use stoa_core::access::Scope;
use stoa_core::activity::{Activity, Category, Deed};
use uuid::Uuid;

use crate::{Result, Store};

pub struct Entry {
    pub actor_id: Option<Uuid>,
    pub action: Deed,
    pub subject_id: Option<Uuid>,
    pub summary: String,
    /// It counts if it is a project's.
    pub scope: Scope,
    pub address: Option<IpAddr>,
}

impl Entry {
    pub fn new(actor_id: Option<Uuid>, action: Deed, summary: impl Into<String>) -> Self {
        Self {
            actor_id,
            action,
            subject_id: None,
            summary: summary.into(),
            scope: Scope::TEAM,
            address: None,
        }
    }

    pub fn about(self, subject_id: Uuid) -> Self {
        Self { subject_id: Some(subject_id), ..self }
    }

    pub fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn from_address(self, address: IpAddr) -> Self {
        Self { address: Some(address), ..self }
    }

    pub async fn record(self, store: &Store) -> Result<()> {
        sqlx::query!(
            "INSERT INTO activity (id, actor_id, actor_name, category, action, subject_id, summary, project_id, project_name, address)
             SELECT $1, $2, (SELECT name FROM users WHERE id = $2), $3, $4, $5, $6,
                    (SELECT id FROM projects WHERE id = $7), (SELECT name FROM projects WHERE id = $7), $8",
            Uuid::now_v7(),
            self.actor_id,
            self.action.category() as _,
            self.action as _,
            self.subject_id,
            self.summary,
            self.scope.id,
            self.address.map(|address| address.to_string()),
        )
        .execute(store.pool())
        .await?;
        Ok(())
    }
}

#[derive(Clone)]
pub struct Filter {
    /// Only what this person did, what was done to their account, and what happened in projects that they own.
    pub seen_by: Option<Uuid>,
    pub actor_id: Option<Uuid>,
    pub project_id: Option<Uuid>,
    pub category: Option<Category>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
    pub words: Option<String>,
}

/// Newest first.
pub async fn list(store: &Store, filter: &Filter, before: Option<Uuid>, limit: i64) -> Result<Vec<Activity>> {
    let select = sqlx::query_as!(
        Activity,
        r#"SELECT id, at, actor_id, actor_name, category AS "category: _", action AS "action: _", subject_id, summary, project_id,
                  project_name, address
           FROM activity
           WHERE id < $1 AND ($3::uuid IS NULL OR actor_id = $3 OR subject_id = $3
                 OR project_id IN (SELECT project_id FROM project_members WHERE user_id = $3 AND role = 'owner'))
             AND ($4::uuid IS NULL OR actor_id = $4) AND ($5::uuid IS NULL OR project_id = $5) AND coalesce(category = $6, true)
             AND coalesce(at >= $7, true) AND coalesce(at < $8, true)
             AND coalesce(strpos(lower(concat_ws(' ', summary, actor_name, project_name, address)), lower($9)) > 0, true)
           ORDER BY id DESC LIMIT $2"#,
        before.unwrap_or(Uuid::max()),
        limit,
        filter.seen_by,
        filter.actor_id,
        filter.project_id,
        filter.category as _,
        filter.from,
        filter.to,
        filter.words,
    );
    Ok(select.fetch_all(store.pool()).await?)
}
