//! One HTTP exchange with a site: which requests are answered here, which responses are pages, and
//! what rewriting a page does to its headers.
//!
//! ```text
//! request ─▶ identify ─▶ Site::route ─▶ the site ─▶ Exchange::respond ─▶ Transit ─▶ response
//! ```
//!
//! It touches no socket and no clock. The proxy and `hedgerow/server` move the bytes, and so follow
//! the same rules. The crate is internal.

mod assets;
mod caller;
mod coding;
mod event;
mod exchange;
mod headers;
mod route;
mod site;
mod skip;
mod tail;
mod transit;
mod validators;

pub use caller::{identify, refusal};
pub use event::Event;
pub use exchange::Exchange;
pub use headers::{listed, plain_answer};
pub use route::{Reply, Route};
pub use site::{Policy, ROOT, Setup, Site};
pub use transit::{PAUSE_MILLISECONDS, Shown, Step, Transit};
