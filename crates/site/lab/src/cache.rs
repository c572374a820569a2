//! Replies that have been paid for, kept in a file so that a stopped run resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hedgerow_llm_client::Reply;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, about};

const DEFAULT_FILE: &str = ".hedgerow-cache.jsonl";
const HEADER: &str = r#"{"hedgerowCache":1}"#;

#[derive(Deserialize, Serialize)]
struct Entry {
    /// The hash of the URL and the request.
    key: String,
    #[serde(flatten)]
    reply: Reply,
}

pub struct Cache {
    replies: HashMap<String, Reply>,
    file: File,
    is_named: bool,
}

impl Cache {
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
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
        let replies = entries.map(|entry| (entry.key, entry.reply)).collect();
        Ok(Self { replies, file, is_named: named.is_some() })
    }

    pub fn get(&self, key: &str) -> Option<&Reply> {
        self.replies.get(key)
    }

    pub fn put(&mut self, key: String, reply: Reply) -> io::Result<()> {
        let entry = Entry { key, reply };
        let line = format!("\n{}", json!(entry));
        self.replies.insert(entry.key, entry.reply);
        self.file.write_all(line.as_bytes())
    }

    /// A complete run leaves no cache unasked, which would hide a change in the model from the
    /// next.
    pub fn finish(&self, is_complete: bool) {
        if !self.is_named && (is_complete || self.replies.is_empty()) {
            fs::remove_file(DEFAULT_FILE).ok();
        }
    }
}
