//! Calls to the model: capped, and cached so that a stopped run resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use hedgerow_llm_client::{BaseUrl, Endpoint, Error as Failure, Message, Reply};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Error, about};

const DEFAULT_CACHE: &str = ".hedgerow-cache.jsonl";
const CACHE_HEADER: &str = r#"{"hedgerowCache":1}"#;
/// After this many failed calls in a row, the endpoint is taken to be down.
const FAILURES: u32 = 8;

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
pub struct Options {
    /// An OpenAI-compatible endpoint, such as http://127.0.0.1:8099/v1. The key comes from HEDGEROW_API_KEY or OPENAI_API_KEY
    #[arg(long, value_name = "URL")]
    base_url: BaseUrl,
    #[arg(long, value_name = "NAME")]
    pub model: String,
    /// The agent's. Above 0, an answer that differs by chance can pass for a halt
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    temperature: f64,
    /// The longest reply [default: the endpoint's]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// Stop after this many requests, retries included
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_calls: u32,
    /// Requests at once
    #[arg(long, value_name = "N", default_value = "4")]
    pub jobs: std::num::NonZeroUsize,
    /// For one request
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    timeout: u64,
    /// For one request, after a timeout, 429 or 5xx
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
    /// Keep replies here for later runs [default: .hedgerow-cache.jsonl, deleted once a run is complete]
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    /// The hash of the URL and the request.
    key: String,
    #[serde(flatten)]
    reply: Reply,
}

struct State {
    replies: HashMap<String, Reply>,
    file: File,
    calls: u32,
    failures: u32,
    stopped: Option<Failure>,
}

pub struct Model {
    pub options: Options,
    endpoint: Endpoint,
    state: Mutex<State>,
}

impl Model {
    pub fn open(options: Options) -> Result<Self, Error> {
        let endpoint = Endpoint {
            client: options
                .base_url
                .client()
                .map_err(|error| Error::Other(hedgerow_llm_client::describe(error)))?,
            url: options.base_url.join("chat/completions"),
            headers: hedgerow_llm_client::credentials()?,
            timeout: Duration::from_secs(options.timeout),
            retries: options.retries,
        };
        let path = options.cache.clone().unwrap_or(DEFAULT_CACHE.into());
        let mut file = File::options().append(true).create(true).open(&path).map_err(about(&path))?;
        let bytes = fs::read(&path).map_err(about(&path))?;
        let text = hedgerow_config::text(&bytes);
        match text.lines().next() {
            None => write!(file, "{CACHE_HEADER}")?,
            Some(CACHE_HEADER) => {}
            Some(_) => return Err(about(&path)("is not a cache that this Hedgerow can read")),
        }
        // A line that was cut off when a run was killed is passed over, and asked for again.
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
        let state = State {
            replies: entries.map(|it| (it.key, it.reply)).collect(),
            file,
            calls: 0,
            failures: 0,
            stopped: None,
        };
        Ok(Self { options, endpoint, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    pub async fn act(&self, messages: &[Message]) -> Result<Reply, Failure> {
        let mut request = json!({"model": self.options.model, "messages": messages, "temperature": self.options.temperature});
        if let Some(limit) = self.options.max_tokens {
            request["max_tokens"] = limit.into();
        }
        self.ask(&request).await
    }

    /// `draw` tells apart the replies to one prompt, here and in the cache.
    pub async fn write(&self, model: &str, messages: &[Message], draw: u32) -> Result<Reply, Failure> {
        let mut request = json!({"model": model, "messages": messages, "seed": draw});
        if let Some(limit) = self.options.max_tokens {
            request["max_tokens"] = limit.max(160).into();
        }
        self.ask(&request).await
    }

    async fn ask(&self, request: &serde_json::Value) -> Result<Reply, Failure> {
        let key = format!("{:.32x}", Sha256::digest(format!("{} {request}", self.endpoint.url)));
        if let Some(reply) = self.state().replies.get(&key) {
            return Ok(reply.clone());
        }
        let may_call = || {
            let mut state = self.state();
            if state.calls == self.options.max_calls {
                let message = format!("reached --max-calls {}", state.calls);
                return Err(state.stopped.get_or_insert(Failure { message, lasting: true }).clone());
            }
            state.stopped.clone().map_or(Ok(()), Err)?;
            state.calls += 1;
            Ok(())
        };
        let result = self.endpoint.complete(request, may_call).await;
        let mut state = self.state();
        state.failures = if result.is_ok() { 0 } else { state.failures + 1 };
        match &result {
            Ok(reply) => {
                let line = format!("\n{}", json!(Entry { key: key.clone(), reply: reply.clone() }));
                if let Err(error) = state.file.write_all(line.as_bytes()) {
                    state.stopped =
                        Some(Failure { message: format!("cannot write the cache: {error}"), lasting: true });
                }
                state.replies.insert(key, reply.clone());
            }
            Err(failure) if failure.lasting || state.failures >= FAILURES => {
                state.stopped.get_or_insert(failure.clone());
            }
            Err(_) => {}
        }
        result
    }

    pub fn calls(&self) -> u32 {
        self.state().calls
    }

    /// Why no more calls are made, if so.
    pub fn stopped(&self) -> Option<String> {
        Some(format!(
            "{}. Replies so far are cached, so the same command resumes",
            self.state().stopped.as_ref()?
        ))
    }

    /// A complete run leaves no cache unasked, which would hide a change in the model from the next.
    pub fn finish(&self, complete: bool) {
        if self.options.cache.is_none() && (complete || self.state().replies.is_empty()) {
            fs::remove_file(DEFAULT_CACHE).ok();
        }
    }
}
