//! The order of the work on one page.

use hedgerow_config::Config;
use hedgerow_core::decoy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::assets::Asset;
use crate::draft::{Context, Draft};
use crate::error::{Error, SettingsError};
use crate::loading::Loading;
use crate::notice::{Noticed, Owed};
use crate::outline::{self, Element, HEAD};
use crate::pieces::{self, Piece};
use crate::plan::{Delivery, Plan, Settings};
use crate::report::{Outcome, Report, Warning};
use crate::selector::Selector;
use crate::source::Source;
use crate::splice::Edits;
use crate::stream::Sequel;
use crate::{facts, head, needs};

pub struct Page {
    pub bytes: Vec<u8>,
    pub report: Report,
}

/// The start of a page whose rest is still to come.
pub struct Opening {
    pub page: Page,
    /// What goes last in `<body>`. Empty if the page is left alone.
    pub closing: Vec<u8>,
    /// For [`Rewriter::resume`], if the rest may have to take a copy of the notice.
    pub sequel: Option<Sequel>,
}

/// Protects the pages of one site. It borrows nothing, and threads can share it.
pub struct Rewriter(Plan);

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Protect,
    Exclude,
    /// Protect what has come so far.
    Open,
}

struct Work {
    edits: Edits,
    report: Report,
    /// These two are for [`Job::Open`].
    closing: String,
    owed: Option<Owed>,
}

impl From<Outcome> for Work {
    fn from(outcome: Outcome) -> Self {
        let report = Report::new(outcome);
        Self { edits: Edits::default(), report, closing: String::new(), owed: None }
    }
}

impl Rewriter {
    /// Takes the page's settings from `config`, and passes over its sections for commands.
    pub fn new<B, S, P>(
        config: &Config<Selector, B, S, P>,
        settings: Settings,
    ) -> Result<Self, SettingsError>
    where
        Config<Selector, B, S, P>: DeserializeOwned + Serialize,
    {
        Plan::new(config, settings).map(Self)
    }

