//! Several workspaces, and registered folders.

use std::os::unix::fs::symlink;

use serde_json::json;
use stoa_testkit::field;

use crate::support::*;

#[tokio::test]
async fn a_chat_works_in_the_workspace_that_it_is_switched_to() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let chat = Chat::of(&ann).await;
    chat.ask("fixes the prompt").await;
    let second = field(&ann.post("/workspaces", json!({"name": "Second"})).await.expect(201), "id");
    let (main_path, second_path) =
        (format!("/workspaces/{}", chat.workspace), format!("/workspaces/{second}"));
    ann.write_file(&second, "AGENTS.md", "Second rules.").await;

    ann.patch(&chat.path(""), json!({"workspace_id": second})).await.expect(200);
    let listed = chat.shell("mkdir -p cache/in && chmod -R a-w cache; ls; pwd").await;
    assert!(listed.starts_with("AGENTS.md\ncache\n"));
    assert!(stack.model.requests().last().unwrap().body.to_string().contains("Second rules."));

    ann.patch(&second_path, json!({"is_default": true})).await.expect(200);
    assert_eq!(Chat::of(&ann).await.workspace, second);
    ann.delete(&second_path).await.problem(409, "default_workspace");
    ann.patch(&main_path, json!({"is_default": true})).await.expect(200);
    ann.delete(&second_path).await.expect(204);
    assert_eq!(chat.session().await["workspace_id"], chat.workspace);
    assert!(!std::path::Path::new(listed.lines().last().unwrap()).exists());
}

#[tokio::test]
async fn an_admin_registers_a_folder_under_a_root_and_nothing_else() {
    let outer = tempfile::tempdir().unwrap();
    let at = |name: &str| outer.path().join(name);
    for folder in ["root/app/src", "root/other", "root-like", "elsewhere"] {
        std::fs::create_dir_all(at(folder)).unwrap();
    }
    std::fs::write(at("root/other/secret"), "theirs").unwrap();
    symlink(at("root/app"), at("root/current")).unwrap();
    symlink(at("elsewhere"), at("root/out")).unwrap();
    let stack =
        stack().parent_dir(at("root")).env("STOA_WORKSPACE_ROOTS", at("root").display()).start().await;
    let admin = stack.admin().await;
    let register = |path: std::path::PathBuf| admin.post("/workspaces", json!({"name": "App", "path": path}));

    for path in [
        "elsewhere", "root-like", "root/out", "root/../elsewhere", "root/missing", "root/other/secret",
        "root",
    ] {
        register(at(path)).await.problem(422, "invalid_field");
    }
    register(stack.data_dir().join("workspaces")).await.problem(422, "invalid_field");
    let workspace = register(at("root/current")).await.expect(201);
    for path in ["root/app", "root/app/src"] {
        register(at(path)).await.problem(409, "folder_taken");
    }

    let chat = Chat::with(&admin, json!({"workspace_id": workspace["id"]})).await;
    assert!(chat.shell("echo made > src/new; cat ../other/secret").await.contains("Permission denied"));
    admin.delete(&format!("/workspaces/{}", chat.workspace)).await.expect(204);
    assert_eq!(std::fs::read_to_string(at("root/app/src/new")).unwrap(), "made\n");
}
