//! Workspaces: the folders in which agents work.

use aws_lc_rs::digest::{Context, SHA256};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Workspace {
    pub id: Uuid,
    pub name: String,
    /// The project that owns it, or null if it is yours.
    pub project_id: Option<Uuid>,
    /// Whether new sessions of its owner start in it.
    pub is_default: bool,
    /// Whether it is an existing folder that an admin registered. Its files outlast it.
    pub is_registered: bool,
    /// Set for a task's own copy, which is in no list, and has its original's network, secrets and grants.
    pub copy_of: Option<Uuid>,
    /// The only hosts, with those beneath them, that its commands and web tools reach. Null means any, and
    /// an empty list closes its network.
    pub allowed_hosts: Option<Vec<String>>,
    pub created_at: DateTime<Utc>,
    #[serde(skip)]
    pub scope_id: Uuid,
    #[serde(skip)]
    pub folder: WorkspaceFolder,
}

impl Workspace {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }
}

/// Where a workspace's files are.
#[derive(Debug, Clone, Default)]
pub struct WorkspaceFolder {
    /// Its unguessable name on the shared volume.
    pub name: String,
    /// A registered folder's path, with no link in it.
    pub registered: Option<String>,
    /// For a task's own copy, its name. The other two are then its original's.
    pub copy: Option<String>,
}

impl WorkspaceFolder {
    pub fn original(&self) -> Self {
        Self { copy: None, ..self.clone() }
    }
}

named_enum! {
    /// `other` is a pipe, a device, or a link that leads nowhere inside the workspace.
    pub enum FileKind { Folder, File, Other }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct FileEntry {
    pub name: String,
    /// From the workspace's root.
    pub path: String,
    /// For a link, what it leads to.
    pub kind: FileKind,
    pub is_link: bool,
    /// A file's size.
    pub bytes: Option<u64>,
    pub modified_at: Option<DateTime<Utc>>,
    pub is_executable: bool,
    /// In hex. Null unless `hashes` were asked for, and for a file of over 100 MB.
    pub sha256: Option<String>,
}

pub fn sha256_of(mut content: impl std::io::Read) -> std::io::Result<String> {
    let (mut hash, mut buffer) = (Context::new(&SHA256), vec![0; 64 * 1024]);
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finish())),
            count => hash.update(&buffer[..count]),
        }
    }
}

/// Whoever may read an executable file may run it.
pub fn mode_with(mode: u32, is_executable: bool) -> u32 {
    if is_executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 }
}

/// What a file that came from someone's device is called here: one short name, with no folder in it.
pub fn safe_file_name(given: &str) -> String {
    const MAX_BYTES: usize = 200;
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
    match name.trim() {
        "" | "." | ".." => "file".to_owned(),
        // The end has the extension.
        name => name[name.ceil_char_boundary(name.len().saturating_sub(MAX_BYTES))..].to_owned(),
    }
}
