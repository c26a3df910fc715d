//! A folder as a zip, written while it is sent.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use stoa_core::workspaces::{Workspace, safe_file_name};
use stoa_store::volume::{FileError, Folder};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::files::{FolderPath, in_folder};
use crate::App;
use crate::access::Readable;
use crate::downloads::{self, Binary};
use crate::extract::Query;
use crate::problem::Result;

const CHUNK_BYTES: usize = 128 * 1024;
/// A reader that stalls must not keep a thread for ever.
const MAX_STALL: Duration = Duration::from_secs(60);
/// Compression can make a file a little larger, so zip64 starts before 4 GiB.
const LARGE_FILE_BYTES: u64 = 4_000_000_000;

/// A folder as a zip. Links, pipes and devices are left out.
#[utoipa::path(get, path = "/workspaces/{id}/archive", tag = "workspaces", params(("id" = Uuid, Path), FolderPath),
    responses((status = OK, body = Binary, content_type = "application/zip")))]
pub async fn read_archive(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    Query(FolderPath { path }): Query<FolderPath>,
) -> Result<Response> {
    let (start, folder) =
        in_folder(&app, &workspace.row, &path, |folder, path| match folder.is_folder(path)? {
            true => Ok((folder.relative(path)?, folder)),
            false => Err(FileError::BadPath("it is not a folder")),
        })
        .await?;
    let name = safe_file_name(
        &start.file_name().map_or(workspace.row.name, |name| name.to_string_lossy().into_owned()),
    );
    let file_name = format!("{name}.zip");

    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        if let Err(error) =
            write_zip(&folder, &start, &name, BufWriter::with_capacity(CHUNK_BYTES, Outlet(sender.clone())))
        {
            tracing::warn!(%error, "a zip broke off");
            // This breaks the connection, so that the download fails and does not pass for whole.
            let _ = Outlet(sender).send(Err(io::Error::other(error)));
        }
    });
    let body = Body::from_stream(futures::stream::poll_fn(move |context| chunks.poll_recv(context)));
    Ok(downloads::saved_as(&file_name, ([(header::CONTENT_TYPE, "application/zip")], body).into_response()))
}

fn write_zip(folder: &Folder, start: &Path, name: &str, outlet: impl Write) -> anyhow::Result<()> {
    let (mut zip, mut unvisited) = (ZipWriter::new_stream(outlet), vec![(start.to_owned(), name.to_owned())]);
    while let Some((path, name)) = unvisited.pop() {
        zip.add_directory(&name, SimpleFileOptions::default())?;
        for entry in folder.list(path)? {
            // On Windows a backslash would make a folder, or lead out of one.
            let name = format!(
                "{name}/{}",
                entry.path.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_")
            );
            if entry.is_folder {
                unvisited.push((entry.path, name));
                continue;
            }
            let file = match folder.open_file(&entry.path) {
                Err(FileError::NotFound) => continue,
                opened => opened?,
            };
            let about = file.metadata()?;
            let modified = chrono::DateTime::from_timestamp(about.mtime(), 0)
                .and_then(|time| time.naive_utc().try_into().ok());
            let options = SimpleFileOptions::default()
                .unix_permissions(about.mode())
                .large_file(about.len() > LARGE_FILE_BYTES);
            zip.start_file(
                name,
                options.compression_level(Some(3)).last_modified_time(modified.unwrap_or_default()),
            )?;
            io::copy(&mut file.take(about.len()), &mut zip)?;
        }
    }
    Ok(zip.finish()?.flush()?)
}

struct Outlet(mpsc::Sender<io::Result<Vec<u8>>>);

impl Outlet {
    fn send(&self, chunk: io::Result<Vec<u8>>) -> io::Result<()> {
        Handle::current()
            .block_on(self.0.send_timeout(chunk, MAX_STALL))
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Ok(bytes.to_vec())).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
