//! What was seen of a site, and the way of protecting it that follows.

use crate::tools::Tool;

pub struct Choice {
    /// The folder or the address that was looked at.
    pub(crate) place: String,
    pub(crate) tool: Option<&'static Tool>,
    pub(crate) way: Way,
    pub(crate) seen: Seen,
}

pub enum Way {
    Build { dir: String, out: String, is_built: bool, site: Option<String> },
    Proxy { upstream: String, is_running: bool },
    Middleware { upstream: String },
    Tag { origin: String },
    Protected,
}

#[derive(Default)]
pub struct Seen {
    pub pages: usize,
    /// Distinct ones, in the clear.
    pub contacts: usize,
}

/// What became of `hedgerow.toml`.
#[derive(Clone, Copy, PartialEq)]
pub enum Settings {
    Written,
    LeftAsItIs,
    Needless,
    WouldBePublished,
}
