//! The scripts of one site, each with the settings that it needs.

use hedgerow_core::veil::Mode;
use hedgerow_settings::{Plan, configured_module, configured_script, wording};

use crate::assets::{Asset, LIFT, UNVEIL};

/// Where a collector serves [`Scripts::full`] and [`Scripts::module`].
pub const COLLECTORS_SCRIPT: &str = "hedgerow.js";
pub const COLLECTORS_MODULE: &str = "module.js";

pub struct Scripts {
    /// What most pages link. It looks after the written notices, and has the veil and the reporter
    /// if the site uses them: a router may start at any page and show any other.
    pub rest: Asset,
    /// What `rest` fetches once the notices need placing anew.
    pub module: Asset,
    /// The script tag's file, for a page that has settings of its own or can fetch nothing later.
    pub full: Asset,
    /// The same, less the veil and the reporter, unless the site uses them.
    pub notice: Option<Asset>,
    /// With a veil.
    pub unveil: Option<Asset>,
    pub lift: Asset,
}

impl Scripts {
    /// `collector` is the path of one that is served beside the assets.
    pub fn new(plan: &Plan, collector: Option<&str>, pkg: &dyn Fn(&str) -> String) -> Self {
        let script = |name: &str, served: &serde_json::Value| {
            Asset::new("js", configured_script(&pkg(name), &served.to_string()))
        };
        let mut page = plan.for_page();
        if let Some(root) = collector.filter(|_| plan.endpoint.is_none()) {
            page["endpoint"] = root.into();
        }
        let (veils, reports) = (plan.veils(), page.get("endpoint").is_some());
        let whole = wording(page.clone(), plan, plan.snapshot());
        let module = Asset::new("js", configured_module(&pkg("module.js"), plan, plan.snapshot()));
        page["module"] =
            format!("./{}", collector.map_or(module.name(), |_| COLLECTORS_MODULE)).into();
        let full = script("hedgerow.js", &whole);
        page["full"] = format!("./{}", full.name()).into();
        if reports {
            page["snapshotId"] = plan.snapshot().id().as_str().into();
        }
        let rest = match (veils, reports) {
            (false, false) if plan.exclude_paths.is_empty() => "rest.js",
            (false, false) => "rest.paths.js",
            (true, false) if plan.veil_mode == Mode::Spans => "rest.spans.js",
            (true, true) if plan.veil_mode == Mode::Spans => "rest.spans.report.js",
            (true, false) => "rest.veil.js",
            (false, true) => "rest.report.js",
            (true, true) => "rest.veil.report.js",
        };
        Self {
            rest: script(rest, &page),
            module,
            full,
            notice: (!veils && !reports).then(|| script("hedgerow.notice.js", &whole)),
            unveil: veils.then(|| Asset::lasting(UNVEIL, pkg("unveil.js"))),
            lift: Asset::lasting(LIFT, pkg("lift.js")),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Asset> {
        let always = [&self.rest, &self.module, &self.full, &self.lift];
        always.into_iter().chain(&self.notice).chain(&self.unveil)
    }
}

/// The scripts of this version, for [`Setup::pkg`](crate::Setup::pkg).
#[cfg(not(target_arch = "wasm32"))]
pub fn built_in(name: &str) -> String {
    macro_rules! one_of {
        ($($file:literal),*) => {
            match name {
                $($file => include_str!(concat!("../../../../pkg/", $file)).into(),)*
                _ => unreachable!("pkg/ has no {name}"),
            }
        };
    }
    one_of!(
        "hedgerow.js",
        "hedgerow.notice.js",
        "lift.js",
        "module.js",
        "rest.js",
        "rest.paths.js",
        "rest.report.js",
        "rest.spans.js",
        "rest.spans.report.js",
        "rest.veil.js",
        "rest.veil.report.js",
        "unveil.js"
    )
}
