use std::collections::HashSet;

use serde_json::{Value, json};
use stoa_core::models::Protocol::Openai;

use super::mock::{Answer, Mock};
use super::{assistant, calls, chat, chunk, finish, result, sse, stored, tool, user};
use crate::parse_arguments;

fn fragment(index: Option<i32>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}}]})
}

#[tokio::test]
async fn fragments_find_their_calls() {
    let mock = Mock::start(Openai).await;
    let (zero, one, two) = (Some(0), Some(1), Some(2));
    let (head, a_tail, b_tail, a, b) = (r#"{"n":"#, "1}", "2}", r#"{"n":1}"#, r#"{"n":2}"#);
    let cases = [
        (
            "alternating",
            vec![(one, "a", "f", head), (two, "b", "f", head), (one, "", "", a_tail), (two, "", "", b_tail)],
        ),
        (
            "by id",
            vec![
                (None, "a", "f", head),
                (None, "b", "f", head),
                (None, "a", "", a_tail),
                (None, "", "", b_tail),
            ],
        ),
        ("index reused", vec![(zero, "a", "f", a), (zero, "b", "f", head), (zero, "", "", b_tail)]),
        (
            "restated",
            vec![(zero, "a", "f", head), (zero, "a", "f", a_tail), (one, "b", "f", b), (one, "b", "f", "")],
        ),
        ("id reused", vec![(zero, "a", "f", a), (one, "a", "f", head), (one, "a", "f", b_tail)]),
        (
            "no ids",
            vec![(zero, "", "f", head), (zero, "", "f", a_tail), (zero, "", "f", b), (zero, "", "f", "")],
        ),
        (
            "no ids, name first",
            vec![(zero, "", "f", ""), (zero, "", "", a), (zero, "", "f", ""), (zero, "", "", b)],
        ),
        (
            "late name and id",
            vec![(zero, "", "", head), (zero, "a", "f", a_tail), (one, "b", "f", b), (two, "", "", "")],
        ),
    ];
    for (case, fragments) in cases {
        let deltas = fragments.into_iter().flat_map(|(index, id, name, arguments)| {
            [fragment(index, id, name, arguments), json!({"content": "."})]
        });
        let reply = mock.play(chat(deltas)).await.unwrap();
        assert_eq!(calls(&reply), [("f", a), ("f", b)], "{case}");
        assert_ne!(reply.tool_calls[0].id, reply.tool_calls[1].id, "{case}");
    }
}

#[tokio::test]
async fn arguments_may_be_an_object_or_end_in_half_a_character() {
    let mock = Mock::start(Openai).await;
    let reply = mock.play(chat([fragment(None, "a", "f", json!({"q": "\"x\""}))])).await.unwrap();
    assert_eq!(calls(&reply), [("f", r#"{"q":"\"x\""}"#)]);
    let halves = chat([fragment(None, "a", "f", r#"{"q":"HIGH"#), fragment(None, "", "", r#"LOW"}"#)]);
    let reply = mock.play(halves.replace("HIGH", r"\ud83e").replace("LOW", r"\udd80")).await.unwrap();
    assert_eq!(calls(&reply), [("f", r#"{"q":"🦀"}"#)]);
}

#[tokio::test]
async fn a_call_cut_by_the_limit_stays_broken() {
    let mock = Mock::start(Openai).await;
    for (sent, kept) in [(r#"{"q":"ha"#, r#"{"q":"ha"#), ("", "{")] {
        let reply = mock.play(sse([chunk(fragment(None, "a", "f", sent)), finish("length")])).await.unwrap();
        assert_eq!(calls(&reply), [("f", kept)]);
    }
}

#[tokio::test]
async fn ids_are_new_to_the_conversation() {
    let mock = Mock::start(Openai).await;
    let fragments =
        (0..).zip(["call_0", "", "call_1"]).map(|(index, id)| fragment(Some(index), id, "f", "{}"));
    mock.queue(Answer::ok(chat(fragments)));
    let history = [user("Go."), assistant("", &[("call_0", "f", "{}")]), result("call_0", "done")];
    let ids: Vec<_> = mock.ask(&history).await.unwrap().tool_calls.into_iter().map(|call| call.id).collect();
    assert!(
        ids[..2].iter().all(|id| id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric())),
        "{ids:?}"
    );
    assert_eq!((ids.iter().collect::<HashSet<_>>().len(), &*ids[2]), (3, "call_1"));
}

#[tokio::test]
async fn names_that_providers_refuse_are_mapped_there_and_back() {
    let mut mock = Mock::start(Openai).await;
    mock.tools = vec![tool("mail.send"), tool("mail/send")];
    let offered = mock.request_for(&[user("Go.")]).await["tools"][1]["function"]["name"].clone();
    assert!(offered.as_str().unwrap().starts_with("mail_send_"));
    let reply = mock.play(chat([fragment(None, "a", offered.as_str().unwrap(), "{}")])).await.unwrap();
    assert_eq!(calls(&reply), [("mail/send", "{}")]);
    assert_eq!(
        mock.request_for(&stored(reply)).await["messages"][0]["tool_calls"][0]["function"]["name"],
        offered
    );
}

#[test]
fn arguments_are_an_object_or_an_error() {
    assert!(parse_arguments(" ").unwrap().is_empty());
    assert_eq!(parse_arguments(r#"{"q":"\u0000\ud800"}"#).unwrap()["q"], "\0\u{fffd}");
    for broken in [r#"{"q":"#, "[]", "null", "{}{}"] {
        assert!(parse_arguments(broken).is_err(), "{broken}");
    }
}
