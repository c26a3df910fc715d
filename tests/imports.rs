//! Importing conversations, again and again, and going on with them. The formats' rules are tested in `crates/import`.

use serde_json::{Value, json};
use stoa_testkit::{Hermes, eventually, field};

use crate::support::moving::*;
use crate::support::*;

fn counts(report: &Value) -> [u64; 4] {
    ["imported", "updated", "unchanged", "refused"].map(|name| report[name].as_u64().unwrap())
}

async fn texts(chat: &Chat) -> String {
    each(&chat.messages().await, "text").join(" ")
}

#[tokio::test]
async fn a_conversation_comes_whole_can_be_found_and_goes_on_after_an_unanswered_call() {
    for builder in [stack(), stack().anthropic()] {
        let (stack, (mut hermes, _folder)) = (builder.start().await, hermes());
        let (ann, bob, long) = (stack.member("ann").await, stack.member("bob").await, "x".repeat(100_000));
        hermes.session(
            "s",
            json!({"title": "Moths #field", "archived": 1, "output_tokens": 7, "profile_name": "research"}),
        );
        hermes
            .talk("s", &["Count the lepidoptera\0"])
            .call("s", "a:1", "terminal", json!({"command": "wc"}))
            .result("s", "a:1", &long);
        hermes.call("s", "a:2", "terminal", json!({"command": "touch ran"}));
        hermes.session("nightly", json!({"source": "cron"})).talk("nightly", &["Report"]);

        assert_eq!(counts(&import(&stack, &ann, &hermes.path, &["--dry-run"]).await), [2, 0, 0, 0]);
        assert!(all_sessions(&ann).await.is_empty() && items(&ann, "/profiles").await.len() == 1);
        let printed =
            stoa_as(&stack, &ann, &["session", "import", hermes.path.to_str().unwrap(), "--kind", "chat"])
                .await;
        assert_has(&printed.unwrap(), "stoa import --undo");

        let chat = imported_chat(&ann, "s").await;
        let (session, messages) = (chat.session().await, chat.messages().await);
        let facts = ["title", "tags", "archived", "unread", "created_at"].map(|name| session[name].clone());
        assert_eq!(json!(facts), json!(["Moths #field", ["field"], true, false, "2026-03-02T12:00:00Z"]));
        assert!(
            session["usage"]["output_tokens"] == 7
                && session["profile_id"] == items(&ann, "/profiles").await[1]["id"]
        );
        assert!(
            messages[0]["text"] == "Count the lepidoptera␀"
                && messages[2]["text"] == *long
                && messages[2]["tool"]["name"] == "terminal"
        );
        assert_eq!(
            (items(&ann, "/search?q=lepidoptera").await.len(), all_sessions(&ann).await.len()),
            (1, 1)
        );
        assert!(items(&bob, "/search?q=lepidoptera").await.is_empty());
        assert_eq!(counts(&import(&stack, &bob, &hermes.path, &[]).await), [2, 0, 0, 0]);

        chat.ask("Go on").await;
        assert_has(&bodies(&stack).pop().unwrap().to_string(), "No result was recorded for this call");
        assert_eq!(chat.read("ran").await, None);
    }
}

#[tokio::test]
async fn a_second_import_adds_only_what_has_grown_and_forks_what_was_continued() {
    let (stack, (mut hermes, folder)) = (stack().start().await, hermes());
    let ann = stack.member("ann").await;
    let export = folder.path().join("sessions.jsonl");
    let line = json!({"id": "s", "source": "cli", "title": "First", "messages": [{"role": "user", "content": "only in the export"}]});
    std::fs::write(&export, line.to_string()).unwrap();
    hermes.session("s", json!({"title": "First"})).talk("s", &["a", "b"]);
    let again = async |path| counts(&import(&stack, &ann, path, &[]).await);
    let database = hermes.path.clone();

    assert_eq!([again(&export).await, again(&database).await], [[1, 0, 0, 0], [0, 1, 0, 0]]);
    assert_eq!([again(&export).await, again(&database).await], [[0, 0, 1, 0], [0, 0, 1, 0]]);
    let chat = imported_chat(&ann, "s").await;
    let first_ids = each(&chat.messages().await, "id");
    hermes.talk("s", &["c"]).sql("UPDATE sessions SET title = 'Second'");
    assert_eq!((again(&database).await, texts(&chat).await), ([0, 1, 0, 0], "a b c".into()));
    assert!(
        each(&chat.messages().await, "id").starts_with(&first_ids)
            && chat.session().await["title"] == "Second"
    );

    ann.patch(&chat.path(""), json!({"title": "Mine"})).await.expect(200);
    hermes.sql("UPDATE messages SET content = 'C' WHERE content = 'c'; UPDATE sessions SET title = 'Third'");
    assert_eq!((again(&database).await, texts(&chat).await), ([0, 1, 0, 0], "a b C".into()));
    assert_eq!(chat.session().await["title"], "Mine");

    chat.ask("here").await;
    let continued = texts(&chat).await;
    assert_eq!(again(&database).await, [0, 0, 1, 0]);
    for text in ["d", "e"] {
        hermes.talk("s", &[text]);
        assert_eq!(again(&database).await, [0, 1, 0, 0]);
    }
    let [_, fork] = all_sessions(&ann).await.try_into().unwrap();
    assert_eq!(
        (each(&ann.messages(&field(&fork, "id")).await, "text").join(" "), texts(&chat).await),
        ("a b C d e".into(), continued)
    );
    assert!(fork["title"] == "Third (fork)" && fork["source_id"].is_null());

    let mut other = Hermes::create(&folder.path().join("other"));
    other.session("s", json!({"started_at": 2e9})).talk("s", &["another conversation"]);
    assert_has(
        &field(&import(&stack, &ann, &other.path, &[]).await["reasons"][0], "reason"),
        "has the same id",
    );
}

