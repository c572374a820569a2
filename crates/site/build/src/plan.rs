//! Which pages a build covers, and the rewriter that they go to.

use std::path::{MAIN_SEPARATOR, Path};

use globset::GlobSet;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_html::{Asset, Context, Page, Rewriter, Settings};

use crate::error::Error;
use crate::host::Host;
use crate::options::{Config, Glob};
use crate::site::Listing;

pub struct Plan {
    rewriter: Rewriter,
    include: GlobSet,
    exclude: GlobSet,
}

impl Plan {
    pub fn new(host: &Host, config: &Config, snapshot: Snapshot) -> Result<Self, Error> {
        let settings = Settings {
            snapshot,
            seed: config.build.seed.unwrap_or(host.random),
            base: config.build.base.as_ref().map(|base| base.as_str()),
            fallback: config.build.fallback.as_deref(),
            bundle: host.bundle,
            notice_bundle: host.notice_bundle,
            unveil: host.unveil,
        };
        let set = |globs: &[Glob]| GlobSet::new(globs.iter().flat_map(Glob::parts));
        Ok(Self {
            rewriter: Rewriter::new(config, settings)?,
            include: set(&config.build.include)?,
            exclude: set(&config.build.exclude)?,
        })
    }

    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.rewriter.assets()
    }

    /// `file` is one of `files`.
    pub fn rewrite(
        &self,
        bytes: &[u8],
        file: &Path,
        files: &Listing,
    ) -> Result<Page, hedgerow_html::Error> {
        let is_included = self.include.is_empty() || self.include.is_match(file);
        if !is_included || self.exclude.is_match(file) {
            return self.rewriter.exclude(bytes, None);
        }
        let path = file.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let has_file = |other: &str| files.contains_key(Path::new(other));
        self.rewriter.rewrite(bytes, &Context { has_file: &has_file, ..Context::at(&path) })
    }
}
