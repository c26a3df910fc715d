//! Auditing a profile's instructions in a workspace. All that is read is the workspace's owner's or the team's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use stoa_audit::sources::{MAX_FILE_BYTES, Source, Tree, kind_of};
use stoa_audit::{Repertoire, Subject, audit};
use stoa_core::access::Scope;
use stoa_core::audit::{AuditReport, AuditScope, Skipped, SourceKind};
use stoa_core::profiles::Profile;
use stoa_core::tools::Toolset;
use stoa_core::workspaces::Workspace;
use stoa_store::audits::{self, Order};
use stoa_store::volume::{Entry, Walk, blocking};
use stoa_store::{Error, Result, mcp, memory, models, profiles, skills, workspaces};

use crate::Worker;

pub const LEASE: Duration = Duration::from_secs(120);
const MAX_CLAIMS: i32 = 3;
const MAX_FILES: usize = 200_000;
const MAX_BYTES: usize = 100_000_000;

pub async fn keep_up(worker: Arc<Worker>) {
    loop {
        worker.audits_due.notified().await;
        let made = async {
            while let Some(order) = audits::claim(&worker.store, LEASE).await? {
                make(&worker, &order).await?;
            }
            Result::<()>::Ok(())
        };
        if let Err(error) = made.await {
            tracing::warn!(%error, "could not make an audit");
        }
    }
}

/// Stores its report, or why there is none.
pub async fn make(worker: &Worker, order: &Order) -> Result<()> {
    let store = &worker.store;
    let workspace = workspaces::get(store, order.workspace_id).await?.ok_or(Error::Missing("workspace"))?;
    let (profile, owner) = (profiles::get(store, order.profile_id).await?, workspace.scope());
    let report = match profile.filter(|it| [owner, Scope::TEAM].contains(&it.scope)) {
        _ if order.claims > MAX_CLAIMS => Err("Several workers in a row were lost while making it."),
        None => Err("Its profile is no longer here."),
        Some(profile) => match examine(worker, workspace, profile, order.scope).await {
            Err(Error::Volume(_)) => Err("The workspace's folder cannot be opened."),
            report => Ok(report?),
        },
    };
    audits::record(store, order, owner, report.as_ref().map_err(|reason| *reason)).await
}

async fn examine(
    worker: &Worker,
    workspace: Workspace,
    profile: Profile,
    scope: AuditScope,
) -> Result<AuditReport> {
    let (store, owner) = (&worker.store, workspace.scope());
    let stored = |path: String, kind, id: uuid::Uuid, text: &str| Source {
        id: Some(id.to_string()),
        applies_in: String::new(),
        ..Source::new(path, kind, text)
    };
    let mut sources =
        vec![stored("profile/SOUL.md".into(), SourceKind::Persona, profile.id, &profile.persona)];
    for it in memory::of_profile(store, &[owner, Scope::TEAM], profile.id).await? {
        sources.push(stored(
            format!("profile/{}/{}", it.target, &it.id.to_string()[24..]),
            SourceKind::Memory,
            it.id,
            &it.current.text,
        ));
    }
    let listed = profile.skills.iter().flatten().map(|name| format!("- It lists the `{name}` skill.\n"));
    sources.push(stored(
        "profile/settings".into(),
        SourceKind::Settings,
        profile.id,
        &listed.collect::<String>(),
    ));
    let names: HashMap<_, _> =
        skills::usable(store, owner, profile.id).await?.into_iter().map(|it| (it.id, it.name)).collect();
    let mut files = Vec::new();
    for (id, path, content) in audits::skill_files(store, &Vec::from_iter(names.keys().copied())).await? {
        let path = format!("skills/{}/{path}", names[&id]);
        sources.extend(
            content.map(|it| stored(path.clone(), SourceKind::Skill, id, &String::from_utf8_lossy(&it))),
        );
        files.push(path);
    }
    sources.retain(|source| scope.covers(source.kind) && !source.text.is_empty());
    let repertoire =
        Repertoire { skills: names.into_values().collect(), ..repertoire(worker, &profile, owner).await? };

    let volume = store.volume.clone();
    blocking(move || {
        let (folder, mut skipped, mut bytes) = (volume.workspace(&workspace.folder)?, Vec::new(), 0);
        let folders = files
            .iter()
            .flat_map(|file| file.match_indices('/').map(|(at, _)| &file[..at]).chain([file.as_str()]));
        let in_skills = BTreeSet::from_iter(folders.map(str::to_owned));
        for path in Walk::new(&folder, Entry { path: "".into(), is_folder: true }) {
            if files.len() >= MAX_FILES || bytes > MAX_BYTES {
                let reason = format!(
                    "Only the first {MAX_FILES} files, or {} MB of instructions, were looked at.",
                    MAX_BYTES / 1_000_000
                );
                skipped.push(Skipped { subject: "the workspace".into(), reason });
                break;
            }
            let name = path.to_string_lossy().into_owned();
            // A SOUL.md or a skill that only lies in the workspace is not this agent's.
            if kind_of(&name, scope) == Some(SourceKind::File) {
                match Source::read(
                    name.clone(),
                    SourceKind::File,
                    folder.read(&path, MAX_FILE_BYTES).map_err(|it| it.to_string()),
                ) {
                    Ok(source) => (bytes, ()) = (bytes + source.text.len(), sources.push(source)),
                    Err(unread) => skipped.push(unread),
                }
            }
            files.push(name);
        }
        files.sort();
        let exists = |path: &str| in_skills.contains(path) || folder.is_folder(path).is_ok();
        Ok(audit(Subject {
            scope,
            sources,
            tree: &Tree::new(&files, &exists),
            repertoire: Some(repertoire),
            skipped,
        }))
    })
    .await
}

/// Without its skills.
async fn repertoire(worker: &Worker, profile: &Profile, owner: Scope) -> Result<Repertoire> {
    let has = |toolset: Toolset| profile.toolsets.as_ref().is_none_or(|toolsets| toolsets.contains(&toolset));
    let servers = mcp::usable(&worker.store, owner).await?;
    let remote = servers.iter().flat_map(|server| server.offered().map(|(info, _)| info));
    let mut repertoire = Repertoire::default();
    for tool in worker.tools.iter().map(|entry| entry.info.clone()).chain(remote) {
        if has(tool.toolset) { &mut repertoire.tools } else { &mut repertoire.tools_off }.insert(tool.name);
    }
    repertoire
        .models
        .extend(models::list(&worker.store, None, i64::MAX).await?.into_iter().map(|model| model.name));
    Ok(repertoire)
}
