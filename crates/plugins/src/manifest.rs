//! Reading a plugin: its `plugin.yaml`, and the skills beside it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_core::mcp::McpTransport;
use stoa_core::names::{label, slug};
use stoa_core::plugins::{
    Hook, MANIFEST_FILE, Manifest, ServerTemplate, Setting, SettingType, SlashCommand, plain,
};
use stoa_core::skills::{Files, Package};
use stoa_core::text::{decode, shorten, storable};

use crate::packages::{self, folder_of};

const PYTHON_ENTRY: &str = "__init__.py";
const MAX_MANIFEST_BYTES: usize = 200_000;
const MAX_DESCRIPTION_CHARS: usize = 500;
const DEFAULT_HOOK_SECONDS: u64 = 5;
const MAX_HOOK_SECONDS: u64 = 20;

#[derive(Clone)]
pub struct Bundle {
    pub manifest: Manifest,
    /// From the folder of its `plugin.yaml`.
    pub files: Files,
    pub skills: Vec<Package>,
}

/// What Hermes' manifests have too.
#[derive(Deserialize)]
struct Head {
    name: String,
    version: Option<String>,
    description: Option<String>,
    author: Option<Value>,
    #[serde(default)]
    provides_tools: Value,
    #[serde(default, alias = "hooks")]
    provides_hooks: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    settings: Option<BTreeMap<String, TypedSetting>>,
    commands: Option<BTreeMap<String, SlashCommand>>,
    mcp_servers: Option<BTreeMap<String, TypedServer>>,
    hooks: Option<TypedHooks>,
}

impl Body {
    fn has_parts(&self) -> bool {
        self.settings.is_some()
            || self.commands.is_some()
            || self.mcp_servers.is_some()
            || self.hooks.is_some()
    }
}

