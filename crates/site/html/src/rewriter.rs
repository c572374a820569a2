//! The order of the work on one page.

use std::borrow::Cow;

use hedgerow_config::Config;
use hedgerow_core::{decoy, place};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::assets::Asset;
use crate::draft::{Context, Draft};
use crate::encoding::{Codec, text_of};
use crate::error::Error;
use crate::outline::{self, Attributes, Element};
use crate::pieces::{self, Piece};
use crate::plan::{Plan, Settings};
use crate::report::{Outcome, Report, Warning};
use crate::selector::Selector;
use crate::splice::Edits;
use crate::{facts, head, needs, undo};

pub struct Page {
    pub bytes: Vec<u8>,
    pub report: Report,
}

/// Protects the pages of one site. It borrows nothing, and threads can share it.
pub struct Rewriter(Plan);

/// A page's text, less what an earlier run put in.
struct Source<'a> {
    codec: Codec,
    text: Cow<'a, str>,
    /// It seemed to hold a notice, which may be the app's own and so still be there.
    had_notice: bool,
    had_veil: bool,
}

impl<'a> Source<'a> {
    fn read(bytes: &'a [u8], charset: Option<&str>) -> Result<Self, Error> {
        let (codec, text) = Codec::decode(bytes, charset)?;
        let holds = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        let had_notice = holds("data-pagefind-ignore") && holds("popover");
        if !had_notice && !holds(head::MARK) {
            return Ok(Self { codec, text, had_notice, had_veil: false });
        }
        let tree = outline::read(&text, Attributes::All)?;
        let had_veil = undo::veil_name(&tree).is_some();
        Ok(Self { codec, text: undo::edits(&tree)?.apply(&text).into(), had_notice, had_veil })
    }
}

/// Takes out all that any release has put into a page.
pub fn restore(bytes: &[u8], charset: Option<&str>) -> Result<Page, Error> {
    let source = Source::read(bytes, charset)?;
    let restored = source.codec.encode(bytes, &source.text);
    let outcome = if restored == bytes { Outcome::Untouched } else { Outcome::Removed };
    Ok(Page { bytes: restored, report: Report::new(outcome) })
}

/// A page's `<html lang>`, or nothing.
pub fn language_of(bytes: &[u8]) -> String {
    let text = text_of(bytes);
    outline::read(&text, Attributes::Few).map(|tree| tree.language().into()).unwrap_or_default()
}

impl Rewriter {
    /// Takes the page's settings from `config`, and passes over its sections for commands.
    pub fn new<B, S>(
        config: &Config<Selector, B, S>,
        settings: Settings,
    ) -> Result<Self, globset::Error>
    where
        Config<Selector, B, S>: DeserializeOwned + Serialize,
    {
        Plan::new(config, settings).map(Self)
    }

    /// The scripts and the stylesheet that protected pages may link, to be served from the site's
    /// root. A page's [`Report`] names those that it does.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        [&self.0.script, &self.0.stylesheet].into_iter().chain(&self.0.notice_script)
    }

    /// Replaces the work of any earlier run, so a second changes nothing.
    pub fn rewrite(&self, bytes: &[u8], context: &Context) -> Result<Page, Error> {
        if self.0.excludes(context.path) {
            return self.exclude(bytes, context.charset);
        }
        let source = Source::read(bytes, context.charset)?;
        let (edits, mut report) = self.protect(&source, context)?;
        report
            .warnings
            .extend((source.had_veil && self.0.veil.is_none()).then_some(Warning::Unveiled));
        let text = if edits.is_empty() { source.text } else { edits.apply(&source.text).into() };
        Ok(Page { bytes: source.codec.encode(bytes, &text), report })
    }

    /// For a page that the owner leaves out, which loses what an earlier run gave it.
    pub fn exclude(&self, bytes: &[u8], charset: Option<&str>) -> Result<Page, Error> {
        let source = Source::read(bytes, charset)?;
        let mut report = Report::new(Outcome::Excluded);
        report.warnings.extend(source.had_veil.then_some(Warning::Unveiled));
        Ok(Page { bytes: source.codec.encode(bytes, &source.text), report })
    }

    fn protect(&self, source: &Source, context: &Context) -> Result<(Edits, Report), Error> {
        let plan = &self.0;
        if source.text.bytes().take(64).any(|byte| byte == 0) {
            return Err(Error::Binary);
        }
        let reads_all = plan.veil.is_some() || source.text.contains(needs::CONFIG_ID);
        let attributes = if reads_all { Attributes::All } else { Attributes::Few };
        let tree = &outline::read(&source.text, attributes)?;
        // The next run would take it for this one's work, and undo it.
        if plan.veil.is_some() && tree.named(&plan.name).next().is_some() {
            return Err(Error::Pasted);
        }
        let is_wanted = |element: &Element| {
            matches!(&*element.name, place::PARAGRAPH | "script" | "body")
                || source.had_notice && element.name == "span"
        };
        let marks = facts::select(tree, plan, is_wanted)?;
        let pieces = plan.veil.as_ref().map(|veil| pieces::find(tree, &marks, veil.has_contacts()));
        let mut pieces = pieces.unwrap_or_default();
        let secrets = |pieces: &[Piece]| pieces.iter().filter_map(Piece::secret).collect();
        let opted_out = marks.within(tree.body, facts::EXCLUDED).then_some(Outcome::Excluded);
        if let Some(outcome) = facts::leave_alone(tree).or(opted_out) {
            return Ok((
                Edits::default(),
                Report { secrets: secrets(&pieces), ..Report::new(outcome) },
            ));
        }

        let mut draft = Draft {
            hydration: facts::hydration(tree, &marks, plan),
            // From the path, and not from the order of work.
            rng: decoy::source(plan.seed, context.path),
            codec: &source.codec,
            edits: Edits::default(),
            plan,
            context,
            tree,
            marks,
        };
        let smaller = plan.notice_script.as_ref().filter(|_| !needs::full_module(tree));
        let script = smaller.unwrap_or(&plan.script);
        let (mut warnings, found) = (draft.add_tags(script), pieces.len());
        if let Some(veil) = plan.veil.as_ref().filter(|_| found > 0) {
            pieces = draft.add_veil(pieces, veil.mode)?;
        }
        warnings.extend((pieces.len() < found).then_some(Warning::LeftToScript));
        let report = Report {
            outcome: draft.add_notices()?,
            veiled: !pieces.is_empty(),
            selected: pieces.iter().any(|piece| piece.is_selected),
            assets: [script, &plan.stylesheet].map(|asset| asset.name().into()).into(),
            secrets: secrets(&pieces),
            warnings,
        };
        Ok((draft.edits, report))
    }
}
