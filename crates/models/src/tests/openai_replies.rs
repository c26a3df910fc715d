use serde_json::json;
use stoa_core::models::Protocol::Openai;
use stoa_core::usage::Usage;

use super::mock::Mock;
use super::{calls, chat, chat_text, chunk, finish, sse};
use crate::{ErrorKind, Stop};

#[tokio::test]
async fn every_way_of_writing_events_is_read() {
    let mock = Mock::start(Openai).await;
    let lines = [
        "\u{feff}: hello",
        "",
        "retry: 100",
        "",
        r#"data:{"choices":[{"delta":"#,
        r#"data: {"content":"Größe 🦀"}}]}"#,
        "mystery line",
        "",
        "data: ping",
        "",
        "data:",
        "",
        r#"data: {"choices":[{"finish_reason":"stop"}]}"#,
    ];
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(mock.play(lines.join(line_end)).await.unwrap().text, "Größe 🦀", "{line_end:?}");
    }
}

#[tokio::test]
async fn empty_and_oddly_typed_members_are_ignored() {
    let body = sse([
        json!({"choices": null, "error": null, "usage": "soon"}),
        json!({"choices": [], "error": ""}),
        json!({"choices": [{"delta": null, "finish_reason": ""}]}),
        chunk(json!({"content": "Yes", "reasoning": {"x": 1}, "tool_calls": null, "refusal": null})),
        finish("length"),
        finish(""),
    ]);
    let reply = Mock::start(Openai).await.play(body).await.unwrap();
    assert_eq!((&*reply.text, reply.stop, reply.usage, reply.native), ("Yes", Stop::Length, None, None));
}

#[tokio::test]
async fn a_stream_is_whole_only_with_a_finish_reason_or_a_done_marker() {
    let mock = Mock::start(Openai).await;
    let text = sse([chunk(json!({"content": "Hi"}))]);
    for ending in [sse([finish("eos")]), sse([finish("tool_calls")]), "data: [DONE]".into()] {
        assert_eq!(mock.play(text.clone() + &ending).await.unwrap().stop, Stop::Complete, "{ending}");
    }
    let cut = [
        String::new(),
        "data: [DONE]\n\n".into(),
        "<html>Sign in</html>".into(),
        text.clone(),
        text.clone() + r#"data: {"choices":[{"finish_reason":"st"#,
        text.clone() + "data: {broken}\n\n" + &sse([finish("stop")]),
        text + &sse([finish("error")]),
    ];
    for body in cut {
        assert_eq!(mock.play(&*body).await.unwrap_err().kind, ErrorKind::Transient, "{body}");
    }
}

#[tokio::test]
async fn a_completion_that_was_not_streamed_is_read() {
    let call = json!({"function": {"name": "now", "arguments": ""}});
    let completion = json!({
        "choices": [{"message": {"content": "Twice.", "reasoning": "Hm.", "tool_calls": [call, call]}}],
        "usage": {"prompt_tokens": 4, "completion_tokens": 2},
    });
    let reply = Mock::start(Openai).await.play(format!("\n  {completion:#}")).await.unwrap();
    assert_eq!((&*reply.text, &*reply.reasoning), ("Twice.", "Hm."));
    assert_eq!(calls(&reply), [("now", ""), ("now", "")]);
    assert_eq!(reply.usage.unwrap().output_tokens, 2);
}

#[tokio::test]
async fn a_refused_reply_has_no_calls() {
    let mock = Mock::start(Openai).await;
    let reply = mock.play(chat([json!({"refusal": "I will not."})])).await.unwrap();
    assert_eq!((&*reply.text, reply.stop), ("I will not.", Stop::Refused));
    let call = chunk(json!({"tool_calls": [{"function": {"name": "rm", "arguments": "{}"}}]}));
    let reply = mock.play(sse([call, finish("content_filter")])).await.unwrap();
    assert_eq!((reply.stop, reply.tool_calls), (Stop::Refused, vec![]));
}

