//! Takes out all that a build put into a page. Every release must undo the markup of every earlier
//! one.

use hedgerow_contacts::{Edits, Span};
use hedgerow_core::veil::WITHHELD_IN_URL;

use crate::error::Error;
use crate::head::{MARK, VEIL_NAME, VERSION};
use crate::notice::CLOSES;
use crate::outline::Tree;
use crate::scramble::unscramble;
use crate::veil::{HELD, HELD_VERSION, HREF, SOURCE, TEXT};
use crate::{held, outline};

/// What the page's veiling elements are called, if it was built with a veil.
pub fn veil_name(tree: &Tree) -> Option<String> {
    tree.named("script").find_map(|script| tree.attribute(script, VEIL_NAME)).map(String::from)
}

/// The source as its owner wrote it.
pub fn undo(tree: &Tree) -> Result<String, Error> {
    let text = undo_markup(tree, veil_name(tree).as_deref())?;
    // What is left is in comments.
    let token = format!("{WITHHELD_IN_URL}:");
    let mut parts = text.split(&token);
    let start = parts.next().unwrap_or_default().to_owned();
    Ok(parts.fold(start, |done, part| {
        match part.split_once(';').and_then(|(value, rest)| Some((unscramble(value)?, rest))) {
            Some((source, rest)) => done + &source + rest,
            None => done + &token + part,
        }
    }))
}

/// Puts back the contacts of an element's attributes and text. `value` is that of its [`HELD`].
fn put_back(tree: &Tree, element: usize, value: Span, edits: &mut Edits) -> Option<()> {
    type Swap = (String, String, Option<String>);
    let json = unscramble(&tree.source[value.clone()])?;
    let mut taken = Vec::new();
    let (HELD_VERSION, places) =
        serde_json::from_str::<(u8, Vec<(String, Vec<Swap>)>)>(&json).ok()?
    else {
        return None;
    };
    for (name, swaps) in places {
        // An attribute may be written twice.
        let mut attributes = tree.attributes_of(element).filter(|(given, value)| {
            let holds = |swap: &Swap| tree.source[value.clone()].contains(&swap.0);
            given.eq_ignore_ascii_case(&name)
                && !taken.contains(value)
                && swaps.first().is_some_and(holds)
        });
        let spans = if name.is_empty() {
            held::texts_of(tree, element)
        } else {
            vec![attributes.next()?.1]
        };
        drop(attributes);
        taken.extend(spans.first().cloned());
        let mut swaps = swaps.into_iter().peekable();
        for mut span in spans {
            while let Some(at) =
                swaps.peek().and_then(|swap| tree.source[span.clone()].find(&swap.0))
            {
                let (stand_in, source, _) = swaps.next()?;
                span.start += at + stand_in.len();
                edits.replace(span.start - stand_in.len()..span.start, source);
            }
        }
    }
    let start = tree.source[..value.start].rfind(HELD)? - 1;
    edits.remove(start..value.end + usize::from(tree.source[value.end..].starts_with('"')));
    Some(())
}

fn undo_markup(tree: &Tree, veil_name: Option<&str>) -> Result<String, Error> {
    let is_veil = |element: usize| {
        let name = &*tree.elements[element].name;
        Some(name) == veil_name || name.contains('-') && tree.value(element, MARK).is_some()
    };
    let mut edits = Edits::default();
    for (index, element) in tree.elements.iter().enumerate() {
        let (has, outer) = (|name: &str| tree.value(index, name).is_some(), tree.outer(index));
        if let Some(value) = tree.value(index, HELD).filter(|_| element.is_written()) {
            put_back(tree, index, value, &mut edits).ok_or(Error::Damaged)?;
        }
        if let Some(span) = tree.raw_text(index).filter(|_| element.name == "noscript") {
            if let Ok(inner) = outline::read_as(&tree.source[span.clone()], tree.is_xml, true) {
                edits.replace(span, undo_markup(&inner, veil_name)?);
            }
        } else if matches!(&*element.name, "script" | "link" | "meta") && has(MARK) {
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
            let source = scrambled.and_then(|text| unscramble(&text)).ok_or(Error::Damaged)?;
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
    Ok(edits.apply(tree.source))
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