#[tokio::test]
async fn a_conversation_whose_beginning_hermes_has_pruned_is_still_the_same_and_a_renamed_one_outlasts_an_undo()
 {
    let (stack, (mut hermes, _folder)) = (stack().start().await, hermes());
    let ann = stack.member("ann").await;
    hermes.session("root", json!({"end_reason": "compression"})).talk("root", &["a", "b"]);
    hermes.session("next", json!({"parent_session_id": "root"})).talk("next", &["c", "d"]);
    let first = import(&stack, &ann, &hermes.path, &[]).await;

    hermes.sql("DELETE FROM sessions WHERE id = 'root'; UPDATE sessions SET parent_session_id = NULL");
    assert_eq!(counts(&import(&stack, &ann, &hermes.path, &[]).await), [0, 0, 1, 0]);
    hermes.talk("next", &["e"]);
    assert_eq!(counts(&import(&stack, &ann, &hermes.path, &[]).await), [0, 1, 0, 0]);
    let chat = imported_chat(&ann, "root").await;
    ann.patch(&chat.path(""), json!({"title": "Mine"})).await.expect(200);
    undo(&ann, &first).await;
    assert_eq!(texts(&chat).await, "a b c d e");
}

fn many(hermes: &mut Hermes, count: usize) {
    hermes.sql("BEGIN");
    (0..count)
        .for_each(|id| _ = hermes.session(&id.to_string(), json!({})).talk(&id.to_string(), &["a", "b"]));
    hermes.sql("COMMIT");
}

/// Keeps the conversation with this id from being stored, until it is rolled back.
async fn obstacle(database: &sqlx::PgPool, owner: &str, source_id: &str) -> sqlx::PgTransaction<'static> {
    let mut obstacle = database.begin().await.unwrap();
    let lock =
        sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended($1, uuid_hash_extended($2::uuid, 0)))");
    lock.bind(source_id).bind(owner).execute(&mut *obstacle).await.unwrap();
    obstacle
}

