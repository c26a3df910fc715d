//! A workspace's files over HTTP.

use serde_json::json;
use stoa_testkit::{Answer, Method, field};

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
        .chain(["pipe", "folder", "."].map(|path| (path, "not_a_file")));
    for (path, code) in cases {
        for method in [Method::GET, Method::PUT] {
            Answer::of(content(&chat, method, path)).await.problem(400, code);
        }
        for tool in ["read_file", "write_file", "patch"] {
            let arguments = json!({"path": path, "content": "x", "old_string": "STOA", "new_string": "x"});
            assert!(chat.call(tool, arguments).await.starts_with("Error: "), "{tool} {path}");
        }
    }

    assert_eq!(chat.call("search_files", json!({"pattern": "STOA"})).await, "No matches.");
    assert_eq!(std::fs::read(&env_file).unwrap(), before);
    assert_eq!(chat.read("link").await.unwrap(), "in\n");
}

#[tokio::test]
async fn a_save_is_refused_when_the_file_has_changed_since_it_was_opened() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let save = |header: &str, value: &str, text: &str| {
        Answer::of(content(&chat, Method::PUT, "notes").header(header, value).body(text.to_owned()))
    };
    let created = save("if-none-match", "*", "one").await;
    save("if-none-match", "*", "again").await.problem(412, "exists");
    assert_eq!(Answer::of(content(&chat, Method::GET, "notes")).await.header("etag"), created.header("etag"));

    let (ann, bob) = tokio::join!(
        save("if-match", created.header("etag"), "ann"),
        save("if-match", created.header("etag"), "bob")
    );
    let (won, lost, text) = if ann.status == 204 { (ann, bob, "ann") } else { (bob, ann, "bob") };
    lost.problem(412, "changed");
    assert_eq!(chat.read("notes").await.unwrap(), text);

    chat.shell("printf cmd > notes").await;
    save("if-match", won.header("etag"), "stale").await.problem(412, "changed");
    assert_eq!(chat.shell("ls -A; cat notes").await, "notes\ncmd");
}

#[tokio::test]
async fn files_are_listed_made_moved_and_deleted() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let (person, at) = (&chat.person, |rest: &str| format!("/workspaces/{}{rest}", chat.workspace));
    chat.shell("echo hi > b.txt; touch C.txt 'a <b>'; mkfifo pipe; ln -s / out; mkdir src; ln -s src link")
        .await;
    let rename = |from: &str, to: &str| {
        let (path, body) = (at("/move"), json!({"from": from, "to": to}));
        async move { person.post(&path, body).await }
    };

    person.post(&at("/folders"), json!({"path": "zoo/deep"})).await.expect(204);
    person.post(&at("/folders"), json!({"path": "b.txt"})).await.problem(409, "exists");
    let first = person.get(&at("/files?limit=4")).await.expect(200);
    let rest = items(person, &at(&format!("/files?cursor={}", field(&first, "next_cursor")))).await;
    let all = [first["items"].as_array().unwrap().clone(), rest].concat();
    assert_eq!(each(&all, "name"), ["link", "src", "zoo", "a <b>", "b.txt", "C.txt", "out", "pipe"]);
    assert_eq!(each(&all, "kind"), ["folder", "folder", "folder", "file", "file", "file", "other", "other"]);
    assert_eq!(all[4]["bytes"], 3);
    person.get(&at("/files?path=out")).await.problem(400, "invalid_path");

    rename("b.txt", "C.txt").await.problem(409, "exists");
    rename("none", "new").await.problem(404, "not_found");
    for (from, to) in [
        ("zoo", "zoo/deep/zoo"),
        ("src", "link/src"),
        ("b.txt", "../b.txt"),
        ("b.txt", "out/b.txt"),
        ("", "root"),
    ] {
        rename(from, to).await.problem(400, "invalid_path");
    }
    rename("b.txt", "src/new/b.txt").await.expect(204);
    person.delete(&at("/content?path=.")).await.problem(400, "invalid_path");
    for path in ["link", "out", "pipe", "zoo"] {
        person.delete(&at(&format!("/content?path={path}"))).await.expect(204);
    }
    assert_eq!(chat.shell("find . -type f -o -type l | sort").await, "./C.txt\n./a <b>\n./src/new/b.txt\n");
}

#[tokio::test]
async fn a_folder_downloads_as_a_zip_without_what_its_links_lead_to() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.shell("mkdir -p app/empty app/données; cd app; seq 100000 > données/n; touch run; chmod 755 run; mkfifo pipe; ln -s /etc/passwd out").await;

    let zip = chat.person.get(&format!("/workspaces/{}/archive?path=app", chat.workspace)).await;

    assert!(zip.header("content-disposition").contains("filename=\"app.zip\""));
    chat.write("got.zip", zip.bytes.to_vec()).await;
    let read = "import zipfile; z = zipfile.ZipFile('got.zip'); print(*sorted(z.namelist()), z.testzip(), \
                len(z.read('app/données/n').split()), oct(z.getinfo('app/run').external_attr >> 16))";
    let expected = "app/ app/données/ app/données/n app/empty/ app/run None 100000 0o100755\n";
    assert_eq!(chat.shell(&format!("python3 -c \"{read}\"")).await, expected);
}

#[tokio::test]
async fn a_tab_hears_of_a_changed_file_while_the_run_goes_on() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let mut tab = chat.person.events("/events", None).await;

    chat.send(terminal("touch new").hold_after(0)).await;

    while let Some(event) =
        tab.next().await.filter(|event| event.data["kind"] != "files" || event.data["id"] != chat.workspace)
    {
        assert!(["resync", "change"].contains(&event.name.as_str()));
    }
    assert!(chat.read("new").await.is_some() && chat.session().await["busy"] == true);
}
