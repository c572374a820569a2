//! One site, under one set of settings. Each stage of a request adds its methods in its own module.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use hedgerow_collector::{Network, Settings};
use hedgerow_crawlers::robots::Rules;
use hedgerow_crawlers::{Policy, Rates};
use hedgerow_exchange::{Setup, Site};
use hedgerow_html::Delivery;
use hedgerow_lookups::Verifier;

use crate::Error;
use crate::config::SiteConfig;
use crate::shared::Shared;
use crate::upstream::Upstream;

/// The site's robots.txt, as visitors get it.
#[derive(Default)]
pub struct Robots {
    pub rules: Option<Rules>,
    pub asked: Option<Instant>,
}

pub struct Front {
    pub shared: Arc<Shared>,
    pub hosts: Vec<String>,
    /// What is counted is filed under the first.
    pub origins: Vec<Arc<hedgerow_collector::Site>>,
    /// The owner has given the site's public origin.
    pub is_named: bool,
    pub site: Arc<Site>,
    pub upstream: Upstream,
    pub trusted: Vec<Network>,
    pub policy: Arc<Policy>,
    pub rates: Rates,
    pub verifier: Arc<Verifier>,
    pub robots: tokio::sync::Mutex<Robots>,
    pub has_signals: bool,
    /// The terms forbid collecting them.
    pub minds_contacts: bool,
}

impl Front {
    /// Also gives what the collector needs to know of the site.
    pub fn new(config: SiteConfig, shared: &Arc<Shared>) -> Result<(Arc<Self>, Settings), Error> {
        let SiteConfig {
            hosts,
            is_named,
            upstream,
            patience,
            plan,
            crawlers,
            budgets,
            policy,
            serve,
        } = config;
        let origins: Vec<_> = serve.sites.iter().cloned().map(Arc::new).collect();
        let trusted = serve.trusted_proxies.clone();
        let mut settings = Settings::new(serve, plan.clone(), &crawlers)?;
        settings.verifier = shared.verifier_like(settings.verifier);
        let metrics = shared.metrics.clone();
        let setup = Setup {
            crawlers: settings.policy.clone(),
            policy,
            pkg: &hedgerow_html::built_in,
            delivery: Delivery::ServedWithCollector,
            name: origins[0].origin(),
            observer: Box::new(move |event| metrics.observe(event)),
        };
        let front = Self {
            has_signals: plan.signals,
            minds_contacts: plan.purposes.has("personal-data"),
            site: Arc::new(Site::new(plan, setup).map_err(Error::Usage)?),
            upstream: Upstream::new(&upstream, patience)?,
            rates: Rates::new(&budgets, &settings.policy.catalogue).map_err(Error::Usage)?,
            policy: settings.policy.clone(),
            verifier: settings.verifier.clone(),
            shared: shared.clone(),
            robots: Default::default(),
            hosts,
            origins,
            is_named,
            trusted,
        };
        Ok((front.into(), settings))
    }

    pub fn name(&self) -> &Arc<hedgerow_collector::Site> {
        &self.origins[0]
    }

    /// The one whose notices a request for this host gets.
    pub fn origin_at(&self, host: &str) -> &hedgerow_collector::Site {
        self.origins.iter().find(|site| site.host() == host).unwrap_or(self.name())
    }

    pub fn trusts(&self, peer: SocketAddr) -> bool {
        hedgerow_collector::is_trusted(peer, &self.trusted)
    }
}
