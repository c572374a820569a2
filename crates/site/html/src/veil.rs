//! The veil in a page's source. `js/site/entries/unveil.ts` turns this markup back into text as it
//! is parsed, before any script of the page can read or hydrate it. The page then veils it anew.
//!
//! ```html
//! <abc-defg data-t="…">fallback line</abc-defg>                     sealed text
//! <abc-defg>Ada L<hij-klmn popover>a;v</hij-klmn>…</abc-defg>       spans
//! <abc-defg data-t="…">a<hij-klmn popover>k;</hij-klmn>…</abc-defg> a contact, in either mode
//! <a href="mailto:?withheld…">…<abc-defg data-h="…"></abc-defg></a> a link, in either mode
//! <option hedgerow-held="…">(withheld…)</option>                    where no element can go
//! <!-- withheld…:…; -->                                             in a comment
//! ```
//!
//! A browser hides a popover with no stylesheet and no script. So a person reads a contact under
//! any policy, in a sandboxed frame and in a saved copy. A converter gets the fillers too, the
//! first of which says that the contact is withheld.

use std::collections::BTreeMap;

use fastrand::Rng;
use hedgerow_contacts::data::Swap;
use hedgerow_contacts::{Edits, Span, Spelling};
use hedgerow_core::builtin::translation::fallback_line;
use hedgerow_core::veil::{self, COARSE, FINE, Mode, WITHHELD, WITHHELD_IN_URL};
use serde_json::{Value, json};

use crate::encoding::Codec;
use crate::error::Error;
use crate::found::Found;
use crate::head::{MARK, VERSION};
use crate::held::{Held, Role};
use crate::outline::Tree;
use crate::pieces::{Kind, Piece};
use crate::scramble::scramble;
use crate::site::{Delivery, Site};

/// Scrambled: the text, a link's target, and either as the source spelled it, if that differs.
pub const TEXT: &str = "data-t";
pub const HREF: &str = "data-h";
pub const SOURCE: &str = "data-s";
/// Scrambled JSON: a version, and for each place its attribute's name and its
/// `[stand-in, source, text]`s. With no text, it stays withheld. It is no `data-*` attribute, which
/// sanitizers let through.
pub const HELD: &str = "hedgerow-held";
pub const HELD_VERSION: u8 = 1;

pub struct Veiler<'a> {
    pub site: &'a Site,
    pub tree: &'a Tree<'a>,
    pub codec: &'a Codec,
    pub rng: &'a mut Rng,
    pub edits: &'a mut Edits,
    pub mode: Mode,
    /// A fragment has no tag that names the veil's elements, so each has the mark of one.
    pub is_fragment: bool,
}

/// Spells letters and digits as escapes, and leaves those that the source has.
fn escaped(source: &str, role: Role) -> String {
    let (mut text, mut letters) = (String::new(), source.chars());
    while let Some(letter) = letters.next() {
        let code = u32::from(letter);
        if letter == '\\' {
            let rest = letters.as_str().trim_start_matches('\\');
            let digits = [('u', 4), ('x', 2)].into_iter().find(|(it, _)| rest.starts_with(*it));
            let length = letters.as_str().len() - rest.len() + digits.map_or(1, |(_, it)| 1 + it);
            text.extend([letter].into_iter().chain(letters.by_ref().take(length)));
        } else if code > 0xffff || !letter.is_alphanumeric() && !"@＠+()".contains(letter) {
            text.push(letter);
        } else if role == Role::Style {
            text += &format!("\\{code:06x}");
        } else {
            text += &format!("\\u{code:04x}");
        }
    }
    text
}

