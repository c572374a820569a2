//! A page's elements and texts, as ranges of its source.
//!
//! html5gum tokenizes as a browser does, and says where each token is. No tree builder keeps those
//! positions, so `builder` follows as much of HTML's tree construction as decides what an element
//! holds. `tests/pages.rs` holds it against html5ever.

mod builder;
mod marks;
mod plain;
mod quirks;
mod reader;
mod select;
mod stack;
mod tags;
mod tokens;
mod tree;

pub use marks::Marks;
pub use plain::PlainSelectors;
pub use select::ignores_styling;
pub use tokens::{read, read_as};
pub use tree::{Element, HEAD, ROOT, Span, Text, Tree, start_tags};
