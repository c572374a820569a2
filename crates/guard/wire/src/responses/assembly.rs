//! Puts a streamed response together, from its finished items alone.

use serde_json::{Value, json};

use crate::error::{CUT_SHORT, Error};
use crate::json::{items, text, without};

#[derive(Default)]
pub struct Assembly {
    finished: Vec<Value>,
    response: Option<Value>,
}

impl Assembly {
    /// True once the response is whole.
    pub fn push(&mut self, event: &Value) -> Result<bool, Error> {
        let reported =
            |error: &Value| Error::Reported { body: json!({"error": error}).to_string() };
        match text(&event["type"]) {
            "error" => return Err(reported(&without(event, &["sequence_number"]))),
            "response.failed" => return Err(reported(&event["response"]["error"])),
            "response.output_item.done" => self.finished.push(event["item"].clone()),
            "response.completed" | "response.incomplete" => {
                self.response = Some(without(&event["response"], &["output_text"]));
            }
            _ => {}
        }
        Ok(self.response.is_some())
    }

    /// Some upstreams leave the items out of the last event, and others give them nowhere else.
    pub fn finish(self) -> Result<Value, Error> {
        let mut response = self.response.ok_or(CUT_SHORT)?;
        let unseen = items(&response["output"]).iter().skip(self.finished.len()).cloned();
        response["output"] = self.finished.into_iter().chain(unseen).collect();
        Ok(response)
    }
}
