//! The guard, the commands' proxy and a workspace's secrets. Every server here is the test's own.

use std::net::Ipv4Addr;

use serde_json::{Value, json};
use stoa_testkit::{Site, field};

use crate::support::*;

const FETCH: &str = include_str!("python/fetch.py");
const PAGE: &str = "the page's words";

/// What `web_extract`, a command's plain request and a command's tunnel each get.
async fn three_ways(chat: &Chat, url: &str) -> [String; 3] {
    chat.write("fetch.py", FETCH).await;
    [
        chat.call("web_extract", json!({"urls": [url]})).await,
        chat.shell(&format!("python3 fetch.py plain {url}")).await,
        chat.shell(&format!("python3 fetch.py tunnel {url}")).await,
    ]
}

async fn assert_all_say(chat: &Chat, url: &str, expected: &str) {
    three_ways(chat, url).await.iter().for_each(|answer| assert_has(answer, expected));
}

async fn allow(chat: &Chat, hosts: Value) {
    let path = format!("/workspaces/{}/network", chat.workspace);
    chat.person.put(&path, json!({"allowed_hosts": hosts})).await.expect(200);
}

#[tokio::test]
async fn a_private_server_is_refused_directly_by_name_and_by_redirect_until_it_is_listed() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let (private, listed) = (Site::start().await, Site::start_at(Ipv4Addr::new(127, 0, 0, 2)).await);
    let direct = private.page("/page", "text/plain", PAGE);
    let by_name = format!("http://localhost:{}/page", private.port());
    let as_a_number = format!("http://2130706433:{}/page", private.port());
    let redirects = [listed.redirect("/direct", &direct), listed.redirect("/named", &by_name)];
    let addresses = [&direct, &by_name, &as_a_number, &redirects[0], &redirects[1]];

    let worker = stack.worker_with(&[("STOA_ALLOW_PRIVATE", "127.0.0.2")]).await;
    for url in addresses {
        assert_all_say(&chat, url, "is not in STOA_ALLOW_PRIVATE").await;
    }
    allow(&chat, json!(["127.0.0.1"])).await;
    assert_all_say(&chat, &direct, "is not in STOA_ALLOW_PRIVATE").await;
    assert_eq!((private.visits().len(), listed.visits().len()), (0, 6));

    allow(&chat, Value::Null).await;
    worker.terminate().await;
    stack.worker_with(&[("STOA_ALLOW_PRIVATE", "127.0.0.0/8")]).await;
    for url in addresses {
        assert_all_say(&chat, url, PAGE).await;
    }
    let around_the_proxy = chat.shell(&format!("echo > /dev/tcp/127.0.0.1/{}", private.port())).await;
    assert_has(&around_the_proxy, "Permission denied");
    let redis = url::Url::parse(&stack.setting("STOA_REDIS_URL")).unwrap().port().unwrap();
    assert_all_say(&chat, &format!("http://127.0.0.1:{redis}/"), "closed to agents").await;
}

#[tokio::test]
async fn a_workspace_narrows_or_closes_its_network() {
    let stack = stack().env("STOA_ALLOW_PRIVATE", "127.0.0.0/8").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let site = Site::start().await;
    let (by_number, by_name) =
        (site.page("/", "text/plain", PAGE), format!("http://localhost:{}/", site.port()));

    allow(&chat, json!([" https://LocalHost/a/page "])).await;
    assert_all_say(&chat, &by_name, PAGE).await;
    assert_all_say(&chat, &by_number, "not among this workspace's allowed hosts").await;
    allow(&chat, json!([])).await;
    assert_all_say(&chat, &by_name, "network is closed").await;

    assert_eq!(site.visits().len(), 3);
}

