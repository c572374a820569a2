//! `hedgerow eval` and `hedgerow train`: notices against real models.
//!
//! ```text
//! suite ─▶ site (built, on loopback) ─▶ reader ─▶ agent ⇄ model ─▶ planted values ─▶ report
//!                                    └─▶ the owner's own agent ───┘
//! ```
//!
//! A notice reaches the model only as far as a reader extracts it from a really protected page,
//! and an answer is judged by the values planted in that page, never by another model.
//!
//! Our agent can open only the suite's own pages, and nothing here prints. The crate is internal.
//! The commands' flags, and the formats of tasks and reports, are public.

mod agent;
mod bench;
mod dialect;
mod error;
pub mod eval;
mod language;
mod ledger;
mod merit;
mod model;
mod own_agent;
mod reader;
mod report;
mod run;
mod setup;
mod site;
mod suite;
pub mod train;

pub use error::Error;
pub use report::Report;
pub use setup::Progress;
