//! `hedgerow proxy`: stands in front of a site, and protects its pages as they are served.
//!
//! ```text
//! proxy ─▶ a site's front: gate ─▶ budget ─▶ relay ─▶ hops ─▶ upstream ─▶ page ─▶ the client
//!                           │                  └─▶ own: the collector, under /.hedgerow/
//!                           └─▶ census, lessons ─▶ counting ─▶ the collector
//! ```
//!
//! `hedgerow-exchange` decides what happens to a request and a page. This crate moves the bytes,
//! and keeps the rules of RFC 9110 for a gateway. No page waits for the database. The environment,
//! signals and listening sockets are the caller's.
//!
//! A *front* is one site under one set of settings. A reload makes new fronts, and what must
//! outlast it is in `shared`.
//!
//! The crate is internal. The command's flags and the routes are the public interface.

mod budget;
mod census;
mod config;
mod connect;
mod counting;
mod failure;
mod front;
mod gate;
mod hints;
mod hops;
mod lessons;
mod metrics;
mod options;
mod own;
mod page;
mod proxy;
mod relay;
mod shared;
mod site_files;
mod upload;
mod upstream;

pub use config::Config;
pub use options::Arguments;
pub use proxy::Proxy;

/// What keeps a proxy from starting, or from taking new settings.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error(transparent)]
    Collector(#[from] hedgerow_collector::Error),
    #[error("cannot set up TLS for the upstream: {0}")]
    Tls(#[from] rustls::Error),
    #[error("{0}")]
    Usage(String),
}
