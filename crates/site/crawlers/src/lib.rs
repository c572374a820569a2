//! Who a request comes from, and what the owner allows it.
//!
//! ```text
//! user agent ─▶ Catalogue ─▶ Crawler ─▶ Policy ─▶ 403, or not
//!                                          ├─▶ Rates: how many pages a minute
//!                                          └─▶ robots: the same policy, as robots.txt
//! ```
//!
//! A name is only a claim. `hedgerow-lookups` checks it, and gives a [`Standing`].
//!
//! This crate touches no file, network or clock, so it also runs as WebAssembly. It is internal.
//! The `[crawlers]` section of `hedgerow.toml` and the names of crawlers and kinds are public.

mod catalogue;
mod crawler;
mod kind;
mod path;
mod policy;
mod rates;
pub mod robots;
mod settings;
mod signals;
mod traffic;

pub use catalogue::Catalogue;
pub use crawler::{Crawler, Standing};
pub use kind::Kind;
pub use path::{is_asset, is_free};
pub use policy::{Policy, Ruling};
pub use rates::{Allowance, RateRule, Rates};
pub use settings::Settings;
pub use signals::Signals;
pub use traffic::{Counts, Fate, Line, Pace, Page, Period, Request, Traffic, Visitor};
