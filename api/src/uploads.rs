//! Receiving a file, a piece at a time.

use axum::extract::{FromRequest, Request};
use stoa_store::volume::Draft;
use tokio::io::AsyncWriteExt;

use crate::App;
use crate::extract::{declared_length, next_chunk};
use crate::problem::{Problem, Result};

/// A body that does not declare more bytes than an upload may have.
pub struct Upload {
    request: Request,
    max_bytes: u64,
}

impl FromRequest<App> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let max_bytes = app.settings.max_upload_bytes;
        if declared_length(request.headers()) > max_bytes {
            return Err(Problem::too_large("An upload", max_bytes));
        }
        Ok(Self { request, max_bytes })
    }
}

impl Upload {
    /// `name` is what a failure speaks of.
    pub async fn write_to(self, draft: &Draft, name: &str) -> Result<()> {
        let failed = |error: std::io::Error| Problem::file(name, error.into());
        let mut file = tokio::fs::File::from_std(draft.file.try_clone().map_err(failed)?);
        let (mut body, mut bytes) = (self.request.into_body().into_data_stream(), 0);
        while let Some(chunk) = next_chunk(&mut body).await? {
            bytes += chunk.len() as u64;
            if bytes > self.max_bytes {
                return Err(Problem::too_large("An upload", self.max_bytes));
            }
            file.write_all(&chunk).await.map_err(failed)?;
        }
        file.flush().await.map_err(failed)
    }
}
