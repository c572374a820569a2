//! All that the pages of one site have in common, worked out once from its plan.

use fastrand::Rng;
use hedgerow_contacts::{Finder, Region};
use hedgerow_core::builtin::retired;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::veil;
use hedgerow_settings::{Plan, Selector};

use crate::assets::Asset;
use crate::draft::Context;
use crate::found::Search;
use crate::scripts::Scripts;

/// How pages reach their readers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// As files, in which each run replaces the work of the last.
    Files,
    /// Through a server, which leaves alone what a build has protected.
    Served,
    /// The same, with a collector at the assets' root. Its scripts have the latest snapshot.
    ServedWithCollector,
}

/// What a rewriter needs besides the plan.
pub struct Setup<'a> {
    /// Every random choice follows from this and the page's path.
    pub seed: u64,
    /// The path that the site is served under, with a slash at each end.
    pub base: Option<&'a str>,
    /// Where the assets are served, if not at `base`. With neither, they are linked as each page's
    /// own links have it.
    pub assets_root: Option<&'a str>,
    /// The line that stands for sealed text while JavaScript is off. With none, it follows the
    /// page's language.
    pub fallback: Option<&'a str>,
    pub delivery: Delivery,
    /// The text of a script in `pkg/`, by its name.
    pub pkg: &'a dyn Fn(&str) -> String,
}

pub struct Site {
    pub plan: Plan,
    /// The plan's, with any retired notice narrowed.
    pub snapshot: Snapshot,
    pub exclude: Option<lol_html::Selector>,
    pub veil_selector: Option<lol_html::Selector>,
    region: Option<Region>,
    base: Option<String>,
    pub assets_root: Option<String>,
    pub delivery: Delivery,
    pub fallback: Option<String>,
    pub seed: u64,
    /// The notices' class and the veil's tag. Random, so that a scraper has no name to strip.
    pub name: String,
    /// Unless the owner ships none.
    pub scripts: Option<Scripts>,
    pub stylesheet: Asset,
}

impl Site {
    pub fn new(plan: Plan, setup: Setup) -> Result<Self, String> {
        let Setup { seed, base, assets_root, fallback, delivery, pkg } = setup;
        let parse = |key, selector: &Option<Selector>| {
            let advice =
                "A build matches tags, classes, ids, attributes, `>`, `:not()` and `:nth-child()`";
            let parsed = selector.as_ref().map(|selector| selector.0.parse()).transpose();
            parsed.map_err(|error| plan.blame(key, format_args!("{error} {advice}")))
        };
        let name = veil::element_name(&mut Rng::with_seed(seed));
        let collector = assets_root.filter(|_| delivery == Delivery::ServedWithCollector);
        let unknown = || plan.blame("veil.region", "must be a country's code, such as ES");
        let region =
            plan.veil_region.as_ref().map(|code| Region::named(&code.0).ok_or_else(unknown));
        Ok(Self {
            region: region.transpose()?,
            snapshot: retired::narrow(plan.snapshot().clone(), plan.purposes),
            exclude: parse("exclude", &plan.exclude)?,
            veil_selector: parse("veil.selector", &plan.veil_selector)?,
            assets_root: assets_root.or(base).map(Into::into),
            delivery,
            base: base.map(Into::into),
            fallback: fallback.map(Into::into),
            seed,
            scripts: plan.script.then(|| Scripts::new(&plan, collector, pkg)),
            stylesheet: Asset::stylesheet(&name, plan.placement, plan.veils()),
            name,
            plan,
        })
    }

    /// `path` is what follows the slash of the site's root.
    pub fn excludes(&self, path: &str) -> bool {
        !self.plan.exclude_paths.is_empty()
            && self.plan.excludes(&format!("{}{path}", self.base.as_deref().unwrap_or("/")))
    }

    /// `language` is the document's own, if it names one.
    pub fn search(&self, language: &str, context: &Context, is_exact: bool) -> Search {
        let language = if language.is_empty() { context.language } else { language };
        let region = self.region.or_else(|| Region::of_language(language));
        Search { finder: Finder { region }, everywhere: self.plan.veil_contacts, is_exact }
    }

    /// With a veil, the script that gives people its text.
    pub fn unveil(&self) -> Option<&Asset> {
        self.scripts.as_ref()?.unveil.as_ref()
    }
}