/// Its values are read as the text that was typed, so that `no` and `1.10` stay what they are in a string.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TypedSetting {
    r#type: SettingType,
    description: String,
    required: bool,
    secret: bool,
    choices: Vec<String>,
    default: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TypedServer {
    url: Option<String>,
    headers: BTreeMap<String, String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TypedHooks {
    pre_llm_call: Option<String>,
    dry_run_preview: Option<String>,
    timeout_seconds: Option<u64>,
}

const KEYS: [&str; 10] = [
    "name", "version", "description", "author", "license", "homepage", "settings", "commands", "mcp_servers",
    "hooks",
];

/// The files of the shallowest folder that has a file of this name.
pub fn around(name: &str, files: Files) -> Result<Files, String> {
    let mut roots = Vec::from_iter(files.keys().filter_map(|path| folder_of(path, name)).map(str::to_owned));
    roots.sort_by_key(|root| root.matches('/').count());
    let root = match &roots[..] {
        [] => return Err(format!("It has no {name}.")),
        [one, other, ..] if one.matches('/').count() == other.matches('/').count() => {
            return Err(format!("It has a {name} in both {one} and {other}. Install them one at a time."));
        }
        [root, ..] => root,
    };
    let inside = files.into_iter().filter_map(|(path, content)| {
        let path = path.strip_prefix(root)?;
        Some((if path.eq_ignore_ascii_case(name) { name } else { path }.to_owned(), content))
    });
    packages::checked(inside.collect())
}

/// The name and the version in the `plugin.yaml` of files that [`around`] has given.
pub fn identity(files: &Files) -> Result<(String, Option<String>), String> {
    let Head { name, version, .. } = parse(files)?;
    let name = slug(&name).map_err(|complaint| wrong(format!("name {complaint}")))?;
    Ok((
        name,
        version
            .map(|it| label(&it).map_err(|complaint| wrong(format!("version {complaint}"))))
            .transpose()?,
    ))
}

pub fn read(files: Files) -> Result<Bundle, String> {
    let files = around(MANIFEST_FILE, files)?;
    let ((name, version), head) = (identity(&files)?, parse::<Head>(&files)?);
    let found = packages::find(&files, &name);
    let mut manifest = Manifest {
        version: version.clone().unwrap_or_else(|| "0".into()),
        description: shorten(head.description.as_deref().unwrap_or_default().trim(), MAX_DESCRIPTION_CHARS)
            .into(),
        author: head.author.as_ref().and_then(|it| label(&plain(it.get("name").unwrap_or(it))).ok()),
        skills: found.packages.iter().map(|skill| skill.name.clone()).collect(),
        notes: found.skipped,
        name,
        ..Manifest::default()
    };
    if files.contains_key(PYTHON_ENTRY) && !parse::<Body>(&files).is_ok_and(|body| body.has_parts()) {
        let note = python_note(&head);
        if found.packages.is_empty() {
            return Err(format!("{note} It has no skills that could be taken."));
        }
        manifest.notes.insert(0, format!("{note} Only its skills are taken."));
    } else if version.is_none() {
        return Err(wrong("version is missing"));
    } else {
        add_body(&mut manifest, parse(&files)?).map_err(wrong)?;
        let keys = parse::<BTreeMap<String, serde::de::IgnoredAny>>(&files)?.into_keys();
        let unknown = keys.filter(|key| !KEYS.contains(&key.as_str()));
        manifest.notes.extend(unknown.map(|key| format!("{key} in {MANIFEST_FILE} means nothing to Stoa.")));
        manifest.notes.extend(likely_mistakes(&manifest, &files));
    }
    if serde_json::to_string(&manifest).is_ok_and(|json| json.contains("\\u0000")) {
        return Err(wrong("it has a NUL character"));
    }
    Ok(Bundle { manifest, files, skills: found.packages })
}

fn wrong(complaint: impl std::fmt::Display) -> String {
    format!("Its {MANIFEST_FILE} is wrong: {complaint}.")
}

fn parse<T: DeserializeOwned>(files: &Files) -> Result<T, String> {
    let bytes = files.get(MANIFEST_FILE).filter(|bytes| bytes.len() <= MAX_MANIFEST_BYTES);
    let bytes = bytes.ok_or_else(|| wrong(format!("it may have at most {MAX_MANIFEST_BYTES} bytes")))?;
    serde_saphyr::from_str(&storable(decode(bytes).into_owned())).map_err(|error| {
        let first_line = error.to_string().lines().next().unwrap_or_default().to_owned();
        wrong(first_line.trim_start_matches("error: "))
    })
}

fn python_note(head: &Head) -> String {
    let listed = |kind: &str, names: &Value| {
        let names = Vec::from_iter(names.as_array()?.iter().map(plain));
        (!names.is_empty()).then(|| format!(", its {kind} ({})", names.join(", ")))
    };
    let left = [listed("tools", &head.provides_tools), listed("hooks", &head.provides_hooks)];
    format!(
        "It is a Hermes plugin written in Python, which Stoa does not run. Left behind: its code{}.",
        String::from_iter(left.into_iter().flatten())
    )
}

fn add_body(manifest: &mut Manifest, body: Body) -> Result<(), String> {
    for (name, typed) in body.settings.unwrap_or_default() {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err(format!("the setting {name:?} may have only letters, digits, - and _ in its name"));
        }
        let setting = setting(typed).map_err(|complaint| format!("the setting {name} {complaint}"))?;
        manifest.settings.insert(name, setting);
    }
    for (name, command) in body.commands.unwrap_or_default() {
        let name = slug(&name).map_err(|complaint| format!("the command {name:?} {complaint}"))?;
        check_template(manifest, &command.prompt, Place::Prose).map_err(|it| format!("/{name} {it}"))?;
        manifest.commands.insert(name, command);
    }
    for (name, typed) in body.mcp_servers.unwrap_or_default() {
        let name = slug(&name).map_err(|complaint| format!("the MCP server {name:?} {complaint}"))?;
        let server = server(manifest, typed).map_err(|it| format!("the MCP server {name} {it}"))?;
        manifest.mcp_servers.insert(name, server);
    }
    let TypedHooks { pre_llm_call, dry_run_preview, timeout_seconds } = body.hooks.unwrap_or_default();
    manifest.hook_seconds = Some(timeout_seconds.unwrap_or(DEFAULT_HOOK_SECONDS))
        .filter(|seconds| (1..=MAX_HOOK_SECONDS).contains(seconds))
        .ok_or(format!("the hooks' timeout_seconds must be from 1 to {MAX_HOOK_SECONDS}"))?;
    let hooks = [(Hook::PreLlmCall, pre_llm_call), (Hook::DryRunPreview, dry_run_preview)];
    manifest.hooks.extend(hooks.into_iter().filter_map(|(hook, command)| Some((hook, command?))));
    Ok(())
}

