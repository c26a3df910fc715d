//! The operator's commands: doctor, backup and restore, and changing the key.

use std::path::Path;

use serde_json::{Value, json};
use stoa_testkit::{Script, ScriptedModel, eventually, field};

use crate::support::*;

const NEW_KEY: &str = "a new key that has thirty-two characters or more";

#[tokio::test]
async fn the_doctor_names_each_fault_and_its_remedy() {
    let stack = stack().start().await;
    let examine = async |changes: &[(&str, &str)]| {
        let settings = stack.settings();
        let env = Vec::from_iter(
            settings.iter().map(|(name, value)| (&**name, &**value)).chain(changes.iter().copied()),
        );
        let (is_sound, said) = operate(&stack, stack.data_dir(), &env, &["doctor", "--json"]).await;
        let findings: Vec<Value> =
            serde_json::from_value(said.parse::<Value>().unwrap()["items"].take()).unwrap();
        let faults = Vec::from_iter(findings.iter().filter(|it| it["verdict"] == "fault").cloned());
        assert!(is_sound == faults.is_empty() && faults.iter().all(|it| it["remedy"].is_string()), "{said}");
        (each(&findings, "subject"), each(&faults, "subject"))
    };

    let (subjects, faults) = examine(&[]).await;
    assert_eq!(
        (subjects.join(" "), faults),
        ("postgres key redis volume sandbox workers models".into(), vec![])
    );
    let wrong_password = |name| stack.setting(name).replace('@', "x@");
    let (postgres, redis) = (wrong_password("STOA_DATABASE_URL"), wrong_password("STOA_REDIS_URL"));
    let broken =
        [("STOA_DATABASE_URL", &*postgres), ("STOA_REDIS_URL", &redis), ("STOA_DATA_DIR", "/dev/null/data")];
    assert_eq!(examine(&broken).await.1, ["postgres", "redis", "volume"]);
    assert_eq!(examine(&[("STOA_SECRET_KEY", NEW_KEY)]).await.1, ["key"]);
    assert_eq!(examine(&[("STOA_LEASE_SECONDS", "soon")]).await.1, ["settings"]);
}

#[tokio::test]
async fn a_backup_restores_into_empty_stores_and_everything_opens() {
    let (old, folder) = (stack().start().await, tempfile::tempdir().unwrap());
    let ann = old.member("ann").await;
    let chat = Chat::of(&ann).await;
    ann.put(&format!("/workspaces/{}/secrets/TOKEN", chat.workspace), json!({"value": "eleven long"}))
        .await
        .expect(200);
    let long_name = "ü".repeat(120);
    chat.shell(&format!("mkdir -p a/{long_name} && echo 'echo ran' > a/{long_name}/x && chmod +x a/*/x && ln -s /etc/passwd link && mkfifo pipe")).await;
    let attachment = field(&chat.attach("notes.txt", "attached").await, "id");
    chat.ask("Remember the marzipan").await;
    let busy = Chat::of(&ann).await;
    let unfinished = busy.send(Script::new().hold_after(0)).await;
    old.model.wait_for_held(1).await;
    let (file, key, data_dir) =
        (folder.path().join("backup.tgz"), old.setting("STOA_SECRET_KEY"), folder.path().join("data"));
    let (is_made, said) = operate(&old, old.data_dir(), &[], &["backup", file.to_str().unwrap()]).await;
    assert!(is_made, "{said}");

    let (whole, cut) = (std::fs::read(&file).unwrap(), folder.path().join("cut.tgz"));
    std::fs::write(&cut, &whole[..whole.len() - 5]).unwrap();
    let restore = async |file: &Path, key| {
        operate(&old, &data_dir, &[("STOA_SECRET_KEY", key)], &["restore", file.to_str().unwrap()]).await
    };
    assert_has(&restore(&file, NEW_KEY).await.1, "is not the key");
    assert_has(&restore(&cut, &key).await.1, "cut short");
    let (is_restored, said) = restore(&file, &key).await;
    assert!(is_restored, "{said}");
    assert_has(&restore(&file, &key).await.1, "has tables already");

    // With no model of its own, so that it needs the old one's key from the database.
    let new = stack().no_model().env("STOA_DATA_DIR", data_dir.display()).start().await;
    let ann = new.anonymous().sign_in(&ann.email, &ann.password).await;
    let (before, chat) = (chat.messages().await, Chat { person: ann.clone(), ..chat });
    assert_eq!(chat.messages().await, before);
    assert_eq!(ann.get(&chat.path(&format!("/attachments/{attachment}"))).await.text(), "attached");
    assert!(!items(&ann, "/search?q=marzipan").await.is_empty());
    assert_has(&chat.shell("a/*/x; readlink link; echo ${#TOKEN}").await, "ran\n/etc/passwd\n11");
    assert_eq!(ann.wait_for_run(&unfinished).await["status"], "cancelled");
}

