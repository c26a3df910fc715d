//! Holds `docs/commands.md` to the parser, and the parser to the conventions of `docs/cli.md` and to what was released.

use std::collections::BTreeSet;

use clap::{Arg, Command, CommandFactory};
use serde_json::{Map, Value, json};
use stoa_testkit::promises::{lost, read_json, releases};

use crate::Arguments;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
const HEAD: &str = "# Command reference

<!-- Made from the parser by scripts/write-spec. -->

[The command line](cli.md) has the conventions and the exit codes. `stoa help COMMAND` prints the same as this page.
";

/// Those that can be run as they are.
fn runnable(command: &Command) -> Vec<Command> {
    let inner = command.get_subcommands().filter(|it| it.get_name() != "help").flat_map(runnable);
    (!command.is_subcommand_required_set()).then(|| command.clone()).into_iter().chain(inner).collect()
}

fn all() -> Vec<Command> {
    let mut root = Arguments::command();
    root.build();
    runnable(&root)
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|it| format!("-{it}, ")).unwrap_or_default();
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    let mut parts = vec![help.replace('|', "\\|").replace('<', "&lt;")];
    if argument.get_action().takes_values() {
        let choices =
            Vec::from_iter(argument.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())));
        parts.extend((!choices.is_empty()).then(|| format!("One of {}", choices.join(", "))));
        parts.extend(
            argument.get_default_values().first().map(|it| format!("`{}` unless given", it.display())),
        );
    }
    parts.retain(|part| !part.is_empty());
    format!("| `{short}{argument}` | {} |\n", parts.join(". "))
}

fn section(mut command: Command) -> String {
    let usage = command.render_usage().to_string().replace("Usage: ", "").replace("\n       ", "\n");
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let rows = String::from_iter(command.get_arguments().filter(|it| it.get_id() != "help").map(row));
    let table = if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") };
    format!("\n## {}\n\n{about}.\n\n```\n{usage}\n```\n{table}", command.get_bin_name().unwrap_or_default())
}

#[test]
fn spec_of_the_commands_is_the_published_one() {
    let page = format!("{HEAD}{}", String::from_iter(all().into_iter().map(section)));
    if std::env::var_os("STOA_WRITE_SPEC").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "run scripts/write-spec");
}

#[test]
fn every_client_command_has_json_and_explains_its_arguments() {
    let of_the_server = <crate::server::Command as clap::Subcommand>::has_subcommand;
    let mut faults = Vec::new();
    for command in all() {
        let name = command.get_bin_name().unwrap();
        let first = name.split(' ').nth(1).unwrap();
        let prints = !of_the_server(first) && !["tui", "completions"].contains(&first);
        if prints && !command.get_arguments().any(|it| it.get_long() == Some("json")) {
            faults.push(format!("{name} has no --json"));
        }
        let bare = command.get_arguments().filter(|it| it.get_help().is_none());
        faults.extend(bare.map(|it| format!("{name} does not explain {it}")));
    }
    assert_eq!(faults, [""; 0]);
}

/// All that a script may rely on.
fn surface() -> Value {
    fn of(command: &Command) -> Value {
        let argument = |it: &Arg| {
            let choices = Vec::from_iter(it.get_possible_values().iter().map(|it| it.get_name().to_owned()));
            let defaults = Vec::from_iter(it.get_default_values().iter().map(|it| it.display().to_string()));
            let name = it
                .get_long()
                .map_or_else(|| it.get_index().unwrap_or_default().to_string(), |long| format!("--{long}"));
            let facts = json!({"short": Vec::from_iter(it.get_short()), "takes_a_value": it.get_action().takes_values(),
                "is_free": choices.is_empty(), "choices": choices, "defaults": defaults});
            (name, facts)
        };
        let inner = command.get_subcommands().filter(|it| it.get_name() != "help");
        json!({
            "aliases": Vec::from_iter(command.get_all_aliases()),
            "required": command.get_arguments().filter(|it| it.is_required_set()).count(),
            "arguments": Map::from_iter(command.get_arguments().map(argument)),
            "commands": Map::from_iter(inner.map(|it| (it.get_name().to_owned(), of(it)))),
        })
    }
    let mut root = Arguments::command();
    root.build();
    let mut variables = BTreeSet::new();
    for file in ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).flatten() {
        let source = std::fs::read_to_string(file.path()).unwrap_or_default();
        let is_variable = |it: &&str| {
            !it.starts_with("STOA_TEST_")
                && it.starts_with("STOA_")
                && it.len() > 5
                && it.chars().all(|c| c.is_ascii_uppercase() || c == '_')
        };
        if !file.path().ends_with(file!()) {
            variables.extend(source.split('"').filter(is_variable).map(str::to_owned));
        }
    }
    json!({"stoa": of(&root), "variables": variables})
}

#[test]
fn no_released_command_flag_or_variable_is_gone_or_changed() {
    for release in releases() {
        assert_eq!(lost(&read_json(&release.join("commands.json")), &surface()), [""; 0]);
    }
}

#[test]
#[ignore = "it is needed only for a release"]
fn the_command_line_can_be_pinned() {
    let surface = surface();
    assert!(surface["variables"].as_array().unwrap().contains(&json!("STOA_DATA_DIR")));
    assert!(surface.pointer("/stoa/commands/run/arguments/--detach").is_some());
    if let Some(folder) = std::env::var_os("STOA_PIN_RELEASE") {
        std::fs::write(std::path::Path::new(&folder).join("commands.json"), format!("{surface}\n")).unwrap();
    }
}