fn setting(typed: TypedSetting) -> Result<Setting, String> {
    let TypedSetting { r#type, description, required, secret, choices, default } = typed;
    let mut setting = Setting { r#type, description, required, secret, ..Setting::default() };
    let choices = choices.into_iter().map(|choice| setting.check(&choice.into()));
    setting.choices = choices.collect::<Result<_, _>>().map_err(|it| format!("has a choice that {it}"))?;
    if let Some(default) = default {
        setting.default = setting.check(&default.into()).map_err(|it| format!("has a default that {it}"))?;
    }
    if secret && !(setting.default.is_null() && setting.choices.is_empty()) {
        return Err("is a secret, and so can have no default and no choices".into());
    }
    Ok(setting)
}

fn server(manifest: &Manifest, typed: TypedServer) -> Result<ServerTemplate, String> {
    let (transport, credentials) = match typed {
        TypedServer { url: Some(url), command: None, headers, env, .. } if env.is_empty() => {
            check_template(manifest, &url, Place::Address)?;
            (McpTransport::Http { url }, headers)
        }
        TypedServer { url: None, command: Some(command), args, env, headers } if headers.is_empty() => {
            let args =
                shlex::try_join(args.iter().map(String::as_str)).map_err(|_| "has a NUL in its args")?;
            (McpTransport::Stdio { command: format!("{command} {args}").trim().into() }, env)
        }
        _ => return Err("needs either a url, with any headers, or a command, with any args and env".into()),
    };
    credentials.values().try_for_each(|value| check_template(manifest, value, Place::Credential))?;
    Ok(ServerTemplate { transport, credentials })
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// It may speak of other `${names}`.
    Prose,
    Address,
    /// Nobody sees it, so it alone may hold a secret.
    Credential,
}

fn check_template(manifest: &Manifest, template: &str, place: Place) -> Result<(), String> {
    for name in names_in(template) {
        match manifest.settings.get(name) {
            Some(setting) if setting.secret && place != Place::Credential => {
                return Err(format!("would show the secret {name}, which may stand only in headers and env"));
            }
            None if place != Place::Prose => return Err(format!("uses ${{{name}}}, which is no setting")),
            _ => {}
        }
    }
    Ok(())
}

fn names_in(template: &str) -> impl Iterator<Item = &str> {
    template.split("${").skip(1).filter_map(|piece| Some(piece.split_once('}')?.0))
}

/// These are allowed, since a shell line and a prompt may mean anything.
fn likely_mistakes(manifest: &Manifest, files: &Files) -> Vec<String> {
    let mut notes = Vec::new();
    for word in manifest.hooks.values().flat_map(|line| shlex::split(line)).flatten() {
        let path = word.trim_start_matches("$PLUGIN_DIR/").trim_start_matches("./");
        let is_script = [".py", ".sh", ".js", ".mjs"].iter().any(|ending| path.ends_with(ending));
        if is_script && !path.starts_with(['/', '$']) && !files.contains_key(path) {
            notes.push(format!("A hook names {path}, which is not among its files."));
        }
    }
    for (command, SlashCommand { prompt, .. }) in &manifest.commands {
        let unknown = names_in(prompt).filter(|name| !manifest.settings.contains_key(*name));
        notes.extend(
            unknown.map(|name| format!("/{command} sends ${{{name}}} as it is: that is no setting.")),
        );
    }
    notes
}
