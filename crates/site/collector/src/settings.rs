//! The flags of `hedgerow serve`, which are also the `[serve]` section of `hedgerow.toml`.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use hedgerow_crawlers::Policy;
use hedgerow_lookups::Verifier;
use hedgerow_settings::{Plan, from_text};
use ipnet::IpNet;
use prometheus_client::registry::Registry;
use serde::Deserialize;

use crate::error::Error;
use crate::site::Site;
use crate::store;
use crate::time::DAY;

/// Unix milliseconds.
pub type Clock = Arc<dyn Fn() -> i64 + Send + Sync>;

#[derive(clap::Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Serve {
    /// The address and port to listen on, or unix:PATH [default: 127.0.0.1:8787]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// A SQLite file, made if missing, or a postgres:// URL [default: hedgerow.db]
    #[arg(long, value_name = "FILE_OR_POSTGRES_URL")]
    pub db: Option<String>,
    /// An origin that may report, such as https://www.example.com
    #[arg(long = "site", value_name = "ORIGIN", num_args = 1..)]
    #[serde(alias = "site")]
    pub sites: Vec<Site>,
    /// The share of views that get no notice, to measure lift against: 0 to 0.5 [default: the
    /// snapshot's, or 0]
    #[arg(long, value_name = "SHARE")]
    pub control: Option<Share>,
    /// An address or network whose X-Forwarded-For is believed, such as 10.0.0.0/8
    #[arg(long = "trusted-proxy", value_name = "NETWORK", num_args = 1..)]
    #[serde(alias = "trusted-proxies", alias = "trusted_proxies")]
    pub trusted_proxies: Vec<Network>,
    /// How long visits are kept [default: 90]
    #[arg(long, value_name = "DAYS")]
    #[serde(alias = "retention-days", alias = "retention_days")]
    pub retention_days: Option<NonZeroU32>,
    /// The silence that ends a visit [default: 600]
    #[arg(long, value_name = "SECONDS")]
    #[serde(alias = "visit-gap", alias = "visit_gap")]
    pub visit_gap: Option<NonZeroU32>,
    /// Beacons a second from one address, in bursts of ten seconds' worth. 0 is no limit [default:
    /// 100]
    #[arg(long, value_name = "N")]
    pub rate: Option<u32>,
}

impl Serve {
    /// Lays these flags over the section of a file that is in `folder`.
    pub fn over(self, file: Self, folder: &Path) -> Self {
        let in_folder = |db: String| {
            if store::is_url(&db) { db } else { folder.join(db).display().to_string() }
        };
        Self {
            listen: self.listen.or(file.listen),
            db: self.db.or(file.db.map(in_folder)),
            sites: if self.sites.is_empty() { file.sites } else { self.sites },
            control: self.control.or(file.control),
            trusted_proxies: if self.trusted_proxies.is_empty() {
                file.trusted_proxies
            } else {
                self.trusted_proxies
            },
            retention_days: self.retention_days.or(file.retention_days),
            visit_gap: self.visit_gap.or(file.visit_gap),
            rate: self.rate.or(file.rate),
        }
    }
}

#[derive(Clone)]
pub struct Settings {
    pub(crate) database: String,
    pub(crate) sites: Vec<Site>,
    /// What the served scripts start with. Its snapshot is where learning starts from.
    pub plan: Plan,
    pub(crate) control: f64,
    pub(crate) proxies: Vec<Network>,
    /// In milliseconds, as is `gap`.
    pub(crate) retention: i64,
    pub(crate) gap: i64,
    pub(crate) rate: u32,
    pub policy: Arc<Policy>,
    pub verifier: Arc<Verifier>,
    /// For the sites that have their own plan, policy and control share.
    apart: Vec<Settings>,
    /// The proxy's URL, if one holds this collector. The proxy then draws each visitor's
    /// notice, and counts named crawlers' requests, so that their beacons add none.
    pub proxy_address: Option<String>,
    /// A line at the top of the dashboard.
    pub banner: Option<String>,
    /// With none, the admin routes stay closed.
    pub admin_token: Option<String>,
    pub clock: Clock,
    /// Adds the metrics of the program that holds this collector.
    pub more_metrics: Arc<dyn Fn(&mut Registry) + Send + Sync>,
}

impl Settings {
    pub fn new(
        serve: Serve,
        plan: Plan,
        crawlers: &hedgerow_crawlers::Settings,
    ) -> Result<Self, Error> {
        let policy = Arc::new(Policy::new(crawlers).map_err(Error::Refused)?);
        let mut sites = Vec::new();
        for site in serve.sites {
            sites.extend((!sites.contains(&site)).then_some(site));
        }
        if sites.is_empty() {
            return Err(Error::Refused(
                "name the site that may report: --site https://www.example.com".into(),
            ));
        }
        let or = |given: Option<NonZeroU32>, default| {
            given.map_or(default, |number| i64::from(number.get()))
        };
        Ok(Self {
            database: serve.db.unwrap_or_else(|| "hedgerow.db".into()),
            sites,
            control: serve.control.map_or(plan.snapshot().control(), |share| share.0),
            plan,
            proxies: serve.trusted_proxies,
            retention: or(serve.retention_days, 90) * DAY,
            gap: or(serve.visit_gap, 600) * 1000,
            rate: serve.rate.unwrap_or(100),
            verifier: Arc::new(Verifier::new(crawlers)),
            policy,
            apart: Vec::new(),
            proxy_address: None,
            banner: None,
            admin_token: None,
            more_metrics: Arc::new(|_| {}),
            clock: Arc::new(|| jiff::Timestamp::now().as_millisecond()),
        })
    }

    /// Adds the sites of `other`, which keep its plan, policy and control share.
    pub fn add(&mut self, other: Self) {
        self.sites.extend(other.sites.iter().cloned());
        self.apart.push(other);
    }

    /// The settings that have this site's plan, policy and control share.
    pub(crate) fn of(&self, site: &Site) -> &Self {
        self.apart.iter().find(|apart| apart.sites.contains(site)).unwrap_or(self)
    }

    /// The site with this origin, or with none given the first.
    pub(crate) fn site(&self, origin: Option<&str>) -> Option<&Site> {
        self.sites
            .iter()
            .find(|site| origin.is_none_or(|origin| site.origin == origin.trim_end_matches('/')))
    }
}

#[derive(Clone)]
pub struct Network(IpNet);

impl Network {
    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }
}

impl FromStr for Network {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| "must be an IP address, or a network such as 10.0.0.0/8")
    }
}

from_text!(Network);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(share: f64) -> Result<Self, Self::Error> {
        if (0.0..=0.5).contains(&share) {
            Ok(Self(share))
        } else {
            Err("must be a number from 0 to 0.5")
        }
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().unwrap_or(f64::NAN).try_into()
    }
}
