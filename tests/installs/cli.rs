//! `stoa skill` and `stoa plugin`.

use stoa_testkit::hermes::write_files;
use stoa_testkit::{Tmux, within};

use super::registry::stack_with_a_registry;
use super::*;
use crate::support::moving::command_of;

/// Checks its exit code, and gives all that it printed.
async fn stoa(stack: &Stack, person: &Client, code: i32, line: &str) -> String {
    let mut command = command_of(stack, person);
    let output = command.args(line.split(' ')).stdin(std::process::Stdio::null()).output();
    let output = within("the command", output).await.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}: {printed}");
    printed
}

#[tokio::test]
async fn a_dry_run_exits_with_0_1_or_2_and_its_plan_can_be_applied() {
    let stack = stack_with_interpreters().start().await;
    let (admin, folder) = (stack.admin().await, tempfile::tempdir().unwrap());
    let stoa = async |code, line: &str| stoa(&stack, &admin, code, line).await;

    let plan: Value =
        stoa(0, &format!("plugin install {EXAMPLE} --dry-run --format json")).await.parse().unwrap();
    assert!(["file_ops", "config_ops", "state_ops", "warnings"].iter().all(|name| plan[name].is_array()));
    assert!(!stoa(0, "curator list").await.contains("standup"));
    assert_has(&stoa(1, &format!("plugin install {EXAMPLE} --plan other")).await, "changed");
    assert_has(&stoa(0, &format!("plugin install {EXAMPLE} --plan {}", field(&plan, "id"))).await, "Done.");
    assert_has(&stoa(0, "plugin set standup max_items=3").await, "standup.max_items: 5 -> 3");
    assert_has(&stoa(0, "plugin show standup").await, "Setting: max_items = 3");
    assert_has(&stoa(1, "plugin set standup max_items").await, "the input has no line for max_items");
    write_files(folder.path(), &[("piped", "\u{feff}3\r\n")]);
    let piped = std::fs::File::open(folder.path().join("piped")).unwrap();
    let set =
        command_of(&stack, &admin).args(["plugin", "set", "standup", "max_items"]).stdin(piped).output();
    let printed = String::from_utf8(within("the command", set).await.unwrap().stdout).unwrap();
    assert_has(&printed, "There is nothing to change.");
    assert_has(&stoa(0, "plugin rescan").await, "There is nothing to change.");

    let removal = stoa(1, "plugin remove standup --dry-run").await;
    let manual = std::fs::read_to_string(in_tests("../docs/plugins.md")).unwrap();
    assert_has(&manual, &removal.split_once("To apply").unwrap().0.replace(": 3 ->", ": 5 ->"));
    stoa(2, "plugin remove missing --dry-run").await;
    write_files(
        folder.path(),
        &[("plugin.yaml", "name: blind\nversion: 1\nhooks: {dry_run_preview: 'false'}")],
    );
    let install = format!("plugin install {}", folder.path().display());
    assert_has(&stoa(2, &format!("{install} --dry-run")).await, "dry_run_preview of blind exited with 1");
    assert_has(&stoa(1, &install).await, "--yes");
    stoa(0, &format!("{install} --yes")).await;
    stoa(0, "plugin remove northstar").await;
    assert_has(&stoa(0, "plugin list").await, "not installed");
    stoa(0, "plugin install northstar").await;
}

#[tokio::test]
async fn skills_come_from_the_registry_and_from_folders_and_leave_as_zips() {
    let (stack, registry) = stack_with_a_registry().await;
    let (ann, folder) = (stack.member("ann").await, tempfile::tempdir().unwrap());
    let (stoa, at) = (async |code, line: &str| stoa(&stack, &ann, code, line).await, folder.path().display());
    project(&ann, &[]).await;

    assert_has(&stoa(0, "skill search").await, "Takes notes.");
    assert_has(&stoa(0, "skill inspect acme/notes").await, "Scan: clean");
    stoa(0, "skill install acme/notes --project shared").await;
    assert_has(&stoa(1, "skill remove notes").await, "--project or --team");
    registry.publish(
        "1.1.0",
        "suspicious",
        &[("SKILL.md", &skill("notes", "Takes notes.", "Clear\x1b[2J it."))],
    );
    assert_has(&stoa(0, "skill updates").await, "1.1.0");
    let preview = stoa(0, "skill update notes --project shared --dry-run").await;
    assert!(
        preview.contains("-Write.") && preview.contains("suspicious") && !preview.contains('\x1b'),
        "{preview}"
    );
    stoa(1, "skill update notes --project shared").await;
    stoa(0, "skill update notes --project shared --yes").await;
    assert_has(&stoa(0, "skill list").await, "acme/notes 1.1.0");

    write_files(
        folder.path(),
        &[("Release/SKILL.md", "---\ndescription: Ships.\n---\nTag it."), ("Release/.git/HEAD", "x")],
    );
    assert!(!stoa(0, &format!("skill import {at}/Release")).await.contains("HEAD"));
    stoa(0, &format!("skill export release --output {at}/release.zip")).await;
    stoa(0, "skill remove release").await;
    stoa(4, "skill remove release").await;
    assert_has(&stoa(1, &format!("skill import {at}/release.zip --plan -begins-so")).await, "plan");
    stoa(0, &format!("skill import {at}/release.zip")).await;
    assert_has(&stoa(0, "skill show release").await, "Tag it.");
    std::os::unix::fs::symlink("SKILL.md", folder.path().join("Release/link")).unwrap();
    assert_has(&stoa(1, &format!("skill import {at}/Release")).await, "link is a link");
}

#[tokio::test]
async fn on_a_terminal_a_skill_is_read_before_it_is_installed() {
    let (stack, _registry) = stack_with_a_registry().await;
    let ann = stack.member("ann").await;
    let variables = [("STOA", STOA), ("STOA_URL", ann.url()), ("STOA_TOKEN", ann.token())];
    let tmux = Tmux::start((100, 50), r#""$STOA" skill install acme/notes; cat"#, variables).await;

    let shown = tmux.wait_for("Go on?").await;
    assert!(shown.contains("Scan: clean") && shown.contains("Write."), "{shown}");
    assert!(!stoa(&stack, &ann, 0, "skill list").await.contains("acme/notes"));
    tmux.press(&["y", "Enter"]).await;
    tmux.wait_for("Done.").await;
    assert_has(&stoa(&stack, &ann, 0, "skill list").await, "acme/notes 1.0.0");
}
