//! A model's whole reply, whether or not it came as a stream.

use hedgerow_session::ToolCall;
use serde_json::{Value, json};

use crate::error::Error;

pub(super) const MAX_CALLS: usize = 128;
pub(super) const MALFORMED_CALLS: Error =
    Error::BadReply("its tool calls are malformed, or over 128");
/// The legacy form of a call, which a runtime might still run.
pub(super) const FUNCTION_CALL: Error = Error::BadReply("it holds a function_call");

/// A chat completion with one choice.
pub struct Completion {
    body: Value,
    calls: Vec<ToolCall>,
    /// Its message is the guard's, so a stream has carried none of it.
    is_replaced: bool,
}

impl Completion {
    pub(super) fn read(body: Value) -> Result<Self, Error> {
        let message = &body["choices"][0]["message"];
        if !message.is_object() {
            return Err(Error::BadReply("it is not a chat completion"));
        }
        if !message["function_call"].is_null() {
            return Err(FUNCTION_CALL);
        }
        let calls = match &message["tool_calls"] {
            Value::Null => Some(Vec::new()),
            Value::Array(calls) if calls.len() <= MAX_CALLS => {
                calls.iter().map(read_call).collect()
            }
            _ => None,
        };
        Ok(Self { calls: calls.ok_or(MALFORMED_CALLS)?, body, is_replaced: false })
    }

    pub(super) fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    pub(super) fn replace(mut self, text: String) -> Self {
        let message = json!({"role": "assistant", "content": text});
        self.body["choices"][0] = json!({"index": 0, "message": message, "finish_reason": "stop"});
        Self { body: self.body, calls: Vec::new(), is_replaced: true }
    }

    /// The model's message, and then a result for each of its calls.
    pub(super) fn into_messages(mut self, results: Vec<String>) -> Vec<Value> {
        let mut message = self.body["choices"][0]["message"].take();
        // Some servers parse the arguments of earlier calls, and refuse a request if that fails.
        for (at, call) in self.calls.iter().enumerate() {
            if call.parsed().is_err() {
                message["tool_calls"][at]["function"]["arguments"] = "{}".into();
            }
        }
        let results = self.calls.iter().zip(results).map(
            |(call, result)| json!({"role": "tool", "tool_call_id": call.id, "content": result}),
        );
        [message].into_iter().chain(results).collect()
    }

    /// What a stream has not yet carried, as a delta.
    pub(super) fn held_back(&self) -> Value {
        let message = &self.body["choices"][0]["message"];
        if self.is_replaced {
            message.clone()
        } else if self.calls.is_empty() {
            json!({})
        } else {
            json!({"tool_calls": message["tool_calls"]})
        }
    }

    pub(super) fn into_body(mut self, usage: Value) -> Value {
        if !usage.is_null() {
            self.body["usage"] = usage;
        }
        self.body
    }
}

fn read_call(call: &Value) -> Option<ToolCall> {
    if !call["type"].is_null() && call["type"] != "function" {
        return None;
    }
    Some(ToolCall {
        id: call["id"].as_str().unwrap_or_default().into(),
        name: call["function"]["name"].as_str()?.into(),
        arguments: call["function"]["arguments"].as_str()?.into(),
    })
}

/// Adds the counts of one try to those of the tries before.
pub(super) fn add_usage(total: &mut Value, more: &Value) {
    match (total, more) {
        (Value::Object(total), Value::Object(more)) => {
            for (key, value) in more {
                add_usage(total.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (total, more) => {
            let count = total.as_u64().zip(more.as_u64()).map(|(a, b)| a.saturating_add(b).into());
            let cost = total.as_f64().zip(more.as_f64()).map(|(a, b)| (a + b).into());
            *total = count.or(cost).unwrap_or_else(|| more.clone());
        }
    }
}
