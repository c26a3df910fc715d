use std::time::Duration;

use serde_json::json;
use stoa_core::models::Protocol::{Anthropic, Openai};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::timeout;

use super::mock::{Answer, Ending, Mock};
use super::{chat_text, chunk, claude_text, finish, sse, user};
use crate::{Client, ErrorKind};

const SHORT: Duration = Duration::from_millis(100);

#[tokio::test]
async fn base_urls_are_taken_as_people_write_them() {
    let mut mock = Mock::start(Openai).await;
    let origin = mock.endpoint.base_url.replace("/v1", "");
    for (protocol, path, expected) in [
        (Openai, "/v1/", "/v1/chat/completions"),
        (Openai, "/v1/chat/completions", "/v1/chat/completions"),
        (Openai, "/d?api-version=1", "/d/chat/completions?api-version=1"),
        (Anthropic, "", "/v1/messages"),
        (Anthropic, "/v1/", "/v1/messages"),
        (Anthropic, "/gateway/", "/gateway/v1/messages"),
    ] {
        (mock.endpoint.protocol, mock.endpoint.base_url) = (protocol, format!("{origin}{path}"));
        mock.request_for(&[user("Go.")]).await;
        assert_eq!(mock.sent().pop().unwrap().uri, expected);
    }
    mock.endpoint.base_url = "not a URL".into();
    assert_eq!(mock.ask(&[]).await.unwrap_err().kind, ErrorKind::Final);
}

#[tokio::test]
async fn connections_are_used_again() {
    let mock = Mock::start(Openai).await;
    for _ in 0..10 {
        mock.request_for(&[user("Go.")]).await;
    }
    // On a busy machine a request can start before the last connection is back in the pool.
    assert!(mock.sent().windows(2).any(|pair| pair[0].peer == pair[1].peer));
}

#[tokio::test]
async fn a_server_that_lingers_after_the_end_is_not_waited_for() {
    for (protocol, body) in [(Openai, chat_text(&["Hi"])), (Anthropic, claude_text("Hi"))] {
        let mock = Mock::start(protocol).await;
        let reply =
            timeout(Duration::from_secs(4), mock.answer(Answer::ok(body).ending(Ending::Never))).await;
        assert_eq!(reply.unwrap().unwrap().text, "Hi");
    }
}

#[tokio::test]
async fn a_reset_or_a_silence_fails_only_an_unfinished_reply() {
    let mut mock = Mock::start(Openai).await;
    let text = sse([chunk(json!({"content": "Hi"}))]);
    let finished = text.clone() + &sse([finish("stop")]);
    for (ending, idle_timeout, words) in
        [(Ending::Reset, SHORT * 600, "broke"), (Ending::Never, SHORT * 5, "timed out")]
    {
        mock.client = Client::new(idle_timeout).unwrap();
        let error = mock.answer(Answer::ok(&*text).ending(ending)).await.unwrap_err();
        assert_eq!((error.kind, error.message.contains(words)), (ErrorKind::Transient, true), "{error}");
        assert_eq!(mock.answer(Answer::ok(&*finished).ending(ending)).await.unwrap().text, "Hi");
    }
}

#[tokio::test]
async fn a_server_that_refuses_or_never_answers_is_named() {
    let mut mock = Mock::start(Openai).await;
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    mock.endpoint.base_url = format!("http://{address}");
    let error = mock.ask(&[]).await.unwrap_err();
    assert!(error.message.starts_with(&format!("could not reach {address}: Connection refused")), "{error}");
    assert_eq!(error.kind, ErrorKind::Transient);

    let _listener = socket.listen(1).unwrap();
    mock.client = Client::new(SHORT).unwrap();
    assert_eq!(
        mock.ask(&[]).await.unwrap_err().message,
        format!("timed out: {address} sent nothing for 100ms")
    );
}

#[tokio::test]
async fn dropping_the_future_closes_the_connection() {
    let mut mock = Mock::start(Openai).await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    mock.endpoint.base_url = format!("http://{}", listener.local_addr().unwrap());
    let receive = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.read_u8().await.unwrap();
        socket
    };
    let mut socket = tokio::select! {
        socket = receive => socket,
        outcome = mock.ask(&[]) => panic!("nothing was answered, yet {outcome:?}"),
    };
    timeout(Duration::from_secs(10), socket.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
}

#[tokio::test]
async fn an_endless_event_or_reply_is_given_up() {
    let mock = Mock::start(Openai).await;
    let megabyte = "x".repeat(1 << 20);
    let event = format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{megabyte}\"}}}}]}}\n\n");
    for piece in [megabyte, event] {
        let answer = Answer { pieces: vec![piece.into(); 33], ..Answer::ok("").ending(Ending::Never) };
        assert_eq!(mock.answer(answer).await.unwrap_err().message, "the model's reply is too large");
    }
}
