//! What one command does, going by its program and its arguments.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Risk::{self, *};
use super::arguments::Arguments;
use super::git;
use super::shell::{self, MAX_DEPTH, UNKNOWN};

/// What a command reads.
#[derive(Clone)]
pub enum Input {
    Nothing,
    Text(Rc<str>),
    /// Another command's output.
    Unknown,
}

/// Programs that run their arguments, with those of their options that take a value.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &[&str])] = &[
    ("sudo", &["-u", "-g"]), ("doas", &["-u"]), ("env", &["-u", "-C"]), ("nohup", &[]), ("time", &["-f", "-o"]),
    ("nice", &["-n"]), ("ionice", &["-c", "-n"]), ("timeout", &["-s", "-k"]), ("stdbuf", &["-i", "-o", "-e"]), ("setsid", &[]),
    ("command", &[]), ("builtin", &[]), ("exec", &["-a"]), ("busybox", &[]), ("flock", &["-w", "-E"]), ("watch", &["-n"]), ("parallel", &["-j"]),
    ("xargs", &["-I", "-n", "-P", "-d", "-L", "-a", "-s", "-E"]), ("npx", &["-p"]), ("bunx", &[]), ("uvx", &["--from"]),
];

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash"];
/// Stands for the file that `<(…)` names.
pub const FROM_A_COMMAND: &str = "/dev/fd/63";
/// The grammar takes these for programs after `time`.
const KEYWORDS: &[&str] = &["{", "!", "if", "then", "elif", "else", "while", "until", "do"];
pub const DATABASES: &[&str] =
    &["psql", "mysql", "mariadb", "sqlite3", "duckdb", "redis-cli", "clickhouse-client"];

/// Programs, the subcommands that matter, and the risk. A subcommand's words must follow each other.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&[&str], &[&str], Risk)] = &[
    (&["npm", "pnpm", "yarn", "bun", "cargo", "poetry", "uv", "flit", "hatch", "pdm", "deno", "vsce"],
     &["publish", "unpublish", "yank", "npm publish", "run publish"], Publish),
    (&["twine"], &["upload"], Publish),
    (&["gem", "docker", "podman", "buildah", "helm", "nuget"], &["push", "image push", "compose push"], Publish),
    (&["gh", "glab"], &["pr create", "pr merge", "mr create", "mr merge", "release create", "release upload", "repo create", "gist create"], Publish),
    (&["gh", "glab"], &["repo delete", "release delete"], DropData),
    (&["vercel", "netlify", "firebase", "fly", "flyctl", "wrangler"], &["deploy"], Publish),
    (&["kubectl", "oc"], &["delete", "apply", "replace", "drain", "patch", "scale"], ChangeInfrastructure),
    (&["terraform", "tofu", "pulumi", "cdk"], &["apply", "destroy", "up", "deploy"], ChangeInfrastructure),
    (&["helm"], &["install", "upgrade", "uninstall", "delete", "rollback"], ChangeInfrastructure),
    (&["aws"], &["s3 rm", "s3 rb", "s3 sync"], ChangeInfrastructure),
    (&["docker", "podman"], &["system prune", "volume rm", "volume prune"], DropData),
];

/// Options that come before a subcommand, and whose value must not be taken for it.
#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-C", "-c", "-n", "-R", "-w", "--git-dir", "--work-tree", "--namespace", "--context", "--kubeconfig", "--profile", "--region",
    "--repo", "--prefix", "--cwd", "--filter", "--workspace", "--registry", "--manifest-path", "--config",
];

