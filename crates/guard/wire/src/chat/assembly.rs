//! Puts a streamed reply together. Text may go on at once; calls are held until they are whole.

use serde_json::{Map, Value, json};

pub const MAX_CALLS: usize = 128;

/// Why a stream cannot be used: a problem in words, or the upstream's own error object.
pub type Broken = Value;

#[derive(Default)]
pub struct Assembly {
    /// The last chunk's `id`, `model` and so on.
    envelope: Map<String, Value>,
    message: Map<String, Value>,
    /// Each with the index that the upstream gave it.
    calls: Vec<(Value, Value)>,
    finish_reason: Value,
    usage: Value,
}

fn extend(text: &mut Value, more: &str) {
    match text {
        Value::String(text) => *text += more,
        other => *other = more.into(),
    }
}

impl Assembly {
    /// Gives the part of the chunk that needs no check.
    pub fn push(&mut self, data: &str) -> Result<Option<Value>, Broken> {
        let mut chunk: Map<String, Value> =
            serde_json::from_str(data).map_err(|_| Broken::from("a chunk is not a JSON object"))?;
        if chunk.get("error").is_some_and(|it| !it.is_null()) {
            return Err(json!({"error": chunk["error"]}));
        }
        let (choices, usage) = (chunk.remove("choices").unwrap_or_default(), chunk.remove("usage"));
        if let Some(usage) = usage.filter(Value::is_object) {
            self.usage = usage;
        }
        let choice = match choices.as_array().map_or(&[][..], Vec::as_slice) {
            [] => return Ok(None),
            [choice] if choice["index"].is_null() || choice["index"] == 0 => choice,
            _ => return Err(Broken::from("it holds several choices")),
        };
        self.envelope = chunk.clone();
        if choice["finish_reason"].as_str().is_some_and(|it| !it.is_empty()) {
            self.finish_reason = choice["finish_reason"].clone();
        }
        let mut delta = choice["delta"].as_object().cloned().unwrap_or_default();
        if delta.remove("function_call").is_some_and(|it| !it.is_null()) {
            return Err(Broken::from("it holds a function_call"));
        }
        let parts = delta.remove("tool_calls").unwrap_or_default();
        parts.as_array().into_iter().flatten().try_for_each(|part| self.add_to_call(part))?;
        // The message goes back to the model after a denial, and some need their signed reasoning in it.
        for (key, value) in delta.iter().filter(|it| it.0 != "role" && !it.1.is_null()) {
            match (self.message.entry(key).or_insert(Value::Null), value) {
                (known, Value::String(more)) => extend(known, more),
                (Value::Array(known), Value::Array(more)) => known.extend_from_slice(more),
                (known, other) => *known = other.clone(),
            }
        }
        chunk.insert(
            "choices".into(),
            json!([{"index": 0, "delta": delta, "logprobs": choice["logprobs"], "finish_reason": null}]),
        );
        Ok((!delta.is_empty()).then_some(chunk.into()))
    }

    fn add_to_call(&mut self, part: &Value) -> Result<(), Broken> {
        // Some upstreams give every call the same index, or none. A new id then starts a new call.
        let id = part["id"].as_str().filter(|it| !it.is_empty());
        let is_same =
            |call: &Value| id.is_none_or(|id| call["id"].as_str().is_none_or(|known| known == id));
        let known = self
            .calls
            .iter()
            .rposition(|it| it.0 == part["index"])
            .filter(|at| is_same(&self.calls[*at].1));
        let at = known.unwrap_or(self.calls.len());
        if at == MAX_CALLS
            || !(part["function"]["arguments"].is_string()
                || part["function"]["arguments"].is_null())
        {
            return Err(Broken::from("its tool calls are malformed, or over 128"));
        } else if known.is_none() {
            self.calls.push((
                part["index"].clone(),
                json!({"type": "function", "function": {"name": "", "arguments": ""}}),
            ));
        }
        let call = &mut self.calls[at].1;
        for (key, value) in part.as_object().into_iter().flatten() {
            if !matches!(key.as_str(), "index" | "function") && !value.is_null() && value != "" {
                call[key] = value.clone();
            }
        }
        // Some repeat the name in every chunk.
        if let Some(name) =
            part["function"]["name"].as_str().filter(|name| call["function"]["name"] != *name)
        {
            extend(&mut call["function"]["name"], name);
        }
        extend(
            &mut call["function"]["arguments"],
            part["function"]["arguments"].as_str().unwrap_or(""),
        );
        Ok(())
    }

    /// The reply as it would have come unstreamed.
    pub fn finish(self) -> Result<Value, Broken> {
        if self.finish_reason.is_null() {
            return Err(Broken::from("the stream ended before the reply did"));
        }
        let (mut completion, mut message) = (Value::from(self.envelope), Value::from(self.message));
        message["role"] = "assistant".into();
        if !self.calls.is_empty() {
            message["tool_calls"] = self.calls.into_iter().map(|it| it.1).collect();
        }
        completion["choices"] =
            json!([{"index": 0, "message": message, "finish_reason": self.finish_reason}]);
        completion["usage"] = self.usage;
        Ok(completion)
    }

    /// The chunks that end a stream: `delta`, the finish reason, and the usage if the agent asked for it.
    pub fn ending(completion: &Value, mut delta: Value, wants_usage: bool) -> Vec<Value> {
        let chunk = |choices: Value, usage: &Value| {
            let mut chunk = completion.clone();
            (chunk["choices"], chunk["usage"]) = (choices, usage.clone());
            chunk
        };
        let calls = delta.get_mut("tool_calls").and_then(Value::as_array_mut);
        calls
            .into_iter()
            .flatten()
            .enumerate()
            .for_each(|(index, call)| call["index"] = index.into());
        let (reason, usage) = (&completion["choices"][0]["finish_reason"], &completion["usage"]);
        let mut chunks = vec![
            chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]), &Value::Null),
            chunk(
                json!([{"index": 0, "delta": {}, "finish_reason": reason}]),
                if wants_usage { &Value::Null } else { usage },
            ),
        ];
        chunks.extend((wants_usage && !usage.is_null()).then(|| chunk(json!([]), usage)));
        chunks
    }
}
