//! What one command does, going by its program and its arguments.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Risk::{self, *};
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
    ("command", &[]), ("builtin", &[]), ("exec", &["-a"]), ("busybox", &[]), ("watch", &["-n"]), ("parallel", &["-j"]),
    ("xargs", &["-I", "-n", "-P", "-d", "-L", "-a", "-s", "-E"]), ("npx", &["-p"]), ("bunx", &[]), ("uvx", &["--from"]),
];

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash"];
const DATABASES: &[&str] =
    &["psql", "mysql", "mariadb", "sqlite3", "duckdb", "redis-cli", "clickhouse-client"];

/// Programs, the subcommands that matter, and the risk. A subcommand's words must follow each other.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&[&str], &[&str], Risk)] = &[
    (&["npm", "pnpm", "yarn", "bun", "cargo", "poetry", "uv", "flit", "hatch", "pdm", "deno", "vsce", "gradle", "gradlew"],
     &["publish", "unpublish", "yank", "npm publish", "run publish"], Publish),
    (&["twine"], &["upload"], Publish),
    (&["mvn", "mvnw"], &["deploy", "clean deploy"], Publish),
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

struct Arguments<'a>(&'a [String]);

pub fn judge(words: &[String], input: &Input, depth: usize, risks: &mut BTreeSet<Risk>) {
    let Some((name, rest)) = words.split_first() else { return };
    let (program, arguments) = (name.rsplit('/').next().unwrap_or_default(), Arguments(rest));
    if program.contains(UNKNOWN) || depth > MAX_DEPTH {
        risks.insert(Unreadable);
    } else if let Some((_, with_value)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == program) {
        let only_looks_up =
            program == "command" && rest.first().is_some_and(|it| it.eq_ignore_ascii_case("-v"));
        let wrapped =
            arguments.after_options(with_value).get(usize::from(program == "timeout")..).unwrap_or_default();
        let wrapped = &wrapped[wrapped.iter().take_while(|word| word.contains('=')).count()..];
        let is_fed = !matches!(program, "xargs" | "parallel");
        judge(
            if only_looks_up { &[] } else { wrapped },
            if is_fed { input } else { &Input::Nothing },
            depth + 1,
            risks,
        );
    } else if SHELLS.contains(&program) {
        match (arguments.after_options(&["-o", "-O", "-eo", "-euo"]).first(), input) {
            (Some(script), _) if arguments.has_letter('c') => read_inner(script, depth, risks),
            (Some(file), _) if !arguments.has_letter('s') => {
                risks.extend((*file == UNKNOWN.to_string()).then_some(Unreadable))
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
    } else if let Some(wrapped) = run_by(program, rest) {
        judge(wrapped, input, depth + 1, risks);
    } else if !arguments.has("--help") && !arguments.has("--dry-run") {
        risks.extend(plain(program, &arguments, input));
    }
}

fn read_inner(script: &str, depth: usize, risks: &mut BTreeSet<Risk>) {
    shell::read(&script.replace(UNKNOWN, "${unknown}"), depth + 1, risks);
}

/// The command in `python -m twine …` or `uv run …`.
fn run_by<'a>(program: &str, rest: &'a [String]) -> Option<&'a [String]> {
    match (program, rest.first()?.as_str()) {
        (python, "-m") if python.starts_with("python") => Some(&rest[1..]),
        ("uv" | "poetry" | "pipx" | "pdm", "run") | ("bundle" | "pnpm" | "npm", "exec") => {
            Some(Arguments(&rest[1..]).after_options(&["--with"]))
        }
        _ => None,
    }
}

fn plain(program: &str, arguments: &Arguments<'_>, input: &Input) -> Vec<Risk> {
    let only_if = |is_so: bool, risk| if is_so { vec![risk] } else { Vec::new() };
    let subcommand = arguments.after_options(OPTIONS_WITH_VALUE);
    match program {
        "rm" => only_if(
            arguments.has_letter('r') || arguments.has_letter('R') || arguments.has_long("--recursive"),
            RecursiveDelete,
        ),
        "rimraf" => vec![RecursiveDelete],
        "rsync" => only_if(
            arguments.options().any(|it| it.starts_with("--del")) && !arguments.has_letter('n'),
            RecursiveDelete,
        ),
        "git" => git(subcommand),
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

fn git(subcommand: &[String]) -> Vec<Risk> {
    let Some((name, rest)) = subcommand.split_first() else { return Vec::new() };
    let it = Arguments(rest);
    let (is_forced, first) = (it.has_letter('f') || it.has("--force"), rest.first().map(String::as_str));
    let discards = match name.as_str() {
        "push" | "clean" if it.has_letter('n') => false,
        "push" => {
            let deletes =
                it.has_letter('d') || ["--delete", "--mirror", "--prune"].iter().any(|option| it.has(option));
            let overwrites =
                rest.iter().any(|word| word.starts_with(['+', ':']) || word.starts_with("--force"));
            return if is_forced || deletes || overwrites { vec![Push, ForcePush] } else { vec![Push] };
        }
        "clean" => return vec![RecursiveDelete],
        "rm" if it.has_letter('r') && !it.has("--cached") => return vec![RecursiveDelete],
        "reset" => it.has_long("--hard"),
        "checkout" => is_forced || rest.iter().any(|word| word == "--" || word == "."),
        "switch" => is_forced || it.has("--discard-changes"),
        "restore" => {
            !(it.has("--staged") || it.has_letter('S')) || it.has("--worktree") || it.has_letter('W')
        }
        "branch" => it.has_letter('D') || is_forced && (it.has_letter('d') || it.has("--delete")),
        "stash" => matches!(first, Some("drop" | "clear")),
        "reflog" => matches!(first, Some("expire" | "delete")),
        "filter-branch" | "filter-repo" => true,
        name if name.contains(UNKNOWN) => return vec![Unreadable],
        _ => false,
    };
    if discards { vec![DiscardChanges] } else { Vec::new() }
}

fn drops_data(sql: &str) -> bool {
    sql.to_lowercase().split(';').any(|statement| {
        let words: Vec<&str> = statement.split_whitespace().collect();
        match words.as_slice() {
            ["drop", "table" | "database" | "schema", ..] | ["truncate" | "flushall" | "flushdb", ..] => true,
            ["delete", "from", rest @ ..] => !rest.contains(&"where"),
            _ => false,
        }
    })
}

impl<'a> Arguments<'a> {
    fn options(&self) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .map(String::as_str)
            .take_while(|word| *word != "--")
            .filter(|word| word.starts_with('-'))
    }

    fn has(&self, option: &str) -> bool {
        self.options().any(|word| word == option)
    }

    /// Any beginning of a long option stands for it.
    fn has_long(&self, option: &str) -> bool {
        self.options().any(|word| word.len() > 2 && option.starts_with(word))
    }

    fn has_letter(&self, letter: char) -> bool {
        self.options().any(|word| !word.starts_with("--") && word.contains(letter))
    }

    /// From the first word that is no option, no option's value and no `+toolchain`.
    fn after_options(&self, with_value: &[&str]) -> &'a [String] {
        let mut rest = self.0;
        while let Some(word) = rest.first().filter(|word| word.starts_with(['-', '+'])) {
            rest = rest.get(1 + usize::from(with_value.contains(&word.as_str()))..).unwrap_or_default();
        }
        rest
    }
}