pub fn judge(words: &[String], input: &Input, depth: usize, risks: &mut BTreeSet<Risk>) {
    let Some((name, rest)) = words.split_first() else { return };
    let (program, arguments) = (name.rsplit('/').next().unwrap_or_default(), Arguments(rest));
    // As in `npx wrangler@latest`.
    let program = program.split('@').next().unwrap_or_default();
    if depth > MAX_DEPTH {
        risks.insert(Unreadable);
    } else if KEYWORDS.contains(&program) {
        judge(rest, input, depth + 1, risks);
    } else if program.contains(UNKNOWN) {
        // It is no better known than a script's file, and that runs unasked.
        risks.extend((arguments.has("-rf") || arguments.has("-fr")).then_some(RecursiveDelete));
    } else if let Some((_, with_value)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == program) {
        let only_looks_up =
            program == "command" && rest.first().is_some_and(|it| it.eq_ignore_ascii_case("-v"));
        let wrapped = arguments
            .after_options(with_value)
            .get(usize::from(matches!(program, "timeout" | "flock"))..)
            .unwrap_or_default();
        let wrapped = &wrapped[wrapped.iter().take_while(|word| word.contains('=')).count()..];
        let deletes_a_list = program == "xargs" && wrapped.first().is_some_and(|it| it == "rm");
        risks.extend(deletes_a_list.then_some(RecursiveDelete));
        let is_fed = !matches!(program, "xargs" | "parallel");
        judge(
            if only_looks_up { &[] } else { wrapped },
            if is_fed { input } else { &Input::Nothing },
            depth + 1,
            risks,
        );
    } else if SHELLS.contains(&program) {
        match (arguments.after_options(&["-o", "-O", "-eo", "-euo"]).first(), input) {
            (Some(script), _) if arguments.has_letter('c') && script.chars().eq([UNKNOWN]) => {
                risks.insert(Unreadable);
            }
            (Some(script), _) if arguments.has_letter('c') => read_inner(script, depth, risks),
            (Some(file), _) if !arguments.has_letter('s') => {
                risks.extend((file == FROM_A_COMMAND).then_some(Unreadable))
            }
            (_, Input::Text(script)) => read_inner(script, depth, risks),
            (_, input) => risks.extend(matches!(input, Input::Unknown).then_some(Unreadable)),
        }
    } else if matches!(program, "eval" | "trap") {
        let script =
            if program == "trap" { rest.first().cloned().unwrap_or_default() } else { rest.join(" ") };
        read_inner(&script, depth, risks);
    } else if program == "find" {
        risks.extend(arguments.has("-delete").then_some(RecursiveDelete));
        for action in
            rest.split(|word| matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir")).skip(1)
        {
            let action = action.split(|word| word == ";" || word == "+").next().unwrap_or_default();
            risks.extend(
                action.first().filter(|it| it.rsplit('/').next() == Some("rm")).map(|_| RecursiveDelete),
            );
            judge(action, &Input::Nothing, depth + 1, risks);
        }
    } else if let ("git", [submodule, foreach, command @ ..]) =
        (program, arguments.after_options(OPTIONS_WITH_VALUE))
        && submodule == "submodule"
        && foreach == "foreach"
    {
        read_inner(&Arguments(command).after_options(&[]).join(" "), depth, risks);
    } else if let Some(wrapped) = run_by(program, rest) {
        judge(wrapped, input, depth + 1, risks);
    } else if !arguments
        .options()
        .any(|it| it == "--help" || it.starts_with("--dry-run") && !it.ends_with("=none"))
    {
        risks.extend(plain(program, &arguments, input));
    }
}

fn read_inner(script: &str, depth: usize, risks: &mut BTreeSet<Risk>) {
    shell::read(&script.replace(UNKNOWN, "${unknown}"), depth + 1, risks);
}

/// The command in `python -m twine …` or `uv run …`.
fn run_by<'a>(program: &str, rest: &'a [String]) -> Option<&'a [String]> {
    match (program, rest.first()?.as_str()) {
        (python, _) if python.starts_with("python") => {
            let options = rest.iter().take_while(|word| word.starts_with('-'));
            options.into_iter().position(|option| option == "-m").map(|at| &rest[at + 1..])
        }
        ("uv" | "poetry" | "pipx" | "pdm", "run") | ("bundle" | "pnpm" | "npm", "exec") => {
            Some(Arguments(&rest[1..]).after_options(&["--with"]))
        }
        _ => None,
    }
}

