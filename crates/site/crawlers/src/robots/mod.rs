//! robots.txt: writing the owner's policy into it, and reading what it forbids.
//!
//! <https://www.rfc-editor.org/rfc/rfc9309>

mod groups;
mod merge;
mod outline;
mod rules;

pub use merge::{Additions, Merged, merge, restore};
pub use outline::Outline;
pub use rules::Rules;
