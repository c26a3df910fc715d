//! A Hermes home with its profiles, or Minions' folder. Every file is optional.

mod config;
mod jobs;
mod providers;
mod servers;
mod skills;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use stoa_core::imports::{ImportItem, ItemKind, SourceMemory, SourceProfile, SourceUnlock};
use stoa_core::memory::MemoryTarget;
use stoa_core::text::{decode, storable};

use self::config::Config;
use crate::cells::{Cells, parse, time};
use crate::{Error, Output, Result, exports, name_of, profile_name, read_database, refusal};

pub const NOT_A_HOME: &str =
    "is not Hermes' home: it has no state.db, config.yaml, SOUL.md, memories, skills or jobs";
const MARKS: [&str; 7] =
    ["state.db", "config.yaml", "SOUL.md", "memories", "skills", "cron/jobs.json", BOARD];
const BOARD: &str = "data/minions.db";
const UNLOCKS: &str = "plugins/hermes-achievements/state.json";
const MAX_TEXT_FILE_BYTES: usize = 10_000_000;

/// Whether a file at this path makes the folder that the path starts in a home.
pub fn marks_a_home(parts: &[String]) -> bool {
    MARKS.iter().any(|mark| PathBuf::from_iter(parts).starts_with(mark))
}

/// Whether a file at this path in a home is of any use. A real one also has Hermes' source, logs and caches.
pub fn is_read(parts: &[String]) -> bool {
    match &Vec::from_iter(parts.iter().map(String::as_str))[..] {
        ["profiles", _, ..] => is_read(&parts[2..]),
        ["skills", inside @ ..] => !inside.iter().any(|part| skills::SKIPPED.contains(part)),
        [
            "state.db" | "state.db-wal" | "config.yaml" | "profile.yaml" | "SOUL.md" | ".env" | "auth.json"
            | "active_profile",
        ]
        | ["memories", _]
        | ["cron", "jobs.json"]
        | ["plugins", _, "plugin.yaml" | "__init__.py" | "state.json"]
        | ["webui", "sessions", _]
        | ["data", "minions.db" | "minions.db-wal"] => true,
        _ => false,
    }
}

/// The root of a home, or one of its profiles.
struct Home<'a> {
    /// With no link in it. Nothing outside it is read.
    root: &'a Path,
    folder: PathBuf,
    /// What Hermes calls it, unless it is the root.
    name: Option<String>,
}

pub fn read(path: &Path, out: &mut Output<'_>) -> Result<()> {
    let root = path.canonicalize().map_err(|error| refusal(path, format!("cannot be read: {error}")))?;
    let first =
        Home { root: &root, folder: root.clone(), name: crate::profile_folder(&root.join("state.db")) };
    let profiles = first.list("profiles").into_iter().filter(|folder| folder.is_dir());
    let profiles = profiles.map(|folder| Home { root: &root, name: Some(name_of(&folder)), folder });
    let homes = Vec::from_iter(
        [first].into_iter().chain(profiles).filter(|it| MARKS.iter().any(|mark| it.has(mark))),
    );
    let Some(first) = homes.first() else { return Err(refusal(path, NOT_A_HOME)) };

    if !out.options.only_conversations {
        let active = profile_name(first.text("active_profile", out)?.as_deref());
        for home in &homes {
            home.read_agent(home.profile() == active, out)?;
        }
    }
    homes.iter().try_for_each(|home| home.read_conversations(out))
}

