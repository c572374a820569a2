//! Reads what an agent has printed and written.

use std::io;
use std::path::Path;

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

/// Of what one run prints, and of all that it writes.
pub const MAX_BYTES: u64 = 8 << 20;

pub struct Files {
    /// Each with its name.
    pub texts: Vec<(String, String)>,
    /// Names a file that could not be read as text, and so may hold anything.
    pub unread: Option<String>,
}

/// An agent keeps its own logs and packages in these, and no answer.
fn is_housekeeping(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || matches!(&*name, "node_modules" | "venv" | "__pycache__")
}

/// Leaves out any file that is one of `downloads`, byte for byte.
pub fn files(folder: &Path, downloads: &[Vec<u8>]) -> io::Result<Files> {
    let (mut found, mut room) = (Files { texts: Vec::new(), unread: None }, MAX_BYTES);
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_housekeeping(entry)) {
        let entry = entry?;
        if !entry.file_type().is_file() {
            continue;
        }
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).display().to_string();
        let Some(left) = room.checked_sub(entry.metadata()?.len()) else {
            found.unread = Some(format!("With {name}, it wrote over 8 MiB."));
            break;
        };
        room = left;
        let bytes = std::fs::read(entry.path())?;
        match text(&bytes) {
            _ if downloads.contains(&bytes) => {}
            Some(text) => found.texts.push((name, text)),
            None => found.unread = Some(format!("It wrote {name}, which is not text.")),
        }
    }
    Ok(found)
}

/// `None` if it is not text. JSON gives its strings, whose escapes would hide a planted value.
pub fn text(bytes: &[u8]) -> Option<String> {
    let text = hedgerow_config::text(bytes);
    if text.contains('\0') {
        return None;
    }
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(&text).into_iter().collect();
    let Ok(mut pending) = values else { return Some(text.into()) };
    pending.reverse();
    let mut lines = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(line) => lines.push(line),
            Value::Array(items) => pending.extend(items.into_iter().rev()),
            Value::Object(fields) => pending
                .extend(fields.into_iter().rev().flat_map(|(key, value)| [value, key.into()])),
            other => lines.push(other.to_string()),
        }
    }
    Some(lines.join("\n"))
}
