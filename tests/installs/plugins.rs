//! Plugins: their parts, their hooks and their settings.

use stoa_testkit::{Script, Site};

use super::*;

/// The example, with one replacement in its files.
fn example(old: &str, new: &str) -> Vec<u8> {
    let paths = ["plugin.yaml", "hooks/context.py", "hooks/preview.py", "skills/standup-notes/SKILL.md"];
    let texts =
        paths.map(|path| std::fs::read_to_string(format!("{EXAMPLE}/{path}")).unwrap().replace(old, new));
    zip_of(&Vec::from_iter(paths.into_iter().zip(texts.iter().map(String::as_str))))
}

fn plugin(name: &str, rest: &str) -> Vec<u8> {
    zip_of(&[("plugin.yaml", &format!("name: {name}\nversion: 1\n{rest}"))])
}

async fn listed(admin: &Client, name: &str) -> Value {
    items(admin, "/plugins").await.into_iter().find(|it| it["name"] == name).unwrap()
}

fn last_request(stack: &Stack) -> String {
    bodies(stack).pop().unwrap()["messages"].to_string()
}

#[tokio::test]
async fn the_example_goes_through_its_whole_life_and_every_replica_follows() {
    let stack = stack_with_interpreters().start().await;
    let (admin, other_api) = (stack.admin().await, stack.api().await);
    let chat = Chat::of(&stack.member("ann").await.via(&other_api)).await;

    let plan = Change::new(&admin, "POST /plugins", example("1.0.0", "1.0.0")).checked(&stack).await;
    assert_eq!((&plan["has_breaking_changes"], &plan["preview_error"]), (&json!(false), &Value::Null));
    let values = json!({"values": {"team_name": "Platform", "max_items": "3"}}).to_string();
    let plan = Change::new(&admin, "PATCH /plugins/standup/settings", values).checked(&stack).await;
    assert_eq!(plan["config_ops"][0], json!({"key": "standup.max_items", "old": 5, "new": 3}));

    chat.run_command("/standup Be brief.").await;
    assert_has(&last_request(&stack), "the stand-up of Platform. Be brief.");
    assert_has(&last_request(&stack), "at most 3 lines");
    assert_has(&chat.call("skill_view", json!({"name": "standup-notes"})).await, "Done, Next and Blocked");
    let skill = format!("/skills/{}", field(&items(&admin, "/skills").await[0], "id"));
    admin.delete(&skill).await.problem(409, "managed_by_plugin");
    admin.patch(&skill, json!({"category": "mine"})).await.problem(409, "managed_by_plugin");

    let update = Change::new(&admin, "PUT /plugins/standup", example("Blocked", "Stuck"));
    kill_in_mid_install(&stack, &update, "LOCK skills IN SHARE MODE").await;
    assert_has(&warnings(&update.checked(&stack).await), "its version is still 1.0.0");
    assert_has(&chat.call("skill_view", json!({"name": "standup-notes"})).await, "Done, Next and Stuck");

    let (disable, remove) = (
        Change::new(&admin, "POST /plugins/standup/disable", ""),
        Change::new(&admin, "DELETE /plugins/standup", ""),
    );
    let stale = field(&remove.preview().await, "id");
    assert_has(&warnings(&disable.checked(&stack).await), "standup says: People who type /standup");
    assert_eq!(
        (items(&chat.person, "/skills").await, listed(&admin, "standup").await["status"].take()),
        (Vec::new(), json!("disabled"))
    );
    remove.send(&[("plan_id", &stale)]).await.problem(409, "stale_plan");
    Change::new(&admin, "POST /plugins/standup/enable", "").checked(&stack).await;
    assert_eq!(Change::new(&admin, "POST /plugins/rescan", "").checked(&stack).await["state_ops"], json!([]));

    let loses_a_setting = Change::new(&admin, "PUT /plugins/standup", example("max_items", "most"));
    assert_has(
        &loses_a_setting.refused(&stack, 409, "confirmation_needed").await,
        "max_items, which would be lost",
    );
    assert_eq!(remove.checked(&stack).await["has_breaking_changes"], true);
}

#[tokio::test]
async fn a_hook_that_fails_hangs_or_floods_is_reported_and_never_fails_a_run() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let hooks = [
        ("fails", "cat >&2; exit 3", 20, "exited with 3"),
        ("floods", "yes", 20, "printed more than"),
        ("hangs", "sleep 600", 1, "took more than 1 s"),
    ];
    for (name, command, seconds, _) in hooks {
        let hook = format!("hooks: {{pre_llm_call: '{command}', timeout_seconds: {seconds}}}");
        Change::new(&admin, "POST /plugins", plugin(name, &hook)).send(&[]).await.expect(200);
    }

    let chat = Chat::of(&stack.member("ann").await).await;
    assert_eq!(chat.ask(Script::new().say("A private word.")).await, "A private word.");

    for (name, _, _, failure) in hooks {
        let plugin = listed(&admin, name).await;
        assert_eq!(plugin["status"], "broken");
        assert!(
            field(&plugin, "error").contains(failure) && !plugin.to_string().contains("private"),
            "{plugin}"
        );
    }
    let no_preview = Change::new(
        &admin,
        "POST /plugins",
        plugin("blind", "hooks: {dry_run_preview: 'echo Sorry >&2; false'}"),
    );
    assert_has(&field(&no_preview.preview().await, "preview_error"), "exited with 1: Sorry");
    no_preview.refused(&stack, 409, "confirmation_needed").await;
    no_preview.checked(&stack).await;
    assert_has(
        &warnings(&Change::new(&admin, "POST /plugins/rescan", "").checked(&stack).await),
        "blind is broken",
    );
}

