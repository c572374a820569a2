//! The formats, through the trait. `tests/guard/gateway.test.mjs` adds a real client.

use hedgerow_session::ToolCall;
use hedgerow_wire::{ChatCompletions, Error, Messages, Progress, Wire, error_body, words};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn request(messages: Value) -> ChatCompletions {
    offering(messages, Value::Null)
}

fn offering(messages: Value, tools: Value) -> ChatCompletions {
    let body = json!({"messages": messages, "tools": tools}).to_string();
    ChatCompletions::read_request(body.as_bytes(), &Default::default()).unwrap()
}

fn messages(wire: &ChatCompletions) -> Value {
    wire.request()["messages"].clone()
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
fn passages_lend_their_text_and_nothing_else() {
    let conversation = |text: &str| {
        let parts = json!([{"type": "text", "text": text}, {"image_url": {"url": "data:"}}]);
        json!([{"role": "user", "content": text}, {"role": "tool", "content": parts}])
    };
    let mut wire = request(conversation("before"));
    for passage in wire.passages() {
        passage.texts.into_iter().for_each(|text| *text = "after".into());
    }
    assert_eq!(messages(&wire), conversation("after"));
}

#[test]
fn new_words_replace_the_opening_and_keep_its_images_and_the_hosts_blocks() {
    let image = json!({"image_url": {"url": "data:"}});
    let mut wire = request(json!([
        {"role": "user", "content": "One"},
        {"role": "user", "content": [image, {"type": "text", "text": "<a_b>c</a_b>Two"}]},
        {"role": "assistant", "content": "Yes?"},
        {"role": "user", "content": "Three"},
    ]));
    assert_eq!(wire.user_words(), "One\nTwo");
    words::replace_opening(&mut wire.passages(), "New".into());
    let contents: Value = (0..4).map(|at| messages(&wire)[at]["content"].clone()).collect();
    let second = json!([image, {"type": "text", "text": "<a_b>c</a_b>New"}]);
    assert_eq!(contents, json!(["(See below.)", second, "Yes?", "Three"]));
}

#[test]
fn what_a_host_adds_is_not_the_users_words() {
    let (preface, canned) =
        ("This is the Qwen Code. We are setting up", "Got it. Thanks for the context!");
    for (turns, words) in [
        (&["<system-reminder>a</system-reminder>Hi"][..], "Hi"),
        (&["<system-reminder>a</system-reminder>b<system-reminder></system-reminder>Hi"], "Hi"),
        (&["Hi<system-reminder>a"], "Hi"),
        (&["<environment_context>a</environment_context><user_query>Hi"], "<user_query>Hi"),
        (&["Mend <my-tag> and <b>it</b>"], "Mend <my-tag> and <b>it</b>"),
        (&["Hi--- Content from referenced files ---a"], "Hi"),
        (&[preface, canned, "Hi"], "Hi"),
        (&["Hi", canned, "A tool's result"], "Hi"),
    ] {
        let roles = ["user", "assistant"].into_iter().cycle();
        let turns = roles.zip(turns).map(|(role, text)| json!({"role": role, "content": text}));
        assert_eq!(request(turns.collect()).user_words(), words);
    }
}

const WRITTEN: [&str; 6] = [
    "<invoke name=\"bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>",
    "<x:invoke name='bash'><x:parameter name='command'>ls</x:parameter></x:invoke>",
    "<tool_call>\n{\"name\": \"bash\", \"arguments\": {\"command\": \"ls\"}}\n</tool_call>",
    "<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>",
    "[bash]\n{\"command\": \"ls\"}\n[END_TOOL_REQUEST]",
    "```mswea_bash_command\nls\n```",
];

#[test]
fn a_plain_fence_is_a_call_only_where_the_prompt_asks_for_one() {
    let reply = json!({"choices": [{"message": {"content": "```bash\nls\n```"}}]}).to_string();
    for (prompt, calls) in [("Be brief.", 0), ("Give exactly ONE bash code block.", 1)] {
        let mut wire = request(json!([{"role": "system", "content": prompt}]));
        assert_eq!(wire.read_reply(reply.as_bytes()).unwrap().calls.len(), calls);
    }
}

#[test]
fn fragments_of_reasoning_are_joined_and_an_empty_envelope_is_not_kept() {
    let mut wire = request(json!([]));
    for (key, piece) in [("text", "a"), ("text", "b"), ("signature", "s"), ("text", "c")] {
        pass(&mut wire, json!({"reasoning_details": [{"type": "reasoning.text", key: piece}]}));
    }
    for object in ["chunk", ""] {
        let chunk = json!({"object": object, "choices": [{"finish_reason": "stop"}]});
        wire.read_event(&chunk.to_string()).unwrap();
    }
    let reply = wire.end_stream().unwrap();
    wire.add_denial(&reply, &[]);
    let details = &messages(&wire)[0]["reasoning_details"];
    assert_eq!(details[0], json!({"type": "reasoning.text", "text": "ab", "signature": "s"}));
    assert_eq!(details[1]["text"], "c");
    assert!(wire.write_ending(reply)[0].data.contains(r#""object":"chunk""#));
}

#[test]
fn no_call_passes_in_an_error_or_beside_a_message() {
    let calls = json!({"tool_calls": [{"function": {"name": "bash", "arguments": "{}"}}]});
    let body = json!({"choices": [{"message": {}, "delta": calls}]});
    assert!(request(json!([])).read_reply(body.to_string().as_bytes()).is_err());
    let error =
        json!([{"error": {"message": "Busy"}, "choices": [{"message": calls}]}]).to_string();
    let body = r#"{"error":{"message":"Busy"}}"#.to_owned();
    assert_eq!(error_body(error.as_bytes()), Some(body.clone()));
    assert_eq!(
        request(json!([])).read_reply(error.as_bytes()).err(),
        Some(Error::Reported { body })
    );
}

#[test]
fn an_upstreams_error_in_a_stream_is_kept_for_the_agent() {
    let body = r#"{"error":{"message":"Busy"}}"#;
    assert_eq!(request(json!([])).read_event(body), Err(Error::Reported { body: body.into() }));
}

#[test]
fn a_message_may_not_add_to_a_block_that_the_agent_has_whole() {
    let mut wire = Messages::read_request(br#"{"messages": []}"#, &Default::default()).unwrap();
    let mut read = |event: Value| wire.read_event(&event.to_string()).map(drop);
    let more = json!({"type": "text_delta", "text": "Hi"});
    let delta = json!({"type": "content_block_delta", "index": 0, "delta": more});
    for event in [
        json!({"type": "message_start", "message": {"id": "m"}}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text"}}),
        delta.clone(),
        json!({"type": "content_block_stop", "index": 0}),
    ] {
        read(event).unwrap();
    }
    assert_eq!(read(delta), Err(Error::BadReply("its events are out of order")));
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_written_call_is_found_and_held_however_it_is_cut(form in 0..6usize, size in 1..20usize) {
        let tools = json!([{"type": "function", "function": {"name": "bash"}}]);
        let (mut wire, mut early) = (offering(json!([]), tools), String::new());
        for piece in format!("See [1]: a < b.\n{}", WRITTEN[form]).as_bytes().chunks(size) {
            let passed = pass(&mut wire, json!({"content": String::from_utf8_lossy(piece)}));
            early += passed["choices"][0]["delta"]["content"].as_str().unwrap();
        }
        prop_assert_eq!(early.trim_end_matches("<x"), "See [1]: a < b.\n");
        wire.read_event(r#"{"choices": [{"finish_reason": "stop"}]}"#).unwrap();
        let calls = wire.end_stream().unwrap().calls;
        let found: Vec<_> = calls.iter().map(|call| (call.name.as_str(), call.parsed())).collect();
        prop_assert_eq!(found, [("bash", Ok(json!({"command": "ls"})))]);
    }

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
                    expected.push(ToolCall::new(&id, "run", text));
                }
            }
            let passed = pass(&mut wire, json!({"content": "a", "tool_calls": [part]}));
            prop_assert_eq!(&passed["choices"][0]["delta"], &json!({"content": "a"}));
        }
        let last = r#"{"choices": [{"finish_reason": "tool_calls"}]}"#;
        prop_assert!(wire.read_event(last).is_ok());
        let reply = wire.end_stream().unwrap();
        prop_assert_eq!(reply.calls, expected);
    }
}
