//! Why a page is left whole.

use lol_html::errors::RewritingError;

/// Chromium stops nesting at 512.
pub const MAX_DEPTH: usize = 2000;
/// In a page that is served. Each takes about 2 kB of memory to veil.
pub const MAX_CONTACTS: usize = 50_000;

/// Each message completes a sentence that starts with the page's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("nests elements over {MAX_DEPTH} deep")]
    TooDeep,
    #[error("leaves too many formatting elements open, such as <font> or <b>")]
    TooTangled,
    #[error("has over {MAX_CONTACTS} contacts")]
    TooManyContacts,
    #[error("is not valid {0}")]
    Encoding(&'static str),
    #[error(
        "is not HTML: it holds NUL bytes, as a binary file or UTF-16 with no byte order mark does"
    )]
    Binary,
    #[error("ends inside <{0}>, so it may be cut short")]
    CutShort(String),
    #[error("{}", .0.to_string().split_whitespace().collect::<Vec<_>>().join(" "))]
    Markup(#[from] RewritingError),
    #[error(
        "the text to veil is not valid in the page's encoding. Declare the right one with \
         <meta charset>"
    )]
    Undeclared,
    #[error(
        "holds veiled markup that was copied from a built page. Put the plain text in its place"
    )]
    Pasted,
    #[error("was built by a newer Hedgerow")]
    Newer,
    #[error("has veiled text that was changed after it was built")]
    Damaged,
}