fn plain(program: &str, arguments: &Arguments<'_>, input: &Input) -> Vec<Risk> {
    let only_if = |is_so: bool, risk| if is_so { vec![risk] } else { Vec::new() };
    let has_word = |wanted: &str| arguments.0.iter().any(|word| word == wanted);
    let subcommand = match (program, arguments.after_options(OPTIONS_WITH_VALUE)) {
        ("yarn", [workspace, _, rest @ ..]) if workspace == "workspace" => rest,
        (_, subcommand) => subcommand,
    };
    match program {
        "rm" => only_if(
            arguments.has_letter('r')
                || arguments.has_letter('R')
                || arguments.has_long("--recursive")
                || has_word("*")
                || has_word("./*"),
            RecursiveDelete,
        ),
        "rimraf" => vec![RecursiveDelete],
        "rsync" => only_if(
            arguments.options().any(|it| it.starts_with("--del")) && !arguments.has_letter('n'),
            RecursiveDelete,
        ),
        "git" => git::risks_of(subcommand),
        "mvn" | "mvnw" => only_if(has_word("deploy"), Publish),
        "gradle" | "gradlew" => {
            let publishes = |task: &str| task.starts_with("publish") && !task.ends_with("MavenLocal");
            only_if(arguments.0.iter().filter_map(|word| word.rsplit(':').next()).any(publishes), Publish)
        }
        "vercel" if arguments.has("--prod") => vec![Publish],
        "docker" | "podman" if arguments.has("--push") => vec![Publish],
        "docker" | "podman" | "docker-compose" if has_word("down") => {
            only_if(arguments.has("-v") || arguments.has("--volumes"), DropData)
        }
        "gh" | "glab" if has_word("api") => {
            only_if(arguments.0.iter().any(|word| word.ends_with("DELETE")), DropData)
        }
        "shred" | "dropdb" | "wipefs" => vec![DropData],
        "dd" => {
            only_if(arguments.0.iter().any(|it| it.starts_with("of=/dev/") && it != "of=/dev/null"), DropData)
        }
        "aws"
            if subcommand
                .get(1)
                .is_some_and(|it| it.starts_with("delete-") || it.starts_with("terminate-")) =>
        {
            vec![ChangeInfrastructure]
        }
        "gcloud" | "az" => {
            only_if(arguments.0.iter().any(|it| it == "delete" || it == "deploy"), ChangeInfrastructure)
        }
        _ if program.starts_with("mkfs") => vec![DropData],
        _ if DATABASES.contains(&program) => {
            let piped = if let Input::Text(text) = input { Some(&**text) } else { None };
            only_if(arguments.0.iter().map(String::as_str).chain(piped).any(drops_data), DropData)
        }
        _ => {
            let begins_with = |words: &&str| {
                words.split(' ').enumerate().all(|(at, word)| subcommand.get(at).is_some_and(|it| it == word))
            };
            let fitting = SUBCOMMANDS
                .iter()
                .filter(|(programs, named, _)| programs.contains(&program) && named.iter().any(begins_with));
            fitting.map(|(_, _, risk)| *risk).collect()
        }
    }
}

fn drops_data(sql: &str) -> bool {
    let lines: Vec<&str> = sql.lines().filter_map(|line| line.split("--").next()).collect();
    lines.join("\n").to_lowercase().split(';').any(|statement| {
        let words: Vec<&str> = statement.split_whitespace().collect();
        match words.as_slice() {
            ["drop", "table" | "database" | "schema", ..] | ["truncate" | "flushall" | "flushdb", ..] => true,
            ["delete", "from", rest @ ..] => !rest.contains(&"where"),
            _ => false,
        }
    })
}