#[tokio::test]
async fn the_key_is_changed_while_stoa_runs_and_every_secret_opens_afterwards() {
    let stack = stack().no_worker().start().await;
    let (admin, old_key, database) =
        (stack.admin().await, stack.setting("STOA_SECRET_KEY"), stack.database().await);
    let chat = Chat::of(&admin).await;
    admin
        .put(&format!("/workspaces/{}/secrets/TOKEN", chat.workspace), json!({"value": "eleven long"}))
        .await
        .expect(200);
    created(&admin, "/me/webhooks", json!({"url": stack.url()})).await;
    let push_key = admin.get("/me/notifications").await.expect(200)["push_key"].take();
    let both = [("STOA_SECRET_KEY", NEW_KEY), ("STOA_SPARE_SECRET_KEY", &old_key)];
    admin.via(&stack.api_with(&both).await).get("/me").await.expect(200);

    let settings = stack.settings();
    let env = Vec::from_iter(settings.iter().map(|(name, value)| (&**name, &**value)).chain(both));
    assert_has(&operate(&stack, stack.data_dir(), &env, &["rotate-key"]).await.1, "secrets anew");
    assert_has(&operate(&stack, stack.data_dir(), &env, &["rotate-key"]).await.1, "Encrypted 0 ");
    assert_has(
        &operate(&stack, stack.data_dir(), &[], &["reset-password", &admin.email]).await.1,
        "is not the key",
    );

    let (api, _worker) = (stack.api_with(&both[..1]).await, stack.worker_with(&both[..1]).await);
    let admin = stack.anonymous().via(&api).sign_in(&admin.email, &admin.password).await;
    assert_eq!(admin.get("/me/notifications").await.expect(200)["push_key"], push_key);
    assert_has(&Chat { person: admin, ..chat }.shell("echo ${#TOKEN}").await, "11");
    assert_has(stack.model.requests()[0].headers["authorization"].to_str().unwrap(), ScriptedModel::KEY);

    let columns = "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE column_name LIKE 'sealed%'";
    let mut in_schema: Vec<String> = sqlx::query_scalar(columns).fetch_all(&database).await.unwrap();
    let mut rotated = stoa_store::upkeep::SEALED.map(|(table, column, _)| format!("{table}.{column}"));
    in_schema.sort();
    rotated.sort();
    assert_eq!(in_schema, rotated);
}

#[tokio::test]
async fn the_files_of_a_deleted_chat_leave_the_volume_even_if_its_deleter_died() {
    let stack = stack_with_short_leases().start().await;
    let admin = stack.admin().await;
    let (kept, deleted) = (Chat::of(&admin).await, Chat::of(&admin).await);
    let [kept_folder, folder] =
        [&kept, &deleted].map(|chat| stack.data_dir().join("sessions").join(&chat.id));
    for chat in [&kept, &deleted] {
        chat.attach("notes.txt", "private").await;
    }
    let database = stack.database().await;
    sqlx::query("DELETE FROM sessions WHERE id::text = $1")
        .bind(&deleted.id)
        .execute(&database)
        .await
        .unwrap();
    sqlx::query("UPDATE discarded_folders SET discarded_at = now() - interval '1 minute'")
        .execute(&database)
        .await
        .unwrap();
    assert!(folder.exists());

    let _worker = stack.worker().await;
    eventually("the folder to go", || async { (!folder.exists()).then_some(()) }).await;
    assert!(kept_folder.exists());
}
