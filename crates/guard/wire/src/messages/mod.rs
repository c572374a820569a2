//! Anthropic's Messages. Cache markers and signed thinking pass as they came.

mod assembly;
mod block;
mod relay;
mod request;

use std::sync::Arc;

use hedgerow_rules::pin::Tool;
use hedgerow_session::{Passage, ToolCall};
use serde_json::{Value, json};

use self::assembly::{Assembly, DISORDER};
use self::block::{is_inert, read_call};
use self::relay::Relay;
use crate::error::{Error, MALFORMED_CALLS, read_object};
use crate::format::{Event, Progress, Reply, Wire, written_forms};
use crate::json::{add_usage, is_list_of, items, list, text};
use crate::memory::Memory;
use crate::written::Written;

/// `POST /v1/messages`.
#[derive(Default)]
pub struct Messages {
    request: Value,
    memory: Arc<Memory>,
    written: Written,
    assembly: Assembly,
    relay: Relay,
    /// Of all the tries so far.
    usage: Value,
}

impl Messages {
    fn count_try(&mut self, body: Value) -> Result<Reply, Error> {
        if !is_list_of(&body["content"], |block| is_inert(block) || block["type"] == "tool_use") {
            return Err(Error::BadReply("it is not a message, or has a block of an unknown type"));
        }
        add_usage(&mut self.usage, &body["usage"]);
        let of = |kind| items(&body["content"]).iter().filter(move |block| block["type"] == kind);
        let calls = of("tool_use").map(read_call).collect::<Option<_>>().ok_or(MALFORMED_CALLS)?;
        let said = of("text").map(|block| text(&block["text"])).collect();
        let is_finished = !matches!(text(&body["stop_reason"]), "max_tokens" | "refusal");
        Ok(Reply { is_finished, ..Reply::new(body, calls, said, &self.written)? })
    }
}

impl Wire for Messages {
    const CREDENTIAL_HEADERS: &'static [&'static str] = &["authorization", "x-api-key"];

    fn consultation(model: Option<&str>, prompt: &str, facts: &str) -> Value {
        let messages = json!([{"role": "user", "content": facts}]);
        json!({"model": model, "max_tokens": 4096, "system": prompt, "messages": messages})
    }

    fn read_request(body: &[u8], memory: &Arc<Memory>) -> Result<Self, Error> {
        let request = request::read(body, memory).map_err(Error::Unchecked)?;
        let mut wire = Self { request, memory: memory.clone(), ..Self::default() };
        wire.written = written_forms(&mut wire);
        Ok(wire)
    }

    fn request(&self) -> &Value {
        &self.request
    }

    fn provider_tools(&self) -> Vec<String> {
        request::provider_tools(&self.request)
    }

    fn tools(&self) -> Vec<Tool> {
        items(&self.request["tools"]).iter().filter_map(request::read_tool).collect()
    }

    fn keep_tools(&mut self, kept: &[bool]) {
        request::keep_tools(&mut self.request, kept);
    }

    fn passages(&mut self) -> Vec<Passage<'_>> {
        request::passages(&mut self.request)
    }

    fn history(&self) -> Vec<ToolCall> {
        let blocks = items(&self.request["messages"]).iter().flat_map(|one| items(&one["content"]));
        blocks.filter(|block| block["type"] == "tool_use").filter_map(read_call).collect()
    }

    fn read_reply(&mut self, body: &[u8]) -> Result<Reply, Error> {
        let body = read_object(body)?;
        if items(&body["content"]).iter().any(|block| block["input"].is_string()) {
            return Err(MALFORMED_CALLS);
        }
        self.count_try(body)
    }

    fn read_event(&mut self, data: &str) -> Result<Progress, Error> {
        let event = read_object(data.as_bytes())?;
        if self.relay.is_too_late_for(&event) {
            return Err(DISORDER);
        }
        self.assembly.push(&event)?;
        if event["type"] == "message_stop" {
            return Ok(Progress::Ended);
        }
        Ok(Progress::Pass(self.relay.pass(event, &self.assembly, &mut self.written)))
    }

    fn end_stream(&mut self) -> Result<Reply, Error> {
        let body = std::mem::take(&mut self.assembly).finish()?;
        self.count_try(body)
    }

    fn add_denial(&mut self, reply: &Reply, results: &[String]) {
        let (mut content, mut answers) = (items(&reply.body["content"]).to_vec(), Vec::new());
        for block in content.iter().take(self.relay.hold()) {
            self.memory.stale.insert(request::seal(block), ());
        }
        content.retain(|block| block["text"] != "");
        for block in content.iter_mut().filter(|block| block["type"] == "tool_use") {
            let input = read_call(block).and_then(|call| call.parsed().ok());
            block["input"] = input.unwrap_or(json!({}));
            let (id, result) = (&block["id"], reply.results_for(Some(text(&block["id"])), results));
            answers.push(json!({
                "type": "tool_result", "tool_use_id": id, "content": result, "is_error": true,
            }));
        }
        let rest = Some(reply.results_for(None, results)).filter(|rest| !rest.is_empty());
        answers.extend(rest.map(|rest| json!({"type": "text", "text": rest})));
        list(&mut self.request["messages"]).extend([
            json!({"role": "assistant", "content": content}),
            json!({"role": "user", "content": answers}),
        ]);
    }

    fn replace_reply(&mut self, Reply { mut body, .. }: Reply, text: String) -> Reply {
        body["content"] = json!([{"type": "text", "text": text}]);
        body["stop_reason"] = "end_turn".into();
        Reply { body, calls: Vec::new(), text, is_finished: true }
    }

    fn write_reply(self, mut reply: Reply) -> String {
        reply.body["usage"] = self.usage;
        reply.body.to_string()
    }

    fn write_ending(self, mut reply: Reply) -> Vec<Event> {
        reply.body["usage"] = self.usage;
        self.relay.ending(&reply.body)
    }

    fn write_error(code: &str, message: &str) -> String {
        let kind = match code {
            "cannot_check" => "invalid_request_error",
            "panic" => "permission_error",
            _ => "api_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": message, "code": code}})
            .to_string()
    }

    fn error_events(body: String) -> Vec<Event> {
        vec![Event { name: Some("error".into()), data: body }]
    }
}
