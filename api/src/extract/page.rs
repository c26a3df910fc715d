//! Lists, a page at a time.

use std::fmt;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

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
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn cursor<C: FromStr>(&self) -> Result<Option<C>> {
        self.cursor.as_ref().map(|cursor| cursor.parse().map_err(|_| Self::wrong_cursor())).transpose()
    }

    pub fn wrong_cursor() -> Problem {
        Problem::bad_request("invalid_query", "cursor is not one of this list's.").about("cursor")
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

/// A cursor in a list that is ordered by time.
pub struct Place(pub DateTime<Utc>, pub Uuid);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.timestamp_micros(), self.1.simple())
    }
}

impl FromStr for Place {
    type Err = ();

    fn from_str(cursor: &str) -> Result<Self, ()> {
        let (micros, id) = cursor.split_once('.').ok_or(())?;
        // Postgres refuses the earliest of the times that chrono has.
        let earliest = -62_000_000_000_000_000;
        let time =
            micros.parse().ok().filter(|micros| *micros > earliest).and_then(DateTime::from_timestamp_micros);
        Ok(Self(time.ok_or(())?, id.parse().map_err(drop)?))
    }
}
