//! The order of the work on one page.

use hedgerow_contacts::{Edits, Format};
use hedgerow_core::pick;
use hedgerow_settings::Plan;

use crate::assets::Asset;
use crate::draft::{Bare, Context, Draft, Draw};
use crate::encoding::is_binary;
use crate::error::{Error, MAX_CONTACTS};
use crate::found::Found;
use crate::loading::Loading;
use crate::notice::{Noticed, Owed};
use crate::outline::{Element, HEAD};
use crate::report::{Outcome, Page, Report};
use crate::scripts::{COLLECTORS_MODULE, COLLECTORS_SCRIPT, Scripts};
use crate::site::{Delivery, Setup, Site};
use crate::source::Source;
use crate::stream::Sequel;
use crate::withhold::Withholding;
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

    /// Whether `excludePaths` covers it together with this query, which is as a request has it.
    pub fn waives(&self, path: &str, query: &str) -> bool {
        self.0.plan.exclude_paths.iter().any(|pattern| pattern.covers_query(path, query))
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

    /// For data, and for markup that is not veiled.
    pub fn withhold<'a>(
        &self,
        bytes: &'a [u8],
        format: Format,
        context: &Context,
    ) -> Result<Withholding<'a>, Error> {
        Withholding::of(&self.0, bytes, format, context)
    }

    /// For what only machines read of a page: its descriptions and its JSON-LD.
    pub fn withhold_metadata<'a>(
        &self,
        bytes: &'a [u8],
        context: &Context,
    ) -> Result<Withholding<'a>, Error> {
        Withholding::of_metadata(&self.0, bytes, context)
    }

    /// What to send for the next chunk of a page that was opened.
    pub fn resume(&self, sequel: &mut Sequel, chunk: &[u8]) -> Vec<u8> {
        sequel.pass(&self.0, chunk)
    }

    fn run(&self, bytes: &[u8], context: &Context, job: Job) -> Result<Opening, Error> {
        let source = match self.0.delivery {
            Delivery::Files => Source::read(bytes, context)?,
            _ => Source::as_it_is(bytes, context.charset)?,
        };
        let is_excluded = job == Job::Exclude
            || self.0.excludes(context.path)
            || context.is_waived && !self.0.plan.veils();
        let work = if is_excluded {
            // One that cannot be read loses nothing by it.
            let unveiling =
                self.0.unveil().and_then(|_| self.work(&source, context, Job::Exclude).ok());
            unveiling.unwrap_or_else(|| Outcome::Excluded.into())
        } else {
            self.work(&source, context, job)?
        };
        let Work { edits, report, closing, owed } = work;
        let text = if edits.is_empty() { source.text } else { edits.apply(&source.text).into() };
        let page = Page { bytes: source.codec.encode(bytes, text), report };
        let sequel = owed.and_then(|owed| Sequel::after(bytes, &source.codec, owed));
        Ok(Opening { page, closing: source.codec.encode_more(closing), sequel })
    }

    fn work(&self, source: &Source, context: &Context, job: Job) -> Result<Work, Error> {
        let (site, plan) = (&self.0, &self.0.plan);
        if is_binary(source.text.as_bytes()) {
            return Err(Error::Binary);
        }
        if facts::data_format(&source.text).is_some() {
            return Ok(Outcome::NotAPage.into());
        }
        let (tree, is_fragment) = facts::read(&source.text, context.is_xml, context.bare)?;
        let tree = &tree;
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
        let is_excluded = job == Job::Exclude || marks.within(tree.body, facts::EXCLUDED);
        let search = site.search(&tree.language(), context, source.codec.exact);
        let found = (plan.veils() && !is_excluded).then(|| Found::of(tree, &marks, search));
        let found = found.unwrap_or_default();
        if site.delivery != Delivery::Files && found.contacts() > MAX_CONTACTS {
            return Err(Error::TooManyContacts);
        }
        let mut report = Report {
            secrets: found.secrets(),
            selected: found.pieces.iter().any(|piece| piece.is_selected),
            language: tree.language().into(),
            varies: context.bare != Bare::Fragment && facts::is_fragment(tree, Bare::Fragment),
            ..Report::new(Outcome::NotAPage)
        };
        let left_alone = is_fragment.then_some(Outcome::NotAPage).or(facts::leave_alone(tree));
        let loading = &Loading::of(tree, context, site);
        let mut draft = Draft {
            hydration: facts::hydration(tree, &marks, site, job != Job::Open),
            // From the path, and not from the order of work.
            rng: pick::source(site.seed, context.path),
            codec: &source.codec,
            edits: Edits::default(),
            site,
            tree,
            marks,
        };
        if let Some(outcome) = left_alone.filter(|_| job != Job::Exclude) {
            // A file is the same for all who fetch it, and the page that it goes into unveils it.
            if is_fragment && site.delivery == Delivery::Files && !found.is_empty() {
                draft.veiler(plan.veil_mode, true).veil(found)?;
                report.veiled = true;
            }
            let report = Report { outcome, ..report };
            return Ok(Work { edits: draft.edits, report, ..outcome.into() });
        }
        if is_excluded {
            // Its router may fetch a veiled page.
            let may_route = draft.hydration != facts::Hydration::Never && left_alone.is_none();
            let unveil = site.unveil().filter(|_| may_route);
            unveil.inspect(|unveil| draft.add_unveil(loading, unveil, None));
            let assets = unveil.iter().map(|unveil| unveil.name().into()).collect();
            let report = Report { assets, ..Report::new(Outcome::Excluded) };
            return Ok(Work { edits: draft.edits, report, ..Outcome::Excluded.into() });
        }

        if let Some(unveil) = site.unveil() {
            draft.add_veil(found, unveil, loading, context.is_for_insider, &mut report)?;
        }
        let notice = match context.draw {
            _ if context.is_waived => None,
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
            report.warnings.extend(problems);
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
            assets: linked.map(|asset| asset.name().into()).collect(),
            notice: Some(id.into()),
            outcome,
            stated,
            ..report
        };
        Ok(Work { edits: draft.edits, report, closing, owed })
    }
}
