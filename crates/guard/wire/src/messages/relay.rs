//! Makes one stream for the agent out of the model's several tries.

use serde_json::{Value, json};

use super::assembly::Assembly;
use super::block::is_inert;
use crate::format::Event;
use crate::json::{items, text, without};
use crate::written::Written;

#[derive(Default)]
pub struct Relay {
    /// The blocks that the agent has been sent whole.
    closed: usize,
    /// The bytes of the next block's text or thinking that it has been sent, once that has begun.
    open: Option<usize>,
    /// Nothing more goes out before the calls are decided.
    is_held: bool,
    is_denied: bool,
    events: Vec<Event>,
}

/// The field of a block that streams, if one does.
fn flowing(block: &Value) -> Option<&str> {
    block["type"].as_str().filter(|kind| matches!(*kind, "text" | "thinking"))
}

impl Relay {
    /// Whether it adds to a block that the agent has whole, and so would be checked but not sent.
    pub fn is_too_late_for(&self, event: &Value) -> bool {
        let is_closed = event["index"].as_u64().is_some_and(|at| at < self.closed as u64);
        event["type"] == "content_block_delta" && is_closed && !self.is_denied
    }

    /// Events are written anew from the blocks, so that the agent gets only what is checked.
    pub fn pass(&mut self, event: Value, assembly: &Assembly, written: &mut Written) -> Vec<Event> {
        let block = assembly.blocks.get(self.closed).filter(|_| !self.is_held);
        match (text(&event["type"]), block) {
            ("message_start", _) if !self.is_denied => {
                let mut message = assembly.message.clone();
                message["content"] = json!([]);
                self.send(json!({"type": "message_start", "message": message}));
            }
            ("content_block_delta" | "content_block_stop", Some(block)) => {
                self.follow(block, written);
                if event["type"] == "content_block_stop" && event["index"] == self.closed {
                    self.is_held = written.held() > 0 || !is_inert(block);
                    if !self.is_held {
                        self.finish(block);
                    }
                }
            }
            _ => {}
        }
        std::mem::take(&mut self.events)
    }

    /// Sends what has been added to a block of text or thinking.
    fn follow(&mut self, block: &Value, written: &mut Written) {
        let Some(key) = flowing(block) else { return };
        self.begin(block);
        let (whole, sent) = (text(&block[key]), self.open.unwrap_or(0));
        let piece = match key {
            "text" => written.release(whole.get(sent + written.held()..).unwrap_or_default()),
            _ => whole.get(sent..).unwrap_or_default().into(),
        };
        self.open = Some(sent + piece.len());
        self.flow(key, &piece);
    }

    fn send(&mut self, event: Value) {
        self.events.push(Event::typed(event));
    }

    fn delta(&mut self, kind: &str, key: &str, value: Value) {
        let delta = json!({"type": format!("{kind}_delta"), key: value});
        self.send(json!({"type": "content_block_delta", "index": self.closed, "delta": delta}));
    }

    fn flow(&mut self, key: &str, piece: &str) {
        if !piece.is_empty() {
            self.delta(key, key, piece.into());
        }
    }

    fn begin(&mut self, block: &Value) {
        if self.open.is_none() {
            let empty = match flowing(block) {
                Some("text") => json!({"type": "text", "text": ""}),
                Some(_) => json!({"type": "thinking", "thinking": "", "signature": ""}),
                None if block.get("input").is_none() => block.clone(),
                None => {
                    let mut empty = block.clone();
                    empty["input"] = json!({});
                    empty
                }
            };
            let at = self.closed;
            self.send(json!({"type": "content_block_start", "index": at, "content_block": empty}));
            self.open = Some(0);
        }
    }

    /// Sends all that the agent lacks of a block.
    fn finish(&mut self, block: &Value) {
        self.begin(block);
        if let Some(key) = flowing(block) {
            self.flow(key, text(&block[key]).get(self.open.unwrap_or(0)..).unwrap_or_default());
            for citation in items(&block["citations"]) {
                self.delta("citations", "citation", citation.clone());
            }
            self.flow("signature", text(&block["signature"]));
        } else if let Some(input) = block.get("input") {
            let json = input.as_str().map_or_else(|| input.to_string(), Into::into);
            self.delta("input_json", "partial_json", json.into());
        }
        self.close();
    }

    fn close(&mut self) {
        self.send(json!({"type": "content_block_stop", "index": self.closed}));
        (self.closed, self.open) = (self.closed + 1, None);
    }

    /// After a denial. Gives the number of the try's blocks that the agent has.
    pub fn hold(&mut self) -> usize {
        self.is_held = true;
        if std::mem::replace(&mut self.is_denied, true) { 0 } else { self.closed }
    }

    pub fn ending(mut self, message: &Value) -> Vec<Event> {
        let skipped = if self.is_denied { 0 } else { self.closed };
        if self.is_denied && self.open.is_some() {
            self.close();
        }
        items(&message["content"]).iter().skip(skipped).for_each(|block| self.finish(block));
        let own = ["id", "type", "role", "model", "content", "usage", "context_management"];
        let (delta, usage) = (without(message, &own), &message["usage"]);
        let mut last = json!({"type": "message_delta", "delta": delta, "usage": usage});
        if let Some(edits) = message.get("context_management") {
            last["context_management"] = edits.clone();
        }
        self.send(last);
        self.send(json!({"type": "message_stop"}));
        self.events
    }
}
