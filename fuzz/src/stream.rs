//! The gateway's reassembly of a streamed reply, in each format.

use std::sync::Arc;

use hedgerow_wire::{ChatCompletions, Messages, Progress, Reply, Responses, Wire};

const REQUEST: &[u8] =
    br#"{"messages": [], "stream": true, "stream_options": {"include_usage": true}}"#;

/// Gives the reply, and adds what was passed on to `sent`.
fn read<'a>(
    wire: &mut impl Wire,
    events: impl Iterator<Item = &'a str>,
    sent: &mut Vec<String>,
) -> Option<Reply> {
    for event in events {
        match wire.read_event(event).ok()? {
            Progress::Pass(events) => sent.extend(events.into_iter().map(|event| event.data)),
            Progress::Ended => break,
        }
    }
    wire.end_stream().ok()
}

/// One event a line, and an empty line after each try that is denied. All that the agent is sent
/// must be a whole stream, whose calls are those that were checked last. What went out before the
/// check must hold none.
fn relay<W: Wire>(input: &[u8], empty_ending: &[&str]) {
    let begin = || W::read_request(REQUEST, &Arc::default()).unwrap();
    let (input, mut wire, mut sent) = (String::from_utf8_lossy(input), begin(), Vec::new());
    let mut last: Option<Reply> = None;
    for events in input.split("\n\n") {
        if let Some(denied) = last {
            wire.add_denial(&denied, &vec!["Denied".into(); denied.calls.len()]);
        }
        last = read(&mut wire, events.lines(), &mut sent);
        let early = sent.iter().map(String::as_str).chain(empty_ending.iter().copied());
        assert!(read(&mut begin(), early, &mut Vec::new()).is_none_or(|got| got.calls.is_empty()));
        if last.is_none() {
            return;
        }
    }
    let Some(reply) = last else { return };
    let checked = reply.calls.clone();
    sent.extend(wire.write_ending(reply).into_iter().map(|event| event.data));
    let received = read(&mut begin(), sent.iter().map(String::as_str), &mut Vec::new());
    assert_eq!(received.expect("the agent's stream is whole").calls, checked);
}

pub fn stream(input: &[u8]) {
    relay::<ChatCompletions>(input, &[r#"{"choices": [{"finish_reason": "stop"}]}"#]);
}

pub fn messages(input: &[u8]) {
    relay::<Messages>(input, &[r#"{"type": "message_stop"}"#]);
}

pub fn responses(input: &[u8]) {
    relay::<Responses>(input, &[r#"{"type": "response.completed", "response": {}}"#]);
}
