//! Parses POSIX shell and the common parts of Bash into a tree. It gives the text no meaning.
//!
//! The input is hostile, so the parser never backtracks and counts its depth. It keeps only what a
//! decision needs: an `if` and a `case` are both lists that may or may not run.

mod compound;
mod escape;
mod grammar;
mod parser;
mod redirect;
mod tree;
mod word;

pub use self::escape::{Unescaped, unescape};
use self::parser::Parser;
pub use self::parser::{Error, MAX_DEPTH, is_name};
pub use self::tree::{Body, Chain, Command, List, Part, Redirect, Word};

/// Gives the commands before an error too, because a shell runs them before it meets the error.
pub fn parse(text: &str, depth: usize) -> (List, Option<Error>) {
    let mut list = List::new();
    let error = Parser::new(text, depth).whole(&mut list).err();
    (list, error)
}
