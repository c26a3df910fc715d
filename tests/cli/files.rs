//! `stoa files`.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;
use stoa_testkit::hermes::write_files;

use super::*;

async fn copy(stack: &Stack, verb: &str, folder: &Path, more: &[&str]) -> Done {
    stoa(stack, &[&["files", verb, folder.to_str().unwrap(), "--json"], more].concat()).await
}

#[tokio::test]
async fn a_folder_goes_there_and_back_without_what_is_ignored_or_unchanged() {
    let stack = signed_in().await;
    let (chat, here, back) =
        (Chat::of(&stack.admin().await).await, stack.home().join("a"), stack.home().join("b"));
    // As Windows saves an ignore file.
    let ignored = (".gitignore", "\u{feff}*.log\r\nbuild/\r\n!keep.log\r\n");
    let kept = [("keep.log", ""), ("run.sh", "echo ran"), ("src/é & ?.txt", "one\r\n")];
    let left = [("x.log", ""), ("build/out", ""), (".git/config", "")];
    write_files(&here, &[&[ignored], &kept[..], &left].concat());
    fs::set_permissions(here.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("run.sh", here.join("link")).unwrap();
    let all = json!([".gitignore", "keep.log", "run.sh", "src/é & ?.txt"]);

    assert_eq!(copy(&stack, "push", &here, &["--dry-run"]).await.json()["created"], all);
    assert_eq!(chat.read("run.sh").await, None);
    let pushed = copy(&stack, "push", &here, &[]).await.json();
    assert_eq!((&pushed["created"], &pushed["skipped"]), (&all, &json!(["link"])));
    assert_has(&chat.shell("./run.sh; mkdir build .git; touch build/made .git/config y.log").await, "ran");

    assert_eq!(copy(&stack, "pull", &back, &[]).await.json()["created"], all);
    assert_eq!(fs::read_to_string(back.join("src/é & ?.txt")).unwrap(), "one\r\n");
    assert_ne!(back.join("run.sh").metadata().unwrap().permissions().mode() & 0o100, 0);

    // The same length, so that only its content tells.
    fs::write(here.join("run.sh"), "echo new").unwrap();
    for (verb, folder) in [("push", &here), ("pull", &back)] {
        let again = copy(&stack, verb, folder, &[]).await.json();
        assert_eq!((&again["replaced"], &again["unchanged"]), (&json!(["run.sh"]), &json!(3)), "{verb}");
    }
    let rest = copy(&stack, "pull", &back, &["--no-ignore"]).await.json();
    assert_eq!(rest["created"], json!(["build/made", "y.log"]));
}

#[tokio::test]
async fn a_newer_file_is_replaced_only_by_force() {
    let stack = signed_in().await;
    let (chat, here) = (Chat::of(&stack.admin().await).await, stack.home().join("a"));
    write_files(&here, &[("bug", "stale"), ("draft", "mine"), (".git/config", "")]);
    chat.shell("printf fixed >bug; printf old >draft; touch -d 2001-01-01 draft").await;
    File::open(here.join("bug")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    for (verb, kept, replaced) in [("push", "bug", "draft"), ("pull", "draft", "bug")] {
        let tried = copy(&stack, verb, &here, &["--dry-run"]).await;
        let report: Value = tried.out.parse().unwrap();
        assert_eq!((&report["failed"][0]["path"], &report["replaced"]), (&json!(kept), &json!([replaced])));
    }
    let pushed = copy(&stack, "push", &here, &[]).await;
    assert_has(&pushed.err, ".git is left out");
    assert_eq!((pushed.code, chat.read("bug").await.as_deref()), (Some(1), Some("fixed")));
    assert_eq!(copy(&stack, "push", &here, &["--force"]).await.json()["replaced"], json!(["bug"]));
}

#[tokio::test]
async fn the_ignore_files_of_both_sides_count_however_they_were_saved() {
    let stack = signed_in().await;
    let (chat, here) = (Chat::of(&stack.admin().await).await, stack.home().join("a"));
    write_files(&here, &[(".env", "mine"), ("cache/a", "mine")]);
    let as_powershell_saves = "\u{feff}.env\r\ncache/\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    fs::write(here.join(".gitignore"), Vec::from_iter(as_powershell_saves)).unwrap();
    assert_eq!(copy(&stack, "push", &here, &["--dry-run"]).await.json()["created"], json!([".gitignore"]));

    chat.shell("echo '*.log' >.gitignore; mkdir -p site/cache; cd site; touch .env cache/a x.log kept").await;
    let pulled = copy(&stack, "pull", &here, &["--remote", "site"]).await.json();
    assert_eq!((&pulled["created"], &pulled["replaced"]), (&json!(["kept"]), &json!([])));
}

#[tokio::test]
async fn one_files_trouble_is_named_and_stops_no_other() {
    let stack = stack().env("STOA_MAX_UPLOAD_MB", 1).start().await;
    log_in(&stack, ADMIN_PASSWORD).await.text();
    let (chat, here) = (Chat::of(&stack.admin().await).await, stack.home().join("a"));
    write_files(&here, &[("large", &"x".repeat(30_000_000)), ("small", "\x1b[2J")]);

    let pushed = copy(&stack, "push", &here, &["--remote", "in/here"]).await;
    let report: Value = pushed.out.parse().unwrap_or_else(|_| panic!("{}", pushed.err));
    assert_eq!((pushed.code, &report["created"]), (Some(1), &json!(["small"])));
    assert_has(report["failed"][0]["reason"].as_str().unwrap(), "1 MB");
    assert_has(&stoa(&stack, &["files", "list", "in/here"]).await.text(), "small");
    assert_eq!(stoa(&stack, &["files", "show", "in/here/small"]).await.text(), "␛[2J");

    // A link on this side must not lead someone else's file out of the folder.
    let (back, outside) = (stack.home().join("b"), stack.home().join("outside"));
    [&back, &outside].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    symlink(&outside, back.join("in")).unwrap();
    chat.write("other", "text").await;
    assert_has(&copy(&stack, "pull", &back, &[]).await.out, "is a link here");
    assert!(back.join("other").exists() && fs::read_dir(outside).unwrap().next().is_none());

    stoa(&stack, &["files", "remove", "in"]).await.text();
    assert_eq!(chat.read("in/here/small").await, None);
}
