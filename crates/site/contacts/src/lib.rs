//! Email addresses and phone numbers: where they are in a text, and a data file without them.
//!
//! ```text
//! source ─▶ spelling ─▶ find: address │ number │ region ─▶ data ─▶ splice ─▶ source
//! ```
//!
//! `js/site/veil/contacts.ts` finds them in a page by the same words and rules, and
//! `tests/site/rules.test.mjs` holds the two together. That rules out the usual crates. `linkify`
//! does not know `＠`, and takes the words around an address for part of it where a script has no
//! spaces. `phonenumber` checks a number, but does not search text. The crate is internal.

mod address;
pub mod data;
mod find;
mod format;
mod letters;
mod name;
mod number;
mod region;
mod spelling;
mod splice;
pub mod words;

pub use find::{Contact, Finder, Sign, may_spell_one};
pub use format::{Format, essence, extension};
pub use name::Name;
pub use region::Region;
pub use spelling::Spelling;
pub use splice::{Edits, Span};
