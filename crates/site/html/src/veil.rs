//! The veil at build time. `js/site/unveil.ts` turns this markup back into text as it is parsed,
//! before any script of the page can read or hydrate it. The module then veils it anew.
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
use crate::facts::VEILED;
use crate::pieces::{Kind, Piece};
use crate::spelling::Spelling;

/// Scrambled: the text, a link's target, and either as the source spelled it, if that differs.
pub const TEXT: &str = "data-t";
pub const HREF: &str = "data-h";
pub const SOURCE: &str = "data-s";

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

/// On every veiling element. It keeps the fallback line and the fillers out of an index that is
/// made after the build, and `unveil.js` knows any build's elements by it.
const UNINDEXED: &str = "data-pagefind-ignore";

impl Draft<'_> {
    /// Returns the pieces that it veiled. One that cannot be veiled fails the page if the owner
    /// selected it, and is otherwise left to the script.
    pub fn add_veil(&mut self, pieces: Vec<Piece>, mode: Mode) -> Result<Vec<Piece>, Error> {
        let (tree, name) = (self.tree, &self.site.name);
        // For each element, the outermost one around it that the veil's selector matches.
        let mut regions: Vec<usize> = Vec::new();
        for (index, element) in tree.elements.iter().enumerate() {
            let outer = regions.get(element.parent).copied();
            regions
                .push(outer.filter(|_| self.marks.within(element.parent, VEILED)).unwrap_or(index));
        }
        let own_line = self.site.fallback.as_deref();
        let fallback = self.codec.escape(own_line.unwrap_or(fallback_line(&tree.language())));
        let (filler_name, mut last_region) = (veil::element_name(&mut self.rng), None);
        let mut veiled = Vec::new();

        for piece in pieces {
            let region = regions[piece.element];
            let source = &tree.source[piece.span.clone()];
            if !self.codec.exact && !source.is_ascii() {
                if piece.is_selected {
                    return Err(Error::Undeclared);
                }
                continue;
            }
            let mut sealed = |key: &str, shown: &str| {
                let mut attributes = format!(r#"{key}="{}""#, scramble(&piece.text, &mut self.rng));
                if source != piece.text {
                    attributes += &format!(r#" {SOURCE}="{}""#, scramble(source, &mut self.rng));
                }
                format!("<{name} {attributes} {UNINDEXED}>{shown}</{name}>")
            };
            let replacement = if matches!(piece.kind, Kind::Link) {
                self.edits.insert(tree.elements[piece.element].start.end, sealed(HREF, ""));
                // With JavaScript off, a decoy would send a person's mail astray.
                piece.text.split_inclusive(':').next().unwrap_or_default().to_owned()
            } else if mode == Mode::Sealed {
                let is_first = match piece.kind {
                    Kind::Text => last_region.replace(region) != Some(region),
                    Kind::Contact(_) => true,
                    Kind::Link | Kind::Rest => false,
                };
                sealed(TEXT, if is_first { &fallback } else { "" })
            } else {
                format!("<{name} {UNINDEXED}>{}</{name}>", self.interleave(source, &filler_name))
            };
            self.edits.replace(piece.span.clone(), replacement);
            veiled.push(piece);
        }
        Ok(veiled)
    }

    /// Puts fillers into `source`, whose own bytes all stay. Article extractors drop an element
    /// that is `hidden`, which would give them the text. They keep a popover, and a browser hides
    /// that too.
    fn interleave(&mut self, source: &str, filler_name: &str) -> String {
        let spelling = Spelling::of(source);
        let (mut markup, mut read, mut written) = (String::new(), 0, 0);
        veil::cut(&spelling.text, &mut self.rng, &mut |piece, filler| {
            read += piece.len();
            if let Some(end) = spelling.in_source(read) {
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
