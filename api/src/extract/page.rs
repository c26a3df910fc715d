//! Lists, a page at a time.

use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Json, Query};
use crate::problem::{Problem, Result};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` to get the next page. Null on the last.
    pub next_cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 50 unless given.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for Paging {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Query(paging) = Query::<Self>::from_request_parts(parts, state).await?;
        if !(1..=MAX_LIMIT).contains(&paging.limit()) {
            let detail = format!("limit must be from 1 to {MAX_LIMIT}.");
            return Err(Problem::bad_request("invalid_query", detail).about("limit"));
        }
        Ok(paging)
    }
}

impl Paging {
    fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn cursor<C: FromStr>(&self) -> Result<Option<C>> {
        let wrong =
            |_| Problem::bad_request("invalid_query", "cursor is not one of this list's.").about("cursor");
        let cursor = self.cursor.as_deref().filter(|cursor| !cursor.is_empty());
        cursor.map(|cursor| cursor.parse().map_err(wrong)).transpose()
    }

    /// How many rows to fetch: one more than a page, to learn whether another follows.
    pub fn rows(&self) -> i64 {
        self.limit() as i64 + 1
    }

    pub fn page<T, C: ToString>(&self, mut items: Vec<T>, cursor_of: impl Fn(&T) -> C) -> Json<Page<T>> {
        let has_more = items.len() > self.limit();
        items.truncate(self.limit());
        let next_cursor = items.last().filter(|_| has_more).map(|last| cursor_of(last).to_string());
        Json(Page { items, next_cursor })
    }
}
