//! Single sign-on, against a real OpenID provider.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stoa_testkit::{ADMIN_EMAIL, ADMIN_PASSWORD, Answer, Client, Process, Stack, field, http_client};
use tokio::process::Child;

use crate::support::*;

struct Company {
    stack: Stack,
    admin: Client,
    /// Every callback is sent here, and not to the API that began the sign-in.
    replica: Process,
    issuer: String,
    _provider: Child,
}

#[derive(Default)]
struct Browser {
    cookies: BTreeMap<String, String>,
}

impl Browser {
    /// Returns where it is sent next.
    async fn open(&mut self, url: &str) -> String {
        let cookies: Vec<String> =
            self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let answer = Answer::of(http_client().get(url).header("cookie", cookies.join("; "))).await;
        for cookie in answer.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        assert_eq!(answer.status, 303, "{answer:?}");
        answer.header("location").to_owned()
    }
}

const PUBLIC: &str = "http://stoa.test/";

impl Company {
    async fn start() -> Self {
        let stack = stack().no_worker().env("STOA_PUBLIC_URL", PUBLIC).start().await;
        let admin = stack.admin().await;
        let callback = field(&admin.get("/team/sso").await.expect(200), "callback_url");
        let (issuer, provider) =
            start_server("node", &[&in_tests("node/identity-provider.mjs"), &callback]).await;
        Self { replica: stack.api().await, stack, admin, issuer, _provider: provider }
    }

    async fn configure(&self, mut settings: Value) -> Answer {
        (settings["issuer"], settings["client_id"], settings["label"]) =
            (json!(self.issuer), json!("stoa"), json!("Acme"));
        self.admin.put("/team/sso", json!({"settings": settings, "client_secret": "the-client-secret"})).await
    }

    /// Goes to the provider as this person, and returns the callback's address.
    async fn visit_provider(&self, browser: &mut Browser, claims: Value, next: &str) -> String {
        Answer::of(http_client().put(format!("{}/next", self.issuer)).json(&claims)).await.expect(200);
        let mut url = browser.open(&format!("{}/api/v1/auth/sso?next={next}", self.stack.url())).await;
        assert_has(&url, "code_challenge_method=S256");
        while !url.starts_with(PUBLIC) {
            url =
                browser.open(&if url.starts_with('/') { format!("{}{url}", self.issuer) } else { url }).await;
        }
        url.replace(PUBLIC, &format!("{}/", self.replica.url()))
    }

    /// Who they are in Stoa, or why they were refused.
    async fn sign_in(&self, claims: Value) -> Result<Value, String> {
        let mut browser = Browser::default();
        let callback = self.visit_provider(&mut browser, claims, "/board").await;
        match browser.open(&callback).await.strip_prefix("/login?sso_error=") {
            Some(refusal) => Err(refusal.to_owned()),
            None => Ok(self.admin.with_token(&browser.cookies["stoa_access"]).get("/me").await.expect(200)),
        }
    }
}

fn person(subject: &str, email: &str, is_verified: bool, groups: &[&str]) -> Value {
    json!({"sub": subject, "email": email, "email_verified": is_verified, "name": "Some One", "groups": groups})
}

#[tokio::test]
async fn domains_and_groups_admit_and_groups_set_the_role() {
    let company = Company::start().await;
    company.configure(json!({})).await.problem(422, "invalid_field");
    let settings =
        json!({"allowed_domains": ["@Acme.org"], "allowed_groups": ["contractors"], "admin_groups": ["ops"]});
    assert!(!company.configure(settings).await.expect(200).to_string().contains("the-client-secret"));

    let ann = company.sign_in(person("1", "Ann@acme.org", true, &[])).await.unwrap();
    assert_eq!([&ann["email"], &ann["name"], &ann["role"]], ["ann@acme.org", "Some One", "member"]);
    for (groups, role) in [(["ops"], "admin"), (["other"], "member")] {
        let again = company.sign_in(person("1", "renamed@acme.org", true, &groups)).await.unwrap();
        assert_eq!([&again["id"], &again["role"]], [&ann["id"], &json!(role)]);
    }
    company.sign_in(person("2", "bob@other.org", true, &["contractors"])).await.unwrap();

    company
        .admin
        .patch(&format!("/users/{}", field(&ann, "id")), json!({"disabled": true}))
        .await
        .expect(200);
    for (claims, refusal) in [
        (person("1", "ann@acme.org", true, &[]), "disabled"),
        (person("2", "bob@other.org", true, &[]), "not_admitted"),
        (person("3", "cy@acme.org", false, &[]), "unverified"),
        (json!({"sub": "4", "groups": ["ops"]}), "no_email"),
    ] {
        assert_eq!(company.sign_in(claims).await.unwrap_err(), refusal);
    }
}

