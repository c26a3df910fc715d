//! Reading the ledger, and the budgets that it is held against.

use chrono::NaiveDate;
use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::spending::{Budget, BudgetState, Spending, Spent};
use uuid::Uuid;

use crate::notifications::causes;
use crate::{Result, Store};

pub struct Filter {
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub user_id: Option<Uuid>,
    pub project_id: Option<Uuid>,
    /// Only this person's own, and what was spent in their projects.
    pub seen_by: Option<Uuid>,
}

pub async fn list(store: &Store, filter: &Filter) -> Result<Vec<Spending>> {
    let select = sqlx::query!(
        r#"SELECT day AS "day!", user_id AS "user_id!", u.name AS person, CASE WHEN u.status = 'removed' THEN '' ELSE u.email END AS "email!",
                  nullif(scope_id, user_id) AS project_id, p.name AS "project?", model AS "model!", sum(calls)::bigint AS "calls!",
                  sum(unpriced_calls)::bigint AS "unpriced_calls!", sum(input_tokens)::bigint AS "input_tokens!",
                  sum(output_tokens)::bigint AS "output_tokens!", sum(cache_read_tokens)::bigint AS "cache_read_tokens!",
                  sum(cache_write_tokens)::bigint AS "cache_write_tokens!", sum(cost) AS cost
           FROM spending JOIN users u ON u.id = user_id LEFT JOIN projects p ON p.id = scope_id
               AND ($5::uuid IS NULL OR p.id IN (SELECT project_id FROM project_members WHERE user_id = $5))
           WHERE day BETWEEN $1 AND $2 AND coalesce(user_id = $3, true) AND coalesce(scope_id = $4, true)
             AND ($5::uuid IS NULL OR user_id = $5 OR scope_id IN (SELECT project_id FROM project_members WHERE user_id = $5))
           GROUP BY day, user_id, u.id, scope_id, p.name, model ORDER BY day, u.name, p.name, model"#,
        filter.from,
        filter.to,
        filter.user_id,
        filter.project_id,
        filter.seen_by,
    );
    let rows = select.map(|row| Spending {
        day: row.day,
        user_id: row.user_id,
        person: row.person,
        email: row.email,
        project_id: row.project_id,
        project: row.project,
        model: row.model,
        spent: Spent {
            calls: row.calls,
            unpriced_calls: row.unpriced_calls,
            input_tokens: row.input_tokens,
            output_tokens: row.output_tokens,
            cache_read_tokens: row.cache_read_tokens,
            cache_write_tokens: row.cache_write_tokens,
            cost: row.cost,
        },
    });
    Ok(rows.fetch_all(store.pool()).await?)
}

/// Of these scopes, or of all: the team's, then projects', then people's. With `only_set`, not those with no limit.
pub async fn budgets(store: &Store, scope_ids: Option<&[Uuid]>, only_set: bool) -> Result<Vec<Budget>> {
    let select = sqlx::query!(
        r#"WITH month AS (
               SELECT user_id, scope_id, sum(cost) AS cost, sum(unpriced_calls) AS unpriced_calls FROM spending
               WHERE day >= date_trunc('month', now() AT TIME ZONE 'UTC')::date GROUP BY user_id, scope_id
           )
           SELECT s.id, s.kind AS "kind: ScopeKind", coalesce(p.name, u.name, '') AS "name!", b.monthly_limit AS "monthly_limit?",
                  coalesce(b.set_by_admin, false) AS "set_by_admin!", coalesce(sum(cost), 0) AS "spent!",
                  coalesce(sum(unpriced_calls), 0)::bigint AS "unpriced_calls!"
           FROM scopes s LEFT JOIN budgets b ON b.scope_id = s.id LEFT JOIN projects p ON p.id = s.id LEFT JOIN users u ON u.id = s.id
           LEFT JOIN month ON s.kind = 'team' OR s.id IN (month.user_id, month.scope_id)
           WHERE ($1::uuid[] IS NULL OR s.id = ANY ($1)) AND (b.scope_id IS NOT NULL OR NOT $2) AND u.status IS DISTINCT FROM 'removed'
           GROUP BY s.id, p.name, u.name, b.scope_id ORDER BY s.kind <> 'team', s.kind, 3, s.id"#,
        scope_ids,
        only_set,
    );
    let budgets = select.map(|row| Budget {
        scope: Scope { kind: row.kind, id: row.id },
        name: row.name,
        monthly_limit: row.monthly_limit,
        spent: row.spent,
        unpriced_calls: row.unpriced_calls,
        state: BudgetState::of(row.spent, row.monthly_limit),
        set_by_admin: row.set_by_admin,
    });
    Ok(budgets.fetch_all(store.pool()).await?)
}

