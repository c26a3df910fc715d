//! One of everything that Stoa stores.

use serde_json::{Value, json};
use stoa_testkit::hermes::write_files;
use stoa_testkit::{Client, Script, Site, Stack, eventually, field};

use crate::installs::EXAMPLE;
use crate::support::*;

/// Routes whose answers depend neither on the day nor on the release's own catalogues.
const LASTING: [&str; 24] = [
    "/me",
    "/me/settings",
    "/users",
    "/api-keys",
    "/projects",
    "/providers",
    "/models",
    "/workspaces",
    "/profiles",
    "/memories",
    "/skills",
    "/mcp-servers",
    "/schedules",
    "/tasks",
    "/imports",
    "/notifications",
    "/me/webhooks",
    "/me/push-subscriptions",
    "/me/deliveries",
    "/team/settings",
    "/team/web-search",
    "/activity?limit=200",
    "/search?q=gardens",
    "/usage?from=2020-01-01&to=2020-12-31",
];
const OF_A_CHAT: [&str; 6] = ["", "/messages", "/runs", "/comments", "/changes", "/subagents"];

/// Gives the person who can see it all, what a later test needs to know, and the routes that show it.
pub async fn make(stack: &Stack) -> (Client, Value, Vec<String>) {
    let (owner, member, worker) = (stack.admin().await, stack.member("member").await, stack.worker().await);
    let mut paths = Vec::from(LASTING.map(String::from));
    price_calls_at_a_dime(&owner).await;
    let shared = project(&owner, &[(&member, "editor")]).await;
    paths.push(format!("/projects/{shared}/members"));
    move_in(stack, &owner).await;
    let task = work(&owner, &mut paths).await;
    work_together(&owner, &member, &shared).await;
    set_up_the_team(stack, &owner, &member).await;

    // A worker sums up the older calls when it starts.
    worker.terminate().await;
    let aging = "UPDATE team SET spending_summed_until = '-infinity'; UPDATE model_calls SET created_at = '2020-03-01Z'";
    let database = stack.database().await;
    sqlx::raw_sql(aging).execute(&database).await.unwrap();
    let worker = stack.worker().await;
    let is_quiet = "SELECT FROM summed_spending WHERE NOT EXISTS (SELECT FROM uncounted)";
    eventually("the sums", || async { sqlx::query(is_quiet).fetch_optional(&database).await.unwrap() }).await;
    worker.terminate().await;

    for id in each(&moving::all_sessions(&owner).await, "id") {
        paths.extend(OF_A_CHAT.map(|rest| format!("/sessions/{id}{rest}")));
    }
    for (list, rest) in
        [("/skills", ""), ("/memories", "/history"), ("/schedules", "/runs"), ("/imports", "/items")]
    {
        paths.extend(each(&items(&owner, list).await, "id").iter().map(|id| format!("{list}/{id}{rest}")));
    }
    let known = json!({"email": owner.email, "password": owner.password, "api_key": owner.new_api_key().await,
        "task": task.id, "workspace": task.workspace});
    (owner, known, paths)
}

async fn move_in(stack: &Stack, owner: &Client) {
    let (mut hermes, folder) = moving::hermes();
    hermes.session("old", json!({"title": "Beds"})).talk("old", &["How are the gardens?", "Dry."]);
    let jobs = json!({"jobs": [{"id": "1", "name": "Daily", "prompt": "Report", "schedule": {"kind": "cron", "expr": "0 9 * * *"}}]});
    let unlocks =
        json!({"unlocks": {"port_3000_taken": {"unlocked_at": 1_700_000_000, "first_tier": "Silver"}}});
    let files = [
        ("config.yaml", "timezone: Asia/Tokyo"),
        ("SOUL.md", "Speak like a gardener."),
        ("memories/MEMORY.md", "The tank leaks."),
        ("skills/labels/SKILL.md", &skill("labels", "Print labels.", "Run it.")),
        ("cron/jobs.json", &jobs.to_string()),
        ("plugins/hermes-achievements/state.json", &unlocks.to_string()),
    ];
    write_files(folder.path(), &files);
    moving::import(stack, owner, folder.path(), &[]).await;
}

