//! Makes one stream for the agent out of the model's several tries.

use serde_json::{Value, json};

use crate::format::{Event, Reply};
use crate::json::without;
use crate::written::Written;

#[derive(Default)]
pub(super) struct Relay {
    /// That of the first chunk, which all the rest are given.
    id: Option<Value>,
    /// The bytes of the first try's text that have gone out.
    sent: usize,
    /// The first try was denied.
    is_held: bool,
}

impl Relay {
    pub fn pass(&mut self, mut chunk: Value, written: &mut Written) -> Option<Event> {
        if self.is_held {
            return None;
        }
        if let Some(Value::String(text)) = chunk.pointer_mut("/choices/0/delta/content") {
            *text = written.release(text);
            self.sent += text.len();
        }
        Some(self.event(chunk))
    }

    fn event(&mut self, mut chunk: Value) -> Event {
        // Python's client joins every string that comes again, so the role comes once.
        if let Some(Value::Object(delta)) = chunk.pointer_mut("/choices/0/delta") {
            delta.remove("role");
            if self.id.is_none() {
                delta.insert("role".into(), "assistant".into());
            }
        }
        chunk["id"] = self.id.get_or_insert_with(|| chunk["id"].clone()).clone();
        Event::unnamed(chunk)
    }

    pub fn hold(&mut self) {
        self.is_held = true;
    }

    /// What the stream has not yet carried, as a delta.
    fn held_back(&self, Reply { body, text, .. }: &Reply) -> Value {
        let message = &body["choices"][0]["message"];
        let (mut delta, rest) = if self.is_held {
            let gap = if self.sent > 0 && !text.is_empty() { "\n\n" } else { "" };
            (without(message, &["content"]), format!("{gap}{text}"))
        } else {
            let calls = message.get("tool_calls");
            let delta = calls.map_or(json!({}), |calls| json!({"tool_calls": calls}));
            (delta, text.get(self.sent..).unwrap_or_default().into())
        };
        if !rest.is_empty() {
            delta["content"] = rest.into();
        }
        delta
    }

    /// The last chunks: what was held, the finish reason, and the usage apart if it was asked for.
    pub fn ending(&mut self, reply: &Reply, wants_usage: bool) -> Vec<Event> {
        let (mut delta, reply) = (self.held_back(reply), &reply.body);
        if let Some(Value::Array(calls)) = delta.get_mut("tool_calls") {
            for (index, call) in calls.iter_mut().enumerate() {
                call["index"] = index.into();
            }
        }
        let mut event = |choices: Value, usage: &Value| {
            let mut chunk = reply.clone();
            chunk["choices"] = choices;
            chunk["usage"] = usage.clone();
            self.event(chunk)
        };
        let (reason, usage) = (&reply["choices"][0]["finish_reason"], &reply["usage"]);
        let held_back = json!([{"index": 0, "delta": delta, "finish_reason": null}]);
        let finish = json!([{"index": 0, "delta": {}, "finish_reason": reason}]);
        let mut events = vec![
            event(held_back, &Value::Null),
            event(finish, if wants_usage { &Value::Null } else { usage }),
        ];
        if wants_usage && !usage.is_null() {
            events.push(event(json!([]), usage));
        }
        events
    }
}
