//! Takes out all that a build put into a page. Every release must undo the markup of every earlier
//! one.

use crate::error::Error;
use crate::head::{MARK, VEIL_NAME, VERSION};
use crate::notice::CLOSES;
use crate::outline::Tree;
use crate::splice::Edits;
use crate::veil::{self, HREF, SOURCE, TEXT};

/// What the page's veiling elements are called, if it was built with a veil.
pub fn veil_name(tree: &Tree) -> Option<String> {
    tree.named("script").find_map(|script| tree.attribute(script, VEIL_NAME)).map(String::from)
}

pub fn edits(tree: &Tree) -> Result<Edits, Error> {
    let veil_name = veil_name(tree);
    let is_veil = |element: usize| Some(&*tree.elements[element].name) == veil_name.as_deref();
    let mut edits = Edits::default();
    for (index, element) in tree.elements.iter().enumerate() {
        let (has, outer) = (|name: &str| tree.value(index, name).is_some(), tree.outer(index));
        if matches!(&*element.name, "script" | "link" | "meta") && has(MARK) {
            if tree.attribute(index, MARK).as_deref() != Some(VERSION) {
                return Err(Error::Newer);
            }
            edits.remove(outer);
        } else if element.name == "span"
            && hedgerow_core::markup::MARKS.into_iter().chain(["popover", "class"]).all(has)
        {
            let count =
                tree.attribute(index, CLOSES).and_then(|count| count.parse().ok()).unwrap_or(0);
            edits.remove(before_end_tags(tree.source, outer.start, count)..outer.end);
        } else if is_veil(index) && (has(TEXT) || has(HREF)) {
            let scrambled =
                [SOURCE, TEXT, HREF].iter().find_map(|name| tree.attribute(index, name));
            let source =
                scrambled.and_then(|text| veil::unscramble(&text)).ok_or(Error::Damaged)?;
            if has(HREF) {
                edits.replace(tree.value(element.parent, "href").ok_or(Error::Damaged)?, source);
                edits.remove(outer);
            } else {
                edits.replace(outer, source);
            }
        } else if is_veil(index) {
            edits.remove(element.start.clone());
            edits.remove(element.end.clone());
        } else if is_veil(element.parent) && has("popover") {
            edits.remove(outer);
        }
    }
    Ok(edits)
}

/// Goes back from `end` over this many end tags, or fewer if a minifier has dropped some since.
fn before_end_tags(source: &str, mut end: usize, count: usize) -> usize {
    for _ in 0..count {
        let Some(before) = source[..end].strip_suffix('>') else { break };
        match before.rfind("</").filter(|at| !before[at + 2..].contains('>')) {
            Some(start) => end = start,
            None => break,
        }
    }
    end
}
