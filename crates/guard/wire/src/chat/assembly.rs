//! Puts a streamed reply together. Text may go on at once; calls are held until they are whole.

use serde_json::{Map, Value, json};

use super::reply::FUNCTION_CALL;
use crate::error::{CUT_SHORT, Error, MALFORMED_CALLS, MAX_CALLS, read_object};
use crate::json::{extend, fields, items, text};

#[derive(Default)]
pub(super) struct Assembly {
    /// The last chunk's `id`, `model` and so on.
    envelope: Map<String, Value>,
    message: Map<String, Value>,
    calls: Vec<PartialCall>,
    finish_reason: Value,
    usage: Value,
}

struct PartialCall {
    /// As the upstream gave it, which may be not at all.
    index: Value,
    call: Value,
}

/// OpenRouter sends one piece of reasoning in fragments, and its signature covers the whole.
fn add_details(known: &mut Vec<Value>, more: &[Value]) {
    for piece in more {
        let goes_on = |last: &&mut Value| {
            matches!(text(&piece["type"]), "reasoning.text" | "reasoning.summary")
                && (&last["type"], &last["index"]) == (&piece["type"], &piece["index"])
                && text(&last["signature"]).is_empty()
        };
        let Some(last) = known.last_mut().filter(goes_on) else {
            known.push(piece.clone());
            continue;
        };
        for (key, value) in piece.as_object().into_iter().flatten() {
            match key.as_str() {
                "text" | "summary" => extend(&mut last[key], text(value)),
                _ if value.is_null() => {}
                _ => last[key] = value.clone(),
            }
        }
    }
}

impl Assembly {
    /// Gives the part of the chunk that needs no check.
    pub fn push(&mut self, data: &str) -> Result<Option<Value>, Error> {
        let mut chunk = std::mem::take(fields(&mut read_object(data.as_bytes())?));
        let choices = chunk.remove("choices").unwrap_or_default();
        if let Some(usage) = chunk.remove("usage").filter(Value::is_object) {
            self.usage = usage;
        }
        let choice = match choices.as_array().map_or(&[][..], Vec::as_slice) {
            [] => return Ok(None),
            [choice] if choice["index"].is_null() || choice["index"] == 0 => choice,
            _ => return Err(Error::BadReply("it holds several choices")),
        };
        // Azure's last chunk has empty ones, and a client drops a chunk with no `object`.
        self.envelope
            .extend(chunk.clone().into_iter().filter(|(_, value)| *value != "" && *value != 0));
        if choice["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty()) {
            self.finish_reason = choice["finish_reason"].clone();
        }
        let mut delta = choice["delta"].as_object().cloned().unwrap_or_default();
        if delta.remove("function_call").is_some_and(|call| !call.is_null()) {
            return Err(FUNCTION_CALL);
        }
        let parts = delta.remove("tool_calls").unwrap_or_default();
        parts.as_array().into_iter().flatten().try_for_each(|part| self.add_to_call(part))?;
        if delta.is_empty() {
            return Ok(None);
        }
        if delta.get("content").is_some_and(|text| !text.is_string() && !text.is_null()) {
            // Mistral sends its reasoning as parts.
            let parts = delta.remove("content").unwrap_or_default();
            let said: String = items(&parts).iter().map(|part| text(&part["text"])).collect();
            delta.insert("content".into(), said.into());
        }
        self.add_to_message(&delta);
        let logprobs = &choice["logprobs"];
        let rest = json!({"index": 0, "delta": delta, "logprobs": logprobs, "finish_reason": null});
        chunk.insert("choices".into(), json!([rest]));
        Ok(Some(chunk.into()))
    }

    /// The message goes back to the model after a denial, and some need their signed reasoning in
    /// it, so every field is kept.
    fn add_to_message(&mut self, delta: &Map<String, Value>) {
        for (key, value) in delta.iter().filter(|(key, value)| *key != "role" && !value.is_null()) {
            match (self.message.entry(key).or_insert(Value::Null), value) {
                (known, Value::String(more)) => extend(known, more),
                (Value::Array(known), Value::Array(more)) => add_details(known, more),
                (known, other) => *known = other.clone(),
            }
        }
    }

    /// The call that a part goes on with. Some upstreams give every call the same index, or none,
    /// and a new id then starts a new call.
    fn position_of(&self, part: &Value) -> Option<usize> {
        let at = self.calls.iter().rposition(|partial| partial.index == part["index"])?;
        match (part["id"].as_str(), self.calls[at].call["id"].as_str()) {
            (Some(id), Some(known)) if !id.is_empty() && id != known => None,
            _ => Some(at),
        }
    }

    fn add_to_call(&mut self, part: &Value) -> Result<(), Error> {
        let at = self.position_of(part).unwrap_or(self.calls.len());
        let arguments = &part["function"]["arguments"];
        if at == MAX_CALLS || !(arguments.is_string() || arguments.is_null()) {
            return Err(MALFORMED_CALLS);
        }
        if at == self.calls.len() {
            let call = json!({"type": "function", "function": {"name": "", "arguments": ""}});
            self.calls.push(PartialCall { index: part["index"].clone(), call });
        }
        let call = &mut self.calls[at].call;
        for (key, value) in part.as_object().into_iter().flatten() {
            if !matches!(key.as_str(), "index" | "function") && !value.is_null() && value != "" {
                call[key] = value.clone();
            }
        }
        // Some repeat the name in every chunk.
        if let Some(name) = part["function"]["name"].as_str()
            && call["function"]["name"] != name
        {
            extend(&mut call["function"]["name"], name);
        }
        extend(&mut call["function"]["arguments"], arguments.as_str().unwrap_or(""));
        Ok(())
    }

    /// The reply as it would have come unstreamed.
    pub fn finish(self) -> Result<Value, Error> {
        if self.finish_reason.is_null() {
            return Err(CUT_SHORT);
        }
        let (mut completion, mut message) = (Value::from(self.envelope), Value::from(self.message));
        message["role"] = "assistant".into();
        if !self.calls.is_empty() {
            message["tool_calls"] = self.calls.into_iter().map(|partial| partial.call).collect();
        }
        completion["choices"] =
            json!([{"index": 0, "message": message, "finish_reason": self.finish_reason}]);
        completion["usage"] = self.usage;
        Ok(completion)
    }
}
