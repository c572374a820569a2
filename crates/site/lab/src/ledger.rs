//! What a run has spent on a model or an agent, and whether it may go on. Replies that have been
//! paid for are cached in a file, so that a stopped run resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hedgerow_llm_client::{Cause, Error as Failure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, about};
use crate::run::Limits;

/// After this many failures in a row, the endpoint or the agent is taken to be down.
const FAILURES: u32 = 8;
const DEFAULT_FILE: &str = ".hedgerow-cache.jsonl";
const HEADER: &str = r#"{"hedgerowCache":1}"#;

#[derive(Deserialize, Serialize)]
struct Entry<T> {
    /// The hash of what was asked, and of whom.
    key: String,
    #[serde(flatten)]
    reply: T,
}

pub struct Ledger<T> {
    replies: HashMap<String, T>,
    file: File,
    is_named: bool,
    max_calls: u32,
    pub calls: u32,
    /// In a row.
    failures: u32,
    stopped: Option<Failure>,
}

impl<T: DeserializeOwned + Serialize> Ledger<T> {
    pub fn open(limits: &Limits) -> Result<Self, Error> {
        let named = limits.cache.as_deref();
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
        let (is_named, max_calls) = (named.is_some(), limits.max_calls);
        Ok(Self { replies, file, is_named, max_calls, calls: 0, failures: 0, stopped: None })
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.replies.get(key)
    }

    /// Counts a call that is about to be made, unless the run has stopped.
    pub fn spend(&mut self) -> Result<(), Failure> {
        if self.calls == self.max_calls {
            self.fail(Failure::new(Cause::Lasting, format!("reached --max-calls {}", self.calls)));
        }
        self.stopped.clone().map_or(Ok(()), Err)?;
        self.calls += 1;
        Ok(())
    }

    pub fn fail(&mut self, failure: Failure) {
        self.failures += 1;
        if failure.cause == Cause::Lasting || self.failures >= FAILURES {
            self.stopped.get_or_insert(failure);
        }
    }

    pub fn put(&mut self, key: String, reply: T) -> io::Result<()> {
        self.failures = 0;
        let entry = Entry { key, reply };
        let line = format!("\n{}", json!(entry));
        self.replies.insert(entry.key, entry.reply);
        self.file.write_all(line.as_bytes())
    }

    /// Why no more calls are made, if so.
    pub fn stopped(&self) -> Option<String> {
        let resumes = ". Replies so far are cached, so the same command resumes";
        let advice = if self.replies.is_empty() { "" } else { resumes };
        Some(format!("{}{advice}", self.stopped.as_ref()?))
    }

    /// A complete run leaves no cache unasked, which would hide a change in the model from the
    /// next.
    pub fn finish(&self, is_complete: bool) {
        if !self.is_named && (is_complete || self.replies.is_empty()) {
            fs::remove_file(DEFAULT_FILE).ok();
        }
    }
}
