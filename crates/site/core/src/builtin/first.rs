//! The notices of the snapshot `builtin-1`. Pages that were built with it still report under it,
//! and owners' snapshots hold its words, so those words stay as they are.

use alloc::string::String;

use crate::text::{append, around, parts};

macro_rules! notice {
    ($id:literal) => {
        ($id, include_str!(concat!("../../data/notices-1/", $id, ".txt")).trim_ascii_end())
    };
}

/// Each text has two `*`. They stand for the unwanted purposes, and what lies between them joins
/// one to the next.
pub const NOTICES: [(&str, &str); 6] = [
    notice!("brief"),
    notice!("letter"),
    notice!("checklist"),
    notice!("question"),
    notice!("fields"),
    notice!("examples"),
];

/// One `name=phrase` a line.
const PHRASES: &str = include_str!("../../data/notices-1/purposes.txt");

pub fn fill(template: &str, is_chosen: &dyn Fn(&str) -> bool) -> String {
    let (mut separator, rest) = around(template, b'*');
    let (between, ending) = around(rest, b'*');
    let mut text = String::new();
    for line in parts(PHRASES, b'\n') {
        let (purpose, phrase) = around(line, b'=');
        if is_chosen(purpose) {
            append(&mut text, &[separator, phrase]);
            separator = between;
        }
    }
    append(&mut text, &[ending]);
    text
}
