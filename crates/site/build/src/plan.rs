//! Which pages a build covers, and what it does to them.

use std::path::{MAIN_SEPARATOR, Path};

use globset::GlobSet;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_html::{Asset, Context, Delivery, Page, Rewriter, Settings};

use crate::error::Error;
use crate::host::Host;
use crate::options::{Config, Glob};
use crate::site::Listing;

pub struct Plan {
    /// With none, a build only takes out the work of earlier ones.
    rewriter: Option<Rewriter>,
    include: GlobSet,
    exclude: GlobSet,
}

impl Plan {
    /// With no snapshot, for `--remove`.
    pub fn new(host: &Host, config: &Config, snapshot: Option<Snapshot>) -> Result<Self, Error> {
        let settings = snapshot.map(|snapshot| Settings {
            snapshot,
            seed: config.build.seed.unwrap_or(host.random),
            base: config.build.base.as_ref().map(|base| base.as_str()),
            assets_root: config.build.cdn.as_deref(),
            fallback: config.build.fallback.as_deref(),
            delivery: Delivery::Files,
            scripts: host.scripts,
        });
        let set = |globs: &[Glob]| GlobSet::new(globs.iter().flat_map(Glob::parts));
        Ok(Self {
            rewriter: settings.map(|settings| Rewriter::new(config, settings)).transpose()?,
            include: set(&config.build.include)?,
            exclude: set(&config.build.exclude)?,
        })
    }

    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.rewriter.iter().flat_map(Rewriter::assets)
    }

    /// `file` is one of `files`. `None` for a page that `--remove` is to pass over.
    pub fn rewrite(
        &self,
        bytes: &[u8],
        file: &Path,
        files: &Listing,
    ) -> Result<Option<Page>, hedgerow_html::Error> {
        let is_included = self.include.is_empty() || self.include.is_match(file);
        let is_covered = is_included && !self.exclude.is_match(file);
        let path = file.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let has_file = |other: &str| files.contains_key(Path::new(other));
        let context = Context { has_file: &has_file, ..Context::at(&path) };
        match &self.rewriter {
            Some(rewriter) if is_covered => rewriter.rewrite(bytes, &context).map(Some),
            Some(rewriter) => rewriter.exclude(bytes, &context).map(Some),
            None => is_covered.then(|| hedgerow_html::restore(bytes, None)).transpose(),
        }
    }
}
