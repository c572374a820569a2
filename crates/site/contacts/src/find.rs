//! The search of one text. Its time is linear in the text's length.

use crate::letters::fold;
use crate::region::Region;
use crate::spelling::Spelling;
use crate::splice::Span;
use crate::{address, number};

/// The shortest phone number.
const MIN_DIGITS: usize = 6;
/// Enough of what comes before a text to hold a label.
const LABEL_BYTES: usize = 96;

/// What marks a contact as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Address,
    /// A number after a word such as `Tel.`
    Label,
    /// A number that only its digits and their grouping give away.
    Shape,
}

#[derive(Clone, Debug)]
pub struct Contact {
    /// In bytes of what was searched.
    pub span: Span,
    /// As a person reads it.
    pub text: String,
    pub sign: Sign,
}

#[derive(Clone, Copy, Default)]
pub struct Finder {
    /// Whose numbers to know with no label, country code or trunk prefix.
    pub region: Option<Region>,
}

/// What a text has of the bytes that contacts are made of. Counting them has no branch, so the
/// compiler counts many at a time, and that spares most texts the search.
#[derive(Default)]
struct Makings {
    /// An at sign, or the first byte of a full-width form or of another script's digit.
    has_sign: bool,
    has_escape: bool,
    digits: usize,
}

impl Makings {
    fn of(text: &str) -> Self {
        let mut all = Self::default();
        for chunk in text.as_bytes().chunks(u8::MAX.into()) {
            let (mut signs, mut escapes, mut digits) = (0, 0, 0);
            for &byte in chunk {
                let is = |wanted: u8| u8::from(byte == wanted);
                signs |= is(b'@') | is(0xd9) | is(0xdb) | is(0xe0) | is(0xef);
                escapes |= is(b'&') | is(b'%') | is(b'\\');
                digits += u8::from(byte.is_ascii_digit());
            }
            all.has_sign |= signs != 0;
            all.has_escape |= escapes != 0;
            all.digits += usize::from(digits);
        }
        all
    }

    fn are_enough(&self, text: &str) -> bool {
        let mut run = 0;
        let has_run = |byte: u8| {
            run = if byte.is_ascii_alphabetic() {
                0
            } else {
                run + usize::from(byte.is_ascii_digit())
            };
            run == MIN_DIGITS
        };
        self.has_sign || self.digits >= MIN_DIGITS && text.bytes().any(has_run)
    }
}

fn may_hold_one(text: &str) -> bool {
    Makings::of(text).are_enough(text)
}

/// False only if `source` has no contact, however one were spelled.
pub fn may_spell_one(source: &str) -> bool {
    let makings = Makings::of(source);
    // Any other escape of an at sign or a digit has two digits.
    makings.has_escape && (makings.digits > 1 || source.contains("commat"))
        || makings.are_enough(source)
}

impl Finder {
    /// In order.
    pub fn find(self, text: &str) -> Vec<Contact> {
        if !may_hold_one(text) {
            return Vec::new();
        }
        let plain = fold(text);
        let has_at_sign = plain.contains(&'@');
        let by_form = |at| {
            let address = if has_at_sign { address::end(&plain, at) } else { None };
            address.map(|end| (end, Sign::Address)).or_else(|| number::end(&plain, at))
        };
        let mut finds = scan(0..plain.len(), by_form);
        if let Some(region) = self.region {
            let mut start = 0;
            let ends = finds.iter().map(|(find, _)| find.clone());
            let mut national = Vec::new();
            for next in ends.chain(Some(plain.len()..plain.len())) {
                let fits =
                    |at| number::national(&plain, at, region).filter(|end| *end <= next.start);
                national.extend(scan(start..next.start, |at| Some((fits(at)?, Sign::Shape))));
                start = next.end;
            }
            finds.extend(national);
            finds.sort_by_key(|(find, _)| find.start);
        }
        let (mut letters, mut passed) = (text.chars(), 0);
        let mut offset = |index: usize| {
            letters.by_ref().take(index - passed).count();
            passed = index;
            text.len() - letters.as_str().len()
        };
        let in_bytes = finds.into_iter().map(|(find, sign)| {
            let span = offset(find.start)..offset(find.end);
            Contact { text: text[span.clone()].into(), span, sign }
        });
        in_bytes.collect()
    }

    /// For a text whose label may stand apart from it, as in a table's header or an earlier cell.
    pub fn find_after(self, before: &str, text: &str) -> Vec<Contact> {
        if before.is_empty() || !may_hold_one(text) {
            return self.find(text);
        }
        let before = before.trim_end();
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LABEL_BYTES))..];
        let (joined, start) = (format!("{before}\n{text}"), before.len() + 1);
        let finds = self.find(&joined).into_iter().filter(|find| find.span.start >= start);
        let moved = |find: Contact| Contact {
            span: find.span.start - start..find.span.end - start,
            ..find
        };
        finds.map(moved).collect()
    }

    /// As `find_after`, for text whose source may break its lines in the middle of a number.
    pub fn find_in_prose(self, before: &str, text: &str) -> Vec<Contact> {
        if may_hold_one(text) {
            self.find_spelled(before, &Spelling::flowed(text))
        } else {
            Vec::new()
        }
    }

    /// As `find_after`, with each contact's place in the spelling's source.
    pub fn find_spelled(self, before: &str, spelling: &Spelling) -> Vec<Contact> {
        let in_source = |find: Contact| {
            let span = spelling.in_source(find.span.start)?..spelling.in_source(find.span.end)?;
            Some(Contact { span, ..find })
        };
        self.find_after(before, spelling.text()).into_iter().filter_map(in_source).collect()
    }
}

/// `end_from` gives where a contact that starts at an index ends.
fn scan(within: Span, end_from: impl Fn(usize) -> Option<(usize, Sign)>) -> Vec<(Span, Sign)> {
    let (mut finds, mut at) = (Vec::new(), within.start);
    while at < within.end {
        let found = end_from(at);
        finds.extend(found.map(|(end, sign)| (at..end, sign)));
        at = found.map_or(at + 1, |(end, _)| end);
    }
    finds
}
