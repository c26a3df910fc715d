//! Errors as clients see them: RFC 9457 documents with a stable `code`.

use std::fmt::Display;
use std::time::Duration;

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use stoa_core::text::shorten;
use stoa_store::volume::FileError;
use utoipa::ToSchema;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// A detail may quote the request, which may be megabytes long.
const MAX_DETAIL_CHARS: usize = 600;
const MAX_PATHS: usize = 1_000;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: `code` tells problems apart.
    r#type: &'static str,
    title: &'static str,
    pub status: u16,
    /// For programs. It never changes.
    pub code: &'static str,
    /// For people.
    pub detail: String,
    /// The part of the request that is wrong.
    pub field: Option<Box<str>>,
    /// The files that stand against a merge or an undo.
    paths: Box<[String]>,
    #[serde(skip)]
    retry_after_secs: Option<u32>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        debug_assert!(crate::spec::problems::is_declared(status, code), "the spec lacks {status} {code}");
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: shorten(&detail.to_string(), MAX_DETAIL_CHARS).into_owned(),
            field: None,
            paths: Box::default(),
            retry_after_secs: None,
        }
    }

    pub fn bad_request(code: &'static str, detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, detail)
    }

    /// `complaint` follows the field's name, as in "must not be empty".
    pub fn invalid(field: &str, complaint: impl Display) -> Self {
        let detail = format!("{field} {complaint}.");
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_field", detail).about(field)
    }

    pub fn signed_out(code: &'static str, detail: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, code, detail)
    }

    pub fn not_found(thing: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", format!("There is no such {thing}."))
    }

    pub fn forbidden(detail: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub fn too_large(what: &str, max_bytes: u64) -> Self {
        let detail = format!("{what} may have at most {} MB.", max_bytes as f64 / 1e6);
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail)
    }

    pub fn unavailable(detail: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail).retry_after(Duration::from_secs(1))
    }

    /// The cause is logged, and kept from the client.
    pub fn internal(error: impl Display) -> Self {
        tracing::error!(%error, "a request failed for a reason of Stoa's own");
        let detail = "Stoa could not answer. Its log has the reason, under this answer's X-Request-Id.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
    }

    pub fn file(path: &str, error: FileError) -> Self {
        let (status, code) = match &error {
            FileError::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            FileError::Outside | FileError::BadPath(_) => (StatusCode::BAD_REQUEST, "invalid_path"),
            FileError::IsFolder | FileError::NotRegular => (StatusCode::BAD_REQUEST, "not_a_file"),
            FileError::Exists => (StatusCode::CONFLICT, "exists"),
            FileError::Changed => (StatusCode::PRECONDITION_FAILED, "changed"),
            FileError::Forbidden => (StatusCode::FORBIDDEN, "forbidden"),
            FileError::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            FileError::DiskFull => (StatusCode::INSUFFICIENT_STORAGE, "disk_full"),
            FileError::Other(cause) => return Self::internal(cause),
        };
        Self::new(status, code, format!("\"{}\" {error}.", shorten(path, MAX_DETAIL_CHARS / 2)))
    }

    fn in_files(code: &'static str, detail: impl Display, paths: &[String]) -> Self {
        Self {
            paths: paths.iter().take(MAX_PATHS).cloned().collect(),
            ..Self::new(StatusCode::CONFLICT, code, detail)
        }
    }

    pub fn about(self, field: &str) -> Self {
        Self { field: Some(shorten(field, MAX_DETAIL_CHARS).into()), ..self }
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after_secs: Some(wait.as_secs_f64().ceil() as u32), ..self }
    }
}

impl From<stoa_store::Error> for Problem {
    fn from(error: stoa_store::Error) -> Self {
        use stoa_store::Error;
        match error {
            Error::EmailTaken => Self::new(StatusCode::CONFLICT, "email_taken", error).about("email"),
            Error::NameTaken => Self::new(StatusCode::CONFLICT, "name_taken", error).about("name"),
            Error::LastOwner => Self::new(StatusCode::CONFLICT, "last_owner", error),
            Error::LastAdmin => Self::new(StatusCode::CONFLICT, "last_admin", error),
            Error::Busy => Self::new(StatusCode::CONFLICT, "busy", error),
            Error::UnseenMessages => Self::new(StatusCode::CONFLICT, "unseen_messages", error),
            Error::AlreadyStarted => Self::new(StatusCode::CONFLICT, "already_started", error),
            Error::DefaultWorkspace => Self::new(StatusCode::CONFLICT, "default_workspace", error),
            Error::FolderTaken => Self::new(StatusCode::CONFLICT, "folder_taken", error).about("path"),
            Error::Changed => Self::new(StatusCode::CONFLICT, "changed", error),
            Error::AlreadyAnswered => Self::new(StatusCode::CONFLICT, "already_answered", error),
            Error::DefaultProfile => Self::new(StatusCode::CONFLICT, "default_profile", error),
            Error::PathTaken => Self::new(StatusCode::CONFLICT, "exists", error).about("path"),
            Error::SkillTooLarge => Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", error),
            Error::IdempotencyKeyReused => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, "idempotency_key_reused", error)
            }
            Error::NothingToReview => Self::new(StatusCode::CONFLICT, "nothing_to_review", error),
            Error::TaskStarted => Self::new(StatusCode::CONFLICT, "already_started", error),
            Error::HasCopy => Self::new(StatusCode::CONFLICT, "has_copy", error),
            Error::WorkspaceBusy(_) => Self::new(StatusCode::CONFLICT, "workspace_busy", error),
            Error::Conflicts(ref paths) => Self::in_files("conflicts", &error, paths),
            Error::EditedSince(ref paths) => Self::in_files("edited_since", &error, paths),
            Error::NotKept(ref paths) => Self::in_files("not_kept", &error, paths),
            Error::File(path, error) => Self::file(&path, error),
            Error::WrongLink => Self::new(StatusCode::FORBIDDEN, "wrong_link", error),
            Error::ScheduleOver => Self::new(StatusCode::CONFLICT, "schedule_over", error),
            Error::ImportClosed => Self::new(StatusCode::CONFLICT, "import_closed", error),
            Error::StalePlan => Self::new(StatusCode::CONFLICT, "stale_plan", error),
            Error::PluginOff(_) => Self::new(StatusCode::NOT_FOUND, "plugin_off", error),
            Error::StillFiring => Self::new(StatusCode::CONFLICT, "busy", error),
            Error::Invalid(field, complaint) => Self::invalid(field, complaint),
            Error::Missing(thing) => Self::not_found(thing),
            _ if error.is_transient() => {
                tracing::warn!(%error, "a store is out of reach");
                Self::unavailable("Stoa cannot reach one of its stores. Try again in a moment.")
            }
            _ => Self::internal(error),
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::file("a file", error.into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(CONTENT_TYPE, "application/problem+json")], axum::Json(&self)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(seconds) = self.retry_after_secs {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        // For the request's log line, and for routes that word their errors in another protocol.
        response.extensions_mut().insert(self);
        response
    }
}
