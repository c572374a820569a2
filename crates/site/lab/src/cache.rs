//! Replies that have been paid for, kept in a file so that a stopped run resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, about};

const DEFAULT_FILE: &str = ".hedgerow-cache.jsonl";
const HEADER: &str = r#"{"hedgerowCache":1}"#;

#[derive(Deserialize, Serialize)]
struct Entry<T> {
    /// The hash of what was asked, and of whom.
    key: String,
    #[serde(flatten)]
    reply: T,
}

pub struct Cache<T> {
    replies: HashMap<String, T>,
    file: File,
    is_named: bool,
}

impl<T: DeserializeOwned + Serialize> Cache<T> {
    pub fn open(named: Option<&Path>) -> Result<Self, Error> {
        let path = PathBuf::from(named.unwrap_or(Path::new(DEFAULT_FILE)));
        let mut file =
            File::options().append(true).create(true).open(&path).map_err(about(&path))?;
        let bytes = fs::read(&path).map_err(about(&path))?;
        let text = hedgerow_config::text(&bytes);
        match text.lines().next() {
            None => write!(file, "{HEADER}")?,
            Some(HEADER) => {}
            Some(_) => return Err(about(&path)("is not a cache that this Hedgerow can read")),
        }
        // A line that was cut off when a run was killed is passed over, and asked for again.
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry<T>>(line).ok());
        let replies = entries.map(|entry| (entry.key, entry.reply)).collect();
        Ok(Self { replies, file, is_named: named.is_some() })
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.replies.get(key)
    }

    pub fn put(&mut self, key: String, reply: T) -> io::Result<()> {
        let entry = Entry { key, reply };
        let line = format!("\n{}", json!(entry));
        self.replies.insert(entry.key, entry.reply);
        self.file.write_all(line.as_bytes())
    }

    /// Words the reason for which a run has stopped.
    pub fn advise(&self, why: &str) -> String {
        let resumes = ". Replies so far are cached, so the same command resumes";
        format!("{why}{}", if self.replies.is_empty() { "" } else { resumes })
    }

    /// A complete run leaves no cache unasked, which would hide a change in the model from the
    /// next.
    pub fn finish(&self, is_complete: bool) {
        if !self.is_named && (is_complete || self.replies.is_empty()) {
            fs::remove_file(DEFAULT_FILE).ok();
        }
    }
}
