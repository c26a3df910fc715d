//! Skills from a scripted registry that answers as ClawHub's API describes.

use std::net::Ipv4Addr;

use stoa_plugins::sha256_hex;
use stoa_testkit::Site;

use super::*;

const HOST: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
const JSON: &str = "application/json";
const NOTES: &str = "/api/v1/skills/notes";
const DOWNLOAD: &str = "/api/v1/download";

/// It has one skill, `acme/notes`.
pub struct Registry(pub Site);

impl Registry {
    async fn of(admin: &Client) -> Self {
        let registry = Self(Site::start_at(HOST).await);
        admin.patch("/team/settings", json!({"skill_registry_url": registry.0.url("/")})).await.expect(200);
        registry.json(
            "/api/v1/skills",
            json!({"items": [{"slug": "notes", "summary": "Takes notes."}], "nextCursor": null}),
        );
        registry.publish("1.0.0", "clean", &[("SKILL.md", &skill("notes", "Takes notes.", "Write."))]);
        registry
    }

    fn json(&self, path: &str, answer: Value) {
        self.0.page(path, JSON, answer.to_string());
    }

    pub fn publish(&self, version: &str, verdict: &str, files: &[(&str, &str)]) {
        let skill = json!({"slug": "notes", "displayName": "Notes", "summary": "Takes notes."});
        self.json(
            NOTES,
            json!({"skill": skill, "latestVersion": {"version": version}, "owner": {"handle": "acme"}}),
        );
        let listed =
            files.iter().map(|(path, it)| json!({"path": path, "size": it.len(), "sha256": sha256_hex(it)}));
        let listed =
            json!({"skill": skill, "version": {"version": version, "files": Vec::from_iter(listed)}});
        self.json(&format!("{NOTES}/versions/{version}"), listed);
        self.json(&format!("{NOTES}/scan"), json!({"security": {"status": verdict, "hasScanResult": true}}));
        self.0.page(&format!("{NOTES}/file"), "text/markdown", files[0].1.to_owned());
        self.offer(&[files, &[("_meta.json", "{}"), ("unlisted.sh", "echo unlisted")]].concat());
    }

    fn offer(&self, files: &[(&str, &str)]) {
        self.0.page(DOWNLOAD, "application/zip", zip_of(files));
    }
}

pub async fn stack_with_a_registry() -> (Stack, Registry) {
    let stack = stack().env("STOA_ALLOW_PRIVATE", HOST).start().await;
    let registry = Registry::of(&stack.admin().await).await;
    (stack, registry)
}

fn install(person: &Client) -> Change {
    Change::new(person, "POST /skills/install", json!({"slug": "notes"}).to_string())
}

#[tokio::test]
async fn a_skill_is_read_installed_pinned_and_updated_with_a_warning_of_local_edits() {
    let (stack, registry) = stack_with_a_registry().await;
    let ann = stack.member("ann").await;
    let listing = ann.get("/registry/skills/notes").await.expect(200);
    assert_eq!(
        (&listing["verdict"], &listing["url"]),
        (&json!("clean"), &json!(registry.0.url("/acme/notes")))
    );
    assert_has(&field(&listing, "content"), "Write.");

    let plan = install(&ann).checked(&stack).await;

    assert_eq!(each(plan["file_ops"].as_array().unwrap(), "path"), ["skills/notes/SKILL.md"]);
    let download = registry.0.visits().pop().unwrap().uri;
    assert_eq!(download, "/api/v1/download?slug=notes&ownerHandle=acme&version=1.0.0");
    let installed = items(&ann, "/skills").await.remove(0);
    let origin = json!({"kind": "registry", "source": registry.0.url(""), "owner": "acme", "slug": "notes", "version": "1.0.0"});
    assert_eq!((&installed["origin"], items(&ann, "/skills/updates").await), (&origin, Vec::new()));

    let route = format!("/skills/{}", field(&installed, "id"));
    registry.publish("1.1.0", "clean", &[("SKILL.md", &skill("notes", "Takes notes.", "Write more."))]);
    let update = Change::new(&ann, &format!("POST {route}/update"), "{}");
    let plan = update.preview().await;
    assert_has(&field(&plan["file_ops"][0], "diff"), "-Write.\n+Write more.");
    assert_eq!(plan["needs_confirmation"], false);
    ann.patch(&route, json!({"content": skill("notes", "Takes notes.", "My way.")})).await.expect(200);
    let available = items(&ann, "/skills/updates").await.remove(0);
    assert_eq!(
        (&available["latest_version"], &available["has_local_edits"]),
        (&json!("1.1.0"), &json!(true))
    );
    assert_has(
        &update.refused(&stack, 409, "confirmation_needed").await,
        "edited here, and that would be lost: SKILL.md",
    );
    update.checked(&stack).await;
    assert_has(&Chat::of(&ann).await.call("skill_view", json!({"name": "notes"})).await, "Write more.");

    registry.publish("1.1.0", "malicious", &[("SKILL.md", "")]);
    assert_has(&field(&items(&ann, "/skills/updates").await[0], "error"), "malicious");
}

