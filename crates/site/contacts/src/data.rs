//! Withholds contacts from what no veil can cover. Each gives way to words that say so. Every other
//! byte stays, and the document stays valid.

use std::collections::HashMap;

use hedgerow_core::veil::{WITHHELD, WITHHELD_IN_URL};

use crate::find::{Contact, Finder, Sign, may_spell_one};
use crate::format::Format;
use crate::spelling::Spelling;
use crate::splice::Span;
use crate::words::{LABELS, LINKS};

/// Feeds' elements that must hold an address, and so go as a whole.
const ADDRESS_ELEMENTS: [&str; 5] =
    ["author", "email", "itunes:email", "managingEditor", "webMaster"];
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
        Format::Json => in_json(source, finder),
        Format::Xml => in_xml(source, finder),
        Format::Cards => in_cards(source, finder),
        Format::Table => in_table(source, finder),
        Format::Script => in_script(source, finder),
        Format::Text | Format::Markup => in_value("", source, finder).collect(),
        Format::Lines => in_lines(source, finder),
    }
}

/// The words of a key, a column or an attribute, such as `workPhoneNumber` or `tel_2`.
fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for (letter, last) in name.chars().zip(" ".chars().chain(name.chars())).take(REACH) {
        if last.is_lowercase() && letter.is_uppercase() || !last.is_alphabetic() {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
    }
    words.iter_mut().for_each(|word| word.retain(char::is_alphabetic));
    words.retain(|word| !word.is_empty());
    words
}

/// The contacts in the value of something that is called `name`, which may be their label.
pub fn in_value(name: &str, value: &str, finder: Finder) -> impl Iterator<Item = Swap> {
    let spelling = may_spell_one(value).then(|| Spelling::nested(value));
    let finds = spelling
        .filter(|it| may_spell_one(it.text()))
        .map_or(Vec::new(), |spelling| finder.find_spelled(&words_of(name).join(" "), &spelling));
    finds.into_iter().map(|find| Swap::new(value, find))
}

/// Where the string ends that opens at `start`.
fn string_end(json: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(next) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if json[at + next] == b'"' {
            return at + next;
        }
        at += next + 2;
    }
    json.len()
}

fn in_json(json: &str, finder: Finder) -> Vec<Swap> {
    if !json.trim_start().starts_with(['{', '[', '"']) {
        return in_value("", json, finder).collect();
    }
    let (mut swaps, mut key, mut at) = (Vec::new(), "", 0);
    let mut keys = HashMap::new();
    while let Some(quote) = json.get(at..).and_then(|rest| rest.find('"')) {
        let (start, end) = (at + quote + 1, string_end(json.as_bytes(), at + quote));
        let (string, rest) = (&json[start..end], json.get(end + 1..).unwrap_or_default());
        at = end + 1;
        let Some(value) = rest.trim_start().strip_prefix(':').map(str::trim_start) else {
            swaps.extend(in_value(key, string, finder).map(|swap| swap.at(start)));
            continue;
        };
        key = string;
        // Equal keys would cost the object all but one of their values.
        for mut swap in in_value("", string, finder) {
            let next = keys.len() + 1;
            swap.stand_in += &format!(" {}", keys.entry(swap.contact.clone()).or_insert(next));
            swaps.push(swap.at(start));
        }
        swaps.extend(as_number(key, value).map(|swap| swap.at(json.len() - value.len())));
    }
    swaps
}

/// A phone number that JSON holds as a number. Under a key such as `mobile`, that may be a count.
fn as_number(key: &str, rest: &str) -> Option<Swap> {
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let is_whole = (7..=15).contains(&digits) && !rest[digits..].starts_with(['.', 'e', 'E']);
    let words = is_whole.then(|| words_of(key))?;
    let last = words.iter().rfind(|word| !LINKS.contains(&word.as_str()))?;
    let is_phone = LABELS.contains(&&**last) && (last.contains("phone") || last.starts_with("tel"));
    let (contact, stand_in) = (rest[..digits].into(), format!("\"{WITHHELD}\""));
    is_phone.then_some(Swap { span: 0..digits, contact, stand_in })
}

fn in_lines(source: &str, finder: Finder) -> Vec<Swap> {
    let (mut swaps, mut at) = (Vec::new(), 0);
    for line in source.split_inclusive('\n') {
        let data = line.strip_prefix("data:").unwrap_or(line);
        let found = in_json(data, finder).into_iter();
        swaps.extend(found.map(|swap| swap.at(at + line.len() - data.len())));
        at += line.len();
    }
    swaps
}

