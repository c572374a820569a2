//! `hedgerow logs`: counts the crawlers in a server's access logs.
//!
//! ```text
//! file ─▶ lines ─▶ entry ─▶ Tally ─▶ Report
//!                             └─▶ the caller, who may add them to a collector's database
//! ```
//!
//! Memory does not grow with a log. A person's line is dropped as soon as it is read, and no lookup
//! is made unless asked for. It prints nothing. The crate is internal, and the flags and the JSON
//! are public.

mod entry;
mod format;
mod lines;
mod options;
mod repeats;
mod report;
mod tally;

pub use options::Arguments;
pub use report::Report;
pub use tally::Tally;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error("{0}")]
    Usage(String),
}
