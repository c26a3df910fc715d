//! The tools that a run's model is offered.

use std::sync::Arc;

use stoa_core::tools::Toolset;
use stoa_models::ToolSpec;
use stoa_store::runs::Claim;

use crate::tools::{AnyTool, Effect, Entry, ToolError};
use crate::{Worker, mcp};

/// OpenAI refuses a request with more.
const MAX_TOOLS: usize = 128;

#[derive(Default)]
pub struct Offer {
    pub specs: Vec<ToolSpec>,
    pub bytes: usize,
    /// In the order of `specs`.
    tools: Vec<Arc<dyn AnyTool>>,
}

impl Offer {
    /// What nearly every run gets is made once, and shared.
    pub async fn to(worker: &Worker, claim: &Claim) -> stoa_store::Result<Arc<Self>> {
        let is_offered = |entry: &&Entry| claim.standing.offers(&entry.info);
        if claim.has.mcp_servers && claim.standing.has(Toolset::Mcp) {
            let remote = mcp::tools(&worker.store, claim.scope).await?;
            return Ok(Arc::new(Self::of(worker.tools.iter().filter(is_offered).chain(&remote))));
        }
        let chosen: Vec<bool> = worker.tools.iter().map(|entry| is_offered(&entry)).collect();
        let mut offers = worker.offers.lock();
        Ok(offers
            .entry(chosen)
            .or_insert_with(|| Arc::new(Self::of(worker.tools.iter().filter(is_offered))))
            .clone())
    }

    fn of<'a>(entries: impl Iterator<Item = &'a Entry>) -> Self {
        let mut offer = Self::default();
        for entry in entries {
            // Two servers' names can run together, and a provider refuses a name that comes twice.
            if !offer.has(&entry.spec.name) && offer.specs.len() < MAX_TOOLS {
                offer.specs.push(entry.spec.clone());
                offer.tools.push(entry.tool.clone());
                offer.bytes += entry.bytes;
            }
        }
        offer
    }

    pub fn has(&self, name: &str) -> bool {
        self.specs.iter().any(|spec| spec.name == name)
    }

    pub fn find(&self, name: &str) -> Result<&Arc<dyn AnyTool>, ToolError> {
        self.specs.iter().position(|spec| spec.name == name).map(|at| &self.tools[at]).ok_or_else(|| {
            let names: Vec<&str> = self.specs.iter().map(|spec| &*spec.name).collect();
            format!("There is no tool named {name:?}. There are: {}.", names.join(", ")).into()
        })
    }

    pub fn effect_of(&self, name: &str) -> Effect {
        self.find(name).map_or(Effect::None, |tool| tool.effect())
    }
}
