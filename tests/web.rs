//! How the embedded app is served. What it does is tested in a browser, in `web/e2e`.

use stoa_testkit::{Answer, Method};

use crate::support::*;

#[tokio::test]
async fn the_app_is_served_from_the_binary_with_security_headers_on_every_answer() {
    let stack = stack().no_worker().env("STOA_PUBLIC_URL", "https://example.com/team").start().await;
    let get = |path: &str| {
        Answer::of(stack.anonymous().request(Method::GET, path).header("accept-encoding", "br, gzip"))
    };

    let page = get("/team/t/anything").await;
    let html = page.text();
    assert!(html.contains(r#"<base href="/team/">"#), "{html}");
    let script = html.split('"').find(|part| part.contains("assets/") && part.ends_with(".js")).unwrap();
    let script = get(&format!("/team/{}", script.trim_start_matches("./"))).await;
    assert_eq!(
        (script.header("content-encoding"), script.header("content-type")),
        ("gzip", "text/javascript")
    );
    assert!(script.header("cache-control").contains("immutable"));
    assert_eq!(get("/team/api/openapi.json").await.header("content-encoding"), "gzip");
    let frame = get("/team/frame.html").await;
    assert!(frame.header("content-security-policy").starts_with("sandbox allow-scripts;"));
    let (missing, refused) = (get("/team/assets/gone.js").await, get("/team/api/v1/me").await);
    assert_eq!((missing.status, refused.status), (404, 401));

    for answer in [page, script, frame, missing, refused, get("/healthz").await] {
        for name in
            ["content-security-policy", "x-content-type-options", "x-frame-options", "referrer-policy"]
        {
            assert!(!answer.header(name).is_empty(), "{name} of {answer:?}");
        }
    }
}
