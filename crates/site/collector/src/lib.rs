//! The collector: serves the bundle and the snapshot, stores beacons, and learns from them.
//!
//! ```text
//! beacon ─▶ intake ─▶ views ─▶ sweep ─▶ visits, tallies ─▶ dashboard
//!                                └─▶ learner ─▶ snapshot ─▶ publish
//! proxy, access log, sweep ─▶ traffic ─▶ dashboard
//! ```
//!
//! A page reports each automated *view* in *beacons*. A visitor's views join into a *visit*, which
//! *settles* after a silence: it left, continued, or got contacts. A site's *learner* takes those
//! outcomes in, and publishes a *snapshot* of the notices and how often pages should pick each. A
//! *refusal* is a report from a page's guard, and is only tallied. *Traffic* is the sums of
//! requests by each crawler's name.
//!
//! [`visit`] and [`learner`] decide, and do no I/O. All that several collectors must agree on is in
//! the database, and memory holds only copies.
//!
//! It must not store an address or a user agent, believe a page about a notice's weight, or edit a
//! released migration. The environment, signals and the listening socket are the caller's.
//!
//! This crate is internal. Its routes and its database are the public interface.

mod caller;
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
mod service;
mod settings;
mod site;
mod source;
mod store;
mod sweep;
mod time;
mod traffic;
pub mod visit;

pub use caller::Caller;
pub use collector::Collector;
pub use error::Error;
pub use routes::COOKIE;
pub use service::Service;
pub use settings::{Clock, Network, Serve, Settings, Share};
pub use site::Site;
pub use source::{Source, client_address, is_trusted};
pub use time::{DAY, HOUR};
pub use traffic::{Import, Served};