#[tokio::test]
async fn an_account_is_linked_only_by_a_verified_address_and_then_passwords_can_be_turned_off() {
    let company = Company::start().await;
    let visitor = company.stack.anonymous();
    let log_in = || visitor.post("/auth/login", json!({"email": ADMIN_EMAIL, "password": ADMIN_PASSWORD}));
    let without_passwords = json!({"allowed_groups": ["staff"], "passwords_off": true});
    company.configure(without_passwords.clone()).await.problem(422, "invalid_field");
    company.configure(json!({"allowed_groups": ["staff"]})).await.expect(200);

    assert_eq!(company.sign_in(person("1", ADMIN_EMAIL, false, &["staff"])).await.unwrap_err(), "unverified");
    let linked = company.sign_in(person("2", ADMIN_EMAIL, true, &["staff"])).await.unwrap();
    assert_eq!([&linked["id"], &linked["role"]], [&json!(company.admin.id), &json!("admin")]);
    assert_eq!(
        company.sign_in(person("3", ADMIN_EMAIL, true, &["staff"])).await.unwrap_err(),
        "other_identity"
    );

    company.configure(without_passwords).await.expect(200);
    assert_eq!(
        visitor.via(&company.replica).get("/auth/methods").await.expect(200),
        json!({"passwords": false, "password_reset": false, "sso": "Acme"})
    );
    log_in().await.problem(403, "passwords_off");
    company.admin.delete("/team/sso").await.expect(204);
    log_in().await.expect(200);
}

#[tokio::test]
async fn a_callback_works_once_in_its_own_browser_and_leads_only_into_the_app() {
    let company = Company::start().await;
    company.configure(json!({"allowed_domains": ["acme.org"]})).await.expect(200);
    let ann = || person("1", "ann@acme.org", true, &[]);
    let (mut browser, mut another) = (Browser::default(), Browser::default());
    let callback = company.visit_provider(&mut browser, ann(), "/board%3Fowner=me").await;
    company.visit_provider(&mut another, ann(), "/").await;
    let mut replaying = Browser { cookies: browser.cookies.clone() };

    assert_eq!(another.open(&callback).await, "/login?sso_error=expired");
    assert_eq!(browser.open(&callback).await, "/board?owner=me");
    assert_eq!(replaying.open(&callback).await, "/login?sso_error=provider_failed");

    for next in ["//elsewhere.test", "/%5Celsewhere.test", "https://elsewhere.test"] {
        let mut browser = Browser::default();
        let callback = company.visit_provider(&mut browser, ann(), next).await;
        assert_eq!(browser.open(&callback).await, "/");
    }
}

#[tokio::test]
async fn an_address_that_someone_gave_themselves_captures_nobodys_sign_on() {
    let company = Company::start().await;
    company.configure(json!({"admin_groups": ["ops"]})).await.expect(200);
    let link = company.admin.post("/invitations", json!({})).await.expect(201);
    let joining = json!({"token": link["token"], "name": "New", "email": "ceo@acme.org", "password": "a long password"});
    let joined = company.stack.anonymous().post("/auth/join", joining).await.expect(200);
    let ceo = || person("1", "ceo@acme.org", true, &["ops"]);

    assert_eq!(company.sign_in(ceo()).await.unwrap_err(), "other_identity");

    let mut their_own =
        Browser { cookies: [("stoa_access".to_owned(), field(&joined, "access_token"))].into() };
    let callback = company.visit_provider(&mut their_own, ceo(), "/").await;
    assert_eq!(their_own.open(&callback).await, "/");
}