/// The narrowest budget that stands against a call by this person in this scope.
pub async fn reached_budget(store: &Store, user_id: Uuid, scope: Scope) -> Result<Option<Budget>> {
    let all = budgets(store, Some(&[user_id, scope.id, Scope::TEAM.id]), true).await?;
    Ok(all.into_iter().rfind(|budget| budget.state == BudgetState::Reached))
}

/// Returns false, and changes nothing, if an admin has set it and this is not one.
pub async fn set_budget(
    store: &Store,
    scope: Scope,
    monthly_limit: Option<f64>,
    by_admin: bool,
) -> Result<bool> {
    let mut transaction = store.begin().await?;
    sqlx::query!("SELECT id FROM scopes WHERE id = $1 FOR NO KEY UPDATE", scope.id)
        .fetch_optional(&mut *transaction)
        .await?;
    let old = sqlx::query_scalar!("DELETE FROM budgets WHERE scope_id = $1 RETURNING set_by_admin", scope.id);
    if old.fetch_optional(&mut *transaction).await? == Some(true) && !by_admin {
        return Ok(false);
    }
    if let Some(limit) = monthly_limit {
        sqlx::query!("INSERT INTO budgets VALUES ($1, $2, $3)", scope.id, limit, by_admin)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await?;
    store.announce(ChangeKind::Budget, scope.id, scope).await;
    Ok(true)
}

/// Tells people, once each month, when a budget runs low and when it is used up.
pub async fn warn(store: &Store) -> Result<()> {
    let month = sqlx::query_scalar!(
        r#"SELECT to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM') AS "month!" FROM budgets
           WHERE checked IS NULL OR (SELECT max(created_at) FROM model_calls) > now() - interval '10 minutes' LIMIT 1"#
    );
    let Some(month) = month.fetch_optional(store.pool()).await? else { return Ok(()) };
    let known = sqlx::query!("SELECT scope_id, checked FROM budgets").fetch_all(store.pool()).await?;
    for budget in budgets(store, None, true).await? {
        // It only ever rises, so a worker with older figures cannot take a warning back and repeat it.
        let found = format!("{month} {}", budget.state as u8);
        if known.iter().any(|it| it.scope_id == budget.scope.id && it.checked.as_ref() >= Some(&found)) {
            continue;
        }
        let mut transaction = store.begin().await?;
        let update = sqlx::query!(
            "UPDATE budgets SET checked = $2 WHERE scope_id = $1 AND monthly_limit = $3 AND coalesce(checked < $2, true)",
            budget.scope.id,
            found,
            budget.monthly_limit,
        );
        let is_news =
            update.execute(&mut *transaction).await?.rows_affected() > 0 && budget.state > BudgetState::Fine;
        if is_news {
            causes::budget_low(&mut transaction, &budget).await?;
        }
        transaction.commit().await?;
        if is_news {
            store.announce(ChangeKind::Budget, budget.scope.id, budget.scope).await;
        }
    }
    Ok(())
}

/// Adds the ledger's older rows to the daily sums, so that a budget's check reads few. It stays ten minutes
/// behind, since a row's time is that at which its transaction began.
pub async fn sum_up(store: &Store) -> Result<()> {
    sqlx::query!(
        "WITH old AS (
             SELECT spending_summed_until AS until FROM team FOR NO KEY UPDATE
         ), new AS (
             UPDATE team SET spending_summed_until = greatest(old.until, now() - interval '10 minutes') FROM old
             RETURNING old.until AS since, spending_summed_until AS until
         )
         INSERT INTO summed_spending AS s
         SELECT (created_at AT TIME ZONE 'UTC')::date, user_id, scope_id, model, count(*), count(*) FILTER (WHERE cost IS NULL),
                sum(input_tokens), sum(output_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(cost)
         FROM model_calls WHERE created_at >= (SELECT since FROM new) AND created_at < (SELECT until FROM new) GROUP BY 1, 2, 3, 4
         ON CONFLICT (day, user_id, scope_id, model) DO UPDATE SET calls = s.calls + excluded.calls,
             unpriced_calls = s.unpriced_calls + excluded.unpriced_calls, input_tokens = s.input_tokens + excluded.input_tokens,
             output_tokens = s.output_tokens + excluded.output_tokens, cache_read_tokens = s.cache_read_tokens + excluded.cache_read_tokens,
             cache_write_tokens = s.cache_write_tokens + excluded.cache_write_tokens,
             cost = coalesce(s.cost + excluded.cost, s.cost, excluded.cost)"
    )
    .execute(store.pool())
    .await?;
    Ok(())
}
