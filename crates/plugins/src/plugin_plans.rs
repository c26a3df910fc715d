//! Plans for plugins. Each operation says what the plugin is to be, and its plan is the difference.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;
use stoa_core::mcp::McpTransport;
use stoa_core::plugins::{
    Manifest, Plugin, PluginStatus, PluginWrite, ServerTemplate, Settings, WantedPlugin,
};
use stoa_core::skills::{Files, Package};
use uuid::Uuid;

use crate::manifest::{self, Bundle};
use crate::{Draft, settings, sha256_hex};

/// A plugin with its files.
#[derive(Clone)]
pub struct Whole {
    pub plugin: Plugin,
    pub files: Files,
    /// Or why its files cannot be read.
    skills: Result<Vec<Package>, String>,
}

/// The subjects that something else has, such as `skill release` or `command /help`.
pub type Taken = BTreeSet<String>;

impl Whole {
    pub fn of_stored(plugin: Plugin, files: Files) -> Self {
        let skills = match stoa_core::plugins::is_bundled(plugin.name()) {
            true => Ok(Vec::new()),
            false if plugin.digest != digest(&files) => {
                Err("Its files are not those that were installed.".into())
            }
            false => manifest::read(files.clone()).map(|bundle| bundle.skills),
        };
        Self { plugin, files, skills }
    }

    /// A bundle in the place of `old`, whose switch and settings it keeps.
    pub fn of_bundle(Bundle { manifest, files, skills }: Bundle, old: Option<&Plugin>) -> Self {
        let plugin = Plugin {
            id: old.map_or_else(Uuid::now_v7, |old| old.id),
            revision: 0,
            digest: digest(&files),
            enabled: old.is_none_or(|old| old.enabled),
            is_active: false,
            settings: old.map(|old| settings::carried_over(old, &manifest)).unwrap_or_default(),
            error: None,
            updated_at: Utc::now(),
            manifest,
        };
        Self { plugin, files, skills: Ok(skills) }
    }

    pub fn switched(&self, enabled: bool) -> Self {
        Self { plugin: Plugin { enabled, ..self.plugin.clone() }, ..self.clone() }
    }

    pub fn with_error(&self, error: Option<String>) -> Self {
        Self { plugin: Plugin { error, ..self.plugin.clone() }, ..self.clone() }
    }

    pub fn with_settings(&self, changes: Settings) -> Result<Self, String> {
        let mut new = self.clone();
        settings::change(&self.plugin.manifest, &mut new.plugin.settings, changes).map(|()| new)
    }

    pub fn is_readable(&self) -> bool {
        self.skills.is_ok()
    }

    fn settled(mut self) -> Self {
        let plugin = &mut self.plugin;
        plugin.error = self.skills.as_ref().err().cloned().or(plugin.error.take());
        plugin.is_active = plugin.enabled && self.skills.is_ok() && settings::missing(plugin).is_empty();
        self
    }

    fn active_skills(&self) -> &[Package] {
        self.skills.as_deref().ok().filter(|_| self.plugin.is_active).unwrap_or_default()
    }

    /// With its settings filled in.
    fn active_servers(&self) -> BTreeMap<String, ServerTemplate> {
        let plugin = &self.plugin;
        let filled = |ServerTemplate { transport, credentials }: &ServerTemplate| ServerTemplate {
            transport: match transport {
                McpTransport::Http { url } => McpTransport::Http { url: plugin.fill_in(url, false) },
                stdio => stdio.clone(),
            },
            credentials: credentials
                .iter()
                .map(|(name, it)| (name.clone(), plugin.fill_in(it, true)))
                .collect(),
        };
        let servers = plugin.manifest.mcp_servers.iter().filter(|_| plugin.is_active);
        servers.map(|(name, server)| (name.clone(), filled(server))).collect()
    }

    /// What it gives the team while it is active, each in words.
    fn parts(&self) -> BTreeMap<String, String> {
        let Manifest { skills, commands, hooks, .. } = &self.plugin.manifest;
        let servers = self.active_servers().into_iter().map(|(name, server)| {
            let what = match server.transport {
                McpTransport::Http { url } => format!("connects to {url}"),
                McpTransport::Stdio { command } => format!("runs {command}"),
            };
            (format!("MCP server {name}"), what)
        });
        let skills = skills.iter().map(|name| (format!("skill {name}"), "available".into()));
        let commands = commands.keys().map(|name| (format!("command /{name}"), "available".into()));
        let name = self.plugin.name();
        let hooks =
            hooks.iter().map(|(hook, command)| (format!("hook {name}.{hook}"), format!("runs {command}")));
        skills.chain(commands).chain(servers).chain(hooks).filter(|_| self.plugin.is_active).collect()
    }
}

fn digest(files: &Files) -> Option<String> {
    let lines = files.iter().map(|(path, content)| format!("{} {path}\n", sha256_hex(content)));
    (!files.is_empty()).then(|| sha256_hex(String::from_iter(lines)))
}

fn standing(plugin: &Plugin) -> String {
    let status = match plugin.status() {
        PluginStatus::NeedsSettings => "waiting for its settings".into(),
        status => status.to_string(),
    };
    format!("{}, {status}", plugin.manifest.version)
}

