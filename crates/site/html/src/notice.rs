//! Writes the notice, by the page module's rules for where it goes.

use hedgerow_core::builtin::translation;
use hedgerow_core::markup;
use hedgerow_core::place::{self, Host, Position};

use crate::draft::Draft;
use crate::facts::{BARRED, EXCLUDED, FRAMEWORK, HAS_ID, Hydration, MAIN, NOTICE, SIDE, SKIPPED};
use crate::outline::{Marks, Text, Tree};
use crate::report::{Outcome, Report};

/// The attribute that lists the end tags written ahead of a notice.
pub const CLOSES: &str = "data-closes";
/// A count of this many bytes fits in a `u8`, so the compiler can count many at a time.
const CHUNK: usize = 128;

impl Draft<'_> {
    /// Adds the copy in the main text. Returns the other too, with the end tags that go before it.
    pub fn add_notice(&mut self, is_whole: bool) -> (Report, String) {
        let (tree, plan) = (self.tree, self.plan);
        let language = tree.language();
        let notice = plan.snapshot.pick(&mut self.rng, &language);
        let translation = translation::find(&language).filter(|_| plan.translates);
        let words = plan.purposes.word(notice, translation.map(|found| found.template));
        let (text, placement) = (self.codec.escape(&words.text), plan.placement);
        let class = format!(r#"class="{}""#, self.plan.name);

        let is_own = |span| tree.value(span, "popover").is_some() && self.marks.is(span, NOTICE);
        let outcome = match self.hydration {
            _ if tree.named("span").any(is_own) => Outcome::OwnNotice,
            Hydration::Whole => Outcome::Hydrates,
            Hydration::Unknown => Outcome::Unsettled,
            Hydration::Never | Hydration::Islands => {
                self.best_host(notice.position(), is_whole).map_or(Outcome::NoHost, |host| {
                    let brief = self.codec.escape(&words.brief);
                    // The space keeps the notice from running into the host's last word.
                    let copy = markup::html(placement.in_text(), &class, &format!(" {brief}"));
                    self.edits.insert(tree.elements[host].end.start, copy);
                    Outcome::InText
                })
            }
        };

        let unclosed = if is_whole { &tree.unclosed[..] } else { &[] };
        let end_tags: String = unclosed.iter().map(|name| format!("</{name}>")).collect();
        let closes = if end_tags.is_empty() {
            class
        } else {
            format!(r#"{class} {CLOSES}="{}""#, unclosed.len())
        };
        let report = Report { notice: Some(notice.id().as_str().into()), ..Report::new(outcome) };
        (report, end_tags + &markup::html(placement, &closes, &text))
    }

    fn best_host(&self, position: Position, is_whole: bool) -> Option<usize> {
        let barred = BARRED
            | EXCLUDED
            | SKIPPED
            | if self.hydration == Hydration::Never { 0 } else { FRAMEWORK };
        let is_contact = |text: &&Text| self.tree.source[text.span.clone()].contains('@');
        let mut texts = self.tree.texts.iter().take_while(|_| position == Position::Beside);
        let contact = texts.find(is_contact).map_or(usize::MAX, |text| text.span.start);
        let (mut elements, mut hosts) = (Vec::new(), Vec::new());
        let mut gather = |hosts: &mut Vec<Host>, names: &[&str]| {
            let usable = (0..self.tree.elements.len()).filter(|&index| {
                let element = &self.tree.elements[index];
                let has_ended = is_whole || !element.end.is_empty();
                names.contains(&&*element.name)
                    && has_ended
                    && !element.ragged
                    && !self.marks.within(index, barred)
            });
            let described = usable
                .map(|index| (index, describe(self.tree, &self.marks, index, contact)))
                .filter(|(_, host)| host.text > 0);
            for (element, host) in described.take(place::MAX_HOSTS) {
                elements.push(element);
                hosts.push(host);
            }
        };
        gather(&mut hosts, &[place::PARAGRAPH]);
        if place::wants_blocks(&hosts) {
            let blocks: Vec<_> = place::BLOCK.split(',').collect();
            gather(&mut hosts, &blocks);
        }
        place::rank(&hosts, position).next().map(|index| elements[index])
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
        has_children: tree.elements.get(index + 1).is_some_and(|next| next.parent == index),
        has_id: marks.is(index, HAS_ID),
        follows_contact: element.end.start > contact,
    }
}
