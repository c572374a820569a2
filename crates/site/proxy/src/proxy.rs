//! Runs the proxy: its sites, its listeners, its work in the background, its reloads and its end.

use std::net::SocketAddr;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use axum::body::Body;
use futures_util::FutureExt;
use futures_util::future::join_all;
use hedgerow_collector::Settings;
use hedgerow_server::{Limits, Listener, accept};
use http::{Request, Response, StatusCode, header};
use hyper::body::Incoming;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::Error;
use crate::config::{Config, SiteConfig, bare_host};
use crate::counting::{Ledger, count};
use crate::failure::answer;
use crate::front::Front;
use crate::shared::Shared;

/// How long a site's first page may wait to learn what the site states by itself.
const FIRST_READING: Duration = Duration::from_secs(1);
const ROUND: Duration = Duration::from_secs(1);
/// For the lookups of one round. What they have not settled by then is unchecked.
const LOOKUPS: Duration = Duration::from_secs(5);
const POISONED: &str = "nothing panics while holding this lock";

#[derive(Default)]
struct Sites {
    /// One that takes any host is first.
    fronts: Vec<Arc<Front>>,
    /// They end when these sites give way to others.
    _readers: JoinSet<()>,
}

pub struct Proxy {
    shared: Arc<Shared>,
    sites: RwLock<Sites>,
    ledger: tokio::sync::Mutex<Ledger>,
    url: String,
    admin_token: Option<String>,
}

fn fronts(
    sites: Vec<SiteConfig>,
    shared: &Arc<Shared>,
) -> Result<(Vec<Arc<Front>>, Settings), Error> {
    let built = sites.into_iter().map(|site| Front::new(site, shared));
    let (fronts, settings): (Vec<_>, Vec<_>) = built.collect::<Result<_, _>>()?;
    let all = settings.into_iter().reduce(|mut all, one| {
        all.add(one);
        all
    });
    Ok((fronts, all.expect("settings that name no site are refused")))
}

impl Proxy {
    /// Finds what is wrong with settings, short of opening their database.
    pub fn check(config: Config) -> Result<(), Error> {
        fronts(config.sites, &Shared::new(|| {})).map(drop)
    }

    /// With no `admin_token`, the dashboard stays closed. `release` has the allocator give the
    /// system what has been freed.
    pub async fn open(
        config: Config,
        listener: &Listener,
        admin_token: Option<String>,
        release: fn(),
    ) -> Result<Arc<Self>, Error> {
        let url = match listener.address() {
            Some(address) if address.ip().is_unspecified() => {
                format!("http://localhost:{}/", address.port())
            }
            _ => format!("{listener}/"),
        };
        let (sites, ledger) = Default::default();
        let proxy = Self { shared: Shared::new(release), sites, ledger, url, admin_token };
        proxy.reload(config).await?;
        Ok(proxy.into())
    }

    /// Takes new settings, or on an error keeps the old. Requests in flight end as they began.
    pub async fn reload(&self, config: Config) -> Result<(), Error> {
        let (fronts, mut settings) = fronts(config.sites, &self.shared)?;
        let before = self.fronts();
        for front in &fronts {
            let same = before.iter().find(|old| old.name() == front.name());
            same.inspect(|old| front.site.inherit(&old.site));
        }
        let readings = fronts.iter().map(|front| timeout(FIRST_READING, front.read_statements()));
        let mut readers = JoinSet::new();
        for (front, reading) in fronts.iter().cloned().zip(join_all(readings).await) {
            readers.spawn(async move { front.keep_reading_statements(reading == Ok(true)).await });
        }
        let metrics = self.shared.metrics.clone();
        settings.more_metrics = Arc::new(move |registry| metrics.register(registry));
        settings.proxy_address = Some(self.url.clone());
        settings.admin_token = self.admin_token.clone();
        self.shared.collector.set_soon(settings).await?;
        self.shared.memory.set_budget(config.memory);
        *self.sites.write().expect(POISONED) = Sites { fronts, _readers: readers };
        Ok(())
    }

    fn fronts(&self) -> Vec<Arc<Front>> {
        self.sites.read().expect(POISONED).fronts.clone()
    }

    fn front_at(&self, host: &str) -> Option<Arc<Front>> {
        let fronts = &self.sites.read().expect(POISONED).fronts;
        let usual = fronts.first().filter(|front| front.hosts.is_empty());
        let named = (fronts.len() > 1 || usual.is_none()).then(|| bare_host(host));
        let named = named.and_then(|host| fronts.iter().find(|front| front.hosts.contains(&host)));
        named.or(usual).cloned()
    }

    async fn answer(&self, request: Request<Incoming>, peer: SocketAddr) -> Response<Body> {
        let (head, body) = request.map(Body::new).into_parts();
        let mut hosts = head.headers.get_all(header::HOST).iter().map(|host| host.to_str());
        let host = hosts.next().unwrap_or(Ok("")).ok().filter(|host| !host.contains([',', ' ']));
        // The site might go by another one than this does.
        let Some(host) = host.filter(|_| hosts.next().is_none()) else {
            return answer(StatusCode::BAD_REQUEST, "A request must name one host.");
        };
        match self.front_at(host) {
            Some(front) => front.admit(head, body, peer).await,
            None if head.uri.path() == "/.hedgerow/healthz" => answer(StatusCode::OK, "ok"),
            None => answer(StatusCode::MISDIRECTED_REQUEST, "No site here has this host."),
        }
    }

    async fn count(&self, patience: Duration) {
        let (ledger, deadline) = (&mut *self.ledger.lock().await, Instant::now() + patience);
        count(&self.shared, &self.fronts(), ledger, deadline).await;
    }

    /// Serves until `stop` is done. The dashboard gets a listener of its own, and so an origin on
    /// which none of the site's scripts run.
    pub async fn serve(
        self: Arc<Self>,
        listener: Listener,
        admin: Option<Listener>,
        stop: impl Future<Output = ()>,
    ) {
        let (proxy, stop) = (self.clone(), stop.shared());
        let upkeep = tokio::spawn(async move {
            let counting = async {
                loop {
                    sleep(ROUND).await;
                    proxy.shared.metrics.memory.set(proxy.shared.memory.used() as i64);
                    proxy.count(LOOKUPS).await;
                }
            };
            tokio::join!(proxy.shared.collector.keep_up(), counting);
        });
        let dashboard = async {
            let (Some(listener), shared) = (admin, self.shared.clone()) else { return };
            hedgerow_server::serve(listener, move || shared.collector.router(), stop.clone()).await;
        };
        let limits = Limits {
            // Each may have one to the site as well.
            connections: 8192,
            head_bytes: 64 * 1024,
            // nginx keeps an idle connection for 60 seconds.
            patience: Duration::from_secs(75),
            grace: Duration::from_secs(30),
            memory: self.shared.memory.clone(),
        };
        let proxy = self.clone();
        let answer = move |request, peer| {
            let proxy = proxy.clone();
            async move { Ok(proxy.answer(request, peer).await) }
        };
        tokio::join!(accept(listener, limits, answer, stop.clone()), dashboard);
        // This lets the round that is under way end, and saves the rest.
        timeout(2 * LOOKUPS, self.count(ROUND)).await.ok();
        upkeep.abort();
        self.shared.collector.close().await;
    }
}
