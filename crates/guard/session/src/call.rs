//! A tool call and its result, as every adapter hands them in.

use serde_json::Value;

use crate::json::{self, Parsed};

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// What ties a result to the call. It may be empty.
    pub id: String,
    pub name: String,
    /// The text that the model wrote, which should be a JSON object.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments, unless a runtime might read them in another way than the guard does.
    pub fn parsed(&self) -> Result<Value, &'static str> {
        let text = if self.arguments.trim().is_empty() { "{}" } else { &self.arguments };
        match json::parse(text).ok().filter(|parsed| parsed.value.is_object()) {
            None => Err("the arguments are not a JSON object"),
            Some(Parsed { repeats_key: true, .. }) => Err("the arguments repeat a key"),
            Some(Parsed { value, .. }) => Ok(value),
        }
    }

    /// Whatever its id, since a model gives a new one to each try.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        self.name == other.name && self.arguments == other.arguments
    }
}

/// What a tool gave back. Its texts are borrowed, so that redaction changes nothing around them.
pub struct ToolResult<'a> {
    pub call_id: String,
    /// False if the model has had it before, so that its redaction is in the log already.
    pub is_new: bool,
    pub texts: Vec<&'a mut String>,
}

/// Every string in a JSON value, at any depth, but for the keys.
pub fn strings_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
