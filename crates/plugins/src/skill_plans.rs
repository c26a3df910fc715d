//! Plans that install, replace and remove skills.

use std::collections::BTreeSet;

use stoa_core::skills::{Files, Hashes, Installed, Package, SkillOrigin, SkillOriginKind, SkillWrite};
use uuid::Uuid;

use crate::{Draft, sha256_hex};

const NAMED_FILES: usize = 5;

impl Draft<SkillWrite> {
    /// Installs a skill, in the place of `old` if there is one.
    pub fn put(&mut self, old: Option<&Installed>, new: Package, origin: SkillOrigin) {
        let (subject, folder) = (format!("skill {}", new.name), format!("skills/{}", new.name));
        let differs = self.replace_files(&folder, old.map_or(&Files::new(), |old| &old.files), &new.files);
        let old_origin = old.and_then(|old| old.skill.origin.as_ref());
        let (before, after) = (old.map(|_| describe(old_origin)), describe(Some(&origin)));
        let is_moved = before.as_ref() != Some(&after);
        self.plan.change_state(subject, before, Some(after));
        if let Some(old) = old.filter(|_| differs) {
            self.warn_of_losses(old, &new.files, &origin);
        }
        if differs || is_moved {
            let (id, version) =
                old.map_or((Uuid::now_v7(), None), |it| (it.skill.id, Some(it.skill.version)));
            self.basis.extend(old.map(|_| format!("{id} {version:?}")));
            self.writes.push(SkillWrite { id, version, wanted: Some((new, origin)) });
        }
    }

    pub fn remove(&mut self, old: &Installed) {
        let skill = &old.skill;
        self.replace_files(&format!("skills/{}", skill.name), &old.files, &Files::new());
        self.plan.change_state(format!("skill {}", skill.name), Some(describe(skill.origin.as_ref())), None);
        self.basis.push(format!("{} {}", skill.id, skill.version));
        self.writes.push(SkillWrite { id: skill.id, version: Some(skill.version), wanted: None });
    }

    fn warn_of_losses(&mut self, old: &Installed, new: &Files, origin: &SkillOrigin) {
        let name = &old.skill.name;
        let is_same_source = |it: &SkillOrigin| {
            (it.kind, &it.source, &it.owner, &it.slug)
                == (origin.kind, &origin.source, &origin.owner, &origin.slug)
        };
        let warning = match (&old.hashes, &old.skill.origin) {
            (Some(hashes), Some(old_origin)) if is_same_source(old_origin) => {
                let mut lost = local_edits(hashes, &old.files);
                lost.retain(|path| old.files.get(*path) != new.get(*path));
                let more = lost.len().checked_sub(NAMED_FILES).filter(|more| *more > 0);
                let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
                let named = Vec::from_iter(lost.into_iter().take(NAMED_FILES)).join(", ");
                if named.is_empty() {
                    return;
                }
                format!("{name} has been edited here, and that would be lost: {named}{more}.")
            }
            (_, origin) => {
                format!("It takes the place of another skill called {name} ({}).", describe(origin.as_ref()))
            }
        };
        self.plan.ask(warning);
        self.plan.has_breaking_changes = true;
    }
}

/// The files that have been added, changed or deleted since they were installed.
fn local_edits<'a>(installed: &'a Hashes, files: &'a Files) -> BTreeSet<&'a str> {
    let is_edited = |path: &&String| installed.get(*path) != files.get(*path).map(sha256_hex).as_ref();
    installed.keys().chain(files.keys()).filter(is_edited).map(String::as_str).collect()
}

fn describe(origin: Option<&SkillOrigin>) -> String {
    let Some(SkillOrigin { kind, source, owner, slug, version }) = origin else {
        return "written here".into();
    };
    let [owner, slug, version] = [owner, slug, version].map(|it| it.as_deref().unwrap_or_default());
    match kind {
        SkillOriginKind::Registry => format!("{owner}/{slug} {version} from {source}"),
        SkillOriginKind::Upload => format!("from {source}"),
        SkillOriginKind::Plugin => format!("of the plugin {source}"),
    }
}
