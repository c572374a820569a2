//! Withholds contacts from what no veil can cover. Each gives way to words that say so. Every other
//! byte stays, and the document stays valid.

mod cards;
mod code;
mod json;
mod text;
mod xml;

pub use code::in_code;
use hedgerow_core::veil::{WITHHELD, WITHHELD_IN_URL};

use crate::find::{Contact, Finder, Sign, may_spell_one};
use crate::format::Format;
use crate::name::Name;
use crate::spelling::Spelling;
use crate::splice::Span;

/// These only have the form of an address. With one stand-in for all, a reader of the calendar or
/// the feed would take its entries for one.
const IDENTIFIERS: [&str; 4] = ["uid", "related-to", "guid", "id"];
/// How far back to look for the tag, key or property that a contact belongs to.
const REACH: usize = 512;

/// A contact, and what goes in place of `span`.
pub struct Swap {
    pub span: Span,
    pub contact: String,
    pub stand_in: String,
}

impl Swap {
    pub fn new(source: &str, find: Contact) -> Self {
        let is_in_url = before(source, find.span.start)
            .rsplit(|letter: char| letter.is_whitespace() || "\"'<>(".contains(letter))
            .next()
            .map(str::to_ascii_lowercase)
            .is_some_and(|word| {
                let has_scheme = ["mailto:", "tel:", "sms:"].iter().any(|it| word.contains(it));
                has_scheme || word.contains(['?', '/'])
            });
        let stand_in = if is_in_url { WITHHELD_IN_URL } else { WITHHELD }.into();
        Self { span: find.span, contact: find.text, stand_in }
    }

    /// For a part of a document that starts at `offset`.
    pub fn at(self, offset: usize) -> Self {
        Self { span: offset + self.span.start..offset + self.span.end, ..self }
    }
}

fn before(source: &str, at: usize) -> &str {
    &source[source.ceil_char_boundary(at.saturating_sub(REACH))..at]
}

/// In order.
pub fn swaps(source: &str, format: Format, finder: Finder) -> Vec<Swap> {
    match format {
        Format::Json => json::in_json(source, finder),
        Format::Xml => xml::in_xml(source, finder),
        Format::Cards => cards::in_cards(source, finder),
        Format::Table => text::in_table(source, finder),
        Format::Script => code::in_script(source, finder),
        Format::Text | Format::Markup => text::in_text(source, finder),
        Format::Lines => json::in_lines(source, finder),
    }
}

/// The contacts in a value. Its `name` is worked out only if it may hold one.
pub fn in_value(name: impl FnOnce() -> Name, value: &str, finder: Finder) -> Vec<Swap> {
    let spelling = may_spell_one(value).then(|| Spelling::nested(value));
    let Some(spelling) = spelling.filter(|it| may_spell_one(it.text())) else { return Vec::new() };
    let name = name();
    let finds = finder.find_spelled(name.as_label(), &spelling).into_iter();
    let finds = finds.filter(|find| name != Name::Value || find.sign != Sign::Shape);
    finds.map(|find| Swap::new(value, find)).collect()
}

fn moved(swaps: Vec<Swap>, offset: usize) -> impl Iterator<Item = Swap> {
    swaps.into_iter().map(move |swap| swap.at(offset))
}
