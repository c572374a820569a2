//! One page in, one page out: the notice, the veil and the tags that load the page module.
//!
//! A [`Rewriter`] owns all that the pages of one site have in common. It takes a page's bytes and
//! its [`Context`], and returns bytes and a [`Report`].
//!
//! ```text
//! bytes ─▶ encoding ─▶ undo ─▶ outline ─▶ facts ─▶ found ─▶ head, veil, notice ─▶ splice ─▶ bytes
//! ```
//!
//! A page is read into an outline, and text is spliced in at offsets of its source. Nothing is
//! serialized again, so every other byte stays, and [`restore`] gives the source back exactly.
//!
//! It touches no file, network, clock or random source, so that it runs the same in a build, in a
//! server and as WebAssembly. The crate is internal, and the markup that it can undo is public.

mod assets;
mod columns;
pub mod csp;
mod draft;
mod encoding;
mod error;
mod facts;
mod found;
pub mod hashes;
mod head;
mod held;
mod hosts;
mod loading;
mod notice;
mod outline;
mod own;
mod pieces;
mod report;
mod reservation;
mod rewriter;
mod scramble;
mod scripts;
mod site;
mod source;
mod stream;
mod undo;
mod veil;
mod veiling;
mod withhold;

pub use assets::Asset;
pub use draft::{Bare, Context, Draw};
pub use encoding::{is_binary, text_in, text_of};
pub use error::Error;
pub use outline::start_tags;
pub use report::{Outcome, Page, Report, Secret, Warning};
pub use reservation::{Reservation, Stated};
pub use rewriter::{Opening, Rewriter};
#[cfg(not(target_arch = "wasm32"))]
pub use scripts::built_in;
pub use site::{Delivery, Setup};
pub use source::{
    canonical_of, exposed_contacts, generators_of, has_veil, is_rewritten, language_of, links_of,
    restore, script_of, setting_problems, stated_in, veilable_contacts,
};
pub use stream::Sequel;
pub use withhold::Withholding;