#[tokio::test]
async fn a_hook_has_no_network_no_workspace_and_no_secrets() {
    let (stack, site) = (stack().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await, Site::start().await);
    let (admin, settings) = (stack.admin().await, stack.data_dir().join("stoa.env"));
    let reach = format!(
        "cat; env; cat {} 2>&1; touch here 2>&1; (: >/dev/tcp/127.0.0.1/{}) 2>&1 || echo Offline",
        settings.display(),
        site.port()
    );
    let manifest = format!(
        "settings: {{token: {{secret: true}}}}\nhooks: {{pre_llm_call: '{reach}', timeout_seconds: 20}}"
    );
    Change::new(&admin, "POST /plugins", plugin("nosy", &manifest)).send(&[]).await.expect(200);
    admin.patch("/plugins/nosy/settings", json!({"values": {"token": "open sesame"}})).await.expect(200);

    Chat::of(&admin).await.ask("Hello").await;

    let seen = last_request(&stack);
    ["stoa.env: Permission denied", "here': Permission denied", "Offline"]
        .iter()
        .for_each(|it| assert_has(&seen, it));
    assert!(!seen.contains("sesame") && !seen.contains("STOA_SECRET_KEY"), "{seen}");
}

#[tokio::test]
async fn an_mcp_server_runs_from_the_plugins_folder_once_it_has_its_secret() {
    let stack = stack_with_interpreters().start().await;
    let (admin, server) =
        (stack.admin().await, std::fs::read_to_string(in_tests("python/mcp_server.py")).unwrap());
    let manifest = "name: notes\nversion: 1\nsettings: {token: {secret: true, required: true}}\n\
                    mcp_servers: {notes: {command: 'python $PLUGIN_DIR/server.py', env: {TOKEN: '${token}'}}}";
    let install =
        Change::new(&admin, "POST /plugins", zip_of(&[("plugin.yaml", manifest), ("server.py", &server)]));
    assert_has(&warnings(&install.checked(&stack).await), "does nothing until these are set: token");

    let values = json!({"values": {"token": "open sesame"}}).to_string();
    let plan = Change::new(&admin, "PATCH /plugins/notes/settings", values).checked(&stack).await;

    assert_eq!(plan["config_ops"], json!([{"key": "notes.token", "old": null, "new": "••••••••"}]));
    everything(&stack).await;
    assert_has(
        &Chat::of(&stack.member("ann").await).await.call("mcp_notes_credential", json!({})).await,
        "emases nepo",
    );
    assert!(![plan, listed(&admin, "notes").await].iter().any(|it| it.to_string().contains("sesame")));
    let route = format!("/mcp-servers/{}", field(&items(&admin, "/mcp-servers").await[0], "id"));
    admin.delete(&route).await.problem(409, "managed_by_plugin");
    Change::new(&admin, "DELETE /plugins/notes", "").checked(&stack).await;
}

#[tokio::test]
async fn a_plugin_in_python_gives_its_skills_and_a_wrong_one_is_refused_by_its_fault() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let files = [
        ("kanban/plugin.yaml", "name: kanban\nprovides_tools: [kanban_move]\nhooks: [post_tool_call]"),
        ("kanban/__init__.py", "def register(context): ..."),
        ("kanban/skills/cards/SKILL.md", &skill("cards", "Moves cards.", "Move.")),
    ];

    let plan = Change::new(&admin, "POST /plugins", zip_of(&files)).checked(&stack).await;

    assert_has(
        &warnings(&plan),
        "written in Python, which Stoa does not run. Left behind: its code, its tools (kanban_move), its hooks (post_tool_call)",
    );
    assert_eq!(each(&items(&admin, "/skills").await, "name"), ["cards"]);
    for (zip, fault) in [
        (zip_of(&files), "installed already"),
        (plugin("a", "commands: {help: {description: Mine, prompt: Help}}"), "has the command /help already"),
        (plugin("a", "hooks: {post_tool_call: 'true'}"), "post_tool_call"),
        (
            plugin("a", "settings: {most: {type: integer, default: many}}"),
            "most has a default that must be a whole number",
        ),
        (plugin("northstar", ""), "a bundled plugin"),
    ] {
        assert_has(
            &Change::new(&admin, "POST /plugins", zip).refused(&stack, 422, "cannot_install").await,
            fault,
        );
    }
}