#[tokio::test]
async fn git_pip_and_npm_work_through_the_proxy() {
    let stack = stack_with_interpreters().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let (site, published) = (Site::start().await, tempfile::tempdir().unwrap());
    let mut publish = std::process::Command::new("sh");
    publish.arg(in_tests("publish-packages")).current_dir(&published).env("PYTHON", python());
    assert!(publish.status().unwrap().success());
    site.folder("", published.path());
    site.page("/simple/greeting/", "text/html", "<a href='/greeting-1.0-py3-none-any.whl'>greeting</a>");
    let version =
        json!({"name": "greeting", "version": "1.0.0", "dist": {"tarball": site.url("/greeting.tgz")}});
    let listing =
        json!({"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
    site.page("/greeting", "application/json", listing.to_string());
    let base = site.url("");

    let cloned = chat.shell(&format!("git clone -q {base}/greeting.git && cat greeting/README")).await;
    assert_eq!(cloned, "from git\n");
    let pip =
        format!("pip install -q --disable-pip-version-check --root-user-action ignore -i {base}/simple");
    assert_eq!(
        chat.shell(&format!("{pip} -t lib greeting && cd lib && python -m greeting")).await,
        "from pip\n"
    );
    let npm = format!("npm install --silent --no-audit --no-update-notifier --registry {base}");
    assert_eq!(chat.shell(&format!("{npm} greeting && node node_modules/greeting")).await, "from npm\n");
}

#[tokio::test]
async fn a_secret_reaches_commands_and_nothing_that_is_shown_or_stored() {
    const TOKEN: &str = "ghp_0123456789/abcdefghij";
    let stack = stack().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let (site, secrets) = (Site::start().await, format!("/workspaces/{}/secrets", chat.workspace));
    chat.person.put(&format!("{secrets}/PATH"), json!({"value": TOKEN})).await.problem(422, "invalid_field");
    chat.person
        .put(&format!("{secrets}/GIT_TOKEN"), json!({"value": format!("{TOKEN}\n")}))
        .await
        .expect(200);
    chat.write("fetch.py", FETCH).await;

    let using = format!("python3 fetch.py plain {}?$GIT_TOKEN", site.page("/", "text/plain", PAGE));
    assert_has(&chat.shell(&using).await, PAGE);
    assert_eq!(site.visits()[0].uri, format!("/?{TOKEN}"));

    // The halves are far enough apart to leave in different events.
    let leaking = "printf 'is %s' ${GIT_TOKEN:0:14}; sleep 0.3; echo ${GIT_TOKEN:14}; sleep 0.3; echo $GIT_TOKEN > kept";
    let script = terminal(leaking).also("read_file", json!({"path": "kept"}));
    let run = chat.send(script.echo_result()).await;
    let events = chat.person.run_events(&run).await.rest().await;
    assert_eq!(chat.reply(&run).await.matches("[secret]").count(), 2);

    chat.shell("mkdir sub; echo $GIT_TOKEN | tee AGENTS.md > sub/AGENTS.md; printf '%380s%s' x $GIT_TOKEN > sub/long").await;
    Chat::of(&chat.person).await.call("search_files", json!({"pattern": "^ ", "path": "sub"})).await;
    assert_has(
        &chat.call("write_file", json!({"path": "kept", "content": "[secret]\nmore"})).await,
        "Not saved",
    );
    assert_eq!(chat.read("kept").await.unwrap().trim(), TOKEN);

    let stored: String = sqlx::query_scalar("SELECT s::text FROM workspace_secrets s")
        .fetch_one(&stack.database().await)
        .await
        .unwrap();
    let (listed, export) = (chat.person.get(&secrets).await, chat.person.get(&chat.path("/export")).await);
    assert_eq!(field(&listed.json()["items"][0], "name"), "GIT_TOKEN");
    let in_hex: String = TOKEN.bytes().map(|byte| format!("{byte:02x}")).collect();
    for shown in [
        format!("{events:?}"),
        json!(bodies(&stack)).to_string(),
        listed.text(),
        export.text(),
        stored,
        stack.up().logs(),
    ] {
        assert!(!shown.contains(&TOKEN[..14]) && !shown.contains(&in_hex), "{shown}");
    }

    chat.person.delete(&format!("{secrets}/GIT_TOKEN")).await.expect(204);
    assert_eq!(chat.shell("echo \"<$GIT_TOKEN>\"").await, "<>\n");
}