impl Draft<PluginWrite> {
    /// Turns `old` into `new`. With `rechecks`, its MCP servers are connected to again even if they are the same.
    pub fn change(
        &mut self,
        old: Option<&Whole>,
        new: Option<Whole>,
        taken: &Taken,
        rechecks: bool,
    ) -> Result<(), String> {
        let new = new.map(Whole::settled);
        let Some(any) = new.as_ref().or(old).map(|it| &it.plugin) else { return Ok(()) };
        let (id, name, sides) = (any.id, any.name().to_owned(), [old, new.as_ref()]);
        let [old_plugin, new_plugin] = sides.map(|side| side.map(|it| &it.plugin));
        let none = Files::new();
        let [old_files, new_files] = sides.map(|side| side.map_or(&none, |it| &it.files));
        let has_new_files = self.replace_files(&format!("plugins/{name}"), old_files, new_files);
        settings::list_changes(&mut self.plan, &name, old_plugin, new_plugin);
        self.plan.change_state(format!("plugin {name}"), old_plugin.map(standing), new_plugin.map(standing));
        self.change_parts(sides.map(|side| side.map(Whole::parts).unwrap_or_default()), taken)?;

        let revision = old_plugin.map(|old| old.revision);
        self.basis.push(format!(
            "{:?} {:?}",
            old_plugin.map(|it| (it.id, it.revision)),
            new_plugin.map(|it| &it.settings)
        ));
        let Some(new) = new else {
            self.plan.has_breaking_changes = true;
            self.writes.push(PluginWrite { id, name, revision, wanted: None });
            return Ok(());
        };
        self.warn_of(old, &new, has_new_files);

        let (old_servers, servers) =
            (old.map(Whole::active_servers).unwrap_or_default(), new.active_servers());
        for (name, ServerTemplate { transport, credentials }) in &servers {
            let credentials = credentials.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let checked = transport.clone().checked().and(transport.check_credentials(credentials));
            checked
                .map_err(|(field, complaint)| format!("The {field} of the MCP server {name} {complaint}."))?;
        }
        let reconnects = has_new_files || rechecks || servers != old_servers;
        let is_same_place = |(name, server): &(&String, &ServerTemplate)| {
            old_servers.get(*name).is_some_and(|old| old.transport == server.transport)
        };
        for (name, _) in servers.iter().filter(is_same_place).filter(|_| reconnects) {
            self.plan.change_state(
                format!("MCP server {name}"),
                Some("checked".into()),
                Some("checked anew".into()),
            );
        }
        let has_new_skills =
            old.is_none_or(|old| old.active_skills() != new.active_skills() || !old.is_readable());
        let state = |it: &Plugin| (it.enabled, it.is_active, it.error.clone(), it.settings.clone());
        if has_new_files
            || reconnects && !servers.is_empty()
            || old.map(|it| state(&it.plugin)) != Some(state(&new.plugin))
        {
            let skills = has_new_skills.then(|| new.active_skills().to_vec());
            let (files, servers) = (has_new_files.then_some(new.files), reconnects.then_some(servers));
            let wanted = Some(WantedPlugin { plugin: new.plugin, files, skills, servers });
            self.writes.push(PluginWrite { id, name, revision, wanted });
        }
        Ok(())
    }

    fn change_parts(
        &mut self,
        [old, new]: [BTreeMap<String, String>; 2],
        taken: &Taken,
    ) -> Result<(), String> {
        if let Some(clash) =
            new.keys().find(|subject| taken.contains(*subject) && !old.contains_key(*subject))
        {
            return Err(format!("The team has the {clash} already. Rename or remove one of the two."));
        }
        for subject in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            self.plan.change_state(subject, old.get(subject).cloned(), new.get(subject).cloned());
        }
        Ok(())
    }

    fn warn_of(&mut self, old: Option<&Whole>, new: &Whole, has_new_files: bool) {
        let (plugin, plan) = (&new.plugin, &mut self.plan);
        let (name, manifest) = (plugin.name(), &plugin.manifest);
        plan.warnings.extend(plugin.error.as_ref().map(|error| format!("{name} is broken. {error}")));
        let missing = settings::missing(plugin).join(", ");
        if plugin.enabled && !missing.is_empty() {
            plan.warnings.push(format!("{name} does nothing until these are set: {missing}."));
        }
        if !has_new_files {
            return;
        }
        plan.warnings.extend(manifest.notes.iter().cloned());
        let Some(Whole { plugin: old, .. }) = old else { return };
        if old.manifest.version == manifest.version && old.digest.is_some() && plugin.digest.is_some() {
            plan.warnings.push(format!("Its files differ, but its version is still {}.", manifest.version));
        }
        let numbers = |version: &str| {
            Vec::from_iter(version.split(['.', '-', '+']).map_while(|it| it.parse::<u64>().ok()))
        };
        let (new, installed) = (numbers(&manifest.version), numbers(&old.manifest.version));
        if !new.is_empty() && new < installed {
            plan.warnings
                .push(format!("{} is older than the installed {}.", manifest.version, old.manifest.version));
        }
        for key in old.settings.keys().filter(|key| !plugin.settings.contains_key(*key)) {
            plan.ask(format!("This version cannot use the value of {key}, which would be lost."));
            plan.has_breaking_changes = true;
        }
        let has_secrets = plugin.settings.keys().any(|key| manifest.settings[key].secret);
        if has_secrets && old.manifest.mcp_servers != manifest.mcp_servers {
            plan.ask(
                "Its MCP servers have changed, and would get the secrets that you gave to the old ones.",
            );
        }
    }
}
