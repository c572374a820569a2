//! Takes out all that a build put into a page. Every release must undo the markup of every earlier one.

use super::Refusal;
use super::head::{MARK, VEIL_NAME, VERSION};
use super::notice::CLOSES;
use super::splice::Edits;
use super::tree::Tree;
use super::veil::{self, HREF, SOURCE, TEXT};

/// What the page's veiling elements are called, if it was built with a veil.
pub fn veil_name(tree: &Tree) -> Option<String> {
    tree.named("script").find_map(|script| tree.attribute(script, VEIL_NAME)).map(String::from)
}

/// The tree must have all its attributes.
pub fn edits(tree: &Tree) -> Result<Edits, Refusal> {
    let veil_name = veil_name(tree);
    let is_veil = |element: usize| Some(&*tree.elements[element].name) == veil_name.as_deref();
    let mut edits = Edits::default();
    for (index, element) in tree.elements.iter().enumerate() {
        let (has, outer) = (|name: &str| tree.value(index, name).is_some(), tree.outer(index));
        if matches!(&*element.name, "script" | "link") && has(MARK) {
            if tree.attribute(index, MARK).as_deref() != Some(VERSION) {
                return Err(Refusal::Newer);
            }
            edits.remove(outer);
        } else if element.name == "span"
            && hedgerow_core::markup::MARKS.into_iter().chain(["popover", "class"]).all(has)
        {
            let count =
                tree.attribute(index, CLOSES).and_then(|count| count.parse().ok()).unwrap_or(0);
            let start = (0..count).try_fold(outer.start, |end, _: usize| {
                // A minifier may have dropped some since.
                let before = tree.source[..end].strip_suffix('>');
                let tag =
                    before.and_then(|it| it.rfind("</").filter(|at| !it[at + 2..].contains('>')));
                tag.ok_or(end)
            });
            edits.remove(start.unwrap_or_else(|reached| reached)..outer.end);
        } else if is_veil(index) && (has(TEXT) || has(HREF)) {
            let scrambled =
                [SOURCE, TEXT, HREF].iter().find_map(|name| tree.attribute(index, name));
            let source = scrambled.and_then(|it| veil::unscramble(&it)).ok_or(Refusal::Damaged)?;
            if has(HREF) {
                edits.replace(tree.value(element.parent, "href").ok_or(Refusal::Damaged)?, source);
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