impl Home<'_> {
    fn profile(&self) -> String {
        profile_name(self.name.as_deref())
    }

    fn has(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }

    /// A path as its owner knows it.
    fn label(&self, path: impl AsRef<Path>) -> String {
        let whole = self.folder.join(path);
        whole.strip_prefix(self.root).unwrap_or(&whole).to_string_lossy().into_owned()
    }

    fn list(&self, folder: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.join(folder)).into_iter().flatten().flatten();
        let mut paths = Vec::from_iter(
            entries.map(|entry| entry.path()).filter(|it| !name_of(it).starts_with(['.', '_'])),
        );
        paths.sort();
        paths
    }

    /// Where a file really is, or why it is not read.
    fn locate(&self, path: impl AsRef<Path>) -> Result<PathBuf, String> {
        match self.folder.join(path).canonicalize() {
            Ok(real) if !real.starts_with(self.root) => Err("is a link that leads out of the home".into()),
            Ok(real) if !real.is_file() => Err("is not an ordinary file".into()),
            other => other.map_err(|error| format!("cannot be read: {error}")),
        }
    }

    fn bytes(&self, path: impl AsRef<Path>, max_bytes: usize) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(self.locate(path)?);
        match file.and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes)) {
            Ok(count) if count > max_bytes => Err(format!("has more than {} MB", max_bytes / 1_000_000)),
            Ok(_) => Ok(bytes),
            Err(error) => Err(format!("cannot be read: {error}")),
        }
    }

    /// `None` if there is no such file, or it has been refused.
    fn text(&self, path: &str, out: &mut Output<'_>) -> Result<Option<String>> {
        match self.has(path).then(|| self.bytes(path, MAX_TEXT_FILE_BYTES)) {
            Some(Ok(bytes)) => Ok(Some(storable(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")))),
            Some(Err(complaint)) => self.refuse(path, complaint, out).map(|()| None),
            None => Ok(None),
        }
    }

    fn refuse(
        &self,
        path: impl AsRef<Path>,
        complaint: impl std::fmt::Display,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let label = self.label(path);
        out.refuse(ItemKind::Other, &label, &label, format!("It {complaint}."))
    }

    fn read_agent(&self, is_active: bool, out: &mut Output<'_>) -> Result<()> {
        let skills = skills::read(self, out)?;
        if self.has(BOARD) {
            return Ok(());
        }
        let config = Config::read(self, out)?;
        config.read_models(self, out)?;
        servers::read(&config, out)?;
        let (persona, about) = (self.text("SOUL.md", out)?, config::yaml(self, "profile.yaml", out)?);
        let timezone = config.values.text("timezone").or_else(|| out.options.timezone.clone());
        out.profile(SourceProfile {
            name: self.profile(),
            description: about.text("description").unwrap_or_else(|| "Imported from Hermes".into()),
            persona: persona.unwrap_or_default(),
            model: config.default_model(),
            toolsets: config.toolsets(),
            skills: config.usable(skills),
            is_active,
            timezone: timezone.clone(),
            is_only_named: false,
        })?;
        for (target, path) in
            [(MemoryTarget::Memory, "memories/MEMORY.md"), (MemoryTarget::User, "memories/USER.md")]
        {
            let text = self.text(path, out)?.unwrap_or_default();
            let lines = Vec::from_iter(text.lines());
            for entry in lines.split(|line| line.trim() == "§").map(|lines| lines.join("\n")) {
                if !entry.trim().is_empty() {
                    out.push(ImportItem::Memory(SourceMemory {
                        profile: self.profile(),
                        target,
                        text: entry.trim().into(),
                    }))?;
                }
            }
        }
        jobs::read(self, timezone.as_deref(), out)?;
        self.read_plugins(out)?;
        config.point_out_the_rest(self, out)
    }

    fn read_plugins(&self, out: &mut Output<'_>) -> Result<()> {
        for plugin in self.list("plugins").into_iter().filter(|it| !it.ends_with("hermes-achievements")) {
            if ["plugin.yaml", "__init__.py"].iter().any(|name| plugin.join(name).exists()) {
                out.point_out(
                    ItemKind::Other,
                    &self.label(plugin),
                    "It is a Python plugin, which Stoa does not run.",
                )?;
            }
        }
        let Some(text) = self.text(UNLOCKS, out)? else { return Ok(()) };
        let Some(state) = parse::<serde_json::Value>(&text) else {
            return self.refuse(UNLOCKS, "is not JSON", out);
        };
        for (id, unlock) in state["unlocks"].as_object().into_iter().flatten() {
            if let Some(unlocked_at) = unlock.number("unlocked_at").and_then(time) {
                out.push(ImportItem::Achievement(SourceUnlock {
                    id: id.clone(),
                    tier: unlock.text("first_tier"),
                    unlocked_at,
                }))?;
            }
        }
        Ok(())
    }

    fn read_conversations(&self, out: &mut Output<'_>) -> Result<()> {
        let mut known = HashSet::new();
        for name in ["state.db", BOARD].into_iter().filter(|name| self.has(name)) {
            self.read_part(name.as_ref(), out, |path, out| {
                read_database(path, self.name.as_deref(), out).map(|ids| known.extend(ids))
            })?;
        }
        // Hermes has most of these too, with their chains joined.
        for file in
            self.list("webui/sessions").iter().filter(|it| it.extension().is_some_and(|it| it == "json"))
        {
            self.read_part(file, out, |path, out| {
                exports::read_unless(path, self.name.as_deref(), |id| known.contains(id), out)
            })?;
        }
        Ok(())
    }

    /// A file that is refused does not stop the rest of the home.
    fn read_part(
        &self,
        path: &Path,
        out: &mut Output<'_>,
        read: impl FnOnce(&Path, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        match self.locate(path).map(|real| read(&real, out)) {
            Ok(Err(Error::Refused(reason))) => {
                out.refuse(ItemKind::Other, &self.label(path), &self.label(path), reason)
            }
            Ok(read) => read,
            Err(complaint) => self.refuse(path, complaint, out),
        }
    }
}