/// Gives the task, which has changed the file `notes`.
async fn work(owner: &Client, paths: &mut Vec<String>) -> Chat {
    let chat = Chat::of(owner).await;
    let workspace = format!("/workspaces/{}", chat.workspace);
    owner.put(&format!("{workspace}/secrets/TOKEN"), json!({"value": "eleven long"})).await.expect(200);
    chat.write("notes", "Before\n").await;
    chat.write("AGENTS.md", "- Always squash commits.\n- Never squash commits.\n").await;
    let attachment = field(&chat.attach("plan.txt", "Attached").await, "id");
    let run = chat
        .post(
            json!({"text": terminal("rm -rf build; seq 12000").to_string(), "attachment_ids": [attachment]}),
        )
        .await;
    chat.answer(&chat.approval().await, json!({"decision": "always"})).await.expect(200);
    chat.reply(&run).await;
    let output = field(&chat.last_result().await, "id");
    chat.run_command("/compact").await;
    let delegating =
        Script::new().reasoning("Hm.").call("delegate_task", json!({"tasks": [{"goal": "Help"}]}));
    chat.ask(
        delegating.call("todo", json!({"todos": [{"id": "1", "content": "Water", "status": "pending"}]})),
    )
    .await;
    owner.put(&chat.path("/pin"), json!({})).await.expect(204);

    let audit = format!("{workspace}/audit");
    owner.post(&audit, json!({})).await.expect(202);
    let finding = eventually("the audit", || async {
        owner.get(&audit).await.expect(200).pointer("/report/findings/0").cloned()
    });
    owner.put(&format!("{audit}/dismissals/{}", field(&finding.await, "id")), json!({})).await.expect(204);

    let failed = Chat::of(owner).await.run(Script::new().call_raw("terminal", "{").forever()).await;
    owner.delete(&format!("/inbox/{}", field(&failed, "id"))).await.expect(204);
    let task = Chat::of_task(owner, json!({"text": terminal("echo After > notes").to_string()})).await;
    task.once_it_is("in_review").await;
    let of_workspace =
        ["/content?path=notes", "/secrets", "/grants", "/audit"].map(|rest| format!("{workspace}{rest}"));
    let of_chat = [format!("/attachments/{attachment}"), format!("/messages/{output}/output")]
        .map(|rest| chat.path(&rest));
    paths.extend(of_workspace.into_iter().chain(of_chat));
    task
}

async fn work_together(owner: &Client, member: &Client, project_id: &str) {
    let new =
        json!({"text": terminal("echo New > new").to_string(), "project_id": project_id, "own_copy": true});
    let task = Chat::of_task(member, new).await;
    task.once_it_is("in_review").await;
    created(owner, &task.path("/comments"), json!({"text": "Good."})).await;
    owner.put(&format!("/budgets/{project_id}"), json!({"monthly_limit": 50})).await.expect(200);
}

async fn set_up_the_team(stack: &Stack, owner: &Client, member: &Client) {
    created(owner, "/invitations", json!({})).await;
    owner.post(&format!("/users/{}/password-reset", member.id), json!({})).await.expect(201);
    let server =
        json!({"name": "notes", "enabled": false, "transport": {"type": "stdio", "command": "true"}});
    created(owner, "/mcp-servers", server).await;
    moving::stoa_as(stack, owner, &["plugin", "install", EXAMPLE, "--yes"]).await.unwrap();

    // Stoa's own address, which its guard refuses to post to.
    created(owner, "/me/webhooks", json!({"url": stack.url()})).await;
    let keys = push_keys();
    created(owner, "/me/push-subscriptions", json!({"endpoint": stack.url(), "keys": keys})).await;
    let schedule = Schedule::of(owner, MUCH_LATER, "Report").await;
    schedule.run().await;
    schedule.ask_to("pause").await.expect(200);

    let site = Site::start().await;
    owner
        .put("/team/web-search", json!({"engine": "brave", "url": site.url("/"), "key": "a-key"}))
        .await
        .expect(200);
    let mail = json!({"host": "127.0.0.1", "port": url::Url::parse(&site.url("/")).unwrap().port(), "security": "starttls",
        "username": "stoa", "password": "a password", "from": "stoa@example.com"});
    owner.put("/team/mail", mail).await.expect(200);
    let callback = format!("{}/api/v1/auth/sso/callback", stack.url());
    let (issuer, _provider) =
        start_server("node", &[&in_tests("node/identity-provider.mjs"), &callback]).await;
    let sso =
        json!({"issuer": issuer, "client_id": "stoa", "label": "Acme", "allowed_domains": ["example.com"]});
    owner.put("/team/sso", json!({"settings": sso, "client_secret": "the-client-secret"})).await.expect(200);
}
