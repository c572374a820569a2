//! The collector: serves the bundle and the snapshot, stores beacons, and learns from them.
//!
//! ```text
//! beacon ─▶ intake ─▶ views ─▶ sweep ─▶ visits, tallies ─▶ dashboard
//!                                └─▶ learner ─▶ snapshot ─▶ publish
//! ```
//!
//! [`visit`] and [`learner`] decide, and do no I/O. All that several collectors must agree on is in the
//! database, and memory holds only copies.
//!
//! This crate is internal. Its routes and its database are the public interface.

mod catalogue;
mod collector;
mod dashboard;
mod error;
mod intake;
pub mod learner;
mod lifecycle;
mod metrics;
mod publish;
mod routes;
mod server;
mod settings;
mod site;
mod source;
mod store;
mod sweep;
mod time;
pub mod visit;

pub use collector::Collector;
pub use error::Error;
pub use server::serve;
pub use settings::{Clock, Config, Serve, Settings};
pub use site::Site;
pub use time::{DAY, HOUR};
