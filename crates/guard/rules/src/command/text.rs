//! A value or a stream, as far as it is known before the command runs.

use crate::UNKNOWN;

/// The shell will match it against file names.
pub const GLOB: u8 = 1;
/// Some of it comes from the network.
pub const DOWNLOADED: u8 = 2;
/// Some of it was spelled so that a person cannot read it.
pub const DECODED: u8 = 4;
/// It comes out of a shell that takes its commands from a stream.
pub const SHELL: u8 = 8;
/// The text is one possibility among others.
pub const UNSURE: u8 = 16;
/// The text is the path of a file that holds the value. It is read only if the value is needed.
pub const FILE: u8 = 32;
/// The marks that say where a value came from.
pub const ORIGIN: u8 = DOWNLOADED | DECODED | SHELL;

#[derive(Clone, Default)]
pub struct Text {
    pub text: String,
    pub marks: u8,
}

impl Text {
    pub fn new(text: impl Into<String>, marks: u8) -> Self {
        Self { text: text.into(), marks }
    }

    pub fn unknown(marks: u8) -> Self {
        Self::new(UNKNOWN, marks & ORIGIN)
    }

    pub fn has(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    pub fn is_sure(&self) -> bool {
        !self.has(UNSURE) && !self.text.contains(UNKNOWN)
    }

    pub fn is_flag(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }

    pub fn marked(mut self, marks: u8) -> Self {
        self.marks |= marks;
        self
    }

    /// Other text with the same marks.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self::new(text, self.marks)
    }

    pub fn push(&mut self, other: &Self) {
        self.text += &other.text;
        self.marks |= other.marks;
    }

    pub fn join(items: &[Self]) -> Self {
        let mut all = Self::default();
        for (index, item) in items.iter().enumerate() {
            all.text += if index == 0 { "" } else { " " };
            all.push(item);
        }
        all
    }
}
