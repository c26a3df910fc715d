//! Skills from files, and to files.

use stoa_testkit::field;

use super::*;

fn import(person: &Client, files: &[(&str, &str)]) -> Change {
    Change::new(person, "POST /skills/import?name=mine.zip", zip_of(files))
}

#[tokio::test]
async fn a_zip_from_a_mac_is_imported_updated_exported_and_deleted_as_planned() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let (release, triage) = (skill("release", "Ships.", "Tag it."), skill("triage", "Sorts.", "Read it."));
    let files = [
        ("__MACOSX/mine/release/._SKILL.md", "junk"),
        ("mine/.DS_Store", "junk"),
        ("mine/release/SKILL.md", &format!("\u{feff}{}", release.replace('\n', "\r\n"))),
        ("mine/release/scripts/cut.sh", "#!/bin/sh\necho cut\n"),
        ("mine/deep/triage/skill.md", &triage),
        ("mine/bare/SKILL.md", "No front matter."),
    ];

    let plan = import(&ann, &files).checked(&stack).await;

    let paths = ["skills/triage/SKILL.md", "skills/release/SKILL.md", "skills/release/scripts/cut.sh"];
    assert_eq!(each(plan["file_ops"].as_array().unwrap(), "path"), paths);
    assert_has(&warnings(&plan), "mine/bare/ is left out");
    assert_eq!(Chat::of(&ann).await.shell("$SKILLS/release/scripts/cut.sh").await, "cut\n");
    assert_eq!(import(&ann, &files).checked(&stack).await["file_ops"], json!([]));

    let skills = items(&ann, "/skills").await;
    let route = format!("/skills/{}", field(skills.iter().find(|it| it["name"] == "release").unwrap(), "id"));
    let exported = ann.request(Method::GET, &format!("/api/v1{route}/archive")).send().await.unwrap();
    let copy = Change::new(&bob, "POST /skills/import", exported.bytes().await.unwrap()).preview().await;
    assert_eq!(copy["file_ops"].as_array().unwrap()[..], plan["file_ops"].as_array().unwrap()[1..]);

    let namesake = Change::new(&ann, "POST /skills/import?name=bobs.md", skill("release", "Other.", "No."));
    assert_has(&namesake.refused(&stack, 409, "confirmation_needed").await, "another skill called release");

    let smaller = import(&ann, &[("SKILL.md", &release)]).checked(&stack).await;
    assert_eq!(
        (&smaller["file_ops"][0]["op"], &smaller["has_breaking_changes"]),
        (&json!("delete"), &json!(true))
    );
    assert_eq!(
        Change::new(&ann, &format!("DELETE {route}"), "").checked(&stack).await["has_breaking_changes"],
        true
    );
    ann.get(&route).await.expect(404);
}

#[tokio::test]
async fn escapes_links_and_bombs_are_refused_with_nothing_left_behind() {
    let stack = stack().start().await;
    let (ann, text) = (stack.member("ann").await, skill("release", "Ships.", "Tag it."));
    for (path, content, reason) in [
        ("../out", "x", "leads outside"),
        ("a\\..\\..\\out", "x", "leads outside"),
        ("/tmp/out", "x", "leads outside"),
        ("notes", "-> ../notes", "notes is a link"),
        ("zeros", &"0".repeat(10_000_001), "larger than 10 MB"),
    ] {
        let change = import(&ann, &[("SKILL.md", &text), (path, content)]);
        assert_has(&change.refused(&stack, 422, "cannot_install").await, reason);
    }
    assert_has(
        &import(&ann, &[("README.md", &text)]).refused(&stack, 422, "cannot_install").await,
        "no SKILL.md",
    );
    let not_a_zip = Change::new(&ann, "POST /skills/import", "words");
    assert_has(&not_a_zip.refused(&stack, 422, "cannot_install").await, "as a zip");
}

#[tokio::test]
async fn a_stale_plan_is_refused_and_a_killed_import_leaves_the_old_skills_whole() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let both = |body| {
        import(&ann, &[("a/SKILL.md", &skill("a", "One.", body)), ("b/SKILL.md", &skill("b", "Two.", body))])
    };
    both("Old.").checked(&stack).await;

    kill_in_mid_install(&stack, &both("New."), "SELECT FROM skills WHERE name = 'b' FOR UPDATE").await;

    let (seen, id) = (both("New.").preview().await, field(&items(&ann, "/skills").await[0], "id"));
    both("Other.").send(&[("plan_id", &field(&seen, "id"))]).await.problem(409, "stale_plan");
    ann.patch(&format!("/skills/{id}"), json!({"content": skill("a", "One.", "Mine.")})).await.expect(200);
    both("New.").send(&[("plan_id", &field(&seen, "id"))]).await.problem(409, "stale_plan");
    assert_has(&both("New.").refused(&stack, 409, "confirmation_needed").await, "a has been edited here");
    both("New.").checked(&stack).await;
}
