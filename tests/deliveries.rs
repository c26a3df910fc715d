//! Mail, Web Push and webhooks, as other people's libraries receive them.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Script, Stack, StackBuilder, eventually, field, http_client};
use tokio::process::Child;

use crate::support::*;

const PUBLIC_URL: &str = "https://stoa.example.com/team/";
const HOSTILE: &str = "Done.\r\nBcc: eve@example.com\r\n\r\n.\r\n<!channel> <@U1> @here @Everyone & so on";

struct Receivers {
    url: String,
    _server: Child,
}

impl Receivers {
    async fn start() -> Self {
        let (url, _server) = start_server(&python(), &[&in_tests("python/receivers.py")]).await;
        Self { url, _server }
    }

    async fn stack(&self) -> StackBuilder {
        stack()
            .env("STOA_ALLOW_PRIVATE", "127.0.0.1")
            .env("STOA_DELIVERY_RETRY_SECONDS", 0.05)
            .env("STOA_PUBLIC_URL", PUBLIC_URL)
            .env("SSL_CERT_FILE", field(&self.state("").await, "roots"))
    }

    async fn state(&self, secret: &str) -> Value {
        Answer::of(http_client().get(&self.url).query(&[("secret", secret)])).await.json()
    }

    /// The `mails`, `pushes` or `hooks`, once there are that many.
    async fn received(&self, what: &str, count: usize) -> Vec<Value> {
        eventually(what, || async {
            self.state("").await[what].as_array().filter(|it| it.len() >= count).cloned()
        })
        .await
    }

    async fn set_up_mail(&self, stack: &Stack, password: &str) -> Value {
        let settings = json!({"host": "127.0.0.1", "port": self.state("").await["smtp_port"], "security": "starttls",
            "username": "stoa", "password": password, "from": "Our Stoa <stoa@example.com>"});
        stack.admin().await.put("/team/mail", settings).await.expect(200)
    }

    async fn webhook(&self, person: &Client, path: &str, format: &str) -> Value {
        person
            .post("/me/webhooks", json!({"url": format!("{}{path}", self.url), "format": format}))
            .await
            .expect(201)
    }
}

/// Their newest delivery, once it is as wanted.
async fn delivery_once(person: &Client, is_so: impl Fn(&Value) -> bool) -> Value {
    eventually("a delivery", || async {
        items(person, "/me/deliveries").await.into_iter().next().filter(&is_so)
    })
    .await
}

fn token_in(mail: &Value, page: &str) -> String {
    let text = field(mail, "text");
    text.split_once(&format!("{PUBLIC_URL}{page}/")).unwrap().1.trim().to_owned()
}

#[tokio::test]
async fn mail_arrives_once_the_server_takes_it_and_a_models_text_stays_in_the_body() {
    let receivers = Receivers::start().await;
    let stack = receivers.stack().await.start().await;
    let ann = stack.member("ann").await;
    assert!(!receivers.set_up_mail(&stack, "wrong password").await.to_string().contains("wrong password"));
    let new = json!({"action": "create", "name": "Grüße\rBcc: eve@example.com", "schedule": MUCH_LATER,
        "prompt": Script::new().say(HOSTILE).to_string()});
    Chat::of(&ann).await.call("cronjob", new).await;
    let schedule = Schedule { id: field(&items(&ann, "/schedules").await[0], "id"), person: ann.clone() };
    let firing = schedule.run().await;

    let refused = delivery_once(&ann, |it| it["error"].is_string()).await;
    assert_has(&field(&refused, "error"), "535");
    assert_eq!([&firing["status"], &schedule.firings().await[0]["delivery"]], ["succeeded", "pending"]);
    receivers.set_up_mail(&stack, "mail password").await;
    schedule.firing_once(|it| it["delivery"] == "delivered").await;

    let [mail] = <[_; 1]>::try_from(receivers.received("mails", 1).await).unwrap();
    assert_eq!((&mail["to"], &mail["headers"]["bcc"]), (&json!(["ann@example.com"]), &Value::Null));
    assert_eq!(mail["headers"]["subject"], "Grüße Bcc: eve@example.com");
    assert_eq!(mail["headers"]["mime-version"], "1.0");
    assert_eq!(mail["headers"]["from"], "Our Stoa <stoa@example.com>");
    assert_has(&field(&mail["headers"], "message-id"), &field(&refused, "id"));
    assert_has(&field(&mail, "text"), HOSTILE);
    assert_has(
        &field(&mail, "text"),
        &format!("{PUBLIC_URL}schedules/{}/runs/{}", schedule.id, field(&firing, "run_id")),
    );
}

