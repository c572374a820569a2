//! Chat Completions, through the trait. `tests/guard/gateway.test.mjs` adds a real client.

use hedgerow_session::ToolCall;
use hedgerow_wire::{ChatCompletions, Error, Progress, Wire};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn request(messages: Value) -> ChatCompletions {
    ChatCompletions::read_request(json!({"messages": messages}).to_string().as_bytes()).unwrap()
}

fn messages(wire: &ChatCompletions) -> Value {
    serde_json::from_str::<Value>(&wire.write_request()).unwrap()["messages"].take()
}

/// The one chunk that goes to the agent at once.
fn pass(wire: &mut ChatCompletions, delta: Value) -> Value {
    match wire.read_event(&json!({"choices": [{"delta": delta}]}).to_string()) {
        Ok(Progress::Pass(events)) if events.len() == 1 => {
            serde_json::from_str(&events[0].data).unwrap()
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn results_lend_their_text_and_say_whether_they_are_new() {
    let conversation = |text: &str| {
        let parts = json!([{"type": "text", "text": text}, {"image_url": {"url": "data:"}}]);
        json!([
            {"role": "user", "content": "Hi"},
            {"role": "tool", "tool_call_id": "old", "content": text},
            {"role": "assistant", "content": "More"},
            {"role": "tool", "tool_call_id": "new", "content": parts},
        ])
    };
    let mut wire = request(conversation("before"));
    for result in wire.results() {
        assert_eq!(result.is_new, result.call_id == "new");
        result.texts.into_iter().for_each(|text| *text = "after".into());
    }
    assert_eq!(messages(&wire), conversation("after"));
}

#[test]
fn new_words_replace_the_opening_and_keep_its_images() {
    let image = json!({"image_url": {"url": "data:"}});
    let mut wire = request(json!([
        {"role": "user", "content": "One"},
        {"role": "user", "content": [image, {"type": "text", "text": "Two"}]},
        {"role": "assistant", "content": "Yes?"},
        {"role": "user", "content": "Three"},
    ]));
    assert_eq!(wire.user_words(), "One\nTwo");
    wire.set_user_words("New".into());
    assert_eq!(messages(&wire)[0]["content"], json!([{"type": "text", "text": "New"}, image]));
    assert_eq!(messages(&wire)[2]["content"], "Three");
}

#[test]
fn an_upstreams_error_in_a_stream_is_kept_for_the_agent() {
    let body = r#"{"error":{"message":"Busy"}}"#;
    assert_eq!(request(json!([])).read_event(body), Err(Error::Reported { body: body.into() }));
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn interleaved_pieces_give_whole_calls_and_none_leaks(
        pieces in prop::collection::vec((0..3usize, ".{0,6}"), 1..30),
    ) {
        let (mut wire, mut expected) = (request(json!([])), Vec::<ToolCall>::new());
        pass(&mut wire, json!({"role": "assistant"}));
        for (index, text) in pieces {
            let id = format!("c{index}");
            let mut part = json!({"index": index, "function": {"arguments": text}});
            match expected.iter_mut().find(|call| call.id == id) {
                Some(call) => call.arguments += &text,
                None => {
                    (part["id"], part["function"]["name"]) = (json!(id), json!("run"));
                    expected.push(ToolCall { id, name: "run".into(), arguments: text });
                }
            }
            let passed = pass(&mut wire, json!({"content": "a", "tool_calls": [part]}));
            prop_assert_eq!(&passed["choices"][0]["delta"], &json!({"content": "a"}));
        }
        let last = r#"{"choices": [{"finish_reason": "tool_calls"}]}"#;
        prop_assert!(wire.read_event(last).is_ok());
        let reply = wire.end_stream().unwrap();
        prop_assert_eq!(ChatCompletions::calls(&reply), &expected[..]);
    }
}
