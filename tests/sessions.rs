//! Listing, paging and exporting.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, Script, eventually, field};

use crate::support::*;

async fn pages(client: &Client, path: &str) -> Vec<Vec<Value>> {
    let (mut pages, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(at) = cursor {
        let page = client.get(&format!("{path}&cursor={at}")).await.expect(200);
        pages.push(page["items"].as_array().unwrap().clone());
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    pages
}

#[tokio::test]
async fn sessions_are_listed_by_their_last_change_and_filtered() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let shared = project(&ann, &[]).await;
    let untitled = Chat::of(&ann).await;
    let archived = Chat::with(&ann, json!({"title": "Old"})).await;
    for (title, project_id) in [("A", None), ("B", Some(&shared)), ("C", None)] {
        Chat::with(&ann, json!({"title": title, "project_id": project_id})).await;
    }
    untitled.ask("\n  Its first line\nand more").await;
    ann.patch(&format!("/sessions/{}", archived.id), json!({"archived": true})).await.expect(200);

    let titles = async |query: &str| -> Vec<Vec<String>> {
        pages(&ann, &format!("/sessions?{query}")).await.iter().map(|page| each(page, "title")).collect()
    };
    assert_eq!(titles("limit=2&kind=&archived=").await, [["Its first line", "C"], ["B", "A"]]);
    assert_eq!(titles("archived=true").await, [["Old"]]);
    assert_eq!(titles("archived=all&kind=all").await[0].len(), 5);
    assert_eq!(titles(&format!("project_id={shared}")).await, [["B"]]);
    assert!(titles("kind=cron").await[0].is_empty());
}

#[tokio::test]
async fn messages_come_newest_page_first_and_an_export_has_them_all() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let export =
        async || chat.person.get(&format!("/sessions/{}/export?format=json", chat.id)).await.expect(200);
    assert_eq!(export().await["messages"], json!([]));
    let read = json!({"path": "none"});
    chat.ask((0..107).fold(Script::new().call("read_file", read.clone()), |script, _| {
        script.also("read_file", read.clone())
    }))
    .await;

    let mut paged = pages(&chat.person, &format!("/sessions/{}/messages?limit=50", chat.id)).await;

    let first_numbers: Vec<&Value> = paged.iter().map(|page| &page[0]["number"]).collect();
    assert_eq!(first_numbers, [62, 12, 1]);
    paged.reverse();
    let export = export().await;
    assert_eq!((field(&export, "id"), &export["messages"]), (chat.id.clone(), &json!(paged.concat())));
}

#[tokio::test]
async fn pins_are_each_persons_own_and_tags_filter() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let (tagged, renamed) = (Chat::of(&ann).await, Chat::with(&ann, json!({"project_id": shared})).await);
    tagged.ask("Fix #42 for #Billing").await;
    let before = renamed.session().await;
    let after = ann.patch(&renamed.path(""), json!({"title": "Plan #billing #q4"})).await.expect(200);
    bob.put(&renamed.path("/pin"), json!({})).await.expect(204);

    assert_eq!((&after["tags"], &after["updated_at"]), (&json!(["billing", "q4"]), &before["updated_at"]));
    assert_eq!(each(&items(&ann, "/sessions?tag=%23BILLING").await, "id"), [tagged.id, renamed.id.clone()]);
    assert_eq!(each(&items(&ann, "/sessions?tag=q4").await, "id"), [renamed.id.as_str()]);
    assert_eq!(items(&bob, "/sessions?pinned=true").await[0]["pinned"], true);
    assert!(
        items(&ann, "/sessions?pinned=true").await.is_empty() && renamed.session().await["pinned"] == false
    );
}

#[tokio::test]
async fn deleting_a_chat_stops_its_command_and_frees_its_senders_place() {
    let stack = stack().env("STOA_RUNS_PER_USER", 1).start().await;
    let ann = stack.member("ann").await;
    let (chat, other) = (Chat::of(&ann).await, Chat::of(&ann).await);
    let run = chat.keep_busy().await;
    let mut stream = ann.run_events(&run).await;
    let waiting = other.send("waits for a place").await;

    ann.delete(&chat.path("")).await.expect(204);

    wait_until_dead(&chat.wait_for_file("started").await).await;
    assert!(!names(&stream.rest().await).contains(&"done"));
    assert_eq!(ann.wait_for_run(&waiting).await["status"], "succeeded");
}

#[tokio::test]
async fn a_title_is_generated_once_and_never_over_a_persons() {
    let stack = stack().env("STOA_AUTO_TITLES", true).start().await;
    let ann = stack.member("ann").await;
    let (named, unnamed) = (Chat::with(&ann, json!({"title": "Mine"})).await, Chat::of(&ann).await);
    named.ask("first").await;
    let body = json!({"model": "stoa", "messages": [{"role": "user", "content": "first"}]});
    Answer::of(ann.request(Method::POST, "/v1/chat/completions").json(&body)).await.expect(200);

    unnamed.ask("first line #tax").await;
    let generated = || async { Some(unnamed.session().await).filter(|it| it["title"] != "first line #tax") };
    let session = eventually("a title", generated).await;
    unnamed.ask("second").await;
    stack.up().terminate().await;

    assert_eq!(session["title"], "Hello from the scripted model #tax");
    let for_titles = stack.model.requests().into_iter().filter(|request| request.body.get("tools").is_none());
    assert_eq!(for_titles.count(), 1);
}

#[tokio::test]
async fn a_chat_shows_that_its_last_run_failed_and_leaves_the_archive_when_written_in() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    stack.model.enqueue_raw(400, &[], "No.");
    let failed = chat.run("first").await;

    let archived = chat.person.patch(&chat.path(""), json!({"archived": true})).await.expect(200);
    assert_eq!(archived["failed_run_id"], failed["id"]);

    chat.ask("second").await;
    let session = chat.session().await;
    assert_eq!((&session["failed_run_id"], &session["archived"]), (&Value::Null, &json!(false)));
}