#[tokio::test]
async fn invitations_and_password_resets_are_mailed() {
    let receivers = Receivers::start().await;
    let stack = receivers.stack().await.start().await;
    let (admin, anyone) = (stack.admin().await, stack.anonymous());
    let forgot = async |email: &str| anyone.post("/auth/forgot-password", json!({"email": email})).await;
    let invite = async |email: &str| admin.post("/invitations", json!({"email": email})).await.expect(201);
    forgot(&admin.email).await.problem(409, "no_mail");
    assert_eq!(invite("early@example.com").await["mailed"], false);
    receivers.set_up_mail(&stack, "mail password").await;

    assert_eq!(invite("ann@example.com").await["mailed"], true);
    let token = token_in(&receivers.received("mails", 1).await[0], "invite");
    anyone
        .post("/auth/join", json!({"token": token, "name": "Ann", "password": "the first one"}))
        .await
        .expect(200);
    forgot("stranger@example.com").await.expect(202);
    forgot(" Ann@Example.com").await.expect(202);
    let token = token_in(&receivers.received("mails", 2).await[1], "reset");
    anyone
        .post("/auth/password-reset", json!({"token": token, "password": "the second one"}))
        .await
        .expect(200);
    let ann = anyone.sign_in("ann@example.com", "the second one").await;
    let link = admin.post(&format!("/users/{}/password-reset", ann.id), json!({})).await.expect(201);
    assert_eq!(token_in(&receivers.received("mails", 3).await[2], "reset"), link["token"]);
    for status in [202, 202, 429] {
        forgot("stranger@example.com").await.expect(status);
    }

    invite("nobody@example.com").await;
    let letters = eventually("the last letter to fail", || async {
        let letters = admin.get("/team/mail").await.expect(200)["letters"].as_array()?.clone();
        letters.iter().all(|it| it["status"] != "pending").then_some(letters)
    })
    .await;
    assert_eq!(each(&letters, "status"), ["failed", "delivered", "delivered", "delivered"]);
    assert_has(&field(&letters[0], "error"), "No such user");
}

#[tokio::test]
async fn a_push_is_decrypted_by_its_browser_until_that_is_gone_or_signs_out() {
    let receivers = Receivers::start().await;
    let stack = receivers.stack().await.start().await;
    let (ann, keys) = (stack.member("ann").await, receivers.state("").await["keys"].clone());
    let subscribe = async |person: &Client, query: &str| {
        created(
            person,
            "/me/push-subscriptions",
            json!({"endpoint": format!("{}/push{query}", receivers.url), "keys": keys}),
        )
        .await
    };
    subscribe(&ann, "").await;
    let long = format!("Grüße {}", "\"😀".repeat(3_000));
    let schedule = Schedule::of(&ann, MUCH_LATER, Script::new().say(&long)).await;
    let firing = schedule.run().await;

    let push = receivers.received("pushes", 1).await.remove(0);
    assert_eq!(push["key"], ann.get("/me/notifications").await.expect(200)["push_key"]);
    assert_eq!([&push["payload"]["title"], &push["payload"]["kind"]], ["Report", "schedule_finished"]);
    assert!(
        long.starts_with(field(&push["payload"], "text").trim_end_matches('…'))
            && push["bytes"].as_u64() < Some(4_096)
    );
    assert_has(&field(&push["payload"], "path"), &field(&firing, "run_id"));

    let gone = subscribe(&ann, "?status=410&times=9").await;
    ann.post("/notifications/test", json!({"channel": "push", "target_id": gone})).await.expect(202);
    delivery_once(&ann, |it| it["status"] == "failed").await;
    assert_eq!(items(&ann, "/me/push-subscriptions").await.len(), 1);
    let elsewhere = ann.with_token(&ann.new_api_key().await);
    ann.post("/auth/logout", json!({})).await.expect(204);
    assert!(items(&elsewhere, "/me/push-subscriptions").await.is_empty());
}

