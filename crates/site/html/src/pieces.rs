//! What the veil's elements cover: the selector's regions, and contacts in text and in links.

use std::cell::OnceCell;
use std::ops::Range;

use hedgerow_contacts::{Finder, Spelling, may_spell_one};
use hedgerow_core::veil::{INLINE, WITHHELD_IN_URL};

use crate::columns;
use crate::facts::{CODE, EXCLUDED, NOTICE, PLAIN, SKIPPED, VEILED};
use crate::found::Search;
use crate::outline::{Marks, ROOT, Span, Text, Tree};
use crate::report::Secret;

/// A piece of the source that an element of the veil can stand for.
pub struct Piece {
    pub span: Span,
    pub text: String,
    pub kind: Kind,
    /// The owner's selector covers it.
    pub is_selected: bool,
}

pub enum Kind {
    /// All of a text in a region, which is known by its outermost element.
    Text { region: usize, has_contact: bool },
    /// A link's target. With where its element goes, and its recipient if its text does not
    /// give that.
    Link { at: usize, unspoken: Option<String> },
    /// A contact, or its first part if tags divide it. With the whole of it.
    Contact(String),
    /// A later part of a contact.
    Rest,
}

/// Whom a contact link reaches.
fn recipient(href: &str) -> String {
    let target = href.split_once(':').and_then(|(_, rest)| rest.split('?').next());
    percent_encoding::percent_decode_str(target.unwrap_or_default()).decode_utf8_lossy().into()
}

impl Piece {
    pub fn secret(&self) -> Option<Secret> {
        Some(Secret(match &self.kind {
            Kind::Text { .. } => self.text.clone(),
            Kind::Link { .. } => recipient(&self.text),
            Kind::Contact(whole) => whole.clone(),
            Kind::Rest => return None,
        }))
    }

    /// What a link's target gives way to. It has no recipient, so a click sends nothing astray.
    pub fn withheld_target(&self) -> String {
        let scheme = self.text.split_inclusive(':').next().unwrap_or_default();
        format!("{scheme}?{WITHHELD_IN_URL}")
    }

    /// For a part of a page that starts at `offset`.
    pub fn at(mut self, offset: usize) -> Self {
        if let Kind::Link { at, .. } = &mut self.kind {
            *at += offset;
        }
        Self { span: offset + self.span.start..offset + self.span.end, ..self }
    }
}

pub fn find(tree: &Tree, marks: &Marks, search: Search) -> Vec<Piece> {
    let Search { finder, everywhere, is_exact } = search;
    let is_open = |element| !marks.within(element, PLAIN | EXCLUDED | NOTICE);
    let is_selected =
        |element| marks.within(element, VEILED) && !marks.within(element, CODE | SKIPPED);
    let open_texts = tree.texts.iter().filter(|text| is_open(text.parent));
    let (selected, others): (Vec<_>, Vec<_>) =
        open_texts.partition(|text| is_selected(text.parent));

    let whole = |text: &&Text| whole(tree, marks, text, finder);
    let mut pieces: Vec<_> = selected.iter().filter_map(whole).collect();
    if everywhere {
        let gap = |pair: [&Text; 2]| &tree.source[pair[0].span.end..pair[1].span.start];
        let (mut before, headers) = ("", OnceCell::new());
        for line in others.chunk_by(|text, next| is_seamless(gap([text, next]))) {
            if may_hold_one(tree, line) {
                let header = || {
                    let cell = columns::cell_of(tree, line[0].parent)?;
                    headers.get_or_init(|| columns::labelled(tree)).contains(&cell).then_some("tel")
                };
                let is_code = marks.within(line[0].parent, CODE);
                pieces.extend(contacts_in(tree, line, header().unwrap_or(before), is_code, finder));
            }
            before = &tree.source[line[line.len() - 1].span.clone()];
        }
    }
    let is_spoken = |piece: &&Piece| match &piece.kind {
        Kind::Text { has_contact, .. } => *has_contact,
        _ => true,
    };
    let mut spoken: Vec<_> = pieces.iter().filter(is_spoken).map(|it| it.span.start).collect();
    spoken.sort_unstable();
    let links = tree.named("a").filter(|&link| {
        tree.elements[link].is_written() && is_open(link) && (everywhere || is_selected(link))
    });
    pieces
        .extend(links.filter_map(|link| target(tree, link, &spoken, is_selected(link), is_exact)));
    pieces
}

