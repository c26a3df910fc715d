//! Merging a task's own copy into its original, and the original into the copy.

use std::path::Path;
use std::{fs, io};

use stoa_core::changes::{Delta, FileVersion, MAX_DIFFED_BYTES, count_conflicts, merge_lines};

use super::copies::{BASE, MERGED};
use super::restore::{Put, Source, refuse};
use super::scan::Snapshot;
use super::{Snapshots, write_beside};
use crate::volume::Folder;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    IntoOriginal,
    IntoCopy,
}

impl Snapshots {
    /// Writes nothing if there is a conflict. What has been merged already is no conflict, so it can be repeated.
    pub fn merge_copy(&self) -> Result<()> {
        let Some((base, copy)) = self.base()?.zip(self.copy()) else { return Ok(()) };
        let (original, now) = (self.original().files()?, self.scan(&base)?);
        let deltas = base.differences_to(&now);
        let markers = |version: &Option<FileVersion>| {
            let text = version.as_ref().filter(|it| it.bytes <= 2 * MAX_DIFFED_BYTES);
            text.and_then(|it| self.objects.read(&it.hash).ok()).map_or(0, |text| count_conflicts(&text))
        };
        let unsettled: Vec<String> = deltas
            .iter()
            .filter(|it| markers(&it.after) > markers(&it.before))
            .map(|it| it.path.clone())
            .collect();
        let (plan, conflicts) = self.plan(deltas, &original, Direction::IntoOriginal)?;
        refuse([conflicts, unsettled].concat(), Error::Conflicts)?;
        self.carry_out(plan, &original, &self.files()?)?;
        set_base(&copy, &now)?;
        Ok(fs::write(copy.join(MERGED), "")?)
    }

    /// Brings in what has changed in the original, and returns the conflicts. Those in text get markers.
    /// In the others the copy's version stays, with the original's beside it as `<name>.workspace`.
    pub fn update_copy(&self) -> Result<Vec<String>> {
        let Some((base, copy)) = self.base()?.zip(self.copy()) else { return Ok(Vec::new()) };
        let (new_base, files) = (self.original().scan(&base)?, self.files()?);
        let deltas = base.changes_to(&new_base);
        let (mut plan, conflicts) = self.plan(deltas.clone(), &files, Direction::IntoCopy)?;
        for Delta { path, after, .. } in deltas.into_iter().filter(|it| conflicts.contains(&it.path)) {
            if let Some(theirs) = after.filter(|it| it.is_kept() && plan.iter().all(|put| put.path != path)) {
                let path = format!("{path}.workspace");
                let found = files.version_at(&path).unwrap_or_default();
                plan.push(Put { path, found, content: Some((Source::Object(theirs.hash), theirs.mode)) });
            }
        }
        self.carry_out(plan, &files, &self.original().files()?)?;
        set_base(&copy, &new_base)?;
        let _ = fs::remove_file(copy.join(MERGED));
        Ok(conflicts)
    }

    fn plan(
        &self,
        deltas: Vec<Delta>,
        target: &Folder,
        direction: Direction,
    ) -> Result<(Vec<Put>, Vec<String>)> {
        let (mut plan, mut conflicts) = (Vec::new(), Vec::new());
        for delta in deltas {
            let (path, found) = (delta.path.clone(), target.version_at(&delta.path));
            match found {
                Ok(found) if found == delta.after => {}
                Ok(found) if found == delta.before => {
                    let source = |it: &FileVersion| {
                        if it.is_kept() { Source::Object(it.hash.clone()) } else { Source::Counterpart }
                    };
                    plan.push(Put { path, found, content: delta.after.map(|it| (source(&it), it.mode)) });
                }
                Ok(Some(found))
                    if let Some((text, mode, is_conflicted)) =
                        self.merged(&delta, &found, target, direction) =>
                {
                    conflicts.extend(is_conflicted.then(|| path.clone()));
                    plan.push(Put { path, found: Some(found), content: Some((Source::Merged(text), mode)) });
                }
                _ => conflicts.push(path),
            }
        }
        let obstacles = target.obstacles_to(&plan);
        plan.retain(|put| !obstacles.contains(&put.path));
        conflicts.extend(obstacles);
        Ok((plan, conflicts))
    }

    /// The text, its mode, and whether it has a conflict. `None` unless both sides have text.
    fn merged(
        &self,
        delta: &Delta,
        found: &FileVersion,
        target: &Folder,
        direction: Direction,
    ) -> Option<(String, u32, bool)> {
        let after = delta.after.as_ref()?;
        let is_plain = |it: &FileVersion| !it.is_link() && it.bytes <= MAX_DIFFED_BYTES;
        if !delta.before.iter().chain([after, found]).all(is_plain) {
            return None;
        }
        let base = delta.before.as_ref().map_or(Ok(Vec::new()), |it| self.objects.read(&it.hash)).ok()?;
        let (brought, present) =
            (self.objects.read(&after.hash).ok()?, target.read(&delta.path, MAX_DIFFED_BYTES).ok()?);
        let merged = match direction {
            Direction::IntoOriginal => merge_lines(&base, &brought, &present),
            Direction::IntoCopy => merge_lines(&base, &present, &brought),
        }?;
        let keeps_mode = delta.before.as_ref().is_some_and(|before| before.mode == after.mode);
        Some((merged.text, if keeps_mode { found.mode } else { after.mode }, merged.is_conflicted))
    }
}

fn set_base(copy: &Path, base: &Snapshot) -> io::Result<()> {
    let written = write_beside(&copy.join(BASE), base)?;
    written.as_file().sync_data()?;
    Ok(written.persist(copy.join(BASE)).map(drop)?)
}
