//! The Chat Completions format. Fields that the guard has no rule about pass through as they came.

mod request;
mod stream;

pub use request::Request;
use serde_json::Value;
pub use stream::Assembly;
use stream::MAX_CALLS;

use crate::refusal::Refusal;

impl Refusal {
    pub fn broken(cause: stream::Broken) -> Self {
        match cause {
            Value::String(problem) => Self::upstream(&problem),
            body => Self { body, ..Self::upstream("") },
        }
    }
}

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
            let (name, arguments) =
                (text(&call["function"]["name"])?, text(&call["function"]["arguments"])?);
            (call["type"].is_null() || call["type"] == "function").then(|| Self {
                id: text(&call["id"]).unwrap_or_default(),
                name,
                arguments,
            })
        };
        match &message["tool_calls"] {
            _ if !message.is_object() => Err(Refusal::upstream("it is not a chat completion")),
            _ if !message["function_call"].is_null() => {
                Err(Refusal::upstream("it holds a function_call"))
            }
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
            more.iter()
                .for_each(|(key, value)| add_usage(total.entry(key).or_insert(Value::Null), value));
        }
        (_, Value::Null) => {}
        (total, more) => {
            let count = total.as_u64().zip(more.as_u64()).map(|(a, b)| a.saturating_add(b).into());
            let cost = total.as_f64().zip(more.as_f64()).map(|(a, b)| (a + b).into());
            *total = count.or(cost).unwrap_or_else(|| more.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn interleaved_pieces_give_whole_calls_and_none_leaks(pieces in prop::collection::vec((0..3usize, ".{0,6}"), 1..30)) {
            let (mut assembly, mut expected) = (Assembly::default(), Vec::<(usize, String)>::new());
            for (index, text) in &pieces {
                let mut part = json!({"index": index, "function": {"arguments": text}});
                match expected.iter_mut().find(|it| it.0 == *index) {
                    Some(call) => call.1 += text,
                    None => {
                        (part["id"], part["function"]["name"]) = (json!(format!("c{index}")), json!("run"));
                        expected.push((*index, text.clone()));
                    }
                }
                let chunk = json!({"choices": [{"delta": {"content": "a", "tool_calls": [part]}}]});
                let passed = assembly.push(&chunk.to_string()).ok().flatten().unwrap();
                prop_assert_eq!(&passed["choices"][0]["delta"], &json!({"content": "a"}));
            }
            let last = r#"{"choices": [{"finish_reason": "tool_calls"}]}"#;
            prop_assert!(assembly.push(last).is_ok());
            let calls = ToolCall::all_in(&assembly.finish().ok().unwrap()["choices"][0]["message"]).ok().unwrap();
            let expected: Vec<_> = expected.into_iter().map(|it| (format!("c{}", it.0), it.1)).collect();
            prop_assert_eq!(calls.into_iter().map(|it| (it.id, it.arguments)).collect::<Vec<_>>(), expected);
        }

        #[test]
        fn only_a_repeated_key_is_taken_for_one(key in r#"[a:"\\]{0,5}"#, value in r#"[a:"\\]{0,5}"#) {
            let pair = format!("{}: {}", json!(key), json!([value, {"a": 1}]));
            let call = |arguments| ToolCall { id: "".into(), name: "".into(), arguments };
            let (once, twice) = (call(format!("{{{pair}}}")), call(format!("{{{pair}, {pair}}}")));
            prop_assert!(once.parsed().is_ok() && twice.parsed().is_err());
        }
    }
}
