//! What every request shares, and how it is set up. Each stage adds its methods in its own module.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hedgerow_collector::{Network, Settings};
use hedgerow_exchange::{Policy, Setup, Site};
use hedgerow_html::Delivery;
use hedgerow_lookups::Verifier;

use crate::Error;
use crate::census::Census;
use crate::lessons::Lessons;
use crate::metrics::Metrics;
use crate::options::Config;
use crate::own::Own;
use crate::upstream::Upstream;

pub struct Proxy {
    pub(crate) site: Arc<Site>,
    pub(crate) upstream: Upstream,
    pub(crate) trusted: Vec<Network>,
    pub(crate) metrics: Metrics,
    pub(crate) policy: Arc<hedgerow_crawlers::Policy>,
    pub(crate) verifier: Arc<Verifier>,
    pub(crate) census: Census,
    pub(crate) lessons: Lessons,
    pub(crate) own: Own,
    /// The owner has given the site's public origin.
    pub(crate) is_named: bool,
    pub(crate) has_signals: bool,
    /// The terms forbid collecting them.
    pub(crate) minds_contacts: bool,
}

impl Proxy {
    /// `address` is where it will listen. With no `admin_token`, the dashboard stays closed.
    pub async fn open(
        config: Config,
        address: SocketAddr,
        admin_token: Option<String>,
    ) -> Result<Arc<Self>, Error> {
        let Config { plan, crawlers, mut serve, proxy: section } = config;
        let usage = "name the running site: hedgerow proxy --upstream http://127.0.0.1:3000";
        let origin = section.upstream.ok_or_else(|| Error::Usage(usage.into()))?;
        let patience =
            Duration::from_secs(section.timeout.map_or(60, |seconds| seconds.get().into()));
        let is_named = !serve.sites.is_empty();
        if !is_named {
            serve.sites.push(origin.clone());
        }
        let (sites, trusted) = (serve.sites.clone(), serve.trusted_proxies.clone());
        let metrics = Metrics::default();
        let (observed, registered) = (metrics.clone(), metrics.clone());
        let mut settings = Settings::new(serve, plan.clone(), &crawlers)?;
        settings.proxy_address = Some(address);
        settings.admin_token = admin_token;
        settings.more_metrics = Arc::new(move |registry| registered.register(registry));
        let (policy, verifier) = (settings.policy.clone(), settings.verifier.clone());
        let (has_signals, minds_contacts) = (plan.signals, plan.purposes.has("personal-data"));
        let setup = Setup {
            crawlers: policy.clone(),
            policy: Policy {
                skip: section.skip,
                strict: section.strict,
                fallback: section.fallback,
                prefix: section.prefix,
            },
            pkg: &hedgerow_html::built_in,
            delivery: Delivery::ServedWithCollector,
            name: sites[0].origin(),
            observer: Box::new(move |event| observed.observe(event)),
        };
        let site = Arc::new(Site::new(plan, setup).map_err(Error::Usage)?);
        let upstream = Upstream::new(origin.origin(), patience)?;
        if policy.refuses_forgers() && crawlers.lookups == Some(false) {
            return Err(Error::Usage("forgers cannot be refused with lookups off".into()));
        }
        let own = Own::start(settings, sites).await?;
        let (census, lessons) = Default::default();
        Ok(Arc::new(Self {
            site,
            upstream,
            trusted,
            metrics,
            policy,
            verifier,
            census,
            lessons,
            own,
            is_named,
            has_signals,
            minds_contacts,
        }))
    }

    pub(crate) fn trusts(&self, peer: SocketAddr) -> bool {
        self.trusted.iter().any(|network| network.contains(peer.ip()))
    }
}
