//! What became of a page.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The notice is in the main text, and under `<body>`.
    InText,
    /// A framework may hydrate it, and `static` would lift that.
    Unsettled,
    Hydrates,
    NoHost,
    /// The app renders a notice itself.
    OwnNotice,
    Removed,
    /// There was nothing to remove.
    Untouched,
    Excluded,
    NotAPage,
    Redirect,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    /// An earlier run veiled it, and this one does not.
    Unveiled,
    /// A Content Security Policy stops the page module. With what to do about it.
    Blocked(String),
    /// The page loads Hedgerow with a tag of its own too.
    SecondTag,
}

/// Something that the veil's selector matched, and so should not remain elsewhere in the site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret(pub String);

#[derive(Debug)]
pub struct Report {
    pub outcome: Outcome,
    pub veiled: bool,
    /// Texts, and the addresses that links lead to. A fragment is not veiled, but has these too.
    pub secrets: Vec<Secret>,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self { outcome, veiled: false, secrets: Vec::new(), warnings: Vec::new() }
    }
}