async fn count(database: &sqlx::PgPool, from: &str) -> i64 {
    sqlx::query_scalar(sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {from}")))
        .fetch_one(database)
        .await
        .unwrap()
}

async fn halfway(database: &sqlx::PgPool) {
    let is_stuck = || async {
        (count(database, "pg_locks WHERE NOT granted").await > 0 && count(database, "sessions").await > 0)
            .then_some(())
    };
    eventually("a part of the import", is_stuck).await;
}

#[tokio::test]
async fn an_interrupted_import_is_finished_by_running_it_again() {
    let (stack, (mut hermes, _folder)) = (stack().no_worker().start().await, hermes());
    let (ann, database) = (stack.member("ann").await, stack.database().await);
    many(&mut hermes, 220);
    let obstacle = obstacle(&database, &ann.id, "210").await;
    let mut command = command_of(&stack, &ann).arg("import").arg(&hermes.path).spawn().unwrap();
    halfway(&database).await;
    command.kill().await.unwrap();
    sqlx::query("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
        .execute(&database)
        .await
        .unwrap();
    obstacle.rollback().await.unwrap();

    assert_eq!(counts(&import(&stack, &ann, &hermes.path, &[]).await), [20, 0, 200, 0]);
    assert_eq!(count(&database, "messages").await, 440);
}

#[tokio::test]
async fn a_worker_reads_an_upload_with_its_log_and_another_takes_over() {
    let (stack, (mut hermes, folder)) = (stack_with_short_leases().start().await, hermes());
    let (ann, database, first) = (stack.member("ann").await, stack.database().await, stack.worker().await);
    many(&mut hermes, 220);
    let route = upload(
        &ann,
        json!({"name": "state.db", "dry_run": true}),
        &[&hermes.path, &folder.path().join("state.db-wal")],
    )
    .await;
    ann.post(&format!("{route}/start"), json!({})).await.expect(202);
    assert_eq!(
        (counts(&ended(&ann, &route).await["counts"][0]), count(&database, "sessions").await),
        ([220, 0, 0, 0], 0)
    );

    let obstacle = obstacle(&database, &ann.id, "210").await;
    ann.post(&format!("{route}/start"), json!({"dry_run": false})).await.expect(202);
    halfway(&database).await;
    let progress = ann.get(&route).await.expect(200);
    assert!(
        progress["status"] == "running" && progress["done"].as_u64() >= Some(200) && progress["total"] == 220,
        "{progress}"
    );
    first.kill();
    obstacle.rollback().await.unwrap();
    stack.worker().await;

    assert_eq!(
        (counts(&ended(&ann, &route).await["counts"][0]), count(&database, "messages").await),
        ([220, 0, 0, 0], 440)
    );
    eventually("the upload to go", || async {
        std::fs::read_dir(stack.data_dir().join("imports")).unwrap().next().is_none().then_some(())
    })
    .await;
    ann.post(&format!("{route}/start"), json!({})).await.expect(409);

    let letter = folder.path().join("letter.txt");
    std::fs::write(&letter, "Dear Hermes").unwrap();
    let route = upload(&ann, json!({"name": "letter"}), &[&letter]).await;
    ann.post(&format!("{route}/start"), json!({})).await.expect(202);
    assert!(field(&ended(&ann, &route).await, "error").starts_with("letter.txt is not Hermes'"));
    assert_has(
        &stoa_as(&stack, &ann, &["import", letter.to_str().unwrap()]).await.unwrap_err(),
        "is not Hermes'",
    );
    assert_eq!(items(&ann, "/imports").await.len(), 2);
}

#[tokio::test]
async fn tasks_land_on_a_projects_board_before_their_conversations_or_after() {
    let (stack, (mut hermes, folder)) = (stack().start().await, hermes());
    let (ann, viewer) = (stack.member("ann").await, stack.member("vic").await);
    let project_id = project(&ann, &[(&viewer, "viewer")]).await;
    let board = rusqlite::Connection::open(folder.path().join("minions.db")).unwrap();
    let tasks = "CREATE TABLE tasks (id, title, description, status, agent_model, created_at, updated_at);
                 INSERT INTO tasks VALUES ('1', 'One', 'Do one', 'in_review', NULL, 1, 2), ('2', 'Two', 'Do two', 'in_progress', NULL, 1, 2)";
    board.execute_batch(tasks).unwrap();
    let bring = async |name| import(&stack, &ann, &folder.path().join(name), &["--project", "shared"]).await;
    let cards = async || {
        let tasks = items(&viewer, &format!("/tasks?project_id={project_id}")).await;
        Vec::from_iter(tasks.iter().map(|it| format!("{} {}", field(it, "title"), field(it, "status"))))
    };
    hermes.session("1", json!({"title": "Theirs"})).talk("1", &["Do one", "Did one"]);
    bring("state.db").await;

    let report = bring("minions.db").await;
    assert_eq!(
        (counts(&report), cards().await),
        ([2, 0, 0, 0], vec!["Two in_progress".into(), "One in_review".into()])
    );
    hermes.session("2", json!({})).talk("2", &["Do two, please", "Did two"]);
    bring("state.db").await;
    assert_eq!(texts(&imported_chat(&viewer, "2").await).await, "Do two, please Did two");
    board.execute_batch("UPDATE tasks SET status = 'in_review'").unwrap();
    assert_eq!((counts(&bring("minions.db").await), cards().await.len()), ([0, 1, 1, 0], 2));

    undo(&ann, &report).await;
    assert_eq!((cards().await.len(), all_sessions(&ann).await.len()), (0, 2));
    let refused =
        stoa_as(&stack, &viewer, &["import", hermes.path.to_str().unwrap(), "--project", "shared"]).await;
    assert_has(&refused.unwrap_err(), "does not allow");
}