fn in_xml(xml: &str, finder: Finder) -> Vec<Swap> {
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

fn in_cards(source: &str, finder: Finder) -> Vec<Swap> {
    let (mut swaps, mut start) = (Vec::new(), 0);
    let ends = source.match_indices('\n').map(|(at, _)| at + 1);
    for end in ends.filter(|at| !source[*at..].starts_with([' ', '\t'])).chain([source.len()]) {
        let line = &source[start..end];
        // As in `item1.TEL;TYPE=work:…`
        let name = line.split([';', ':']).next().unwrap_or_default();
        let name = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let at = if name == "tel" { line.find(':').map_or(0, |colon| colon + 1) } else { 0 };
        if !IDENTIFIERS.contains(&&*name) && name != "photo" {
            let finds = finder.find_spelled(&name, &Spelling::unfolded(&line[at..])).into_iter();
            swaps.extend(finds.map(|find| Swap::new(&line[at..], find).at(start + at)));
        }
        start = end;
    }
    swaps
}

/// A column's header labels its cells.
fn in_table(source: &str, finder: Finder) -> Vec<Swap> {
    let first = source.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let separator = ['\t', ';', ','].into_iter().max_by_key(|it| first.matches(*it).count());
    let (mut swaps, mut headers) = (Vec::new(), Vec::new());
    let (mut start, mut column, mut is_quoted, mut is_header) = (0, 0, false, true);
    for (at, letter) in source.char_indices().chain([(source.len(), '\n')]) {
        is_quoted = (is_quoted ^ (letter == '"')) && at < source.len();
        if is_quoted || letter != '\n' && Some(letter) != separator {
            continue;
        }
        let cell = &source[start..at];
        let header = headers.get(column).copied().unwrap_or_default();
        swaps.extend(in_value(header, cell, finder).map(|swap| swap.at(start)));
        let is_blank_line = letter == '\n' && column == 0 && cell.trim().is_empty();
        headers.extend((is_header && !is_blank_line).then_some(cell));
        is_header &= letter != '\n' || is_blank_line;
        (start, column) = (at + 1, if letter == '\n' { 0 } else { column + 1 });
    }
    swaps
}

fn is_whole_string(code: &str, find: &Contact) -> bool {
    let ahead = before(code, find.span.start).trim_end_matches("tel:").trim_end_matches("sms:");
    let quote = ahead.chars().next_back().filter(|last| "\"'`".contains(*last));
    quote.is_some_and(|quote| code[find.span.end..].trim_start_matches('\\').starts_with(quote))
}

/// Those that cannot be code: an address, and a number that has a gap or is a whole string.
fn as_text(code: &str, finder: Finder) -> impl Iterator<Item = Contact> {
    finder.find_spelled("", &Spelling::nested(code)).into_iter().filter(move |find| {
        let mut triples = find.text.as_bytes().windows(3);
        let has_gap = triples.any(|it| matches!(it, [b'0'..=b'9' | b')', b' ', b'0'..=b'9']));
        find.sign == Sign::Address || has_gap || is_whole_string(code, find)
    })
}

/// For a page's inline code.
pub fn in_code(code: &str, finder: Finder) -> Vec<Swap> {
    as_text(code, finder).map(|find| Swap::new(code, find)).collect()
}

/// A bundle also has packed data and lists of digits, which must not change, and comments that name
/// its libraries' authors.
fn in_script(code: &str, finder: Finder) -> Vec<Swap> {
    let is_the_sites = |find: &Contact| {
        let ahead = before(code, find.span.start).rsplit("*/").next().unwrap_or_default();
        let line = ahead.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_remark =
            ahead.contains("/*!") || ["* ", "/*", "// "].iter().any(|it| line.starts_with(it));
        let stands_apart = (ahead.is_empty()
            || ahead.ends_with([' ', '"', '\'', '`', '>', ':', '(']))
            && code[find.span.end..]
                .starts_with([' ', '"', '\'', '`', '<', '?', '.', ',', ')', '\\']);
        let is_as_written = match find.text.split_once('@') {
            Some((_, host)) => {
                host.len() > 4 && [host.to_lowercase(), host.to_uppercase()].contains(&host.into())
            }
            None => {
                find.sign == Sign::Label
                    || !code[find.span.end..].starts_with(' ')
                    || !find.text.starts_with('0')
            }
        };
        !is_remark && stands_apart && is_as_written
    };
    as_text(code, finder).filter(is_the_sites).map(|find| Swap::new(code, find)).collect()
}
