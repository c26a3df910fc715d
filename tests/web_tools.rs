//! Reading pages, searching and looking at pictures.

use base64::Engine;
use serde_json::json;
use stoa_testkit::{Script, Site, Stack};

use crate::support::*;

async fn with_a_site() -> (Stack, Chat, Site) {
    let stack = stack().env("STOA_ALLOW_PRIVATE", "127.0.0.1").start().await;
    let chat = Chat::of(&stack.admin().await).await;
    (stack, chat, Site::start().await)
}

#[tokio::test]
async fn pages_become_markdown_and_one_that_fails_costs_only_itself() {
    let (_stack, chat, site) = with_a_site().await;
    let html = b"<script>spy()</script><nav>Menu</nav><h1>Caf\xe9</h1><p>See <a href='/menu'>this</a>.<ul><li><b>Tea</b></ul>";
    let urls = [
        site.page("/cafe", "text/html; charset=ISO-8859-1", html.as_slice()),
        site.url("/missing"),
        site.page("/paper", "application/pdf", "%PDF-1.7"),
        site.redirect("/loop", "/loop"),
        "file:///etc/hostname".to_owned(),
    ];

    let read = chat.call("web_extract", json!({"urls": urls})).await;

    assert_has(&read, &format!("# Café\n\nSee [this]({}).", site.url("/menu")));
    for part in ["**Tea**", "404 Not Found", "is not text", "redirects without end", "only http and https"] {
        assert_has(&read, part);
    }
    assert!(!read.contains("spy") && !read.contains("Menu"));
    let long = site.page("/long", "text/plain", "word ".repeat(2_000_000));
    assert_has(
        &chat.call("web_extract", json!({"urls": long, "offset": 2, "char_limit": 7})).await,
        "MiB]\nrd word\n[There is more. Go on with offset 9.]",
    );
}

#[tokio::test]
async fn each_search_engine_is_asked_in_its_own_way() {
    let (stack, chat, site) = with_a_site().await;
    let search = || chat.call("web_search", json!({"query": "tea & cake=?", "limit": 1}));
    assert_has(&search().await, "There is no tool named");
    let hits = |text: &str| json!([{"title": "Tea", "url": "https://example.com/", text: "Hot\n drink"}, {"title": "More"}]);

    for (engine, path, answer, asked) in [
        ("searxng", "/search", json!({"results": hits("content")}), ["q=tea+%26+cake%3D%3F", "format=json"]),
        (
            "brave",
            "/res/v1/web/search",
            json!({"web": {"results": hits("description")}}),
            ["count=1", "\"x-subscription-token\": \"the-key\""],
        ),
        ("tavily", "/search", json!({"results": hits("content")}), ["tea & cake=?", "Bearer the-key"]),
    ] {
        site.page(path, "application/json", answer.to_string());
        let settings = json!({"engine": engine, "url": site.url("/"), "key": "the-key"});
        assert!(
            !chat.person.put("/team/web-search", settings).await.expect(200).to_string().contains("the-key")
        );

        assert_eq!(search().await, "1. Tea\nhttps://example.com/\nHot drink");

        let visit = format!("{:?}", site.visits().pop().unwrap());
        asked.iter().for_each(|part| assert_has(&visit, part));
    }
    assert!(!json!(bodies(&stack)).to_string().contains("the-key"));
}

#[tokio::test]
async fn a_picture_is_looked_at_in_a_call_of_its_own_that_is_paid_for() {
    const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n and so on";
    let (stack, chat, site) = with_a_site().await;
    chat.write("cat.png", PICTURE).await;
    chat.write("notes.png", "only text").await;
    let looking_at =
        |place: &str| json!({"image_url": place, "question": Script::new().say("A cat.").to_string()});

    for place in ["cat.png", &site.page("/cat", "application/octet-stream", PICTURE)] {
        let run = chat.run(Script::new().call("vision_analyze", looking_at(place))).await;

        assert_eq!(
            (&chat.last_result().await["text"], &run["usage"]["input_tokens"]),
            (&json!("A cat."), &json!(300))
        );
        let encoded = base64::engine::general_purpose::STANDARD.encode(PICTURE);
        let shown: Vec<bool> = bodies(&stack).iter().map(|it| it.to_string().contains(&encoded)).collect();
        assert!(shown.ends_with(&[false, true, false]));
    }
    assert_has(&chat.call("vision_analyze", looking_at("notes.png")).await, "not a PNG");
    assert_has(&chat.call("vision_analyze", looking_at("../cat.png")).await, "outside");
}
