//! The flags of `hedgerow proxy`, and their place in `hedgerow.toml`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use hedgerow_collector::{Network, Serve, Share, Site};
use hedgerow_config::{Flags, Read};
use hedgerow_exchange::Prefix;
use hedgerow_settings::{PathPattern, Plan};
use serde::Deserialize;

use crate::Error;

/// All that a proxy starts with.
pub struct Config {
    pub(crate) plan: Plan,
    pub(crate) crawlers: hedgerow_crawlers::Settings,
    /// For its collector.
    pub(crate) serve: Serve,
    pub proxy: Section,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    serve: Serve,
    proxy: Section,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    section: Section,
    #[command(flatten)]
    page: Flags,
    /// A SQLite file, made if missing, or a postgres:// URL [default: hedgerow.db]
    #[arg(long, value_name = "FILE_OR_POSTGRES_URL")]
    db: Option<String>,
    /// An address or network whose forwarded headers are believed, such as 127.0.0.1
    #[arg(long = "trusted-proxy", value_name = "NETWORK", num_args = 1..)]
    trusted_proxies: Vec<Network>,
    /// The site's public origin, which names it in the database [default: the upstream]
    #[arg(long = "site", value_name = "ORIGIN", num_args = 1..)]
    sites: Vec<Site>,
    /// The share of visitors that get no notice, to measure lift against: 0 to 0.5 [default: the
    /// snapshot's, or 0]
    #[arg(long, value_name = "SHARE")]
    control: Option<Share>,
    /// Answer 403 to a request that is proved not to come from the crawler that it names
    #[arg(long)]
    refuse_forgers: bool,
    /// Check no crawler's name, and so ask nothing of its operator or of DNS
    #[arg(long)]
    no_lookups: bool,
    /// The settings file [default: hedgerow.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// The `[proxy]` section.
#[derive(clap::Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Section {
    /// Where the site is running, such as http://127.0.0.1:3000
    #[arg(long, value_name = "URL")]
    pub upstream: Option<Site>,
    /// The address and port to listen on [default: 127.0.0.1:8788]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// Where the dashboard listens, if HEDGEROW_ADMIN_TOKEN is set [default: 127.0.0.1:8787]
    #[arg(long, value_name = "ADDR")]
    #[serde(alias = "admin-listen", alias = "admin_listen")]
    pub admin_listen: Option<String>,
    /// Answer 403 to this crawler, such as GPTBot, or kind, such as training. May be repeated
    #[arg(long, value_name = "NAME_OR_KIND", value_delimiter = ',')]
    pub refuse: Vec<String>,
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
}

impl Arguments {
    /// Lays the flags over the file's settings.
    pub fn load(self, read: Read) -> Result<Config, Error> {
        let (mut config, Sections { serve, proxy: file }) =
            hedgerow_config::Config::load(self.config.as_deref(), read)?;
        let (plan, flags) = (config.plan(&self.page, read)?, self.section);
        config.crawlers.refuse.extend([file.refuse, flags.refuse].concat());
        config.crawlers.refuse_forgers |= self.refuse_forgers;
        if self.no_lookups {
            config.crawlers.lookups = Some(false);
        }
        let proxy = Section {
            upstream: flags.upstream.or(file.upstream),
            listen: flags.listen.or(file.listen),
            admin_listen: flags.admin_listen.or(file.admin_listen),
            refuse: Vec::new(),
            skip: [file.skip, flags.skip].concat(),
            strict: flags.strict || file.strict,
            timeout: flags.timeout.or(file.timeout),
            fallback: flags.fallback.or(file.fallback),
            prefix: flags.prefix.or(file.prefix),
        };
        let (db, sites, trusted_proxies) = (self.db, self.sites, self.trusted_proxies);
        let flags = Serve { db, sites, trusted_proxies, control: self.control, ..Serve::default() };
        let serve = flags.over(serve, &config.folder);
        Ok(Config { plan, crawlers: config.crawlers, serve, proxy })
    }
}
