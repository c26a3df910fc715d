//! Listing, paging and exporting.

use serde_json::{Value, json};
use stoa_testkit::{Client, Script, field};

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
