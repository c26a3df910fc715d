//! What a turn asks of Postgres. One more statement on every turn should be a decision, not an accident.

use std::time::Duration;

use serde_json::{Value, json};
use stoa_testkit::{Script, Stack, eventually, field};

use crate::support::*;

/// A chat with this many messages, of which the twentieth from the end is a summary.
async fn chat_of(stack: &Stack, messages: i32) -> Chat {
    let chat = Chat::of(&stack.admin().await).await;
    let fill = "INSERT INTO messages (id, session_id, number, role, text, tool_calls, attachments, summary, created_at)
                SELECT gen_random_uuid(), $1::uuid, n, (ARRAY ['assistant', 'user'])[n % 2 + 1], 'Text', '[]', '[]', n = $2 - 19, now()
                FROM generate_series(1, $2) n";
    sqlx::query(fill).bind(&chat.id).bind(messages).execute(&stack.database().await).await.unwrap();
    chat
}

/// The statements of the request, those of the run, and the rows that both read.
async fn cost(stack: &Stack, chat: &Chat, script: &Script) -> [u64; 3] {
    let sent = chat.person.post(&chat.path("/messages"), json!({"text": script.to_string()})).await;
    let ids = [sent.header("x-request-id").to_owned(), field(&sent.expect(202), "run_id")];
    let lines_of = |id: &str| -> Vec<Value> {
        stack
            .up()
            .logs()
            .lines()
            .filter(|line| line.contains(id))
            .filter_map(|line| line.parse().ok())
            .collect()
    };
    let has_ended = || async { lines_of(&ids[1]).into_iter().find(|line| line["message"] == "run ended") };
    assert_eq!(eventually("the run's end", has_ended).await["status"], "succeeded");
    let [request, run] = ids.map(|id| {
        let statements = lines_of(&id).into_iter().filter(|line| line["target"] == "sqlx::query");
        // A new connection looks up the types that it has not met.
        let own = statements.filter(|line| !line.to_string().contains("pg_catalog"));
        Vec::from_iter(own.map(|line| line["rows_returned"].as_u64().unwrap()))
    });
    [request.len() as u64, run.len() as u64, request.iter().chain(&run).sum()]
}

#[tokio::test]
async fn a_turn_takes_as_many_statements_and_rows_at_two_thousand_messages_as_at_twenty() {
    let stack = stack().env("STOA_LOG", "warn,stoa=info,sqlx::query=debug").start().await;
    let reading = Script::new().call("read_file", json!({"path": "notes"}));

    for (script, statements) in [(Script::new(), [4, 4]), (reading, [4, 6]), (terminal("true"), [4, 8])] {
        let short = cost(&stack, &chat_of(&stack, 20).await, &script).await;
        let long = cost(&stack, &chat_of(&stack, 2_000).await, &script).await;

        assert_eq!(short, long, "{script}");
        assert_eq!(short[..2], statements, "{script}");
    }
}

#[tokio::test]
async fn turns_that_come_one_by_one_share_a_connection_until_it_breaks() {
    let stack = stack().no_worker().start().await;
    let (chat, database) = (Chat::of(&stack.admin().await).await, stack.database().await);
    let note_backends = sqlx::query("ALTER TABLE jobs ADD backend integer DEFAULT pg_backend_pid()");
    note_backends.execute(&database).await.unwrap();
    let backends = async || -> Vec<i32> {
        sqlx::query_scalar("SELECT DISTINCT backend FROM jobs").fetch_all(&database).await.unwrap()
    };

    for _ in 0..5 {
        chat.send("Hello").await;
    }
    assert_eq!(backends().await.len(), 1);

    let cut = sqlx::query("SELECT pg_terminate_backend($1, 60000)").bind(backends().await[0]);
    cut.execute(&database).await.unwrap();
    // Unless the connection has rested long enough to be tried first, one request finds it broken.
    chat.person.post(&chat.path("/messages"), json!({"text": "Hello"})).await;
    chat.send("Hello").await;
    assert_eq!(backends().await.len(), 2);
}

#[tokio::test]
async fn callers_that_hang_up_on_a_slow_statement_open_no_more_connections() {
    let stack = stack().no_worker().env("STOA_DATABASE_CONNECTIONS", "9").start().await;
    let key = stack.admin().await.new_api_key().await;
    let (caller, database) = (stack.anonymous().with_token(&key), stack.database().await);
    let mut migrating = database.begin().await.unwrap();
    sqlx::query("LOCK api_keys").execute(&mut *migrating).await.unwrap();

    let hang_up = async || tokio::time::timeout(Duration::from_millis(100), caller.get("/me")).await.is_err();
    let waiting = async || -> i64 {
        let count = "SELECT count(*) FROM pg_locks WHERE relation = 'api_keys'::regclass AND NOT granted";
        sqlx::query_scalar(count).fetch_one(&database).await.unwrap()
    };
    eventually("all three to wait", || async { (hang_up().await && waiting().await >= 3).then_some(()) })
        .await;
    for _ in 0..5 {
        assert!(hang_up().await);
    }
    assert_eq!(waiting().await, 3);

    migrating.rollback().await.unwrap();
    caller.get("/me").await.expect(200);
}
