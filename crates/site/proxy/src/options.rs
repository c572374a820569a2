//! The flags of `hedgerow proxy`, and their place in `hedgerow.toml`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use hedgerow_collector::{Network, Share, Site};
use hedgerow_config::Flags;
use hedgerow_crawlers::RateRule;
use hedgerow_exchange::Prefix;
use hedgerow_settings::PathPattern;
use serde::{Deserialize, Deserializer};

use crate::connect::Address;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(crate) section: Section,
    #[command(flatten)]
    pub(crate) page: Flags,
    /// A SQLite file, made if missing, or a postgres:// URL [default: hedgerow.db]
    #[arg(long, value_name = "FILE_OR_POSTGRES_URL")]
    pub(crate) db: Option<String>,
    /// An address or network whose forwarded headers are believed, such as 127.0.0.1
    #[arg(long = "trusted-proxy", value_name = "NETWORK", num_args = 1..)]
    pub(crate) trusted_proxies: Vec<Network>,
    /// The site's public origin, which names it in the database [default: the upstream]
    #[arg(long = "site", value_name = "ORIGIN", num_args = 1..)]
    pub(crate) sites: Vec<Site>,
    /// The share of visitors that get no notice, to measure lift against: 0 to 0.5 [default: the
    /// snapshot's, or 0]
    #[arg(long, value_name = "SHARE")]
    pub(crate) control: Option<Share>,
    /// Answer 403 to a request that is proved not to come from the crawler that it names
    #[arg(long)]
    pub(crate) refuse_forgers: bool,
    /// Check no crawler's name, and so ask nothing of its operator or of DNS
    #[arg(long)]
    pub(crate) no_lookups: bool,
    /// The settings file [default: hedgerow.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Check the settings, and exit
    #[arg(long)]
    pub check: bool,
}

/// The `[proxy]` section.
#[derive(clap::Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Section {
    /// Where the site is running, such as http://127.0.0.1:3000 or unix:PATH. Repeat it to share
    /// the requests between servers
    #[arg(long, value_name = "URL")]
    #[serde(deserialize_with = "one_or_more")]
    pub upstream: Vec<Address>,
    /// The address and port to listen on, or unix:PATH [default: 127.0.0.1:8788]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// Where the dashboard listens, if HEDGEROW_ADMIN_TOKEN is set [default: 127.0.0.1:8787]
    #[arg(long, value_name = "ADDR")]
    #[serde(alias = "admin-listen", alias = "admin_listen")]
    pub admin_listen: Option<String>,
    /// Answer 403 to this crawler, such as GPTBot, or kind, such as training. May be repeated
    #[arg(long, value_name = "NAME_OR_KIND", value_delimiter = ',')]
    pub refuse: Vec<String>,
    /// Pages a minute for one named crawler, across all of its addresses [default: no limit]
    #[arg(long, value_name = "N")]
    #[serde(alias = "crawler-rate", alias = "crawler_rate")]
    pub crawler_rate: Option<u32>,
    /// Pages a minute for one address, or one IPv6 network [default: no limit]
    #[arg(long, value_name = "N")]
    #[serde(alias = "visitor-rate", alias = "visitor_rate")]
    pub visitor_rate: Option<u32>,
    /// The megabytes that pages on their way through may take, 64 or more [default: 256]
    #[arg(long, value_name = "MB")]
    pub memory: Option<u32>,
    /// Leave this path wholly alone, as WordPress's admin pages are. May be repeated
    #[arg(long, value_name = "PATH")]
    pub skip: Vec<PathPattern>,
    /// Answer 502 rather than serve a page that cannot be protected
    #[arg(long)]
    pub strict: bool,
    /// How long the site may stay silent before it gets a 504 [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<NonZeroU32>,
    /// The line that stands for sealed text while JavaScript is off
    #[arg(long, value_name = "TEXT")]
    pub fallback: Option<String>,
    /// The path under which browsers ask for Hedgerow's own files [default: /.hedgerow/]
    #[arg(long, value_name = "PATH")]
    pub prefix: Option<Prefix>,
    #[arg(skip)]
    pub budgets: Vec<RateRule>,
    #[arg(skip)]
    #[serde(rename = "sites")]
    pub hosted: Vec<Hosted>,
}

/// One `[[proxy.sites]]`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hosted {
    /// Its public origin, whose host picks it.
    pub origin: Site,
    /// Its other hosts.
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default, deserialize_with = "one_or_more")]
    pub upstream: Vec<Address>,
    /// A settings file of its own, which takes the place of this one.
    pub config: Option<PathBuf>,
}

fn one_or_more<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<Address>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be a URL in quotes, or a list of them")]
    enum Texts {
        One(String),
        More(Vec<String>),
    }
    let texts = match Texts::deserialize(given)? {
        Texts::One(text) => vec![text],
        Texts::More(texts) => texts,
    };
    texts.iter().map(|text| text.parse().map_err(serde::de::Error::custom)).collect()
}
