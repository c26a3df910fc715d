//! One call, and what it may use.

use std::path::PathBuf;
use std::sync::Arc;

use stoa_core::messages::{Attachment, ToolCall, image_type};
use stoa_core::skills::Skill;
use stoa_store::network::{self, Provisions};
use stoa_store::runs::Claim;
use stoa_store::volume::{Folder, Volume, blocking};
use stoa_store::{Store, skills};
use uuid::Uuid;

use super::{Output, ToolError};
use crate::Worker;
use crate::events::RunLog;
use crate::kit::Kit;
use crate::leases::Hold;

pub struct Context {
    pub call: ToolCall,
    /// The message that has the call.
    pub reply_id: Uuid,
    pub claim: Claim,
    pub worker: Arc<Worker>,
    pub hold: Arc<Hold>,
    pub log: Arc<RunLog>,
    pub kit: Arc<Kit>,
    /// How many bytes of its result the model will see.
    pub output_budget: usize,
}

impl Context {
    pub fn store(&self) -> &Store {
        &self.worker.store
    }

    pub fn volume(&self) -> &Volume {
        &self.worker.store.volume
    }

    pub(super) async fn in_workspace<T: Send + 'static>(
        self,
        work: impl FnOnce(&Folder, &Self) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        blocking(move || work(&self.volume().workspace(&self.claim.workspace_folder)?, &self)).await
    }

    /// The folders of the attachments that it may read: its session's, and those of the chat at the top.
    pub fn attachments(&self) -> [PathBuf; 2] {
        [self.claim.session_id, self.claim.root_session_id].map(|id| self.volume().attachments(id))
    }

    /// A file of the workspace, or an attachment. It blocks.
    pub(super) fn read(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>, ToolError> {
        let folder =
            match self.attachments().into_iter().find(|it| std::path::Path::new(path).starts_with(it)) {
                Some(attachments) => Folder::open(attachments)?,
                None => self.volume().workspace(&self.claim.workspace_folder)?,
            };
        folder.read(path, max_bytes).map_err(ToolError::at(path))
    }

    /// Read for each call, so that a network that has been closed is closed at once.
    pub async fn provisions(&self) -> Result<Provisions, ToolError> {
        let provisions = network::provisions(self.store(), self.claim.workspace_id).await?;
        self.kit.mask.write().add(provisions.secrets.iter().map(|(_, value)| value));
        Ok(provisions)
    }

    pub async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        Ok(skills::usable(self.store(), self.claim.scope, self.claim.profile.id).await?)
    }

    pub(super) async fn skill(&self, name: &str) -> Result<Skill, ToolError> {
        // Hermes also takes a skill's category before its name.
        let wanted = stoa_core::names::slug(name.rsplit('/').next().unwrap_or_default()).unwrap_or_default();
        let found = self.skills().await?.into_iter().find(|skill| skill.name == wanted);
        found.ok_or_else(|| {
            format!("There is no skill named {name:?}. skills_list shows those that there are.").into()
        })
    }

    /// Keeps a picture with the session, to be shown with the result. `None` if the bytes are no picture.
    pub async fn save_picture(&self, stem: &str, bytes: Vec<u8>) -> Result<Option<Attachment>, ToolError> {
        let Some(media_type) = image_type(&bytes) else { return Ok(None) };
        let name = format!("{stem}.{}", media_type.trim_start_matches("image/"));
        let attachment =
            Attachment { id: Uuid::now_v7(), name, media_type: media_type.into(), bytes: bytes.len() as u64 };
        let (volume, session_id) = (self.volume().clone(), self.claim.session_id);
        Ok(Some(
            blocking(move || volume.save_attachment(session_id, &attachment, &bytes).map(|()| attachment))
                .await?,
        ))
    }

    /// For work that is safe to drop halfway.
    pub(super) async fn unless_interrupted(
        &self,
        work: impl Future<Output = Result<Output, ToolError>>,
    ) -> Result<Output, ToolError> {
        tokio::select! {
            result = work => result,
            _ = self.hold.interrupted() => Ok(Output::interrupted()),
        }
    }
}
