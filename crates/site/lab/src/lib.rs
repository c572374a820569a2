//! `hedgerow eval` and `hedgerow train`: notices against real models. `hedgerow doctor` shares their browser.
//!
//! ```text
//! suite ─▶ site (built and served on loopback) ─▶ reader ─▶ agent ⇄ model ─▶ planted values ─▶ report
//! ```
//!
//! A notice reaches the model only as far as a reader extracts it from a really protected page.
//!
//! This crate is internal. The commands' flags, and the formats of tasks and reports, are the public interface.

mod agent;
mod bench;
mod cache;
pub mod chromium;
mod dialect;
pub mod doctor;
pub mod eval;
mod language;
mod merit;
mod model;
mod reader;
mod report;
mod site;
mod suite;
pub mod train;

use std::path::PathBuf;

pub use bench::Progress;
pub use report::Report;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{file}: {1}", file = .0.display())]
    File(PathBuf, String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error(transparent)]
    Build(#[from] hedgerow_build::Error),
    #[error(transparent)]
    Chromium(#[from] chromium::Error),
    #[error(transparent)]
    Model(#[from] hedgerow_llm_client::Error),
    #[error("{0}")]
    Other(String),
}

fn about<E: ToString>(file: &std::path::Path) -> impl Fn(E) -> Error {
    move |error| Error::File(file.into(), error.to_string())
}
