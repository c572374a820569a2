//! The gateway's reassembly of a streamed reply.

use hedgerow_wire::{ChatCompletions, Progress, Wire};
use serde_json::Value;

fn begin() -> ChatCompletions {
    let request = br#"{"messages": [], "stream": true, "stream_options": {"include_usage": true}}"#;
    ChatCompletions::read_request(request).unwrap()
}

/// One chunk a line. No call goes out with the text, and what the agent is sent at the end holds
/// the calls that were checked.
pub fn stream(input: &[u8]) {
    let mut wire = begin();
    for line in String::from_utf8_lossy(input).lines() {
        let events = match wire.read_event(line) {
            Ok(Progress::Pass(events)) => events,
            Ok(Progress::Ended) => break,
            Err(_) => return,
        };
        for event in events {
            let chunk: Value = serde_json::from_str(&event.data).unwrap();
            let delta = &chunk["choices"][0]["delta"];
            assert!(delta["tool_calls"].is_null() && delta["function_call"].is_null());
        }
    }
    let Ok(reply) = wire.end_stream() else { return };
    let checked = ChatCompletions::calls(&reply).to_vec();
    let mut agent = begin();
    for event in wire.write_ending(reply) {
        assert!(agent.read_event(&event.data).is_ok());
    }
    let received = agent.end_stream().expect("the ending is a whole stream");
    assert_eq!(ChatCompletions::calls(&received), checked);
}
