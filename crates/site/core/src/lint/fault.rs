//! What the lint finds.

use alloc::string::String;

use crate::text::{append, join};

/// The end of a sentence, such as `asks the agent to run something`.
pub type Problem = &'static str;

pub const POSES: Problem = "poses as the agent's system prompt or user";

/// What is wrong with a notice.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    /// Completes a sentence that starts with the field's name.
    pub problem: Problem,
    /// The words at fault, in lower case. Empty if no words are.
    pub words: String,
}

impl Fault {
    pub(super) fn new(problem: Problem, words: &str) -> Self {
        Self { problem, words: join(&[words]) }
    }

    /// Such as `asks the agent to run something: "run this command"`.
    pub fn message(&self) -> String {
        let mut message = join(&[self.problem]);
        if !self.words.is_empty() {
            append(&mut message, &[": \"", &self.words, "\""]);
        }
        message
    }
}
