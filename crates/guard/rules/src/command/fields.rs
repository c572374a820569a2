//! Gathers the fields of one word, and splits unquoted values as `IFS` says.

use super::text::{GLOB, Marks, Text, UNSURE};
use crate::path;

/// What `IFS` holds unless a command line sets it. No shell takes it from the environment.
pub const BLANKS: &str = " \t\n";

#[derive(Default)]
pub struct Fields {
    done: Vec<Text>,
    open: Option<Text>,
    /// A blank ended the last field, so a separator that follows it makes no empty field.
    after_blank: bool,
    has_split: bool,
}

impl Fields {
    /// Adds text that is not split. Even empty text makes a field, as `""` does.
    pub fn push(&mut self, text: &str, marks: Marks) {
        let open = self.open.get_or_insert_default();
        open.text += text;
        open.marks |= marks;
        self.after_blank = false;
    }

    pub fn end(&mut self) {
        self.done.extend(self.open.take());
    }

    /// Whether some value held a separator.
    pub fn has_split(&self) -> bool {
        self.has_split
    }

    pub fn finish(mut self) -> Vec<Text> {
        self.end();
        self.done
    }

    /// Adds an unquoted value. A run of blanks is one break, but each other separator ends a
    /// field, though it be empty.
    pub fn split(&mut self, value: &Text, separators: &str) {
        let is_separator = |c: char| separators.contains(c);
        self.has_split |= value.text.contains(is_separator);
        if value.has(UNSURE) && (self.open.is_some() || value.text.chars().all(is_separator)) {
            // The real value may join the text before it, or make a field where this makes none.
            self.push("", value.marks);
        }
        for run in value.text.split_inclusive(is_separator) {
            let piece = run.strip_suffix(is_separator).unwrap_or(run);
            if !piece.is_empty() {
                self.push(piece, value.marks | GLOB.when(path::has_wildcard(piece)));
            }
            match &run[piece.len()..] {
                "" => {}
                separator if BLANKS.contains(separator) => {
                    self.after_blank |= self.open.is_some();
                    self.end();
                }
                _ if self.after_blank => self.after_blank = false,
                _ => {
                    self.push("", value.marks);
                    self.end();
                }
            }
        }
    }
}
