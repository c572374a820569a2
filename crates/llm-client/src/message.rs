//! What is said to a model, and what it answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Cause, Error};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: String,
    pub content: String,
    /// Tool calls, and whatever else a provider wants back with them.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Message {
    pub fn new(role: &str, content: impl Into<String>) -> Self {
        Self { role: role.into(), content: content.into(), rest: Map::new() }
    }

    pub fn tool_result(call: &ToolCall, content: impl Into<String>) -> Self {
        let mut message = Self::new("tool", content);
        message.rest.insert("tool_call_id".into(), call.id.clone().into());
        message
    }

    /// Records a call that the model wrote into its text, so that a result can answer it.
    pub fn add_call(&mut self, id: String, name: &str, arguments: &Value) {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        let calls = self.rest.entry("tool_calls").or_insert(json!([]));
        if let Some(calls) = calls.as_array_mut() {
            calls.push(json!({"id": id, "type": "function", "function": function}));
        }
    }

    pub fn calls(&self) -> Vec<ToolCall> {
        calls_in(&self.rest)
    }
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    id: String,
    pub name: String,
    /// Null if the model wrote no valid JSON.
    pub arguments: Value,
}

fn calls_in(fields: &Map<String, Value>) -> Vec<ToolCall> {
    let read = |call: &Value| ToolCall {
        id: call["id"].as_str().unwrap_or_default().into(),
        name: call["function"]["name"].as_str().unwrap_or_default().into(),
        arguments: match &call["function"]["arguments"] {
            Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
            parsed => parsed.clone(),
        },
    };
    fields.get("tool_calls").and_then(Value::as_array).into_iter().flatten().map(read).collect()
}

/// Sent back with a tool's result. Reasoning models refuse a call that has lost its reasoning.
const REPLAYED: [&str; 3] = ["tool_calls", "reasoning_content", "reasoning_details"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// The model ran out of tokens.
    pub cut_short: bool,
    /// The [`REPLAYED`] fields, if the model called a tool.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    replayed: Map<String, Value>,
}

impl Reply {
    /// The assistant's turn, for the next request.
    pub fn to_message(&self) -> Message {
        Message { rest: self.replayed.clone(), ..Message::new("assistant", &self.text) }
    }

    pub(crate) fn read(completion: &Value) -> Result<Self, Error> {
        let choice = &completion["choices"][0];
        let Some(message) = choice["message"].as_object() else {
            return Err(Error::new(Cause::Fault, "the endpoint's reply is not a chat completion"));
        };
        let content = &choice["message"]["content"];
        let refusal = choice["message"]["refusal"].as_str().filter(|_| content.is_null());
        let written: String = match content.as_array() {
            Some(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            None => content.as_str().or(refusal).unwrap_or_default().into(),
        };
        let mut replayed = Map::new();
        if !calls_in(message).is_empty() {
            replayed = message.clone();
            replayed.retain(|key, value| REPLAYED.contains(&&**key) && !value.is_null());
        }
        let (text, reason) = (answer_in(&written), choice["finish_reason"].as_str());
        match reason {
            Some("content_filter") => {
                Err(Error::new(Cause::Moderation, "the endpoint withheld the reply"))
            }
            Some("error") => Err(Error::new(Cause::Fault, "the endpoint broke its reply off")),
            Some("length") if text.is_empty() && replayed.is_empty() => {
                Err(Error::new(Cause::Fault, "the model ran out of tokens before its reply began"))
            }
            _ if text.is_empty() && replayed.is_empty() => {
                Err(Error::new(Cause::Fault, "the model's reply is empty"))
            }
            _ => Ok(Self { text: text.into(), cut_short: reason == Some("length"), replayed }),
        }
    }
}

/// A reasoning model's thoughts are not its answer. Some chat templates open the thought
/// themselves, so that the model writes only the closing tag.
fn answer_in(written: &str) -> &str {
    match written.split_once("</think>") {
        Some((_, answer)) => answer.trim(),
        None if written.trim_start().starts_with("<think>") => "",
        None => written.trim(),
    }
}
