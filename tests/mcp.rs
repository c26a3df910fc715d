//! MCP, against the protocol's reference server and one on its Python SDK.

use serde_json::{Value, json};
use stoa_testkit::{Client, Script, Site, field};
use tokio::process::Child;

use crate::support::*;

const REFERENCE: &str = "node/node_modules/@modelcontextprotocol/server-everything/dist/index.js";

pub fn over_stdio() -> Value {
    json!({"type": "stdio", "command": format!("python {}", in_tests("python/mcp_server.py"))})
}

async fn over_http(program: &str, arguments: &[&str]) -> (Value, Child) {
    let (url, child) = start_server(program, arguments).await;
    (json!({"type": "http", "url": url}), child)
}

/// Gives the server as its Test button finds it.
pub async fn add_server(person: &Client, new: Value) -> Value {
    let id = created(person, "/mcp-servers", new).await;
    person.post(&format!("/mcp-servers/{id}/test"), json!({})).await.expect(200)
}

fn path_of(server: &Value) -> String {
    format!("/mcp-servers/{}", field(server, "id"))
}

#[tokio::test]
async fn the_reference_server_works_on_both_transports() {
    let stack = stack_with_interpreters().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let (program, on_loopback) = (in_tests(REFERENCE), in_tests("node/on-loopback.cjs"));
    let (http, _server) = over_http("node", &["--require", &on_loopback, &program, "streamableHttp"]).await;
    let stdio = json!({"type": "stdio", "command": format!("node {program} stdio")});

    for (name, transport) in [("far", http), ("near", stdio)] {
        let server = add_server(&chat.person, json!({"name": name, "transport": transport})).await;
        assert_eq!(server["status"], "ready", "{server}");

        let script = Script::new()
            .call(&format!("mcp_{name}_get_sum"), json!({"a": 2, "b": "40"}))
            .expect("is 42")
            .call(&format!("mcp_{name}_get_sum"), json!({"a": 2}))
            .expect("Invalid")
            .call(&format!("mcp_{name}_get_tiny_image"), json!({}));
        assert_eq!(chat.ask(script.say("Used.")).await, "Used.");
        assert_eq!(chat.last_result().await["attachments"][0]["media_type"], "image/png");
        chat.run_command(&format!("/mcp_{name}_echo plain words")).await;
        assert_eq!(chat.last_result().await["text"], "Echo: plain words");
    }
}

#[tokio::test]
async fn credentials_reach_their_server_and_nobody_else() {
    let stack = stack_with_interpreters().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let (chat, elsewhere) = (Chat::of(&stack.admin().await).await, Site::start().await);
    let (http, _server) = over_http(&python(), &[&in_tests("python/mcp_server.py"), "http"]).await;

    for (name, transport, credential) in [("far", http, "Authorization"), ("near", over_stdio(), "TOKEN")] {
        let new =
            json!({"name": name, "transport": transport, "credentials": {credential: "key-0123456789"}});
        let server = add_server(&chat.person, new).await;

        assert_eq!(chat.call(&format!("mcp_{name}_credential"), json!({})).await, "[secret] 9876543210-yek");
        assert!(server["credential_names"] == json!([credential]) && !server.to_string().contains("key-0"));
        let moved = json!({"transport": {"type": "http", "url": elsewhere.url("/mcp")}});
        chat.person.patch(&path_of(&server), moved).await.problem(422, "invalid_field");
    }

    let query = sqlx::query_scalar("SELECT string_agg(s::text, ' ') FROM mcp_servers s");
    let stored: String = query.fetch_one(&stack.database().await).await.unwrap();
    assert!(!stored.contains("key-0") && !stored.contains("6b65792d30"), "{stored}");
    assert!(!chat.shell("env").await.contains("TOKEN") && elsewhere.visits().is_empty());
}

#[tokio::test]
async fn a_stdio_server_has_no_workspace_and_its_tools_are_filtered_and_gated() {
    let stack = stack_with_interpreters().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("notes", "private").await;
    let notes = chat.shell("realpath notes").await;
    let filter = json!({"include": ["read", "cr*", "wipe"], "exclude": ["crash"]});
    let server =
        add_server(&chat.person, json!({"name": "My Notes", "transport": over_stdio(), "filter": filter}))
            .await;
    let of_servers =
        || offered(&bodies(&stack).pop().unwrap()).into_iter().filter(|it| it.starts_with("mcp_"));

    assert_has(&chat.call("mcp_my_notes_read", json!({"path": notes.trim()})).await, "Permission denied");
    assert_eq!(
        of_servers().collect::<Vec<_>>(),
        ["credential", "read", "wipe"].map(|it| format!("mcp_my_notes_{it}"))
    );
    assert_has(&chat.call("mcp_my_notes_crash", json!({})).await, "There is no tool named");

    let run = chat.send(Script::new().call("mcp_my_notes_wipe", json!({})).echo_result()).await;
    chat.answer(&chat.approval().await, json!({"decision": "once"})).await.expect(200);
    assert_eq!(chat.reply(&run).await, "Wiped.");

    chat.person.patch(&path_of(&server), json!({"enabled": false})).await.expect(200);
    chat.ask("And now?").await;
    assert_eq!(of_servers().count(), 0);
}

#[tokio::test]
async fn a_dead_server_costs_its_own_tools_and_not_the_run() {
    let stack = stack_with_interpreters().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let unlisted = Site::start_at([127, 0, 0, 2].into()).await;
    for (name, transport, cause) in [
        ("broken", json!({"type": "stdio", "command": "no-such-program"}), "command not found"),
        ("private", json!({"type": "http", "url": unlisted.url("/mcp")}), "STOA_ALLOW_PRIVATE"),
    ] {
        assert_has(
            &field(&add_server(&chat.person, json!({"name": name, "transport": transport})).await, "error"),
            cause,
        );
    }
    let (http, mut process) = over_http(&python(), &[&in_tests("python/mcp_server.py"), "http"]).await;
    add_server(&chat.person, json!({"name": "gone", "transport": http})).await;
    let frail = add_server(&chat.person, json!({"name": "frail", "transport": over_stdio()})).await;
    process.kill().await.unwrap();

    let script = Script::new()
        .call("mcp_gone_credential", json!({}))
        .expect("cannot be reached, so nothing was run")
        .call("mcp_frail_crash", json!({}))
        .expect("gave no answer")
        .call("mcp_frail_read", json!({"path": "missing"}))
        .expect("No such file");
    assert_eq!(chat.ask(script.say("Went on.")).await, "Went on.");

    chat.person.patch(&path_of(&frail), json!({"timeout_seconds": 1})).await.expect(200);
    assert_has(&chat.call("mcp_frail_hang", json!({})).await, "timed out after 1 s");
    assert!(unlisted.visits().is_empty());
}