    /// The scripts and the stylesheet that protected pages may link, the full script first. A
    /// page's [`Report`] names those that it does.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let plan = &self.0;
        let others = [&plan.notice_script, &plan.unveil, &plan.lift];
        plan.script.iter().chain([&plan.stylesheet]).chain(others.into_iter().flatten())
    }

    /// In files, it replaces the work of any earlier run, so a second changes nothing.
    pub fn rewrite(&self, bytes: &[u8], context: &Context) -> Result<Page, Error> {
        Ok(self.run(bytes, context, Job::Protect)?.page)
    }

    /// For a page that the owner leaves out, which loses what an earlier run gave it.
    pub fn exclude(&self, bytes: &[u8], context: &Context) -> Result<Page, Error> {
        Ok(self.run(bytes, context, Job::Exclude)?.page)
    }

    /// Protects the start of a page, which ends with a tag. `None` until that is enough to go by.
    /// A veil must see the whole page, so with one, only what is left alone is ever opened.
    pub fn open(&self, start: &[u8], context: &Context) -> Option<Opening> {
        let opening = self.run(start, context, Job::Open).ok()?;
        let is_left_alone =
            matches!(opening.page.report.outcome, Outcome::NotAPage | Outcome::Built);
        (is_left_alone || self.0.veil.is_none()).then_some(opening)
    }

    /// What to send for the next chunk of a page that was opened.
    pub fn resume(&self, sequel: &mut Sequel, chunk: &[u8]) -> Vec<u8> {
        sequel.pass(&self.0, chunk)
    }

    fn run(&self, bytes: &[u8], context: &Context, job: Job) -> Result<Opening, Error> {
        let source = match self.0.delivery {
            Delivery::Files => Source::read(bytes, context.charset)?,
            _ => Source::as_it_is(bytes, context.charset)?,
        };
        let is_excluded = job == Job::Exclude || self.0.excludes(context.path);
        let work = if is_excluded {
            // One that cannot be read loses nothing by it.
            let unveiling =
                self.0.veil.as_ref().and_then(|_| self.work(&source, context, Job::Exclude).ok());
            unveiling.unwrap_or_else(|| Outcome::Excluded.into())
        } else {
            self.work(&source, context, job)?
        };
        let Work { edits, mut report, closing, owed } = work;
        let is_unveiled = source.had_veil && (is_excluded || self.0.veil.is_none());
        report.warnings.extend(is_unveiled.then_some(Warning::Unveiled));
        let text = if edits.is_empty() { source.text } else { edits.apply(&source.text).into() };
        let page = Page { bytes: source.codec.encode(bytes, text), report };
        let sequel = owed.and_then(|owed| Sequel::after(bytes, &source.codec, owed));
        Ok(Opening { page, closing: source.codec.encode_more(closing), sequel })
    }

    fn work(&self, source: &Source, context: &Context, job: Job) -> Result<Work, Error> {
        let plan = &self.0;
        if source.text.bytes().take(64).any(|byte| byte == 0) {
            return Err(Error::Binary);
        }
        if facts::is_data(&source.text) {
            return Ok(Outcome::NotAPage.into());
        }
        let tree = &outline::read(&source.text)?;
        if plan.delivery != Delivery::Files {
            if tree.named("link").any(|link| tree.value(link, head::MARK).is_some()) {
                return Ok(Outcome::Built.into());
            }
        } else if plan.veil.is_some() && tree.named(&plan.name).next().is_some() {
            // The next run would take it for this one's work, and undo it.
            return Err(Error::Pasted);
        }
        // Until `<head>` has begun, there is no telling the language, nor a page from a fragment.
        if job == Job::Open && !tree.elements[HEAD..].iter().any(Element::is_written) {
            return Err(Error::CutShort("html".into()));
        }
        let marks = facts::select(tree, plan)?;
        let veil = plan.veil.as_ref().filter(|_| job != Job::Exclude);
        let pieces = veil.map(|veil| pieces::find(tree, &marks, veil.has_contacts()));
        let mut pieces = pieces.unwrap_or_default();
        let secrets = |pieces: &[Piece]| pieces.iter().filter_map(Piece::secret).collect();
        if let Some(outcome) = facts::leave_alone(tree).filter(|_| job != Job::Exclude) {
            let report = Report { secrets: secrets(&pieces), ..Report::new(outcome) };
            return Ok(Work { report, ..outcome.into() });
        }

        let is_excluded = job == Job::Exclude || marks.within(tree.body, facts::EXCLUDED);
        let loading = &Loading::of(tree, context, plan);
        let mut draft = Draft {
            hydration: facts::hydration(tree, &marks, plan, job != Job::Open),
            // From the path, and not from the order of work.
            rng: decoy::source(plan.seed, context.path),
            codec: &source.codec,
            edits: Edits::default(),
            plan,
            tree,
            marks,
        };
        if is_excluded {
            // Its router may fetch a veiled page.
            let may_route =
                draft.hydration != facts::Hydration::Never && facts::leave_alone(tree).is_none();
            let unveil = plan.unveil.as_ref().filter(|_| may_route);
            unveil.inspect(|unveil| draft.add_unveil(loading, unveil, false));
            let assets = unveil.iter().map(|unveil| unveil.name().into()).collect();
            let report = Report { assets, ..Report::new(Outcome::Excluded) };
            return Ok(Work { edits: draft.edits, report, ..Outcome::Excluded.into() });
        }

        let (mut warnings, found) = (Vec::new(), pieces.len());
        if let Some((veil, unveil)) = veil.zip(plan.unveil.as_ref()) {
            if found > 0 && !loading.to_load(Some(unveil)).is_empty() {
                warnings.push(Warning::LeftClear);
                pieces.clear();
            } else if found > 0 {
                pieces = draft.add_veil(pieces, veil.mode)?;
                warnings.extend((pieces.len() < found).then_some(Warning::LeftToScript));
            }
            draft.add_unveil(loading, unveil, !pieces.is_empty());
        }
        let smaller = plan.notice_script.as_ref().filter(|_| !needs::full_module(tree));
        let script = smaller.or(plan.script.as_ref());
        warnings.extend(draft.add_tags(loading, script));
        let lift = plan.lift.as_ref().filter(|lift| loading.to_load(Some(lift)).is_empty());
        lift.inspect(|lift| draft.add_lift(loading, lift));
        let Noticed { report: noticed, mut closing, owed } =
            draft.add_notice(job != Job::Open, lift.is_some());
        if job != Job::Open {
            // Last, where models heed it most, and where React tolerates a stranger.
            draft.edits.insert(tree.body_end, std::mem::take(&mut closing));
        }
        let linked = script.into_iter().chain([&plan.stylesheet]).chain(&plan.unveil).chain(lift);
        let report = Report {
            veiled: !pieces.is_empty(),
            selected: pieces.iter().any(|piece| piece.is_selected),
            assets: linked.map(|asset| asset.name().into()).collect(),
            secrets: secrets(&pieces),
            warnings,
            ..noticed
        };
        Ok(Work { edits: draft.edits, report, closing, owed })
    }
}
