//! Passwords, tokens, keys and limits.

use serde_json::{Value, json};
use stoa_testkit::{ADMIN_EMAIL, ADMIN_PASSWORD, Answer, Client, Method, ScriptedModel, field};

use crate::support::*;

async fn log_in(client: &Client, email: &str, password: &str, forwarded_for: &str) -> Answer {
    let request = client.request(Method::POST, "/api/v1/auth/login").header("x-forwarded-for", forwarded_for);
    Answer::of(request.json(&json!({"email": email, "password": password}))).await
}

async fn refresh(client: &Client, tokens: &Value) -> Answer {
    client.post("/auth/refresh", json!({"refresh_token": tokens["refresh_token"]})).await
}

#[tokio::test]
async fn an_address_is_the_same_however_it_is_typed() {
    let stack = stack().no_worker().start().await;
    let (admin, nobody) = (stack.admin().await, stack.anonymous());
    let user = |email: &str, password: &str| json!({"email": email, "name": " Ann\n", "password": password, "role": "member"});

    let created = admin.post("/users", user(" Ann@Example.com ", "pässword 1")).await.expect(201);
    assert_eq!((&created["email"], &created["name"]), (&json!("ann@example.com"), &json!("Ann")));
    admin.post("/users", user("ANN@example.com", "password 2")).await.problem(409, "email_taken");
    assert_eq!(
        admin.post("/users", user("ann", "password 2")).await.problem(422, "invalid_field")["field"],
        "email"
    );
    assert_eq!(
        admin.post("/users", user("a@b", "short")).await.problem(422, "invalid_field")["field"],
        "password"
    );

    let ann = nobody.sign_in("ANN@example.com ", "pässword 1").await;
    assert_eq!(ann.get("/me").await.expect(200), created);
    let wrong_password =
        log_in(&nobody, "ann@example.com", "password 1", "").await.problem(401, "wrong_credentials");
    assert_eq!(log_in(&nobody, "who@example.com", "password 1", "").await.expect(401), wrong_password);
}

#[tokio::test]
async fn a_reused_refresh_token_ends_its_family_after_the_grace() {
    let stack = stack().no_worker().start().await;
    let (nobody, other_device) = (stack.anonymous(), stack.admin().await);
    let first = log_in(&nobody, ADMIN_EMAIL, ADMIN_PASSWORD, "").await.expect(200);

    let (one_tab, another) = tokio::join!(refresh(&nobody, &first), refresh(&nobody, &first));
    assert_ne!(one_tab.expect(200)["refresh_token"], first["refresh_token"]);
    let latest = refresh(&nobody, &another.expect(200)).await.expect(200);
    let signed_in = nobody.with_token(&field(&latest, "access_token"));
    signed_in.get("/me").await.expect(200);

    let age = sqlx::query("UPDATE refresh_tokens SET used_at = used_at - interval '31 seconds'");
    age.execute(&stack.database().await).await.unwrap();
    refresh(&nobody, &first).await.problem(401, "invalid_token");

    refresh(&nobody, &latest).await.problem(401, "invalid_token");
    signed_in.get("/me").await.problem(401, "invalid_token");
    other_device.get("/me").await.expect(200);
}

#[tokio::test]
async fn signing_out_and_revoking_take_effect_at_once_on_every_api() {
    let stack = stack().no_worker().start().await;
    let elsewhere = stack.anonymous().via(&stack.api().await);
    let tokens = log_in(&stack.anonymous(), ADMIN_EMAIL, ADMIN_PASSWORD, "").await.expect(200);
    let here = stack.anonymous().with_token(&field(&tokens, "access_token"));
    let key = here.post("/api-keys", json!({"name": "CI"})).await.expect(201);
    let by_key = elsewhere.with_token(&field(&key, "key"));

    here.post("/auth/logout", json!({})).await.expect(204);
    elsewhere.with_token(here.token()).get("/me").await.problem(401, "invalid_token");
    refresh(&elsewhere, &tokens).await.problem(401, "invalid_token");

    let listed = items(&by_key, "/api-keys").await.remove(0);
    assert!(listed.get("key").is_none() && listed["last_used_at"].is_string());
    by_key.delete(&format!("/api-keys/{}", field(&key, "id"))).await.expect(204);
    by_key.get("/me").await.problem(401, "invalid_token");
}