#[tokio::test]
async fn what_is_malicious_tampered_with_or_incomplete_is_refused_and_what_is_suspicious_is_asked_about() {
    let (stack, registry) = stack_with_a_registry().await;
    let (install, text) = (install(&stack.member("ann").await), skill("notes", "Takes notes.", "Write."));
    let files = [("SKILL.md", text.as_str()), ("scripts/a.sh", "echo a")];
    for (verdict, status, code) in [
        ("malicious", 403, "skill_blocked"),
        ("pending", 409, "scan_pending"),
        ("suspicious", 409, "confirmation_needed"),
    ] {
        registry.publish("2.0.0", verdict, &files);
        install.refused(&stack, status, code).await;
    }
    registry.offer(&[files[0], ("scripts/a.sh", "echo b")]);
    assert_has(&install.refused(&stack, 422, "cannot_install").await, "scripts/a.sh does not match");
    registry.offer(&files[..1]);
    assert_has(&install.refused(&stack, 422, "cannot_install").await, "lacks scripts/a.sh");
    registry.publish("2.0.0", "clean", &[files[0], ("../a.sh", "echo a")]);
    assert_has(&install.refused(&stack, 422, "cannot_install").await, "leads outside");

    registry.publish("2.0.0", "suspicious", &files);
    assert_has(&warnings(&install.checked(&stack).await), "suspicious");
}

#[tokio::test]
async fn each_refusal_of_the_registry_has_its_own_words() {
    let (stack, registry) = stack_with_a_registry().await;
    let (admin, install) = (stack.admin().await, install(&stack.member("ann").await));
    let matches =
        json!([{"ownerHandle": "acme", "slug": "notes"}, {"ownerHandle": "other", "slug": "notes"}]);
    let ambiguous = json!({"code": "AMBIGUOUS_SKILL_SLUG", "matches": matches}).to_string();
    for (theirs, body, status, code, words) in [
        (403, "Blocked", 403, "skill_blocked", "blocked or hidden"),
        (404, "Not found", 404, "not_found", "in the registry"),
        (409, &ambiguous, 409, "ambiguous_slug", "acme/notes, other/notes"),
        (409, "Ambiguous slug", 409, "ambiguous_slug", "Ambiguous slug"),
        (410, "Gone", 404, "skill_removed", "removed"),
        (423, "Pending", 409, "scan_pending", "still scanning"),
        (429, "Slow down", 429, "registry_busy", "in 7 seconds"),
        (500, "Oops", 502, "registry_failed", "answered 500"),
        (200, "<html>", 502, "registry_failed", "did not answer as ClawHub does"),
    ] {
        registry.0.answer(NOTES, theirs, &[("retry-after", "7")], body);
        assert_has(&field(&install.send(&[]).await.problem(status, code), "detail"), words);
    }
    registry.0.redirect(NOTES, NOTES);
    assert_has(&install.refused(&stack, 502, "registry_failed").await, "cannot be reached");
    admin.patch("/team/settings", json!({"skill_registry_url": null})).await.expect(200);
    install.refused(&stack, 404, "no_registry").await;
}

#[tokio::test]
async fn a_skill_on_github_is_installed_only_if_it_has_checksums() {
    let (stack, registry) = stack_with_a_registry().await;
    let (github, install) = (Site::start_at(HOST).await, install(&stack.member("ann").await));
    let text = skill("notes", "Takes notes.", "Write.");
    let repository = [("repo-1a2b/README.md", "Other."), ("repo-1a2b/skills/notes/SKILL.md", &text)];
    let archive = github.page("/archive.zip", "application/zip", zip_of(&repository));
    registry
        .json(DOWNLOAD, json!({"sourceRef": "public-github", "path": "skills/notes", "archiveUrl": archive}));

    assert_eq!(
        each(install.checked(&stack).await["file_ops"].as_array().unwrap(), "path"),
        ["skills/notes/SKILL.md"]
    );

    registry.json(&format!("{NOTES}/versions/1.0.0"), json!({"version": {"files": []}}));
    assert_has(&install.refused(&stack, 422, "cannot_install").await, "kept on GitHub");
}

#[tokio::test]
async fn browsing_pages_past_an_empty_page_and_searching_names_owners() {
    let (stack, registry) = stack_with_a_registry().await;
    let ann = stack.member("ann").await;
    let route = |cursor: &str| format!("/api/v1/skills?sort=name&limit=1{cursor}");
    registry.json(&route(""), json!({"items": [{"slug": "a"}], "nextCursor": "two&three"}));
    registry.json(&route("&cursor=two%26three"), json!({"items": [], "nextCursor": "four"}));
    registry.json(&route("&cursor=four"), json!({"items": [{"slug": "b"}], "nextCursor": null}));
    registry.json(
        "/api/v1/search",
        json!({"results": [{"slug": "notes", "ownerHandle": "acme", "version": "1.0.0"}]}),
    );

    let first = ann.get("/registry/skills?sort=name&limit=1").await.expect(200);
    let second = ann.get("/registry/skills?sort=name&limit=1&cursor=two%26three").await.expect(200);

    assert_eq!((&first["items"][0]["slug"], &first["next_cursor"]), (&json!("a"), &json!("two&three")));
    assert_eq!((&second["items"][0]["slug"], &second["next_cursor"]), (&json!("b"), &Value::Null));
    for _ in 0..2 {
        assert_eq!(each(&items(&ann, "/registry/skills?q=note%20taking").await, "owner"), ["acme"]);
    }
    assert_eq!(registry.0.visits().iter().filter(|visit| visit.uri.contains("q=note+taking")).count(), 1);
}
