//! A workspace's files over HTTP.

use stoa_testkit::{Answer, Method};

use crate::support::*;

fn content(chat: &Chat, method: Method, path: &str) -> reqwest::RequestBuilder {
    chat.person
        .request(method, &format!("/api/v1/workspaces/{}/content", chat.workspace))
        .query(&[("path", path)])
}

#[tokio::test]
async fn bytes_come_back_as_they_went_in_and_never_as_a_page_of_stoas() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let bytes: Vec<u8> = (0..25_000_000u32).map(|n| (n % 251) as u8).collect();
    let path = "new folder/naïve + 100%.html";

    Answer::of(content(&chat, Method::PUT, path).body("old")).await.expect(201);
    Answer::of(content(&chat, Method::PUT, path).body(bytes.clone())).await.expect(204);

    let answer = Answer::of(content(&chat, Method::GET, path)).await;
    assert!(answer.bytes == bytes);
    assert!(answer.header("content-security-policy").starts_with("sandbox; default-src 'none'"));
}

#[tokio::test]
async fn an_upload_over_the_limit_leaves_the_old_file_and_nothing_else() {
    let stack = stack().env("STOA_MAX_UPLOAD_MB", 1).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("kept", "old").await;

    let chunks = futures::stream::iter((0..20).map(|_| std::io::Result::Ok(vec![0; 100_000])));
    for body in [vec![0; 1_000_001].into(), reqwest::Body::wrap_stream(chunks)] {
        Answer::of(content(&chat, Method::PUT, "kept").body(body)).await.problem(413, "too_large");
    }

    assert_eq!(chat.shell("ls -A; cat kept").await, "kept\nold");
}

#[tokio::test]
async fn no_path_or_link_leads_out_and_nothing_blocks() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let env_file = stack.data_dir().join("stoa.env").display().to_string();
    let before = std::fs::read(&env_file).unwrap();
    chat.shell(&format!("ln -s {env_file} absolute; ln -s ../../.. up; ln -s loop loop; mkfifo pipe; mkdir folder; echo in > real; ln -s real link")).await;

    let escapes = [
        "../../../stoa.env", "folder/../../x", &env_file, "absolute", "up/stoa.env", "loop", "real/x", "a\0b",
    ];
    let cases = escapes
        .map(|path| (path, "invalid_path"))
        .into_iter()
        .chain(["pipe", "folder", ""].map(|path| (path, "not_a_file")));
    for (path, code) in cases {
        for method in [Method::GET, Method::PUT] {
            Answer::of(content(&chat, method, path)).await.problem(400, code);
        }
        for tool in ["read_file", "write_file", "patch"] {
            let arguments =
                serde_json::json!({"path": path, "content": "x", "old_string": "STOA", "new_string": "x"});
            assert!(chat.call(tool, arguments).await.starts_with("Error: "), "{tool} {path}");
        }
    }

    assert_eq!(chat.call("search_files", serde_json::json!({"pattern": "STOA"})).await, "No matches.");
    assert_eq!(std::fs::read(&env_file).unwrap(), before);
    assert_eq!(chat.read("link").await.unwrap(), "in\n");
}