#[tokio::test]
async fn no_secret_is_stored_or_logged_as_it_is() {
    let stack = stack().env("STOA_LOG", "warn,stoa=trace").start().await;
    let tokens = log_in(&stack.anonymous(), ADMIN_EMAIL, ADMIN_PASSWORD, "").await.expect(200);
    let admin = stack.anonymous().with_token(&field(&tokens, "access_token"));
    let key = admin.new_api_key().await;
    Chat::of(&admin.with_token(&key)).await.shell("env").await;

    let dump = sqlx::query_scalar::<_, String>("SELECT schema_to_xml('public', true, false, '')::text");
    let stored = dump.fetch_one(&stack.database().await).await.unwrap();
    let everything = [stored.clone(), stack.up().logs(), admin.get("/providers").await.text()].concat();

    assert!(stored.contains("$argon2id$"));
    let settings = ["STOA_SECRET_KEY", "STOA_DATABASE_URL", "STOA_REDIS_URL"].map(|name| stack.setting(name));
    let given = [ADMIN_PASSWORD, ScriptedModel::KEY, &key, admin.token(), &field(&tokens, "refresh_token")];
    for secret in given.into_iter().chain(settings.iter().map(String::as_str)) {
        assert!(!everything.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn guesses_are_limited_across_apis_and_a_forwarded_address_counts_only_from_a_proxy() {
    let stack = stack().no_worker().start().await;
    let direct = [stack.anonymous(), stack.anonymous().via(&stack.api().await)];
    let proxied =
        stack.anonymous().via(&stack.api_with(&[("STOA_TRUSTED_PROXIES", "127.0.0.1, 10.0.0.0/8")]).await);
    let ann = stack.member("ann").await;
    for _ in 0..12 {
        log_in(&direct[0], &ann.email, &ann.password, "").await.expect(200);
    }

    let guesses = (0..16).map(|n| {
        let client = &direct[n % 2];
        async move { log_in(client, ADMIN_EMAIL, "a guess", &format!("192.0.2.{n}")).await.status }
    });
    let statuses = futures::future::join_all(guesses).await;
    assert_eq!(statuses.iter().filter(|status| **status == 401).count(), 10, "{statuses:?}");
    let refused = log_in(&direct[0], ADMIN_EMAIL, ADMIN_PASSWORD, "192.0.2.99").await;
    refused.problem(429, "too_many_attempts");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 0);
    log_in(&direct[0], &ann.email, &ann.password, "").await.expect(200);

    for n in 0..10 {
        log_in(&proxied, ADMIN_EMAIL, "a guess", &format!("192.0.2.{n}, 198.51.100.1, 10.1.1.1"))
            .await
            .expect(401);
    }
    log_in(&proxied, ADMIN_EMAIL, ADMIN_PASSWORD, "198.51.100.1").await.expect(429);
    log_in(&proxied, ADMIN_EMAIL, ADMIN_PASSWORD, "198.51.100.2").await.expect(200);
}

#[tokio::test]
async fn a_browser_holds_its_tokens_in_cookies_that_other_sites_cannot_use() {
    const OWN: &str = "https://stoa.example.com";
    let stack = stack().no_worker().env("STOA_PUBLIC_URL", format!("{OWN}/team")).start().await;
    let post = async |path: &str, origin: Option<&str>, cookies: &str, body: Value| {
        let request =
            stack.anonymous().request(Method::POST, &format!("/team/api/v1{path}")).header("cookie", cookies);
        Answer::of(origin.into_iter().fold(request, |request, it| request.header("origin", it)).json(&body))
            .await
    };
    let set_cookies = |answer: &Answer| -> Vec<String> {
        answer
            .headers
            .get_all("set-cookie")
            .iter()
            .map(|cookie| cookie.to_str().unwrap().to_owned())
            .collect()
    };
    let credentials = json!({"email": ADMIN_EMAIL, "password": ADMIN_PASSWORD, "cookies": true});
    post("/auth/login", Some("https://other.example.com"), "", credentials.clone())
        .await
        .problem(403, "wrong_origin");

    let login = post("/auth/login", Some(OWN), "", credentials).await;
    assert!(login.expect(200)["access_token"].is_null() && login.json()["refresh_token"].is_null());
    let set = set_cookies(&login);
    assert_eq!(set.len(), 2);
    for attribute in ["HttpOnly", "Secure", "SameSite=Lax", "Path=/team/"] {
        assert!(set.iter().all(|cookie| cookie.contains(attribute)), "{set:?}");
    }
    let cookies = set.iter().map(|cookie| cookie.split(';').next().unwrap()).collect::<Vec<_>>().join("; ");

    for path in ["/sessions", "/auth/refresh", "/auth/logout"] {
        for origin in [None, Some("null"), Some("https://other.example.com"), Some("http://stoa.example.com")]
        {
            post(path, origin, &cookies, json!({})).await.problem(403, "wrong_origin");
        }
    }
    post("/sessions", Some(OWN), &cookies, json!({})).await.expect(201);
    assert_eq!(set_cookies(&post("/auth/refresh", Some(OWN), &cookies, json!({})).await).len(), 2);
    let logout = post("/auth/logout", Some(OWN), &cookies, json!({})).await;
    assert_eq!(set_cookies(&logout).iter().filter(|cookie| cookie.contains("Max-Age=0")).count(), 2);
    post("/sessions", Some(OWN), &cookies, json!({})).await.problem(401, "invalid_token");
}

#[tokio::test]
async fn without_an_admin_a_link_is_printed_that_works_once() {
    let stack = stack().no_worker().no_admin().start().await;
    let line = stack.up().wait_for_log(&format!("{}/setup", stack.url())).await;
    let token = line.split("token=").nth(1).unwrap().split([' ', '"']).next().unwrap();
    let nobody = stack.anonymous();
    let setup = |token: &str, email: &str| {
        nobody
            .post("/setup", json!({"token": token, "email": email, "name": "Ann", "password": "a password"}))
    };

    setup("guessed", "ann@example.com").await.problem(403, "wrong_link");
    let (one, other) = tokio::join!(setup(token, "ann@example.com"), setup(token, "bob@example.com"));

    let (won, lost) = if one.status == 201 { (one, other) } else { (other, one) };
    assert_eq!(won.expect(201)["role"], "admin");
    lost.problem(409, "already_set_up");
    nobody.sign_in(&field(&won.json(), "email"), "a password").await;
}
