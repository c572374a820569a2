//! What an agent reads: the start of a page as Markdown, with the lines that Hedgerow is about.

use std::fmt;

use hedgerow_contacts::Format;
use hedgerow_core::veil::WITHHELD;
use serde::Serialize;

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

impl Reading {
    /// `terms` is the text of the page's first notice.
    pub(crate) fn of(source: Source, html: &str, terms: Option<&str>) -> Self {
        let page = markdown(html);
        let contacts = hedgerow_html::exposed_contacts(html.as_bytes(), Format::Markup, "");
        let stand_ins = page.match_indices(WITHHELD).take(CONTACTS).map(|(at, it)| (at, it.len()));
        let place = |text: &str| page.find(text).map(|at| (at, text.len()));
        let exposed = contacts.iter().filter_map(|it| place(&markdown_of_text(it))).take(CONTACTS);
        let terms = terms.and_then(|terms| place(&markdown_of_text(terms)));
        let text = excerpt(&page, stand_ins.chain(exposed).chain(terms).collect());
        Self { source, text }
    }
}

/// Without blank lines, and without what could steer a terminal or cannot be seen in one.
fn markdown(html: &str) -> String {
    let skipped = vec!["head", "script", "style", "template", "svg", "img"];
    let converter = htmd::HtmlToMarkdown::builder().skip_tags(skipped).build();
    let text = converter.convert(html).expect("it reads from memory");
    let is_unseen = |it: char| {
        it.is_control()
            || matches!(it, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(it, '\u{205f}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}')
    };
    let lines = text.lines().map(|line| line.replace(is_unseen, "").trim().to_owned());
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// As the converter spells it, with its escapes.
fn markdown_of_text(text: &str) -> String {
    markdown(&text.replace('&', "&amp;").replace('<', "&lt;"))
}

/// The start of `page`, and each of the `parts` (an offset and a length) with some of its line.
fn excerpt(page: &str, mut parts: Vec<(usize, usize)>) -> String {
    let after = |at: usize, chars| {
        page[at..].char_indices().nth(chars).map_or(page.len(), |(offset, _)| at + offset)
    };
    let before = |at: usize| page[..at].char_indices().nth_back(MARGIN_CHARS).map_or(0, |it| it.0);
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
