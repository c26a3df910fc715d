use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;
use stoa_core::models::Protocol::{Anthropic, Openai};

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