impl Veiler<'_> {
    /// Fails if text that the owner selected is not valid in the page's encoding.
    pub fn veil(mut self, found: Found) -> Result<(), Error> {
        let filler = &veil::element_name(self.rng);
        let mut last_region = None;
        for piece in found.pieces {
            self.add_piece(piece, filler, &mut last_region)?;
        }
        let mut marks = BTreeMap::<_, Vec<_>>::new();
        for held in found.held {
            // Only a build needs to undo what the page never gets back.
            let is_noted = held.is_restored() || self.site.delivery == Delivery::Files;
            let (at, note) = (held.mark_at, self.add_held(held, filler));
            if is_noted {
                marks.entry(at).or_default().push(note);
            }
        }
        for (at, notes) in marks {
            let value = scramble(&json!([HELD_VERSION, notes]).to_string(), self.rng);
            self.edits.insert(at, format!(r#" {HELD}="{value}""#));
        }
        for swap in found.loose {
            let span = self.sure_part(swap.span);
            let value = scramble(&self.tree.source[span.clone()], self.rng);
            self.edits.replace(span, format!("{WITHHELD_IN_URL}:{value};"));
        }
        Ok(())
    }

    /// In a page that is not valid in its encoding, only ASCII is known to be what it seems. The
    /// run of that with the at sign, or else the longest, is enough of a contact to hide it.
    fn sure_part(&self, span: Span) -> Span {
        let source = &self.tree.source[span.clone()];
        let runs = source.split(|letter: char| !letter.is_ascii()).filter(|_| !self.codec.exact);
        let run = runs.max_by_key(|run| (run.contains('@'), run.len())).unwrap_or(source);
        let start = span.start + source.find(run).unwrap_or(0);
        start..start + run.len()
    }

    /// `attributes` is empty, or ends with a space.
    fn element(&self, attributes: &str, content: &str) -> String {
        // That keeps it out of an index made after the build, and `unveil.js` knows it by that.
        let (name, unindexed) = (&self.site.name, self.tree.flag("data-pagefind-ignore"));
        let mark = if self.is_fragment { &format!(r#"{MARK}="{VERSION}" "#) } else { "" };
        format!("<{name} {attributes}{mark}{unindexed}>{content}</{name}>")
    }

    fn sealed(&mut self, key: &str, text: &str, source: &str, content: &str) -> String {
        let mut attributes = format!(r#"{key}="{}" "#, scramble(text, self.rng));
        if source != text {
            attributes += &format!(r#"{SOURCE}="{}" "#, scramble(source, self.rng));
        }
        self.element(&attributes, content)
    }

    fn add_piece(
        &mut self,
        piece: Piece,
        filler: &str,
        last: &mut Option<usize>,
    ) -> Result<(), Error> {
        let (span, mut text) = (self.sure_part(piece.span.clone()), piece.text.clone());
        let source = &self.tree.source[span.clone()];
        if span != piece.span {
            text = htmlize::unescape(source).into();
        }
        let replacement = match &piece.kind {
            Kind::Text { .. } if span != piece.span => return Err(Error::Undeclared),
            Kind::Text { has_contact: false, .. } if self.mode == Mode::Spans => {
                let content = self.interleave(source, filler, COARSE);
                self.element("", &content)
            }
            Kind::Text { region, has_contact: false } => {
                let usual = fallback_line(&self.tree.language());
                let is_first = last.replace(*region) != Some(*region);
                let line = is_first.then(|| self.site.fallback.as_deref().unwrap_or(usual));
                self.sealed(TEXT, &text, source, &self.codec.escape(line.unwrap_or_default()))
            }
            Kind::Link { at, unspoken } => {
                let content = self.legible(unspoken.as_slice(), filler);
                let element = self.sealed(HREF, &text, source, &content);
                self.edits.insert(*at, element);
                piece.withheld_target()
            }
            Kind::Text { .. } | Kind::Contact(_) | Kind::Rest => {
                let line = (!matches!(piece.kind, Kind::Rest)).then(|| self.withheld(filler));
                let content = line.unwrap_or_default() + &self.interleave(source, filler, FINE);
                self.sealed(TEXT, &text, source, &content)
            }
        };
        self.edits.replace(span, replacement);
        Ok(())
    }

    /// Returns its entry in [`HELD`].
    fn add_held(&mut self, held: Held, filler: &str) -> Value {
        if let Some(at) = held.shown_at {
            let contacts: Vec<_> = held.swaps.iter().map(|swap| swap.contact.clone()).collect();
            let content = self.legible(&contacts, filler);
            let element = self.sealed(TEXT, "", "", &content);
            self.edits.insert(at, element);
        }
        let mut swap = |Swap { span, stand_in, .. }: &Swap| {
            let span = self.sure_part(span.clone());
            let source = &self.tree.source[span.clone()];
            let stand_in =
                if held.is_code() { escaped(source, held.role) } else { stand_in.clone() };
            let text = if held.is_raw { source.into() } else { htmlize::unescape(source) };
            self.edits.replace(span, stand_in.clone());
            json!([stand_in, source, held.is_restored().then_some(text)])
        };
        json!([held.name, held.swaps.iter().map(&mut swap).collect::<Value>()])
    }

    fn filler(&self, name: &str, text: &str) -> String {
        format!("<{name} {}>{}</{name}>", self.tree.flag("popover"), self.codec.escape(text))
    }

    fn withheld(&self, filler: &str) -> String {
        let (popover, line) = (self.tree.flag("popover"), self.site.fallback.as_deref());
        // With a `dir` of its own, it has no say in that of the text around it.
        format!(
            r#"<{filler} {popover} dir="auto">{} </{filler}>"#,
            self.codec.escape(line.unwrap_or(WITHHELD))
        )
    }

    /// Contacts that a person with no JavaScript would otherwise not get, each after a space.
    fn legible(&mut self, contacts: &[String], filler: &str) -> String {
        let one = |contact: &String| {
            let source = self.codec.escape(contact);
            format!(" {}{}", self.withheld(filler), self.interleave(&source, filler, FINE))
        };
        contacts.iter().map(one).collect()
    }

    /// Puts fillers into `source`, whose own bytes all stay. Article extractors drop an element
    /// that is `hidden`, which would give them the text. They keep a popover.
    fn interleave(&mut self, source: &str, name: &str, longest: u32) -> String {
        let (spelling, mut rng) = (Spelling::of(source), self.rng.fork());
        let (mut markup, mut read, mut written) = (String::new(), 0, 0);
        veil::cut(spelling.text(), longest, &mut rng, &mut |piece, filler| {
            read += piece.len();
            if let Some(end) = spelling.in_source(read) {
                markup.extend([&source[written..end], &self.filler(name, filler)]);
                written = end;
            }
        });
        markup
    }
}
