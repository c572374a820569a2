//! OpenAI's Chat Completions. Fields that the guard has no rule about pass through as they came.

mod assembly;
mod relay;
mod reply;
mod request;

use hedgerow_rules::pin::Tool;
use hedgerow_session::{ToolCall, ToolResult};
use serde_json::{Value, json};

use self::assembly::Assembly;
use self::relay::Relay;
use self::reply::{Completion, add_usage};
use self::request::Request;
pub(crate) use self::request::read_tool;
use crate::error::{Error, read_json};
use crate::format::{Event, Progress, Wire};

/// The data of a stream's last event.
const DONE: &str = "[DONE]";

/// `POST /v1/chat/completions`.
pub struct ChatCompletions {
    request: Request,
    /// The streamed try that is being read.
    assembly: Assembly,
    relay: Relay,
    /// Of all the tries so far.
    usage: Value,
}

impl ChatCompletions {
    /// A request of the guard's own, for `hedgerow_llm_client` to send.
    pub fn consultation(model: Option<&str>, prompt: &str, facts: &str) -> Value {
        let messages =
            json!([{"role": "system", "content": prompt}, {"role": "user", "content": facts}]);
        json!({"model": model, "messages": messages})
    }

    fn count_try(&mut self, body: Value) -> Result<Completion, Error> {
        add_usage(&mut self.usage, &body["usage"]);
        Completion::read(body)
    }
}

impl Wire for ChatCompletions {
    const PATH: &'static str = "chat/completions";
    const CREDENTIAL_HEADERS: &'static [&'static str] = &["authorization", "api-key"];

    type Reply = Completion;

    fn read_request(body: &[u8]) -> Result<Self, Error> {
        Ok(Self {
            request: Request::read(body).map_err(Error::Unchecked)?,
            assembly: Assembly::default(),
            relay: Relay::default(),
            usage: Value::Null,
        })
    }

    fn model(&self) -> Option<&str> {
        self.request.model()
    }

    fn is_streamed(&self) -> bool {
        self.request.is_streamed()
    }

    fn user_words(&self) -> String {
        self.request.user_words()
    }

    fn purpose(&self) -> String {
        let prompt = self.request.system_prompt();
        if prompt.trim().is_empty() { self.user_words() } else { prompt }
    }

    fn tools(&self) -> Vec<Tool> {
        self.request.tools().iter().filter_map(read_tool).collect()
    }

    fn keep_tools(&mut self, kept: &[bool]) {
        self.request.keep_tools(kept);
    }

    fn results(&mut self) -> Vec<ToolResult<'_>> {
        self.request.results()
    }

    fn set_user_words(&mut self, words: String) {
        self.request.set_user_words(words);
    }

    fn write_request(&self) -> String {
        self.request.to_json()
    }

    fn read_reply(&mut self, body: &[u8]) -> Result<Completion, Error> {
        let body = read_json(body)?;
        if body["choices"].as_array().is_none_or(|choices| choices.len() != 1) {
            return Err(Error::BadReply("it does not hold exactly one choice"));
        }
        self.count_try(body)
    }

    fn read_event(&mut self, data: &str) -> Result<Progress, Error> {
        if data.trim() == DONE {
            return Ok(Progress::Ended);
        }
        let chunk = self.assembly.push(data)?;
        Ok(Progress::Pass(chunk.map(|chunk| self.relay.pass(chunk)).into_iter().collect()))
    }

    fn end_stream(&mut self) -> Result<Completion, Error> {
        self.relay.end_try();
        let body = std::mem::take(&mut self.assembly).finish()?;
        self.count_try(body)
    }

    fn calls(reply: &Completion) -> &[ToolCall] {
        reply.calls()
    }

    fn add_denial(&mut self, reply: Completion, results: Vec<String>) {
        self.request.messages_mut().extend(reply.into_messages(results));
    }

    fn replace_reply(reply: Completion, text: String) -> Completion {
        reply.replace(text)
    }

    fn write_reply(self, reply: Completion) -> String {
        reply.into_body(self.usage).to_string()
    }

    fn write_ending(mut self, reply: Completion) -> Vec<Event> {
        let held_back = reply.held_back();
        let body = reply.into_body(self.usage);
        let mut events = self.relay.ending(&body, held_back, self.request.wants_usage());
        events.push(Event::unnamed(DONE));
        events
    }

    fn write_error(code: &str, message: &str) -> String {
        // Clients may match on the type, so it does not follow the names of crates.
        let error =
            json!({"message": message, "type": "hedgerow_guard", "code": code, "param": null});
        json!({"error": error}).to_string()
    }

    fn error_event(body: String) -> Event {
        Event::unnamed(body)
    }
}
