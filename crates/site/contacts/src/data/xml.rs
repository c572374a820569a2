//! Feeds, and any other XML.

use hedgerow_core::veil::WITHHELD;

use super::{IDENTIFIERS, REACH, Swap, before};
use crate::find::{Contact, Finder, Sign};
use crate::spelling::Spelling;

/// Feeds' elements that must hold an address, and so go as a whole.
const ADDRESS_ELEMENTS: [&str; 5] =
    ["author", "email", "itunes:email", "managingEditor", "webMaster"];

pub fn in_xml(xml: &str, finder: Finder) -> Vec<Swap> {
    let swap = |find: Contact| {
        let (ahead, rest) = (before(xml, find.span.start), &xml[find.span.end..]);
        let open = ahead.rfind('<').unwrap_or(0);
        let Some((tag, text)) = ahead[open..].split_once('>') else {
            // The attributes of SVG are full of digits.
            let is_drawn =
                find.sign == Sign::Shape && xml[..xml.floor_char_boundary(REACH)].contains("<svg");
            return (!is_drawn).then(|| Swap::new(xml, find));
        };
        let name = tag.trim_start_matches('<').split(' ').next().unwrap_or_default();
        if IDENTIFIERS.contains(&name) {
            return None;
        }
        let is_first = ADDRESS_ELEMENTS.contains(&name) && text.trim().is_empty();
        let end_tag = format!("</{name}>");
        let end = is_first.then(|| rest.find('<')).flatten();
        Some(match end.filter(|at| rest[*at..].starts_with(&end_tag)) {
            Some(at) => Swap {
                span: find.span.start - (ahead.len() - open)..find.span.end + at + end_tag.len(),
                contact: find.text,
                stand_in: format!("<!-- {name}: {WITHHELD} -->"),
            },
            None => Swap::new(xml, find),
        })
    };
    finder.find_spelled("", &Spelling::nested(xml)).into_iter().filter_map(swap).collect()
}
