//! The veil at build time. `js/site/unveil.ts` turns this markup back into text, which the module
//! then veils anew.
//!
//! ```html
//! <abc-defg data-t="…">fallback line</abc-defg>                     sealed text
//! <abc-defg>ada@<hij-klmn popover>example.net </hij-klmn>…</abc-defg>   spans
//! <a href="mailto:"><abc-defg data-h="…"></abc-defg>…</a>           a link, in either mode
//! ```

use base64::prelude::*;
use fastrand::Rng;
use hedgerow_core::builtin::translation::fallback_line;
use hedgerow_core::veil::{self, Mode};

use crate::draft::Draft;
use crate::error::Error;
use crate::facts::{APP, EXCLUDED, FRAMEWORK, Hydration, NOTICE, SKIPPED, VEILED};
use crate::outline::{Marks, Span, Tree};
use crate::report::Secret;

/// Scrambled: the text, a link's target, and either as the source spelled it, if that differs.
pub const TEXT: &str = "data-t";
pub const HREF: &str = "data-h";
pub const SOURCE: &str = "data-s";

/// A piece of the source to veil.
pub struct Piece {
    span: Span,
    text: String,
    /// The text's parent, or the link.
    element: usize,
    is_link: bool,
}

impl Piece {
    pub fn secret(&self) -> Secret {
        let target = self.text.split_once(':').and_then(|(_, target)| target.split('?').next());
        Secret(match target.filter(|_| self.is_link) {
            Some(target) => percent_encoding::percent_decode_str(target).decode_utf8_lossy().into(),
            None => self.text.clone(),
        })
    }
}

pub fn pieces(tree: &Tree, marks: &Marks) -> Vec<Piece> {
    let covered = |element| {
        marks.within(element, VEILED) && !marks.within(element, SKIPPED | EXCLUDED | NOTICE)
    };
    let texts = tree.texts.iter().filter(|text| covered(text.parent)).map(|text| Piece {
        span: text.span.clone(),
        text: htmlize::unescape(&tree.source[text.span.clone()]).replace("\r\n", "\n"),
        element: text.parent,
        is_link: false,
    });
    let links = tree
        .named("a")
        .filter(|&link| tree.elements[link].is_written() && covered(link))
        .filter_map(|link| {
            // The selector of `core` would miss a scheme that is written in character references.
            let text = tree.attribute(link, "href")?.trim().to_owned();
            let is_contact =
                matches!(&*text.split_once(':')?.0.to_ascii_lowercase(), "mailto" | "tel" | "sms");
            is_contact.then_some(Piece {
                span: tree.value(link, "href")?,
                text,
                element: link,
                is_link: true,
            })
        });
    texts.filter(|piece| piece.text.contains(char::is_alphanumeric)).chain(links).collect()
}

/// Keeps text from a regular expression, and from nobody who reads this. The first byte is the key.
fn scramble(text: &str, rng: &mut Rng) -> String {
    let key = rng.u8(..);
    BASE64_STANDARD_NO_PAD
        .encode([key].into_iter().chain(mask(key, text.as_bytes())).collect::<Vec<_>>())
}

pub fn unscramble(scrambled: &str) -> Option<String> {
    let bytes = BASE64_STANDARD_NO_PAD.decode(scrambled).ok()?;
    let (key, rest) = bytes.split_first()?;
    String::from_utf8(mask(*key, rest).collect()).ok()
}

fn mask(key: u8, bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes
        .iter()
        .enumerate()
        .map(move |(at, byte)| byte ^ key.wrapping_add((at as u8).wrapping_mul(167)))
}

/// What an element stands in.
#[derive(Clone, Copy)]
struct Surroundings {
    /// The outermost element that the veil's selector matches.
    region: usize,
    /// A framework rendered it on the server.
    rendered: bool,
}

impl Draft<'_> {
    pub fn add_veil(&mut self, pieces: &[Piece], mode: Mode) -> Result<(), Error> {
        let (tree, name) = (self.tree, &self.plan.name);
        let mut surroundings: Vec<Surroundings> = Vec::new();
        for (index, element) in tree.elements.iter().enumerate() {
            let outer = surroundings.get(element.parent).copied();
            let in_region = outer.filter(|_| self.marks.within(element.parent, VEILED));
            surroundings.push(Surroundings {
                region: in_region.map_or(index, |outer| outer.region),
                rendered: element.has_app_comments || outer.is_some_and(|outer| outer.rendered),
            });
        }
        let own_line = self.plan.fallback.as_deref();
        let fallback = self.codec.escape(own_line.unwrap_or(fallback_line(&tree.language())));
        let (filler_name, mut last_region) = (veil::element_name(&mut self.rng), None);

        for piece in pieces {
            let Surroundings { region, rendered } = surroundings[piece.element];
            let hydrates = match self.hydration {
                Hydration::Never => false,
                Hydration::Islands => self.marks.within(piece.element, FRAMEWORK),
                Hydration::Unknown => rendered || self.marks.within(piece.element, APP),
                Hydration::Whole => true,
            };
            let source = &tree.source[piece.span.clone()];
            if hydrates {
                return Err(Error::Hydrates);
            } else if !self.codec.exact && !source.is_ascii() {
                return Err(Error::Undeclared);
            }
            let mut sealed = |key: &str, shown: &str| {
                let mut attributes = format!(r#"{key}="{}""#, scramble(&piece.text, &mut self.rng));
                if source != piece.text {
                    attributes += &format!(r#" {SOURCE}="{}""#, scramble(source, &mut self.rng));
                }
                format!("<{name} {attributes}>{shown}</{name}>")
            };
            let replacement = if piece.is_link {
                self.edits.insert(tree.elements[piece.element].start.end, sealed(HREF, ""));
                // With JavaScript off, a decoy would send a person's mail astray.
                piece.text.split_inclusive(':').next().unwrap_or_default().to_owned()
            } else if mode == Mode::Sealed {
                sealed(
                    TEXT,
                    if last_region.replace(region) == Some(region) { "" } else { &fallback },
                )
            } else {
                format!("<{name}>{}</{name}>", self.interleave(source, &filler_name))
            };
            self.edits.replace(piece.span.clone(), replacement);
        }
        Ok(())
    }

    /// Puts fillers into `source`, whose own bytes all stay. Article extractors drop an element
    /// that is `hidden`, which would give them the text. They keep a popover, and a browser hides
    /// that too.
    fn interleave(&mut self, source: &str, filler_name: &str) -> String {
        // The text, and the end in the source of each of its bytes that a cut may follow.
        let (mut text, mut ends, mut start) = (String::new(), Vec::new(), 0);
        for run in source.as_bytes().chunk_by(|_, next| *next != b'&') {
            let run = &source[start..start + run.len()];
            let plain = htmlize::unescape(run);
            let first = plain.chars().next().map_or(0, char::len_utf8);
            let literal = plain[first..]
                .bytes()
                .rev()
                .zip(run.bytes().rev())
                .take_while(|(a, b)| a == b)
                .count();
            start += run.len();
            ends.extend((0..plain.len()).rev().map(|left| (left <= literal).then(|| start - left)));
            text += &plain;
        }
        let (mut markup, mut read, mut written) = (String::new(), 0, 0);
        veil::cut(&text, &mut self.rng, &mut |piece, filler| {
            read += piece.len();
            if let Some(end) = ends[read - 1] {
                let filler = self.codec.escape(filler);
                markup += &format!(
                    "{}<{filler_name} popover>{filler}</{filler_name}>",
                    &source[written..end]
                );
                written = end;
            }
        });
        markup
    }
}
