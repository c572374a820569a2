//! The order of the work on one page.

use hedgerow_core::decoy;
use hedgerow_settings::Plan;

use crate::assets::Asset;
use crate::draft::{Context, Draft, Draw};
use crate::error::Error;
use crate::loading::Loading;
use crate::notice::{Noticed, Owed};
use crate::outline::{self, Element, HEAD};
use crate::pieces::{self, Piece};
use crate::report::{Outcome, Page, Report, Warning};
use crate::scripts::{COLLECTORS_MODULE, COLLECTORS_SCRIPT, Scripts};
use crate::site::{Delivery, Setup, Site};
use crate::source::Source;
use crate::splice::Edits;
use crate::stream::Sequel;
use crate::{facts, head};

/// The start of a page whose rest is still to come.
pub struct Opening {
    pub page: Page,
    /// What goes last in `<body>`. Empty if the page is left alone.
    pub closing: Vec<u8>,
    /// For [`Rewriter::resume`], if the rest may have to take a copy of the notice.
    pub sequel: Option<Sequel>,
}

/// Protects the pages of one site. It borrows nothing, and threads can share it.
pub struct Rewriter(Site);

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
    /// Fails for a selector that a build cannot match.
    pub fn new(plan: Plan, setup: Setup) -> Result<Self, String> {
        Site::new(plan, setup).map(Self)
    }

    /// The scripts and the stylesheet that protected pages may need. A page's [`Report`] names
    /// those that it does.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.0.scripts.iter().flat_map(Scripts::all).chain([&self.0.stylesheet])
    }

    /// What can stand in for a collector's script of this name, while the collector is away.
    pub fn stand_in(&self, name: &str) -> Option<&Asset> {
        let scripts = self.0.scripts.as_ref()?;
        match name {
            COLLECTORS_SCRIPT => Some(&scripts.full),
            COLLECTORS_MODULE => Some(&scripts.module),
            _ => None,
        }
    }

    /// Whether `excludePaths` covers this decoded path from the site's root.
    pub fn excludes(&self, path: &str) -> bool {
        self.0.excludes(path.strip_prefix('/').unwrap_or(path))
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
        (is_left_alone || !self.0.plan.veils()).then_some(opening)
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
                self.0.unveil().and_then(|_| self.work(&source, context, Job::Exclude).ok());
            unveiling.unwrap_or_else(|| Outcome::Excluded.into())
        } else {
            self.work(&source, context, job)?
        };
        let Work { edits, mut report, closing, owed } = work;
        let is_unveiled = source.had_veil && (is_excluded || !self.0.plan.veils());
        report.warnings.extend(is_unveiled.then_some(Warning::Unveiled));
        let text = if edits.is_empty() { source.text } else { edits.apply(&source.text).into() };
        let page = Page { bytes: source.codec.encode(bytes, text), report };
        let sequel = owed.and_then(|owed| Sequel::after(bytes, &source.codec, owed));
        Ok(Opening { page, closing: source.codec.encode_more(closing), sequel })
    }

    fn work(&self, source: &Source, context: &Context, job: Job) -> Result<Work, Error> {
        let (site, plan) = (&self.0, &self.0.plan);
        if source.text.bytes().take(64).any(|byte| byte == 0) {
            return Err(Error::Binary);
        }
        if facts::is_data(&source.text) {
            return Ok(Outcome::NotAPage.into());
        }
        let tree = &outline::read(&source.text)?;
        if site.delivery != Delivery::Files {
            if tree.named("link").any(|link| tree.value(link, head::MARK).is_some()) {
                return Ok(Outcome::Built.into());
            }
        } else if plan.veils() && tree.named(&site.name).next().is_some() {
            // The next run would take it for this one's work, and undo it.
            return Err(Error::Pasted);
        }
        // Until `<head>` has begun, there is no telling the language, nor a page from a fragment.
        if job == Job::Open && !tree.elements[HEAD..].iter().any(Element::is_written) {
            return Err(Error::CutShort("html".into()));
        }
        let marks = facts::select(tree, site)?;
        let veils = plan.veils() && job != Job::Exclude;
        let pieces = veils.then(|| pieces::find(tree, &marks, plan.veil_contacts));
        let mut pieces = pieces.unwrap_or_default();
        let secrets = |pieces: &[Piece]| pieces.iter().filter_map(Piece::secret).collect();
        if let Some(outcome) = facts::leave_alone(tree).filter(|_| job != Job::Exclude) {
            let report = Report { secrets: secrets(&pieces), ..Report::new(outcome) };
            return Ok(Work { report, ..outcome.into() });
        }

        let is_excluded = job == Job::Exclude || marks.within(tree.body, facts::EXCLUDED);
        let loading = &Loading::of(tree, context, site);
        let mut draft = Draft {
            hydration: facts::hydration(tree, &marks, site, job != Job::Open),
            // From the path, and not from the order of work.
            rng: decoy::source(site.seed, context.path),
            codec: &source.codec,
            edits: Edits::default(),
            site,
            tree,
            marks,
        };
        if is_excluded {
            // Its router may fetch a veiled page.
            let may_route =
                draft.hydration != facts::Hydration::Never && facts::leave_alone(tree).is_none();
            let unveil = site.unveil().filter(|_| may_route);
            unveil.inspect(|unveil| draft.add_unveil(loading, unveil, false));
            let assets = unveil.iter().map(|unveil| unveil.name().into()).collect();
            let report = Report { assets, ..Report::new(Outcome::Excluded) };
            return Ok(Work { edits: draft.edits, report, ..Outcome::Excluded.into() });
        }

        let (mut warnings, found) = (Vec::new(), pieces.len());
        if let Some(unveil) = site.unveil() {
            if found > 0 && !loading.to_load(Some(unveil)).is_empty() {
                warnings.push(Warning::LeftClear);
                pieces.clear();
            } else if found > 0 {
                pieces = draft.add_veil(pieces, plan.veil_mode)?;
                warnings.extend((pieces.len() < found).then_some(Warning::LeftToScript));
            }
            draft.add_unveil(loading, unveil, !pieces.is_empty());
        }
        let notice = match context.draw {
            Some(draw) => draw.snapshot.draw(draw.lot, &tree.language()),
            None => Some(site.snapshot.pick(&mut draft.rng, &tree.language())),
        };
        let id = notice.map_or(Draw::CONTROL, |notice| notice.id().as_str());
        let stated = draft.add_reservation(loading, context.reservation);
        let mut linked = vec![&site.stylesheet];
        draft.add_stylesheet(loading);
        if let Some(scripts) = &site.scripts {
            let (needed, problems) = draft.add_script(loading, scripts, id, context.draw);
            linked.extend(needed);
            warnings.extend(problems);
        }
        let lift = site.scripts.as_ref().map(|scripts| &scripts.lift);
        let lift = lift.filter(|lift| loading.to_load(Some(lift)).is_empty());
        lift.inspect(|lift| draft.add_lift(loading, lift));
        let Noticed { outcome, mut closing, owed } = match notice {
            Some(notice) => draft.add_notice(notice, job != Job::Open, lift.is_some()),
            None => draft.hold_out(),
        };
        if job != Job::Open {
            // Last, where models heed it most, and where React tolerates a stranger.
            draft.edits.insert(tree.body_end, std::mem::take(&mut closing));
        }
        let linked = linked.into_iter().chain(site.unveil()).chain(lift);
        let report = Report {
            veiled: !pieces.is_empty(),
            selected: pieces.iter().any(|piece| piece.is_selected),
            assets: linked.map(|asset| asset.name().into()).collect(),
            secrets: secrets(&pieces),
            notice: Some(id.into()),
            outcome,
            stated,
            warnings,
        };
        Ok(Work { edits: draft.edits, report, closing, owed })
    }
}
