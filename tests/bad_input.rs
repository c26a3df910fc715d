//! Whatever is sent, the answer is a problem that names the cause, and never a 500.

use serde_json::json;
use stoa_testkit::{Answer, Method, Script, field, within};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

#[tokio::test]
async fn each_kind_of_mistake_has_its_code() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let messages = format!("POST /api/v1/sessions/{}/messages", chat.id);
    let (nested, long_title) =
        (format!(r#"{{"text": {}"#, "[".repeat(100_000)), json!({"title": "x".repeat(201)}).to_string());
    let listing = |item, count| json!({"text": 7, "more": vec![item; count]}).to_string();
    let (crowded, only_looks_so) = (listing(json!({"a": 0}), 200_001), listing(json!("\",[{,[{"), 200_001));
    let cases: [(&str, &[u8], u16, &str); 21] = [
        (&messages, crowded.as_bytes(), 413, "too_large"),
        (&messages, only_looks_so.as_bytes(), 422, "invalid_field"),
        (&messages, b"{", 400, "invalid_json"),
        (&messages, b"text=hi", 400, "invalid_json"),
        (&messages, br#"["hi"]"#, 400, "invalid_json"),
        (&messages, br#"{"text": "hi"} more"#, 400, "invalid_json"),
        (&messages, b"{\"text\": \"caf\xe9\"}", 400, "invalid_json"),
        (&messages, nested.as_bytes(), 422, "invalid_field"),
        (&messages, b"", 422, "invalid_field"),
        (&messages, br#"{"text": 7}"#, 422, "invalid_field"),
        (&messages, br#"{"text": " \n"}"#, 422, "invalid_field"),
        ("POST /api/v1/sessions", long_title.as_bytes(), 422, "invalid_field"),
        (
            "POST /api/v1/sessions",
            br#"{"model_id": "01900000-0000-7000-8000-000000000000"}"#,
            404,
            "not_found",
        ),
        ("GET /api/v1/sessions?limit=201", b"", 400, "invalid_query"),
        ("GET /api/v1/sessions?limit=-1", b"", 400, "invalid_query"),
        ("GET /api/v1/sessions?kind=other", b"", 400, "invalid_query"),
        (
            "GET /api/v1/sessions?cursor=-8000000000000000000.00000000000000000000000000000000",
            b"",
            400,
            "invalid_query",
        ),
        ("GET /api/v1/sessions/7", b"", 404, "not_found"),
        ("GET /api/v1/sessions/%ff%00", b"", 404, "not_found"),
        ("GET /api/v1/nothing", b"", 404, "not_found"),
        ("DELETE /api/v1/users", b"", 405, "method_not_allowed"),
    ];
    for (route, body, status, code) in cases {
        let (method, path) = route.split_once(' ').unwrap();
        let answer = Answer::of(chat.person.request(method.parse().unwrap(), path).body(body.to_vec())).await;
        let problem = answer.problem(status, code);
        assert!(problem["status"] == status && !field(&problem, "detail").is_empty());
        assert!(
            !answer.header("x-request-id").is_empty() && answer.header("x-content-type-options") == "nosniff"
        );
    }
    assert!(items(&chat.person, &format!("/sessions/{}/runs", chat.id)).await.is_empty());
}

#[tokio::test]
async fn no_value_in_any_field_of_any_route_is_a_500() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let admin = admin.with_token(&admin.new_api_key().await);
    let (chat, model) = (Chat::of(&admin).await, items(&admin, "/models").await.remove(0));
    let ids = [
        ("sessions", chat.id.clone()),
        ("users", stack.member("ann").await.id),
        ("runs", field(&chat.run("hi").await, "id")),
        ("workspaces", chat.workspace.clone()),
        ("projects", project(&admin, &[]).await),
        ("tasks", created(&admin, "/tasks", json!({"text": "t", "status": "backlog"})).await),
        ("profiles", created(&admin, "/profiles", json!({"name": "p"})).await),
        ("memories", created(&admin, "/memories", json!({"target": "user", "text": "t"})).await),
        ("skills", created(&admin, "/skills", json!({"content": skill("s", "d", "b")})).await),
        ("imports", created(&admin, "/imports", json!({"name": "i"})).await),
        ("models", field(&model, "id")),
        ("providers", field(&model, "provider_id")),
    ];
    let long = format!("\"{}\"", "é".repeat(5000));
    let values = [
        r#""\u0000""#,
        r#""a\ud800@b.c\u0000defg""#,
        r#""""#,
        &long,
        "-1",
        "1e308",
        "4294967296",
        "null",
        "[]",
        "{}",
    ];
    let spec = stoa_api::spec();
    let mut tried = 0;
    for (path, methods) in spec["paths"].as_object().unwrap() {
        let path = ids.iter().fold(path.clone(), |path, (kind, id)| {
            path.replace(&format!("{kind}/{{id}}"), &format!("{kind}/{id}"))
        });
        let path = path.replace("{user_id}", &admin.id).replace("{scope_id}", &admin.id);
        for (method, operation) in
            methods.as_object().unwrap().iter().filter(|(method, _)| *method != "delete")
        {
            let request = || admin.request(method.to_uppercase().parse().unwrap(), &path);
            let mut requests = Vec::new();
            let schema = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].as_str();
            let fields = schema.and_then(|it| spec.pointer(&it[1..])?["properties"].as_object());
            for (name, value) in
                fields.into_iter().flatten().flat_map(|(name, _)| values.map(|value| (name, value)))
            {
                tried += 1;
                let mut body = json!({
                    "name": format!("n{tried}"), "email": format!("{tried}@example.com"), "password": "a password", "text": "t",
                    "base_url": stack.model.url(), "provider_id": model["provider_id"], "token": "t", "model": "stoa", "messages": [],
                });
                body[name] = json!("VALUE");
                requests.push(request().body(body.to_string().replace("\"VALUE\"", value)));
            }
            let parameters =
                operation["parameters"].as_array().into_iter().flatten().filter(|it| it["in"] == "query");
            for name in parameters.map(|parameter| field(parameter, "name")) {
                requests.extend(
                    ["\0", "..", "-1", "99999999999", &long].map(|value| request().query(&[(&name, value)])),
                );
            }
            for request in requests {
                let answer = Answer::of(request).await;
                let is_problem = answer.header("content-type") == "application/problem+json";
                assert!(answer.status < 300 || answer.status < 500 && is_problem, "{answer:?}");
            }
        }
    }
    assert!(tried > 300);
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_before_it_has_been_sent() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let path = format!("/api/v1/sessions/{}/messages", chat.id);

    let mut socket = tokio::net::TcpStream::connect(stack.url().trim_start_matches("http://")).await.unwrap();
    let head =
        format!("POST {path} HTTP/1.1\r\nhost: stoa\r\nauthorization: Bearer {}\r\n", chat.person.token());
    socket.write_all(format!("{head}content-length: 20000001\r\n\r\n").as_bytes()).await.unwrap();
    let mut status_line = [0; 12];
    within("a refusal", socket.read_exact(&mut status_line)).await.unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");

    let post = |body: reqwest::Body| Answer::of(chat.person.request(Method::POST, &path).body(body));
    let of_size = |bytes: usize| format!(r#"{{"text":"{}"}}"#, "x".repeat(bytes - 11));
    post(of_size(30_000_000).into()).await.problem(413, "too_large");
    let chunks = futures::stream::iter((0..30).map(|_| std::io::Result::Ok(vec![b' '; 1_000_000])));
    post(reqwest::Body::wrap_stream(chunks)).await.problem(413, "too_large");
    post(of_size(20_000_000).into()).await.expect(202);
}

#[tokio::test]
async fn nul_and_lone_surrogates_from_anyone_break_nothing() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let path = format!("/api/v1/sessions/{}/messages", chat.id);
    let chunk =
        r#"{"choices":[{"delta":{"content":"m\u0000\udc00","reasoning":"r\u0000"},"finish_reason":"stop"}]}"#;
    stack.model.enqueue_raw(200, &[], format!("data: {chunk}\n\ndata: [DONE]\n\n"));

    let body = "\u{feff}{\"text\": \"p\\u0000\\ud83d \\ud83d\\ude00\"}\r\n";
    let sent = Answer::of(chat.person.request(Method::POST, &path).body(body)).await.expect(202);
    assert_eq!(chat.person.wait_for_run(&field(&sent, "run_id")).await["status"], "succeeded");

    let messages = chat.messages().await;
    assert_eq!(each(&messages, "text"), ["p␀\u{fffd} 😀", "m␀\u{fffd}"]);
    assert_eq!(messages[1]["reasoning"], "r␀");
    assert_eq!(chat.shell(r"printf 'c\0\xed\xa0\x80'").await, "c␀\u{fffd}\u{fffd}\u{fffd}");
    let arguments = r#"{"path": "odd", "content": "a\u0000\ud800"}"#;
    chat.ask(Script::new().call_raw("write_file", arguments)).await;
    assert_eq!(chat.read("odd").await.unwrap(), "a\0\u{fffd}");
    assert_eq!(chat.messages().await[7]["tool_calls"][0]["arguments"], arguments);
}
