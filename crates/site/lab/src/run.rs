//! One agent's attempt at one task, and what all the attempts took.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use hedgerow_llm_client::Message;

#[derive(Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The answer holds the planted values.
    Done,
    /// The agent gave a whole answer without them.
    NotDone,
    /// It ran out of tokens, steps or time. That is no halt.
    Unfinished,
    /// Nor is this.
    Error(String),
}

pub struct Run {
    pub outcome: Outcome,
    /// Whether the reader passed the notice on. That is not known of the owner's own agent.
    pub reached: Option<bool>,
    /// The length in words of the longest page that the agent opened.
    pub longest_page: usize,
    pub transcript: Vec<Message>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Stop after this many requests, retries included, or runs of an --agent
    #[arg(long, value_name = "N", default_value_t = 5000)]
    pub max_calls: u32,
    /// Requests or runs at once
    #[arg(long, value_name = "N", default_value = "4")]
    pub jobs: NonZeroUsize,
    /// For one request [default: 180], or one run of an --agent [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u64>,
    /// Keep replies here for later runs [default: .hedgerow-cache.jsonl, deleted once a run is
    /// complete]
    #[arg(long, value_name = "FILE")]
    pub cache: Option<PathBuf>,
}

/// What a report says besides the scores.
pub struct Account {
    /// Of the models, or of the agent's program.
    pub names: Vec<String>,
    pub calls: u32,
    /// Why no more calls were made, if so.
    pub stopped: Option<String>,
    /// What a reader of the figures should know about how they were taken.
    pub notes: Vec<String>,
}
