//! What is particular to the two plugins that are built in.

use stoa_achievements::{Catalogue, Record, comparison};
use stoa_core::plans::Plan;
use stoa_core::plugins::{ACHIEVEMENTS, CATALOGUE_FILE, MANIFEST_FILE, Manifest, NORTHSTAR};
use stoa_core::skills::Files;
use stoa_plugins::manifest::{self, Bundle};
use stoa_plugins::plugin_plans::Whole;
use stoa_store::plugins;

use crate::App;
use crate::problem::Result;

/// With no files it is as the release has it. Achievements take a catalogue, with or without a `plugin.yaml` beside it.
pub fn read(name: &str, mut files: Files) -> Result<Bundle, String> {
    let mut manifest = Manifest::bundled(name);
    if !files.is_empty() {
        if name != ACHIEVEMENTS {
            return Err(format!("{name} is built in, and is updated with Stoa."));
        }
        let is_lone = files.len() == 1 && !files.contains_key(MANIFEST_FILE);
        files = match files.first_key_value().filter(|_| is_lone) {
            Some((_, content)) => Files::from([(CATALOGUE_FILE.into(), content.clone())]),
            None => manifest::around(CATALOGUE_FILE, files)?,
        };
        files.retain(|path, _| [CATALOGUE_FILE, MANIFEST_FILE].contains(&path.as_str()));
        catalogue_in(&files).map_err(|error| format!("Its catalogue is wrong: {error}."))?;
        let version = files.contains_key(MANIFEST_FILE).then(|| manifest::identity(&files)).transpose()?;
        manifest.version = version.and_then(|(_, version)| version).unwrap_or_else(|| "custom".into());
    }
    Ok(Bundle { manifest, files, skills: Vec::new() })
}

fn catalogue_in(files: &Files) -> Result<std::sync::Arc<Catalogue>, String> {
    Catalogue::of(files.get(CATALOGUE_FILE).map(Vec::as_slice))
}

/// Adds what the change would do to people's data. It gives counts, and names nobody.
pub async fn preview(app: &App, old: Option<&Whole>, new: Option<&Whole>, plan: &mut Plan) -> Result<()> {
    let name = new.or(old).map_or("", |it| it.plugin.name());
    if name == ACHIEVEMENTS {
        // The catalogue has the secret badges in it.
        plan.file_ops.iter_mut().for_each(|file| file.diff = None);
    }
    match (name, old, new) {
        (ACHIEVEMENTS, Some(_), None) => {
            let records: Vec<Record> = plugins::achievement_records(&app.store).await?;
            plan.change_state("everyone's badges", Some("kept".into()), None);
            plan.warnings.push(format!(
                "Unlocks that would be deleted: {}. Installing it again counts only the chats that are still there.",
                comparison::unlocks(&records)
            ));
        }
        (ACHIEVEMENTS, Some(old), Some(new)) if old.files != new.files => {
            let records: Vec<Record> = plugins::achievement_records(&app.store).await?;
            match catalogue_in(&old.files).and_then(|old| Ok((old, catalogue_in(&new.files)?))) {
                Ok((old, new)) => {
                    let found = comparison::compare(&old, &new, &records);
                    plan.warnings.extend(found.warnings);
                    plan.has_breaking_changes |= found.removes;
                }
                Err(error) => {
                    plan.preview_error = Some(format!("The present catalogue cannot be read: {error}."))
                }
            }
        }
        (NORTHSTAR, Some(_), None) => {
            let (audits, dismissals) = plugins::audit_counts(&app.store).await?;
            plan.change_state("audits and dismissed findings", Some("kept".into()), None);
            plan.warnings
                .push(format!("Audits that would be deleted: {audits}. Dismissed findings: {dismissals}."));
        }
        _ => {}
    }
    if name == ACHIEVEMENTS && new.is_some_and(|it| it.plugin.enabled) {
        plan.change_state("everyone's history", Some("counted".into()), Some("counted anew".into()));
    }
    Ok(())
}
