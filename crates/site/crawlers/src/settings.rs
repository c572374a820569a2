//! The `[crawlers]` section of `hedgerow.toml`, as it is written.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde::Deserialize;

use crate::crawler::Crawler;
use crate::signals::Signals;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Names and kinds.
    pub refuse: Vec<String>,
    pub allow: Vec<String>,
    pub(crate) paths: Vec<PathRule>,
    #[serde(alias = "refuse-forgers", alias = "refuse_forgers")]
    pub refuse_forgers: bool,
    pub signals: Option<Signals>,
    /// Whether names are checked, which takes requests to their operators and to DNS.
    pub lookups: Option<bool>,
    /// In place of the system's DNS server.
    pub resolver: Option<SocketAddr>,
    pub(crate) known: BTreeMap<String, Crawler>,
}

impl Settings {
    /// Whether they neither name a crawler nor give robots.txt anything to say.
    pub fn is_silent(&self) -> bool {
        let Self { refuse, allow, paths, signals, known, .. } = self;
        let names_none = refuse.is_empty() && allow.is_empty() && known.is_empty();
        names_none && paths.is_empty() && signals.is_none()
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PathRule {
    /// A prefix, as in robots.txt.
    pub path: String,
    #[serde(default)]
    pub refuse: Vec<String>,
    #[serde(default)]
    pub allow: Vec<String>,
}
