//! One page: bytes in, bytes out.
//!
//! A page is scanned into an outline, and text is spliced in at offsets of its source. Nothing is
//! serialized again, so every other byte stays. What an earlier build added is taken out first.

mod encoding;
mod ends;
mod facts;
mod head;
mod notice;
mod plan;
mod scan;
mod splice;
mod tags;
#[cfg(test)]
mod tests;
mod tree;
mod undo;
mod veil;

use std::borrow::Cow;
use std::path::Path;

use fastrand::Rng;
use hedgerow_core::place;
use lol_html::errors::RewritingError;

use crate::summary::{Outcome, Warning};
use encoding::Codec;
use facts::Hydration;
pub use plan::Plan;
use splice::Edits;
use tree::{Marks, Tree};

/// Why a page is left whole.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Disk(#[from] std::io::Error),
    #[error("is over the limit of 32 MiB")]
    TooLarge,
    #[error("nests elements over {} deep", scan::MAX_DEPTH)]
    TooDeep,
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
        "a framework hydrates the text to veil, and would fail to. Veil it with protect() instead, or exclude the page"
    )]
    Hydrates,
    #[error(
        "the text to veil is not valid in the page's encoding. Declare the right one with <meta charset>"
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

pub struct Page {
    pub bytes: Vec<u8>,
    pub outcome: Outcome,
    pub veiled: bool,
    /// What the veil's selector matched, to look for elsewhere.
    pub values: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// A page that is being protected.
struct Draft<'a> {
    plan: &'a Plan<'a>,
    tree: &'a Tree<'a>,
    codec: &'a Codec,
    marks: Marks,
    hydration: Hydration,
    rng: Rng,
    edits: Edits,
}

/// Any file as text, in the encoding that it declares.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    Codec::decode(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), |(_, text)| text)
}

/// A page's `<html lang>`, or nothing.
pub fn language_of(bytes: &[u8]) -> String {
    scan::scan(&text_of(bytes), false).map(|tree| tree.language().into()).unwrap_or_default()
}

/// With no plan, only undoes. `file` is the path from the site's root.
pub fn rewrite(bytes: &[u8], file: &Path, plan: Option<&Plan>) -> Result<Page, Refusal> {
    let (codec, found) = Codec::decode(bytes)?;
    let holds = |part: &str| memchr::memmem::find(found.as_bytes(), part.as_bytes()).is_some();
    let has_notice = holds("data-pagefind-ignore") && holds("popover");
    let (mut source, mut had_veil) = (found.clone(), false);
    if has_notice || holds(head::MARK) {
        let tree = scan::scan(&found, true)?;
        had_veil = undo::veil_name(&tree).is_some();
        source = undo::edits(&tree)?.apply(&found).into();
    }

    let mut page = Page {
        bytes: Vec::new(),
        outcome: Outcome::Removed,
        veiled: false,
        values: Vec::new(),
        warnings: Vec::new(),
    };
    let mut edits = Edits::default();
    match plan {
        None => {}
        Some(plan) if !plan.covers(file) => page.outcome = Outcome::Excluded,
        Some(_) if source.bytes().take(64).any(|byte| byte == 0) => return Err(Refusal::Binary),
        Some(plan) => {
            let tree = &scan::scan(&source, plan.config.veil.is_some())?;
            // The next run would take it for this one's work, and undo it.
            if plan.config.veil.is_some() && tree.named(&plan.name).next().is_some() {
                return Err(Refusal::Pasted);
            }
            let marks = facts::select(tree, plan, |it| {
                matches!(&*it.name, place::PARAGRAPH | "script" | "body")
                    || has_notice && it.name == "span"
            })?;
            let (hydration, rng) = (facts::hydration(tree, &marks, plan), plan.rng(file));
            edits = Draft { plan, tree, codec: &codec, marks, hydration, rng, edits }
                .protect(file, &mut page)?;
        }
    }
    if had_veil && plan.is_some_and(|it| it.config.veil.is_none() || !it.covers(file)) {
        page.warnings.push(Warning::Unveiled);
    }
    page.bytes =
        codec.encode(bytes, &if edits.is_empty() { source } else { edits.apply(&source).into() });
    Ok(page)
}

impl Draft<'_> {
    fn protect(mut self, file: &Path, page: &mut Page) -> Result<Edits, Refusal> {
        let veil = self.plan.config.veil.as_ref();
        let secrets = veil.map(|_| veil::secrets(self.tree, &self.marks)).unwrap_or_default();
        // A fragment is not veiled, but what it holds is still reported.
        page.values = secrets.iter().flat_map(veil::Secret::values).collect();
        let opted_out =
            self.marks.within(self.tree.body, facts::EXCLUDED).then_some(Outcome::Excluded);
        if let Some(outcome) = facts::leave_alone(self.tree).or(opted_out) {
            page.outcome = outcome;
            return Ok(self.edits);
        }
        page.veiled = !secrets.is_empty();
        page.warnings = self.add_tags(file);
        if let Some(veil) = veil.filter(|_| page.veiled) {
            self.add_veil(&secrets, veil.mode)?;
        }
        page.outcome = self.add_notices()?;
        Ok(self.edits)
    }
}
