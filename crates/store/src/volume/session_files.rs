//! The files that belong to a session. Each is on disk before the row that names it is committed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use stoa_core::messages::{Attachment, Message};
use stoa_core::workspaces::safe_file_name;
use uuid::Uuid;

use super::{Draft, FileError, Folder, Volume, create_private};

impl Volume {
    pub(super) fn session_folder(&self, session_id: Uuid) -> PathBuf {
        self.root.join("sessions").join(session_id.to_string())
    }

    /// Where the whole of a message is, if that was cut for the model.
    pub fn output(&self, session_id: Uuid, message_id: Uuid) -> PathBuf {
        self.session_folder(session_id).join("outputs").join(message_id.to_string())
    }

    pub fn save_output(&self, session_id: Uuid, message_id: Uuid, text: &str) -> io::Result<()> {
        save(&self.output(session_id, message_id), |file| file.write_all(text.as_bytes()))
    }

    pub fn attachments(&self, session_id: Uuid) -> PathBuf {
        self.session_folder(session_id).join("attachments")
    }

    /// It keeps its name, since programs go by the extension.
    pub fn attachment(&self, session_id: Uuid, attachment: &Attachment) -> PathBuf {
        self.attachments(session_id).join(attachment.id.to_string()).join(safe_file_name(&attachment.name))
    }

    pub fn save_attachment(&self, session_id: Uuid, attachment: &Attachment, bytes: &[u8]) -> io::Result<()> {
        save(&self.attachment(session_id, attachment), |file| file.write_all(bytes))
    }

    pub fn draft_attachment(&self, session_id: Uuid, id: Uuid, name: &str) -> Result<Draft, FileError> {
        let folder = self.attachments(session_id).join(id.to_string());
        create_private(&folder)?;
        Folder::open(folder)?.draft(safe_file_name(name))
    }

    /// An attachment's name and content.
    pub fn open_attachment(&self, session_id: Uuid, id: Uuid) -> Result<(String, File), FileError> {
        let folder = Folder::open(self.attachments(session_id).join(id.to_string()))?;
        let entry = folder.describe("")?.pop().ok_or(FileError::NotFound)?;
        Ok((entry.name, folder.open_file(entry.path)?))
    }

    /// Gives the copy of a message the files that its original has.
    pub fn copy_files(&self, from: (Uuid, &Message), to: (Uuid, &Message)) -> io::Result<()> {
        let output = from.1.was_cut().then(|| (self.output(from.0, from.1.id), self.output(to.0, to.1.id)));
        let attachments =
            from.1.attachments.iter().map(|it| (self.attachment(from.0, it), self.attachment(to.0, it)));
        for (source, target) in attachments.chain(output).filter(|(source, _)| source.exists()) {
            save(&target, |file| io::copy(&mut File::open(source)?, file).map(drop))?;
        }
        Ok(())
    }
}

fn save(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    create_private(path.parent().unwrap_or(path))?;
    let mut file = fs::File::create(path)?;
    fill(&mut file)?;
    file.sync_all()
}
