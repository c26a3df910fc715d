//! Finding what was said.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, Script, field};

use crate::support::*;

async fn search(person: &Client, query: &[(&str, &str)]) -> Value {
    Answer::of(person.request(Method::GET, "/api/v1/search").query(query)).await.expect(200)
}

async fn snippets(person: &Client, q: &str) -> Vec<String> {
    each(search(person, &[("q", q)]).await["items"].as_array().unwrap(), "snippet")
}

#[tokio::test]
async fn titles_and_what_people_and_agents_said_are_found_in_any_script() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = Chat::with(&ann, json!({"title": "Quarterly Résumé"})).await;
    let reply = json!({"choices": [{"delta": {"content": "東京の天気は晴れです"}, "finish_reason": "stop"}]});
    stack.model.enqueue_raw(200, &[], format!("data: {reply}\n\ndata: [DONE]\n\n"));
    chat.ask("Привет! O'Brien's deployment").await;
    chat.ask(terminal("printf %s%s tool only")).await;
    chat.ask(format!("early {} late", "filler ".repeat(15_000))).await;
    Chat::of(&bob).await.ask("Bob's deployment").await;
    ann.patch(&chat.path(""), json!({"archived": true})).await.expect(200);

    for q in ["привет", "DEPLOY", "o'brien привет", "deployment & ' \\ :* !("] {
        assert_eq!(snippets(&ann, q).await, ["Привет! O'Brien's deployment"], "{q}");
    }
    for q in ["天気", "京", "晴れです"] {
        assert_eq!(snippets(&ann, q).await, ["東京の天気は晴れです"], "{q}");
    }
    for q in ["toolonly", "late", "bob", "天晴", "", "?!"] {
        assert_eq!(snippets(&ann, q).await, [""; 0], "{q}");
    }
    assert_eq!(snippets(&ann, "early").await.len(), 1);
    let by_title = &search(&ann, &[("q", "resume")]).await["items"][0];
    assert_eq!((&by_title["session_id"], &by_title["message_id"]), (&json!(chat.id), &Value::Null));
    assert_eq!(by_title["parts"][1], json!({"text": "Résumé", "is_match": true}));
}

#[tokio::test]
async fn hits_come_newest_first_and_lead_to_their_place() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let message = |n: usize| json!({"role": "user", "text": format!("{} {n}", if n.is_multiple_of(20) { "needle" } else { "hay" })});
    let import = json!({"title": "Long", "messages": (1..=100).map(message).collect::<Vec<_>>()});
    let id = field(&ann.post("/sessions/import", import).await.expect(201), "id");
    ann.ask(&id, format!("needle last\n{}", Script::new())).await;

    let first = search(&ann, &[("q", "needle"), ("limit", "4")]).await;
    let second = search(&ann, &[("q", "needle"), ("cursor", &field(&first, "next_cursor"))]).await;

    let numbers = |page: &Value| -> Vec<Value> {
        page["items"].as_array().unwrap().iter().map(|it| it["number"].clone()).collect()
    };
    assert_eq!([numbers(&first), numbers(&second)].concat(), [101, 100, 80, 60, 40, 20]);
    let page =
        async |query: String| ann.get(&format!("/sessions/{id}/messages?limit=4&{query}")).await.expect(200);
    let around = page("around=40".into()).await;
    assert_eq!(numbers(&around), [39, 40, 41, 42]);
    assert_eq!(numbers(&page(format!("cursor={}", field(&around, "next_cursor"))).await), [35, 36, 37, 38]);
    assert_eq!(numbers(&page(format!("cursor={}", field(&around, "newer_cursor"))).await), [43, 44, 45, 46]);
    let end = page("around=101".into()).await;
    assert_eq!((&end["newer_cursor"], &end["runs"][0]["model"]), (&Value::Null, &json!("scripted")));
}

#[tokio::test]
async fn paging_loses_and_repeats_nothing_where_the_newest_messages_give_way_to_the_index() {
    let stack = stack().no_worker().start().await;
    let (admin, (mut hermes, _folder)) = (stack.admin().await, moving::hermes());
    hermes.sql("BEGIN").session("s", json!({}));
    for number in 0..1_500 {
        let words = [(2, "often "), (100, "seldom "), (1, "word")]
            .map(|(every, word)| if number % every == 0 { word } else { "" });
        hermes.row(
            "s",
            "user",
            &format!("{} {number}", words.concat()),
            json!({"timestamp": stoa_testkit::hermes::START + f64::from(number / 7)}),
        );
    }
    hermes.sql("COMMIT");
    moving::import(&stack, &admin, &hermes.close(), &[]).await;

    for (word, count) in [("often", 750), ("seldom", 15)] {
        let (mut found, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let page = admin.get(&format!("/search?q={word}&limit=200&cursor={after}")).await.expect(200);
            found.extend(each(page["items"].as_array().unwrap(), "message_id"));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert!(found.len() == count && found.is_sorted_by(|a, b| a > b), "{word}: {}", found.len());
    }
}