fn whole(tree: &Tree, marks: &Marks, text: &Text, finder: Finder) -> Option<Piece> {
    let plain = htmlize::unescape(&tree.source[text.span.clone()]).replace("\r\n", "\n");
    if !plain.contains(char::is_alphanumeric) {
        return None;
    }
    let mut region = text.parent;
    while region != ROOT && marks.within(tree.elements[region].parent, VEILED) {
        region = tree.elements[region].parent;
    }
    let has_contact = !finder.find_in_prose("", &plain).is_empty();
    Some(Piece {
        span: text.span.clone(),
        text: plain,
        kind: Kind::Text { region, has_contact },
        is_selected: true,
    })
}

/// `spoken` is where the page's text gives a contact, in order.
fn target(
    tree: &Tree,
    link: usize,
    spoken: &[usize],
    is_selected: bool,
    is_exact: bool,
) -> Option<Piece> {
    // The selector of `core` would miss a scheme that is written in character references.
    let text = tree.attribute(link, "href")?.trim().to_owned();
    let is_contact =
        matches!(&*text.split_once(':')?.0.to_ascii_lowercase(), "mailto" | "tel" | "sms");
    let (span, element, whom) = (tree.value(link, "href")?, &tree.elements[link], recipient(&text));
    // A link that shares the page by email has no recipient. One with bytes that may not be what
    // they seem is veiled as any other attribute is.
    if !is_contact || whom.is_empty() || !(is_exact || text.is_ascii()) {
        return None;
    }
    let next = spoken.get(spoken.partition_point(|at| *at < element.start.end));
    let is_spoken = next.is_some_and(|at| *at < element.end.start);
    let is_closed = !element.ragged && !element.end.is_empty();
    let at = if is_closed && !is_spoken { element.end.start } else { element.start.end };
    let kind = Kind::Link { at, unspoken: (!is_spoken).then_some(whom) };
    Some(Piece { span, text, kind, is_selected })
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

/// Tags may divide a number, so its digits are only counted.
fn may_hold_one(tree: &Tree, line: &[&Text]) -> bool {
    let sources = || line.iter().map(|text| &tree.source[text.span.clone()]);
    let digits = || sources().flat_map(str::bytes).filter(u8::is_ascii_digit);
    sources().any(may_spell_one) || line.len() > 1 && digits().nth(5).is_some()
}

/// `line` is texts that a person reads as one. Its label may be `before` it, in a `<dt>` or a cell.
fn contacts_in(
    tree: &Tree,
    line: &[&Text],
    before: &str,
    is_code: bool,
    finder: Finder,
) -> Vec<Piece> {
    let search = |before: &str, text: &str| {
        if is_code { finder.find_after(before, text) } else { finder.find_in_prose(before, text) }
    };
    let (mut joined, mut starts, mut finds) = (String::new(), Vec::new(), Vec::new());
    for text in line {
        let (start, plain) = (joined.len(), htmlize::unescape(&tree.source[text.span.clone()]));
        let own = search(if start == 0 { before } else { "" }, &plain).into_iter();
        finds.extend(own.map(|find| start + find.span.start..start + find.span.end));
        starts.push(start);
        joined += &plain;
    }
    // A find within one text stands, since a stylesheet may well set its neighbours apart.
    if line.len() > 1 {
        let mut divided: Vec<_> = search("", &joined).into_iter().map(|find| find.span).collect();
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
            let part =
                find.start.saturating_sub(start)..spelling.text().len().min(find.end - start);
            let ends = spelling.in_source(part.start).zip(spelling.in_source(part.end));
            let contact = || Kind::Contact(joined[find.clone()].into());
            pieces.extend(ends.map(|(from, to)| Piece {
                span: text.span.start + from..text.span.start + to,
                text: spelling.text()[part].replace("\r\n", "\n"),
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
