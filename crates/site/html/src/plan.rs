//! All that the pages of one build have in common.

use std::path::Path;

use fastrand::Rng;
use globset::{GlobBuilder, GlobSet};
use hedgerow_config::configured_bundle;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::{builtin, decoy, veil};
use serde_json::{Value, json};

use crate::assets::Asset;
use crate::options::{Config, Glob};
use crate::site::Listing;
use crate::{Error, Host};

pub struct Plan<'a> {
    pub(super) config: &'a Config,
    pub(super) snapshot: Snapshot,
    pub(super) files: &'a Listing,
    /// The notices' class and the veil's tag. Random, so that a scraper has no fixed name to strip.
    pub(super) name: String,
    pub(super) script: Asset,
    pub(super) stylesheet: Asset,
    seed: u64,
    include: GlobSet,
    exclude: GlobSet,
    excluded_paths: GlobSet,
}

impl<'a> Plan<'a> {
    pub fn new(
        host: &Host,
        config: &'a Config,
        snapshot: Snapshot,
        files: &'a Listing,
    ) -> Result<Self, Error> {
        let seed = config.build.seed.unwrap_or(host.random);
        let name = veil::element_name(&mut Rng::with_seed(seed));

        let mut settings = config.for_page();
        // Each page's own tag says this, because some may be known to hydrate.
        settings.remove("static");
        if snapshot != builtin::snapshot() {
            settings.insert("snapshot".into(), json!(snapshot));
        }
        let unveil = if config.veil.is_some() { host.unveil } else { "" };
        let script =
            unveil.to_owned() + &configured_bundle(host.bundle, &Value::from(settings).to_string());

        let set = |globs: &[Glob]| GlobSet::new(globs.iter().flat_map(|glob| &glob.0));
        let mut paths = Vec::new();
        for pattern in config.exclude_paths.iter().flatten() {
            let decoded = percent_encoding::percent_decode_str(&pattern.0).decode_utf8_lossy();
            let parts: Vec<_> =
                decoded.trim_end_matches('/').split('*').map(globset::escape).collect();
            let mut start = parts.join("*");
            while start.contains("**") {
                start = start.replace("**", "*");
            }
            // As in the page, `/` alone is the home page.
            let ends: &[&str] =
                if start.is_empty() { &["/index.html"] } else { &["", "/*", ".html"] };
            for end in ends {
                paths.push(
                    GlobBuilder::new(&format!("{start}{end}")).backslash_escape(false).build()?,
                );
            }
        }
        Ok(Self {
            config,
            snapshot,
            files,
            script: Asset::new("js", script),
            stylesheet: Asset::stylesheet(&name, config.placement.unwrap_or_default()),
            name,
            seed,
            include: set(&config.build.include)?,
            exclude: set(&config.build.exclude)?,
            excluded_paths: GlobSet::new(paths)?,
        })
    }

    pub fn assets(&self) -> [&Asset; 2] {
        [&self.script, &self.stylesheet]
    }

    /// Depends on the path, not on the order of work.
    pub(super) fn rng(&self, file: &Path) -> Rng {
        decoy::source(self.seed, &slashed(file))
    }

    pub(super) fn covers(&self, file: &Path) -> bool {
        let base = self.config.build.base.as_ref().map_or("/", |base| &base.0);
        (self.include.is_empty() || self.include.is_match(file))
            && !self.exclude.is_match(file)
            && !self.excluded_paths.is_match(format!("{base}{}", slashed(file)))
    }
}

fn slashed(file: &Path) -> String {
    file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
