//! One HTTP exchange with a site: which requests are answered here, which responses are pages or
//! other places for the terms, and what changing one does to its headers.
//!
//! ```text
//! request ─▶ Site::identify ─▶ Site::route ─▶ the site ─▶ Exchange::respond ─▶ Transit ─▶ response
//! ```
//!
//! It touches no socket and no clock. The proxy and `hedgerow/server` move the bytes, and so follow
//! the same rules. The crate is internal.

mod amend;
mod assets;
mod audience;
mod caller;
mod channels;
mod coding;
mod edition;
mod event;
mod exchange;
mod gathered;
mod headers;
mod kind;
mod load;
mod prefix;
mod route;
mod shown;
mod site;
mod skip;
mod stream;
mod tail;
mod transit;
mod upload;
mod validators;
mod withhold;

pub use audience::is_from_own_page;
pub use caller::Visit;
pub use coding::MAX_BYTES;
pub use event::Event;
pub use exchange::Exchange;
pub use headers::{listed, plain_answer};
pub use kind::{Kind, essence};
pub use load::Load;
pub use prefix::Prefix;
pub use route::{Reply, Route};
pub use shown::Shown;
pub use site::{Policy, Setup, Site};
pub use transit::{PAUSE_MILLISECONDS, Step, Transit};
