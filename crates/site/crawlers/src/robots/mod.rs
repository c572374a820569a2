//! robots.txt: writing the owner's policy into it, and reading what it forbids.
//!
//! <https://www.rfc-editor.org/rfc/rfc9309>

mod groups;
mod merge;
mod rules;

pub use merge::{Merged, merge, restore};
pub use rules::Rules;