#[tokio::test]
async fn a_webhook_that_fails_twice_arrives_signed_and_with_one_id_whatever_is_lost_meanwhile() {
    let receivers = Receivers::start().await;
    let stack = receivers.stack().await.no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let webhook = receivers.webhook(&ann, "/hook?status=500&times=2", "json").await;
    let schedule =
        Schedule::with(&ann, json!({"project_id": project(&ann, &[(&bob, "viewer")]).await})).await;
    let first = stack.worker_with(&[("STOA_DELIVERY_RETRY_SECONDS", "2")]).await;
    let firing = schedule.run().await;
    assert_has(&field(&delivery_once(&ann, |it| it["error"].is_string()).await, "error"), "500");
    first.kill();
    stack.wipe_redis().await;
    let _workers = [stack.worker().await, stack.worker().await];
    let delivery = schedule.firing_once(|it| it["delivery"] == "delivered").await["deliveries"][0].clone();

    let hooks = receivers.state(&field(&webhook, "secret")).await["hooks"].as_array().unwrap().clone();
    assert_eq!((hooks.len(), &delivery["attempts"]), (3, &json!(3)));
    for hook in &hooks {
        assert_eq!((&hook["headers"]["webhook-id"], &hook["is_signed"]), (&delivery["id"], &json!(true)));
        assert_eq!(hook["body"], hooks[0]["body"]);
    }
    let body: Value = field(&hooks[0], "body").parse().unwrap();
    assert_eq!((&body["body"], &body["session_id"]), (&firing["output"], &firing["session_id"]));
    assert_eq!(receivers.state("whsec_b3RoZXI=").await["hooks"][0]["is_signed"], false);
    assert_eq!(items(&bob, &schedule.path("/runs")).await[0]["deliveries"][0]["target"], Value::Null);
    assert!(!ann.get("/me/webhooks").await.text().contains("/hook"));
}

#[tokio::test]
async fn chat_services_get_their_own_form_in_which_nobody_is_mentioned() {
    let receivers = Receivers::start().await;
    let stack = receivers.stack().await.start().await;
    let ann = stack.member("ann").await;
    for format in ["discord", "ntfy", "slack"] {
        receivers.webhook(&ann, &format!("/{format}"), format).await;
    }
    let prompt = Script::new().say(&format!("{HOSTILE} {}", "é".repeat(5_000))).to_string();
    Schedule::with(&ann, json!({"name": "Grüße <!here>", "prompt": prompt})).await.run().await;
    let mut hooks = receivers.received("hooks", 3).await;
    hooks.sort_by_key(|hook| field(hook, "path"));
    let [discord, slack]: [Value; 2] = [0, 2].map(|place| field(&hooks[place], "body").parse().unwrap());

    assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
    assert!(field(&discord, "content").chars().count() <= 2_000);
    assert_has(
        &field(&slack, "text"),
        "&lt;!channel&gt; &lt;@U1&gt; @\u{200b}here @\u{200b}Everyone &amp; so on",
    );
    assert!(!field(&slack, "text").contains("<!") && !field(&discord, "content").contains("@here"));
    assert_eq!(hooks[1]["query"]["title"], json!(["Grüße <!here>"]));
    assert!(field(&hooks[1], "body").starts_with(HOSTILE) && field(&hooks[1], "body").len() < 4_096);
}

#[tokio::test]
async fn a_private_address_is_not_posted_to_and_the_run_is_none_the_worse() {
    let receivers = Receivers::start().await;
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    receivers.webhook(&ann, "/hook", "json").await;
    let schedule = Schedule::with(&ann, json!({})).await;
    schedule.run().await;
    let firing = schedule.firing_once(|it| it["delivery"] == "failed").await;

    assert_eq!(firing["status"], "succeeded");
    assert_has(&field(&firing["deliveries"][0], "error"), "STOA_ALLOW_PRIVATE");
    assert_eq!(receivers.state("").await["hooks"], json!([]));
}
