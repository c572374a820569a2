//! Which pages a build covers, and what it does to them.

use std::path::Path;

use globset::GlobSet;
use hedgerow_html::{Asset, Context, Delivery, Page, Rewriter, Setup};
use hedgerow_settings::Plan;
use hedgerow_terms::Terms;

use crate::channels::Channels;
use crate::error::Error;
use crate::host::Host;
use crate::options::{Build, Glob};
use crate::site::{Listing, extension, path_of};

pub struct Pages<'a> {
    channels: &'a Channels<'a>,
    /// With none, a build only takes out the work of earlier ones.
    rewriter: Option<Rewriter>,
    veils: bool,
    veils_contacts: bool,
    include: GlobSet,
    exclude: GlobSet,
}

impl<'a> Pages<'a> {
    /// With no plan, for `--remove`.
    pub fn new(
        host: &Host,
        build: &Build,
        plan: Option<Plan>,
        channels: &'a Channels,
    ) -> Result<Self, Error> {
        let setup = Setup {
            seed: build.seed.unwrap_or(host.random),
            base: build.base.as_ref().map(|base| base.as_str()),
            assets_root: build.cdn.as_deref(),
            fallback: build.fallback.as_deref(),
            delivery: Delivery::Files,
            pkg: &host.pkg,
        };
        let set = |globs: &[Glob]| GlobSet::new(globs.iter().flat_map(Glob::parts));
        Ok(Self {
            channels,
            veils: plan.as_ref().is_some_and(|plan| plan.veils()),
            veils_contacts: plan.as_ref().is_some_and(|plan| plan.veil_contacts),
            rewriter: plan
                .map(|plan| Rewriter::new(plan, setup))
                .transpose()
                .map_err(Error::Usage)?,
            include: set(&build.include)?,
            exclude: set(&build.exclude)?,
        })
    }

    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.rewriter.iter().flat_map(Rewriter::assets)
    }

    pub fn is_removing(&self) -> bool {
        self.rewriter.is_none()
    }

    /// The rewriter, if it has a veil.
    pub fn veiling(&self) -> Option<&Rewriter> {
        self.rewriter.as_ref().filter(|_| self.veils)
    }

    pub fn veils_contacts(&self) -> bool {
        self.veils_contacts
    }

    pub fn refuses_training(&self) -> bool {
        self.channels.terms().is_some_and(Terms::refuses_training)
    }

    /// By `--include` and `--exclude`.
    pub fn covers(&self, file: &Path) -> bool {
        (self.include.is_empty() || self.include.is_match(file)) && !self.exclude.is_match(file)
    }

    /// By `--exclude` or `excludePaths`.
    pub fn is_left_out(&self, file: &Path) -> bool {
        let is_excluded = |rewriter: &Rewriter| rewriter.excludes(&path_of(file));
        self.exclude.is_match(file) || self.rewriter.as_ref().is_some_and(is_excluded)
    }

    pub fn protects(&self, file: &Path) -> bool {
        self.covers(file) && !self.is_left_out(file)
    }

    /// `file` is one of `files`. `None` for a page that `--remove` is to pass over.
    pub fn rewrite(
        &self,
        bytes: &[u8],
        file: &Path,
        files: &Listing,
    ) -> Result<Option<Page>, hedgerow_html::Error> {
        let (is_covered, path) = (self.covers(file), path_of(file));
        let has_file = |other: &str| files.contains_key(Path::new(other));
        let reservation = self.channels.reservation(&path);
        let is_xml = extension(file) == "xhtml";
        let context = Context { has_file: &has_file, reservation, is_xml, ..Context::at(&path) };
        match &self.rewriter {
            Some(rewriter) if is_covered => rewriter.rewrite(bytes, &context).map(Some),
            Some(rewriter) => rewriter.exclude(bytes, &context).map(Some),
            None => is_covered.then(|| hedgerow_html::restore(bytes, &context)).transpose(),
        }
    }
}
