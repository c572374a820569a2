//! Which parts of a page the veil covers: the selector's regions, and contacts anywhere.

use std::ops::Range;

use hedgerow_core::veil::INLINE;

use crate::contacts;
use crate::facts::{CODE, EXCLUDED, NOTICE, SKIPPED, VEILED};
use crate::outline::{Marks, Span, Text, Tree};
use crate::report::Secret;
use crate::spelling::Spelling;

/// A piece of the source to veil.
pub struct Piece {
    pub span: Span,
    pub text: String,
    /// The text's parent, or the link.
    pub element: usize,
    pub kind: Kind,
    /// The owner's selector covers it.
    pub is_selected: bool,
}

pub enum Kind {
    /// All of a text in a region.
    Text,
    /// A link's target.
    Link,
    /// A contact, or its first part if tags divide it. With the whole of it.
    Contact(String),
    /// A later part of a contact.
    Rest,
}

impl Piece {
    pub fn secret(&self) -> Option<Secret> {
        Some(Secret(match &self.kind {
            Kind::Text => self.text.clone(),
            Kind::Link => {
                let target = self.text.split_once(':')?.1.split('?').next()?;
                percent_encoding::percent_decode_str(target).decode_utf8_lossy().into()
            }
            Kind::Contact(whole) => whole.clone(),
            Kind::Rest => return None,
        }))
    }
}

pub fn find(tree: &Tree, marks: &Marks, with_contacts: bool) -> Vec<Piece> {
    let is_open = |element| !marks.within(element, SKIPPED | EXCLUDED | NOTICE);
    let is_selected = |element| marks.within(element, VEILED) && !marks.within(element, CODE);
    let open_texts = tree.texts.iter().filter(|text| is_open(text.parent));
    let (selected, others): (Vec<_>, Vec<_>) =
        open_texts.partition(|text| is_selected(text.parent));

    let mut pieces: Vec<_> = selected.iter().filter_map(|text| whole(tree, text)).collect();
    if with_contacts {
        let gap = |pair: [&Text; 2]| &tree.source[pair[0].span.end..pair[1].span.start];
        for line in others.chunk_by(|text, next| is_seamless(gap([text, next]))) {
            pieces.extend(contacts_in(tree, line));
        }
    }
    let links = tree.named("a").filter(|&link| {
        tree.elements[link].is_written() && is_open(link) && (with_contacts || is_selected(link))
    });
    pieces.extend(links.filter_map(|link| target(tree, link, is_selected(link))));
    pieces
}

fn whole(tree: &Tree, text: &Text) -> Option<Piece> {
    let plain = htmlize::unescape(&tree.source[text.span.clone()]).replace("\r\n", "\n");
    plain.contains(char::is_alphanumeric).then(|| Piece {
        span: text.span.clone(),
        text: plain,
        element: text.parent,
        kind: Kind::Text,
        is_selected: true,
    })
}

fn target(tree: &Tree, link: usize, is_selected: bool) -> Option<Piece> {
    // The selector of `core` would miss a scheme that is written in character references.
    let text = tree.attribute(link, "href")?.trim().to_owned();
    let is_contact =
        matches!(&*text.split_once(':')?.0.to_ascii_lowercase(), "mailto" | "tel" | "sms");
    let span = tree.value(link, "href")?;
    is_contact.then_some(Piece { span, text, element: link, kind: Kind::Link, is_selected })
}

/// Whether the markup between two texts is only inline tags and comments.
fn is_seamless(markup: &str) -> bool {
    markup.split_inclusive('>').all(|tag| {
        let Some(tag) = tag.strip_prefix('<') else { return false };
        let name = tag.trim_start_matches('/').split([' ', '\t', '\r', '\n', '/', '>']).next();
        let is_named = |inline: &&str| name.is_some_and(|name| name.eq_ignore_ascii_case(inline));
        tag.starts_with("!--") || INLINE.iter().any(is_named)
    })
}

/// `line` is texts that a person reads as one.
fn contacts_in(tree: &Tree, line: &[&Text]) -> Vec<Piece> {
    let (mut joined, mut starts, mut finds) = (String::new(), Vec::new(), Vec::new());
    for text in line {
        let (start, plain) = (joined.len(), htmlize::unescape(&tree.source[text.span.clone()]));
        let own = contacts::find(&plain).into_iter();
        finds.extend(own.map(|find| start + find.start..start + find.end));
        starts.push(start);
        joined += &plain;
    }
    // A find within one text stands, since a stylesheet may well set its neighbours apart.
    if line.len() > 1 {
        let mut divided = contacts::find(&joined);
        divided.retain(|find| !overlaps(&finds, find));
        finds.extend(divided);
        finds.sort_by_key(|find| find.start);
    }

    let (mut pieces, mut spellings) = (Vec::new(), Vec::new());
    spellings.resize_with(line.len(), || None);
    for find in finds {
        let first = starts.partition_point(|start| *start <= find.start) - 1;
        for index in (first..line.len()).take_while(|index| starts[*index] < find.end) {
            let (text, start) = (line[index], starts[index]);
            let spelling = spellings[index]
                .get_or_insert_with(|| Spelling::of(&tree.source[text.span.clone()]));
            let part = find.start.saturating_sub(start)..spelling.text.len().min(find.end - start);
            let ends = spelling.in_source(part.start).zip(spelling.in_source(part.end));
            let contact = || Kind::Contact(joined[find.clone()].into());
            pieces.extend(ends.map(|(from, to)| Piece {
                span: text.span.start + from..text.span.start + to,
                text: spelling.text[part].into(),
                element: text.parent,
                kind: if index == first { contact() } else { Kind::Rest },
                is_selected: false,
            }));
        }
    }
    pieces
}

fn overlaps(sorted: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = sorted.partition_point(|other| other.end <= range.start);
    sorted.get(next).is_some_and(|other| other.start < range.end)
}
