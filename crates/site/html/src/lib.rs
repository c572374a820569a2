//! One page in, one page out: the notice, the veil and the tags that load the page module.
//!
//! A [`Rewriter`] owns all that the pages of one site have in common. It takes a page's bytes and
//! its [`Context`], and returns bytes and a [`Report`].
//!
//! ```text
//! bytes ─▶ encoding ─▶ undo ─▶ outline ─▶ facts ─▶ pieces ─▶ head, veil, notice ─▶ splice ─▶ bytes
//! ```
//!
//! A page is read into an outline, and text is spliced in at offsets of its source. Nothing is
//! serialized again, so every other byte stays, and [`restore`] gives the source back exactly.
//!
//! It touches no file, network, clock or random source, so that it runs the same in a build, in a
//! server and as WebAssembly. The crate is internal, and the markup that it can undo is public.

mod assets;
mod contacts;
pub mod csp;
mod draft;
mod encoding;
mod error;
mod facts;
mod head;
mod needs;
mod notice;
mod outline;
mod pieces;
mod plan;
mod report;
mod rewriter;
mod selector;
mod spelling;
mod splice;
mod undo;
mod veil;

pub use assets::Asset;
pub use draft::Context;
pub use encoding::text_of;
pub use error::Error;
pub use plan::Settings;
pub use report::{Outcome, Report, Secret, Warning};
pub use rewriter::{Page, Rewriter, language_of, restore};
pub use selector::Selector;
