//! What an agent reads: the start of a page as text, with the lines that Hedgerow is about.

use std::fmt;

use hedgerow_contacts::Format;
use hedgerow_core::veil::WITHHELD;
use serde::{Deserialize, Serialize};

/// Of the page's start.
const START_CHARS: usize = 500;
/// What is kept of a line on each side of the terms or a contact.
const MARGIN_CHARS: usize = 100;
const CONTACTS: usize = 3;
const GAP: &str = "[…]";

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The HTML that the server sends.
    Raw,
    Rendered,
}

#[derive(Serialize)]
pub struct Reading {
    source: Source,
    text: String,
}

/// What `js/site/entries/reading.ts` makes of a page. The other two are parts of `all`.
#[derive(Deserialize)]
pub struct Text {
    all: String,
    heading: Option<String>,
    notices: Vec<String>,
}

impl Text {
    pub fn has_terms(&self) -> bool {
        !self.notices.is_empty()
    }
}

impl Reading {
    pub(crate) fn of(source: Source, Text { all, heading, notices }: &Text) -> Self {
        let contacts = hedgerow_html::exposed_contacts(all.as_bytes(), Format::Text, "");
        let stand_ins = all.match_indices(WITHHELD).take(CONTACTS).map(|(at, it)| (at, it.len()));
        let wanted = contacts.iter().take(CONTACTS).chain(heading).chain(notices);
        // Copies with the same words are all found at the first, and so are shown once.
        let places = wanted.filter_map(|part| Some((all.find(part)?, part.len())));
        Self { source, text: excerpt(all, stand_ins.chain(places).collect()) }
    }
}

/// Where to cut: at the next space, or at once in a language that has none.
fn cut(rest: impl Iterator<Item = (usize, char)>) -> Option<usize> {
    let near: Vec<_> = rest.take(20).collect();
    near.iter().find(|(_, it)| it.is_whitespace()).or(near.first()).map(|(offset, _)| *offset)
}

/// The start of `page`, and each of the `parts` (an offset and a length) with some of its line.
fn excerpt(page: &str, mut parts: Vec<(usize, usize)>) -> String {
    let after = |at: usize, chars| {
        cut(page[at..].char_indices().skip(chars)).map_or(page.len(), |offset| at + offset)
    };
    let before = |at: usize| cut(page[..at].char_indices().rev().skip(MARGIN_CHARS)).unwrap_or(0);
    let mut shown = after(0, START_CHARS);
    let mut text = page[..shown].to_owned();
    parts.sort();
    for (at, length) in parts {
        let start = before(at).max(page[..at].rfind('\n').map_or(0, |newline| newline + 1));
        let line_end = page[at + length..].find('\n').map_or(page.len(), |it| at + length + it);
        let end = after(at + length, MARGIN_CHARS).min(line_end);
        if start > shown + 1 {
            text += &format!("\n{GAP}\n");
            shown = start;
        }
        text += page.get(shown..end).unwrap_or_default();
        shown = shown.max(end);
    }
    if shown < page.len() {
        text += &format!("\n{GAP}");
    }
    text
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self.source {
            Source::Raw => "What an agent reads when it fetches this page:\n",
            Source::Rendered => "What an agent reads when it opens this page in a browser:\n",
        })?;
        self.text.lines().try_for_each(|line| write!(out, "\n    {line}"))
    }
}
