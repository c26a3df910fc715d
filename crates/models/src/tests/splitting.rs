use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;
use stoa_core::models::Protocol::{Anthropic, Openai, Responses};

use super::anthropic_replies::interleaved;
use super::chat;
use super::mock::{Answer, Mock};

#[test]
fn where_a_body_is_split_makes_no_difference() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let chat_body = chat([
        json!({"content": "<think>ñ</th"}),
        json!({"content": "ink> 日本 🦀"}),
        json!({"tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{\"é\":1}"}}]}),
    ]);
    for (protocol, body) in [(Openai, chat_body), (Anthropic, interleaved())] {
        let mock = runtime.block_on(Mock::start(protocol));
        let whole = runtime.block_on(mock.answer(Answer::ok(&*body))).unwrap();
        let config = ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
        let inputs =
            (prop::sample::select(vec!["\n", "\r\n", "\r"]), prop::collection::vec(any::<Index>(), 1..80));
        let outcome = TestRunner::new(config).run(&inputs, |(line_end, cuts)| {
            // An event of two lines shows a line end that is taken for two.
            let body = body.replace("data: {", "data: {\ndata: ").replace('\n', line_end).into_bytes();
            let mut cuts: Vec<_> =
                cuts.iter().map(|cut| cut.index(body.len())).chain([0, body.len()]).collect();
            cuts.sort_unstable();
            let pieces = cuts.windows(2).map(|ends| body[ends[0]..ends[1]].to_vec()).collect();
            let split = runtime.block_on(mock.answer(Answer { pieces, ..Answer::ok("") }));
            prop_assert_eq!(split.as_ref(), Ok(&whole));
            Ok(())
        });
        outcome.unwrap();
    }
}

#[tokio::test]
async fn a_mangled_stream_gives_an_error_or_a_reply_that_can_be_stored_and_sent_back() {
    let call = |index, arguments| json!({"tool_calls": [{"index": index, "id": "a", "function": {"name": "f", "arguments": arguments}}]});
    let chat_body =
        chat([json!({"content": "<think>a</think>b"}), call(0, "{\"a\":"), call(0, "1}"), call(1, "{}")]);
    for (protocol, body) in
        [(Openai, chat_body), (Anthropic, interleaved()), (Responses, super::responses::stream())]
    {
        let (mock, mut replies) = (Mock::start(protocol).await, 0);
        for body in stoa_testkit::mangled(&[body], 300) {
            let Ok(reply) = mock.answer(Answer::ok(&*body)).await else { continue };
            let ids = BTreeSet::from_iter(reply.tool_calls.iter().map(|call| &call.id));
            assert!(ids.len() == reply.tool_calls.len() && !ids.contains(&String::new()), "{body}");
            assert!(!reply.text.contains('\0') && !reply.reasoning.contains('\0'), "{body}");
            mock.request_for(&[vec![super::user("Go")], super::stored(reply)].concat()).await;
            replies += 1;
        }
        assert!(replies > 0);
    }
}
