//! What a check found.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// It works as set up, and could do more.
    Note,
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub(crate) check: &'static str,
    pub status: Status,
    pub(crate) message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let status = ["ok", "note", "PROBLEM"][self.status as usize];
        // The page wrote some of it, and must not steer a terminal.
        write!(
            out,
            "{status:<8} {:<10} {}",
            self.check,
            self.message.replace(char::is_control, " ")
        )
    }
}

/// A finding, before it is named for its check.
pub struct Outcome {
    pub status: Status,
    pub message: String,
}

impl Status {
    pub(crate) fn because(self, message: impl Into<String>) -> Outcome {
        Outcome { status: self, message: message.into() }
    }
}
