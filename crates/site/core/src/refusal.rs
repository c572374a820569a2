//! A refusal: a page's guard kept a WebMCP tool from registering, or a call from running.

use alloc::{format, string::String};

use serde::Deserialize;

use crate::field::FieldError;

/// Holds no argument and no result.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    version: u32,
    pub tool: String,
    pub rule: String,
}

impl Refusal {
    pub fn from_json(json: &[u8]) -> Result<Self, FieldError> {
        // As WebMCP limits a tool's name.
        let is_name = |text: &str| {
            (1..=128).contains(&text.len())
                && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b))
        };
        let problem = match serde_json::from_slice::<Self>(json) {
            Err(error) => format!("is malformed: {error}"),
            Ok(refusal) if refusal.version != 1 => {
                "version must be 1; a newer one needs a newer collector".into()
            }
            Ok(refusal) if is_name(&refusal.tool) && is_name(&refusal.rule) => return Ok(refusal),
            Ok(_) => "tool and rule must be 1 to 128 letters, digits or _-.".into(),
        };
        Err(FieldError(format!("refusal {problem}")))
    }
}
