//! Finds the places of the notice's early copies, by the page module's rules.

use hedgerow_core::place::{self, Host, Position};

use crate::facts::{BARRED, CELL, EXCLUDED, FRAMEWORK, HAS_ID, MAIN, SIDE, SKIPPED};
use crate::outline::{HEAD, Marks, Span, Text, Tree};

/// A count of this many bytes fits in a `u8`, so the compiler can count many at a time.
const CHUNK: usize = 128;

/// What a paragraph must be like to take the copy in the main text.
#[derive(Clone, Copy)]
pub struct Search {
    pub position: Position,
    /// Nothing lifts the copy, so it stays out of what a framework is known to hydrate.
    pub avoids_frameworks: bool,
}

impl Search {
    /// The offset at which the copy goes. While more of the page is to come, `sent` is the offset
    /// up to which it has gone out.
    pub fn run(self, tree: &Tree, marks: &Marks, sent: Option<usize>) -> Option<usize> {
        let barred =
            BARRED | EXCLUDED | SKIPPED | if self.avoids_frameworks { FRAMEWORK } else { 0 };
        let is_contact = |text: &&Text| tree.source[text.span.clone()].contains('@');
        let mut texts = tree.texts.iter().take_while(|_| self.position == Position::Beside);
        let contact = texts.find(is_contact).map_or(usize::MAX, |text| text.span.start);
        let (mut ends, mut hosts) = (Vec::new(), Vec::new());
        let mut gather = |hosts: &mut Vec<Host>, names: &[&str]| {
            let usable = (0..tree.elements.len()).filter(|&index| {
                let element = &tree.elements[index];
                let has_ended = sent.is_none() || !element.end.is_empty();
                names.contains(&&*element.name)
                    && has_ended
                    && !element.ragged
                    && !marks.within(index, barred)
            });
            let described = usable
                .map(|index| (index, describe(tree, marks, index, contact)))
                .filter(|(_, host)| host.text > 0);
            for (index, host) in described.take(place::MAX_HOSTS) {
                ends.push(tree.elements[index].end.start);
                hosts.push(host);
            }
        };
        gather(&mut hosts, &[place::PARAGRAPH]);
        if place::wants_blocks(&hosts) {
            let blocks: Vec<_> = place::BLOCK.split(',').collect();
            gather(&mut hosts, &blocks);
        }
        // A better host may be yet to come, so a stream takes no makeshift.
        let will_do =
            |&index: &usize| sent.is_none_or(|sent| ends[index] >= sent && hosts[index].is_prose());
        place::rank(&hosts, self.position).find(will_do).map(|index| ends[index])
    }
}

/// `contact` is where in the source the first address is.
fn describe(tree: &Tree, marks: &Marks, index: usize, contact: usize) -> Host {
    let element = &tree.elements[index];
    let paragraph = element.name == place::PARAGRAPH;
    let own = tree.texts_in(index).iter().filter(|text| {
        if paragraph { !tree.elements[text.parent].in_link } else { text.parent == index }
    });
    let mut characters = 0;
    for chunk in own.flat_map(|text| tree.source[text.span.clone()].as_bytes().chunks(CHUNK)) {
        // Counts the first byte of each character that is not white space.
        let is_first = |byte: &u8| u8::from(matches!(byte, b'!'..=b'~' | 0xc3..));
        characters += u32::from(chunk.iter().map(is_first).sum::<u8>());
        if characters >= place::LONG_TEXT {
            break;
        }
    }
    Host {
        paragraph,
        text: characters.min(place::LONG_TEXT),
        parent: element.parent as u32,
        in_main: marks.within(index, MAIN),
        in_side: marks.within(index, SIDE),
        in_cell: marks.within(index, CELL),
        has_children: tree.elements.get(index + 1).is_some_and(|next| next.parent == index),
        has_id: marks.is(index, HAS_ID),
        follows_contact: element.end.start > contact,
    }
}

/// Whether a converter would write over [`place::NEAR`] bytes for this part of the page: its text,
/// the addresses of its links and images, and in some converters its scripts and styles.
pub fn is_long(tree: &Tree, part: Span) -> bool {
    let texts = tree.texts.iter().map(|text| &text.span).take_while(|text| text.start < part.end);
    let texts = texts.filter(|text| text.start >= part.start).map(|text| text.len());
    let elements = (0..tree.elements.len())
        .filter(|&index| part.contains(&tree.elements[index].start.start))
        .map(|index| beyond_text(tree, index));
    let mut written = 0;
    texts.chain(elements).any(|length| {
        written += length;
        written > place::NEAR as usize
    })
}

fn beyond_text(tree: &Tree, index: usize) -> usize {
    let element = &tree.elements[index];
    let length = |name| tree.value(index, name).map_or(0, |value| value.len());
    match &*element.name {
        "a" => length("href") + length("title"),
        "img" => length("src") + length("alt"),
        "script" | "style" | "noscript" => element.end.start.saturating_sub(element.start.end),
        _ => 0,
    }
}

/// Where `<head>` needs a copy, if it does: ahead of the script or style that makes it long. That
/// one ends past the first 1,024 bytes, so no declaration of the encoding is pushed out of them.
pub fn in_head(tree: &Tree) -> Option<usize> {
    let mut written = 0;
    let code = (0..tree.body).filter(|&index| tree.elements[index].parent == HEAD);
    code.map(|index| (tree.elements[index].start.start, beyond_text(tree, index)))
        .find(|(_, length)| {
            written += length;
            written > place::NEAR as usize
        })
        .map(|(at, _)| at)
}
