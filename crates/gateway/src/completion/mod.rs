//! The Chat Completions format. Fields that the guard has no rule about pass through as they came.

mod request;
mod stream;

pub use request::Request;
use serde_json::Value;
pub use stream::Assembly;

use crate::refusal::Refusal;

const MAX_CALLS: usize = 128;

#[derive(Clone, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.len() + fields.values().map(count_keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}

impl ToolCall {
    /// The calls of an assistant's message.
    pub fn all_in(message: &Value) -> Result<Vec<Self>, Refusal> {
        let read = |call: &Value| {
            let text = |value: &Value| value.as_str().map(String::from);
            let (name, arguments) = (text(&call["function"]["name"])?, text(&call["function"]["arguments"])?);
            (call["type"].is_null() || call["type"] == "function").then(|| Self {
                id: text(&call["id"]).unwrap_or_default(),
                name,
                arguments,
            })
        };
        match &message["tool_calls"] {
            _ if !message.is_object() => Err(Refusal::upstream("it is not a chat completion")),
            _ if !message["function_call"].is_null() => Err(Refusal::upstream("it holds a function_call")),
            Value::Null => Ok(Vec::new()),
            calls => {
                let calls = calls
                    .as_array()
                    .filter(|it| it.len() <= MAX_CALLS)
                    .and_then(|it| it.iter().map(read).collect());
                calls.ok_or_else(|| Refusal::upstream("its tool calls are malformed, or over 128"))
            }
        }
    }

    /// The arguments, unless a runtime might read them in another way than the guard does.
    pub fn parsed(&self) -> Result<Value, &'static str> {
        let text = if self.arguments.trim().is_empty() { "{}" } else { &self.arguments };
        let value = serde_json::from_str(text)
            .ok()
            .filter(Value::is_object)
            .ok_or("the arguments are not a JSON object")?;
        // Outside its strings, JSON has one colon for each key.
        let plain = text.replace("\\\\", "").replace("\\\"", "");
        let colons: usize = plain.split('"').step_by(2).map(|part| part.matches(':').count()).sum();
        if colons == count_keys(&value) { Ok(value) } else { Err("the arguments repeat a key") }
    }
}

/// Adds the counts of one try to those of the tries before.
pub fn add_usage(total: &mut Value, more: &Value) {
    match (total, more) {
        (Value::Object(total), Value::Object(more)) => {
            more.iter().for_each(|(key, value)| add_usage(total.entry(key).or_insert(Value::Null), value));
        }
        (_, Value::Null) => {}
        (total, more) => {
            *total =
                total.as_u64().zip(more.as_u64()).map_or(more.clone(), |(a, b)| a.saturating_add(b).into())
        }
    }
}
