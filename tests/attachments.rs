//! Files that come with a message.

use serde_json::json;
use stoa_testkit::field;

use crate::support::*;

#[tokio::test]
async fn the_model_sees_pictures_and_short_texts_and_its_tools_read_the_rest() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let files = [
        chat.attach("photo.jpg", b"\x89PNG really".as_slice()).await,
        chat.attach("C:\\Users\\ann\\../notes \"1\".txt", "\u{feff}Short notes.").await,
        chat.attach("big.csv", "long row\n".repeat(20_000)).await,
    ];
    assert_eq!(each(&files, "name"), ["photo.jpg", "notes \"1\".txt", "big.csv"]);
    assert_eq!(each(&files, "media_type"), ["image/png", "text/plain", "text/csv"]);

    let run = chat.post(json!({"text": "", "attachment_ids": each(&files, "id")})).await;
    chat.person.wait_for_run(&run).await;

    assert_eq!(chat.messages().await[0]["attachments"], json!(files));
    assert_eq!(chat.session().await["title"], "photo.jpg");
    let content = &stack.model.requests()[0].body["messages"][1]["content"];
    let text = field(&content[0], "text");
    assert!(field(&content[1]["image_url"], "url").starts_with("data:image/png;base64,"));
    assert!(text.contains("\nShort notes.\n") && !text.contains("long row"), "{text}");
    let path = text.rsplit("read-only at ").next().unwrap().trim_end_matches(']');
    assert!(chat.call("read_file", json!({"path": path, "limit": 1})).await.starts_with("1|long row\n"));
    assert_eq!(
        chat.shell(&format!("wc -l < {path}; (echo >> {path}) 2>/dev/null || echo kept")).await,
        "20000\nkept\n"
    );

    let other = Chat::of(&chat.person).await;
    assert!(other.call("read_file", json!({"path": path})).await.contains("outside the workspace"));
    assert!(other.shell(&format!("cat {path}")).await.contains("Permission denied"));
    let download =
        chat.person.get(&chat.path(&format!("/attachments/{}?download=true", field(&files[1], "id")))).await;
    let disposition = "attachment; filename=\"notes _1_.txt\"; filename*=UTF-8''notes%20%221%22%2Etxt";
    assert_eq!(
        (download.text().as_str(), download.header("content-disposition")),
        ("\u{feff}Short notes.", disposition)
    );
}
