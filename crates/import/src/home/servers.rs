//! The MCP servers in `config.yaml`. Every header and variable counts as a secret.

use serde_json::Value;
use stoa_core::imports::{ImportItem, ItemKind, SourceServer};
use stoa_core::mcp::{McpTransport, ToolFilter};
use stoa_core::text::storable;

use super::config::{Config, may_be_secret, strings};
use crate::cells::Cells;
use crate::{Output, Result};

pub fn read(config: &Config, out: &mut Output<'_>) -> Result<()> {
    for (name, settings) in config.values["mcp_servers"].as_object().into_iter().flatten() {
        let name = storable(name.clone());
        match server(config, &name, settings, out.options.with_secrets) {
            Ok(server) => out.push(ImportItem::McpServer(server))?,
            Err(note) => out.point_out(ItemKind::McpServer, &name, note)?,
        }
    }
    Ok(())
}

fn server(
    config: &Config,
    name: &str,
    settings: &Value,
    with_secrets: bool,
) -> Result<SourceServer, &'static str> {
    if settings["transport"] == "sse" || settings["auth"] == "oauth" {
        return Err("It uses the old SSE transport or OAuth, which Stoa does not.");
    }
    let (url, arguments) = (settings.text("url"), strings(&settings["args"]));
    if !with_secrets
        && url.iter().chain(&settings.text("command")).chain(&arguments).any(|text| may_be_secret(text))
    {
        return Err(
            "Its address or its command line may hold a key. Import with secrets, or add it by hand.",
        );
    }
    let fill = |text: &String| config.expand(text).ok_or("It names a variable that .env lacks.");
    let (transport, credentials) = match (url, settings.text("command")) {
        (Some(url), _) => (McpTransport::Http { url: fill(&url)? }, &settings["headers"]),
        (None, Some(program)) => {
            let words = [program].iter().chain(&arguments).map(fill).collect::<Result<Vec<_>, _>>()?;
            let command =
                shlex::try_join(words.iter().map(String::as_str)).map_err(|_| "Its command is not text.")?;
            (McpTransport::Stdio { command }, &settings["env"])
        }
        (None, None) => return Err("It has neither a command nor an address."),
    };
    let names = credentials.as_object().into_iter().flat_map(|by_name| by_name.keys());
    let value = |name: &str| config.expand(&credentials.raw(name).filter(|_| with_secrets)?).map(storable);
    Ok(SourceServer {
        name: name.into(),
        transport,
        credentials: names.map(|name| (storable(name.clone()), value(name))).collect(),
        filter: ToolFilter {
            include: strings(&settings["tools"]["include"]),
            exclude: strings(&settings["tools"]["exclude"]),
        },
        enabled: settings.number("enabled") != Some(0.0),
        timeout_seconds: settings.number("timeout").map(|seconds| seconds as i32),
    })
}