#[tokio::test]
async fn awkward_characters_are_joined_or_made_storable() {
    let event =
        |content: &[u8]| [br#"data: {"choices":[{"delta":{"content":""#, content, b"\"}}]}\n\n"].concat();
    let pieces: [&[u8]; 7] =
        [br"a\ud83e", br"\udd80", br"\udc00\u0000", b"\xff\0", br"\\ud83e", b"b", br"\ud83e"];
    let body = [pieces.map(event).concat(), sse([finish("stop")]).into()].concat();
    assert_eq!(Mock::start(Openai).await.play(body).await.unwrap().text, "a🦀�␀�␀\\ud83eb�");
}

#[tokio::test]
async fn reasoning_is_taken_once_from_wherever_it_is() {
    let mock = Mock::start(Openai).await;
    let detail = json!([{"type": "reasoning.text", "text": "Why"}]);
    for delta in [
        json!({"reasoning": "Why", "reasoning_content": "Why"}),
        json!({"reasoning": "Why", "reasoning_content": ""}),
        json!({"reasoning": "Why", "reasoning_details": detail}),
        json!({"reasoning_details": detail}),
        json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Why"}]}]}),
    ] {
        let answer = json!({"content": [{"type": "text", "text": "S"}, "o"]});
        let reply = mock.play(chat([delta.clone(), delta.clone(), answer])).await.unwrap();
        assert_eq!((&*reply.reasoning, &*reply.text), ("WhyWhy", "So"), "{delta}");
    }
}

#[tokio::test]
async fn think_tags_count_only_where_a_template_would_put_them() {
    let mock = Mock::start(Openai).await;
    let mut cases = vec![
        ("\n<think>1 < 2</think>\n\nTrue <think>", "1 < 2", "True <think>"),
        ("<think>cut </thi", "cut </thi", ""),
        ("Add them.\n</think>\n\nFive.", "Add them.", "Five."),
        ("Add them.</think>Five.", "Add them.", "Five."),
    ];
    let untouched = [
        " <thin",
        "<thinker>",
        "Write <think>\nthis.\n</think>\nthen answer.",
        "It ends at </think> as a rule.",
        "Like so:\n```\n</think>\n```",
        "The last line is:\n</think>",
    ];
    cases.extend(untouched.map(|text| (text, "", text)));
    for (content, reasoning, text) in cases {
        let letters: Vec<_> = content.split("").collect();
        for pieces in [&[content][..], &letters] {
            let reply = mock.play(chat_text(pieces)).await.unwrap();
            assert_eq!((&*reply.reasoning, &*reply.text), (reasoning, text));
        }
    }
}

#[tokio::test]
async fn usage_is_the_latest_total_within_reason() {
    let mock = Mock::start(Openai).await;
    let counted = |input_tokens, output_tokens, cache_read_tokens, cost| Usage {
        input_tokens,
        output_tokens,
        cache_read_tokens,
        cost,
        ..Usage::default()
    };
    let cases = [
        (
            json!({"usage": {"completion_tokens": 8, "prompt_tokens_details": {"cached_tokens": 20}, "cost": 0.25}}),
            counted(30, 8, 20, Some(0.25)),
        ),
        (
            json!({"usage": {"prompt_cache_hit_tokens": 99, "prompt_tokens_details": null}}),
            counted(30, 1, 30, None),
        ),
        (
            json!({"x_groq": {"usage": {"prompt_tokens": 31, "completion_tokens": 6.0}}}),
            counted(31, 6, 0, None),
        ),
        (
            json!({"usage": {"prompt_tokens": -4, "completion_tokens": 1e30, "cost": -1}}),
            counted(30, 100_000_000, 0, None),
        ),
    ];
    for (last, expected) in cases {
        let first = json!({"usage": {"prompt_tokens": 30, "completion_tokens": 1}});
        assert_eq!(mock.play(sse([first, finish("stop"), last])).await.unwrap().usage, Some(expected));
    }
}
