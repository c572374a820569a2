//! Who a view came from, and who saw it.

use hedgerow_core::sign::{Sign, Signs};
use hedgerow_crawlers::{Crawler, Kind, Standing};

/// Migration 0002 spells it too.
const AUTOMATED: &str = "Automated browser";

/// A request can be seen by the proxy and again by the page, and must count once. The names
/// are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Witness {
    #[default]
    Page,
    /// The page, after the proxy had counted the request under its name.
    Both,
    Proxy,
}

#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// The name and kind in its user agent.
    pub(crate) named: Option<(String, Kind)>,
    pub(crate) standing: Standing,
    pub(crate) witness: Witness,
}

impl Caller {
    pub(crate) fn new(crawler: &Crawler, standing: Standing, witness: Witness) -> Self {
        Self { named: Some((crawler.name.clone(), crawler.kind())), standing, witness }
    }

    /// Behind a browser's user agent, the signs may tell which driver it is.
    pub(crate) fn name_and_kind(&self, signs: Signs) -> (&str, Kind) {
        match &self.named {
            Some((name, kind)) => (name, *kind),
            None if signs.has(Sign::DeclaredBot) => (Crawler::UNNAMED, Kind::Other),
            None => (signs.driver().unwrap_or(AUTOMATED), Kind::Agent),
        }
    }

    /// A crawler leaves or goes on whatever a notice says, and a forger's doings are nobody's.
    pub(crate) fn teaches(&self, signs: Signs) -> bool {
        self.name_and_kind(signs).1.reads_notices() && self.standing != Standing::Forged
    }
}
