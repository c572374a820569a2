//! All that the pages of one site have in common, worked out once.

use fastrand::Rng;
use globset::{GlobBuilder, GlobSet};
use hedgerow_config::{Config, PathPattern, Veil, configured_bundle};
use hedgerow_core::builtin::{self, Purposes};
use hedgerow_core::markup::Placement;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::veil;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::assets::{Asset, LIFT, UNVEIL};
use crate::error::SettingsError;
use crate::selector::Selector;

/// The scripts in `pkg/`.
#[derive(Clone, Copy, Default)]
pub struct Scripts<'a> {
    /// `hedgerow.js`.
    pub full: &'a str,
    /// `hedgerow.notice.js`.
    pub notice: &'a str,
    /// `unveil.js`.
    pub unveil: &'a str,
    /// `lift.js`.
    pub lift: &'a str,
}

#[cfg(not(target_arch = "wasm32"))]
impl Scripts<'static> {
    /// Those of this version.
    pub const BUILT_IN: Self = Self {
        full: include_str!("../../../../pkg/hedgerow.js"),
        notice: include_str!("../../../../pkg/hedgerow.notice.js"),
        unveil: include_str!("../../../../pkg/unveil.js"),
        lift: include_str!("../../../../pkg/lift.js"),
    };
}

/// How pages reach their readers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// As files, in which each run replaces the work of the last.
    Files,
    /// Through a server, which leaves alone what a build has protected.
    Served,
    /// The same, with a collector at the assets' root. Its script has the latest snapshot.
    ServedWithCollector,
}

/// What a rewriter needs besides the page's own settings.
pub struct Settings<'a> {
    pub snapshot: Snapshot,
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
    pub scripts: Scripts<'a>,
}

pub struct Plan {
    pub snapshot: Snapshot,
    pub purposes: Purposes,
    pub placement: Placement,
    pub translates: bool,
    pub is_static: bool,
    pub exclude: Option<Selector>,
    pub veil: Option<Veil<Selector>>,
    base: Option<String>,
    pub assets_root: Option<String>,
    pub delivery: Delivery,
    pub fallback: Option<String>,
    pub seed: u64,
    /// The notices' class and the veil's tag. Random, so that a scraper has no name to strip.
    pub name: String,
    /// Unless the owner ships none.
    pub script: Option<Asset>,
    /// The smaller script, unless the site's settings need the full one. A router may start at any
    /// page and show any other, so what one page needs of those settings, all do.
    pub notice_script: Option<Asset>,
    /// With a veil.
    pub unveil: Option<Asset>,
    /// Unless the owner ships no script.
    pub lift: Option<Asset>,
    pub stylesheet: Asset,
    excluded_paths: GlobSet,
}

impl Plan {
    pub fn new<B, S, P>(
        config: &Config<Selector, B, S, P>,
        settings: Settings,
    ) -> Result<Self, SettingsError>
    where
        Config<Selector, B, S, P>: DeserializeOwned + Serialize,
    {
        let Settings { snapshot, seed, base, assets_root, fallback, delivery, scripts } = settings;
        let purposes = config.purposes.unwrap_or(Purposes::ALL);
        let snapshot = builtin::retired::narrow(snapshot, purposes);
        let mut for_page = config.for_page();
        if snapshot != builtin::snapshot() {
            for_page.insert("snapshot".into(), json!(snapshot));
        }
        let for_page = Value::from(for_page).to_string();
        let veil = config.veil.clone().filter(Veil::is_on);
        let needs_full = veil.is_some()
            || config.endpoint.is_some()
            || delivery == Delivery::ServedWithCollector;
        match (config.script == Some(false), &veil, &config.endpoint) {
            (true, Some(_), _) => return Err(SettingsError::NeedsScript("a veil")),
            (true, _, Some(_)) => return Err(SettingsError::NeedsScript("an endpoint")),
            _ => {}
        }
        let is_shipped = config.script != Some(false);
        let script =
            |bundle| is_shipped.then(|| Asset::new("js", configured_bundle(bundle, &for_page)));
        let name = veil::element_name(&mut Rng::with_seed(seed));
        let placement = config.placement.unwrap_or_default();
        Ok(Self {
            snapshot,
            purposes,
            placement,
            translates: config.translates(),
            is_static: config.is_static == Some(true),
            exclude: config.exclude.clone(),
            unveil: veil.as_ref().map(|_| Asset::lasting(UNVEIL, scripts.unveil)),
            lift: is_shipped.then(|| Asset::lasting(LIFT, scripts.lift)),
            veil,
            assets_root: assets_root.or(base).map(Into::into),
            delivery,
            base: base.map(Into::into),
            fallback: fallback.map(Into::into),
            seed,
            script: script(scripts.full),
            notice_script: if needs_full { None } else { script(scripts.notice) },
            stylesheet: Asset::stylesheet(&name, placement),
            name,
            excluded_paths: path_globs(config.exclude_paths.as_deref().unwrap_or_default())?,
        })
    }

    /// `path` is from the site's root, and has no slash in front.
    pub fn excludes(&self, path: &str) -> bool {
        self.excluded_paths.is_match(format!("{}{path}", self.base.as_deref().unwrap_or("/")))
    }
}

/// Matches the files behind the addresses that the page module would exclude.
pub fn path_globs(patterns: &[PathPattern]) -> Result<GlobSet, globset::Error> {
    let mut globs = Vec::new();
    for pattern in patterns {
        let decoded = percent_encoding::percent_decode_str(&pattern.0).decode_utf8_lossy();
        let parts: Vec<_> = decoded.trim_end_matches('/').split('*').map(globset::escape).collect();
        let mut start = parts.join("*");
        while start.contains("**") {
            start = start.replace("**", "*");
        }
        // As in the page, `/` alone is the home page.
        let ends: &[&str] = if start.is_empty() { &["/index.html"] } else { &["", "/*", ".html"] };
        for end in ends {
            globs.push(GlobBuilder::new(&format!("{start}{end}")).backslash_escape(false).build()?);
        }
    }
    GlobSet::new(globs)
}
