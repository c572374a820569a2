//! A model's whole reply, whether or not it came as a stream.

use hedgerow_session::ToolCall;
use serde_json::{Value, json};

use crate::error::{Error, MALFORMED_CALLS};
use crate::format::Reply;
use crate::json::{text, texts_in};
use crate::written::Written;

/// The legacy form of a call, which a runtime might still run.
pub const FUNCTION_CALL: Error = Error::BadReply("it holds a function_call");

/// A chat completion with one choice.
pub fn read(body: Value, written: &Written) -> Result<Reply, Error> {
    let (choice, message) = (&body["choices"][0], &body["choices"][0]["message"]);
    // Some clients read a `delta` wherever they find one.
    if !message.is_object() || has_content(&choice["delta"]) && choice["delta"] != *message {
        return Err(Error::BadReply("it is not a chat completion"));
    }
    if !message["function_call"].is_null() {
        return Err(FUNCTION_CALL);
    }
    let calls = match &message["tool_calls"] {
        Value::Null => Some(Vec::new()),
        Value::Array(calls) => calls.iter().map(read_call).collect(),
        _ => None,
    };
    let said = texts_in(&mut message["content"].clone()).into_iter().map(|text| &**text).collect();
    let is_finished = !matches!(text(&choice["finish_reason"]), "length" | "content_filter")
        && text(&message["refusal"]).is_empty();
    Ok(Reply { is_finished, ..Reply::new(body, calls.ok_or(MALFORMED_CALLS)?, said, written)? })
}

fn has_content(delta: &Value) -> bool {
    !delta["tool_calls"][0].is_null()
        || !delta["function_call"].is_null()
        || !text(&delta["content"]).is_empty()
}

pub fn read_call(call: &Value) -> Option<ToolCall> {
    if !call["type"].is_null() && call["type"] != "function" {
        return None;
    }
    let function = &call["function"];
    Some(ToolCall::new(
        text(&call["id"]),
        function["name"].as_str()?,
        function["arguments"].as_str()?,
    ))
}

/// The model's message, and then a result for each of its calls.
pub fn denied(reply: &Reply, results: &[String]) -> Vec<Value> {
    let mut messages = vec![reply.body["choices"][0]["message"].clone()];
    let calls = reply.calls.iter().zip(results).filter(|(call, _)| !call.is_written);
    for (at, (call, result)) in calls.enumerate() {
        // Some servers parse the arguments of earlier calls, and refuse a request if that fails.
        if call.parsed().is_err() {
            messages[0]["tool_calls"][at]["function"]["arguments"] = "{}".into();
        }
        messages.push(json!({"role": "tool", "tool_call_id": call.id, "content": result}));
    }
    let rest = Some(reply.results_for(None, results)).filter(|rest| !rest.is_empty());
    messages.extend(rest.map(|rest| json!({"role": "user", "content": rest})));
    messages
}
