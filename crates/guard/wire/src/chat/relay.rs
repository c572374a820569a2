//! Makes one stream for the agent out of the model's several tries.

use serde_json::{Value, json};

use crate::format::Event;

#[derive(Default)]
pub(super) struct Relay {
    /// That of the first chunk, which all the rest are given.
    id: Option<Value>,
    has_text: bool,
    /// Goes before the next text.
    gap: &'static str,
}

impl Relay {
    pub fn pass(&mut self, mut chunk: Value) -> Event {
        // Python's client joins every string that comes again, so the role comes once.
        if let Some(Value::Object(delta)) = chunk.pointer_mut("/choices/0/delta") {
            delta.remove("role");
            if self.id.is_none() {
                delta.insert("role".into(), "assistant".into());
            }
        }
        chunk["id"] = self.id.get_or_insert_with(|| chunk["id"].clone()).clone();
        if let Some(Value::String(text)) = chunk.pointer_mut("/choices/0/delta/content")
            && !text.is_empty()
        {
            text.insert_str(0, std::mem::take(&mut self.gap));
            self.has_text = true;
        }
        Event::unnamed(chunk)
    }

    /// Any more text starts a new paragraph.
    pub fn end_try(&mut self) {
        self.gap = if self.has_text { "\n\n" } else { "" };
    }

    /// The last chunks: `delta`, the finish reason, and the usage apart if the agent asked for it.
    pub fn ending(&mut self, reply: &Value, mut delta: Value, wants_usage: bool) -> Vec<Event> {
        if let Some(Value::Array(calls)) = delta.get_mut("tool_calls") {
            for (index, call) in calls.iter_mut().enumerate() {
                call["index"] = index.into();
            }
        }
        let mut event = |choices: Value, usage: &Value| {
            let mut chunk = reply.clone();
            chunk["choices"] = choices;
            chunk["usage"] = usage.clone();
            self.pass(chunk)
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
