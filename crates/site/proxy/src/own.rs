//! The proxy's own collector: its public routes under the prefix, and its dashboard.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use hedgerow_collector::{Collector, Error, Settings, Site};
use hedgerow_exchange::plain_answer;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header, request};
use tower_service::Service;

/// How long the first page may be kept waiting, and the time between later tries.
const OPENING: Duration = Duration::from_secs(3);

struct Opened {
    collector: Arc<Collector>,
    public: Router,
    admin: Router,
}

pub struct Own {
    settings: Settings,
    sites: Vec<Site>,
    opened: OnceLock<Opened>,
}

fn unavailable() -> Response<Body> {
    let line = "the database is unavailable; the proxy's log has the cause";
    plain_answer(StatusCode::SERVICE_UNAVAILABLE, line).map(Body::from)
}

async fn call(router: &Router, request: Request<Body>) -> Response<Body> {
    let Ok(response) = router.clone().call(request).await;
    response
}

impl Own {
    /// Fails only for a setting that no later try would mend.
    pub async fn start(settings: Settings, sites: Vec<Site>) -> Result<Self, Error> {
        let own = Self { settings, sites, opened: OnceLock::new() };
        match tokio::time::timeout(OPENING, own.open()).await.unwrap_or(Err(Error::Timeout)) {
            Err(error @ Error::Refused(_)) => return Err(error),
            Err(error) => tracing::error!(%error, "cannot open the database yet; pages are served"),
            Ok(()) => {}
        }
        Ok(own)
    }

    async fn open(&self) -> Result<(), Error> {
        let collector = Collector::open(self.settings.clone()).await?;
        let (public, admin) = (collector.public_router(), collector.router());
        self.opened.get_or_init(|| Opened { collector, public, admin });
        Ok(())
    }

    /// Opens the database once it is there, and then does the collector's work in the background.
    pub async fn keep_up(&self) {
        loop {
            if let Some(opened) = self.opened.get() {
                return opened.collector.keep_up().await;
            }
            tokio::time::sleep(OPENING).await;
            if matches!(tokio::time::timeout(10 * OPENING, self.open()).await, Ok(Ok(()))) {
                tracing::info!("the database is open");
            }
        }
    }

    pub async fn close(&self) {
        if let Some(opened) = self.opened.get() {
            opened.collector.close().await;
        }
    }

    /// `None` until the database has been opened.
    pub fn collector(&self) -> Option<&Collector> {
        self.opened.get().map(|opened| &*opened.collector)
    }

    /// What the proxy counts is filed under this one.
    pub fn site(&self) -> &Site {
        &self.sites[0]
    }

    /// The one whose notices a request for this host gets.
    pub fn site_at(&self, host: &str) -> &Site {
        let is_at = |site: &&Site| site.origin().rsplit('/').next() == Some(host);
        self.sites.iter().find(is_at).unwrap_or(self.site())
    }

    pub async fn admin(&self, request: Request<Body>) -> Response<Body> {
        match self.opened.get() {
            Some(opened) => call(&opened.admin, request).await,
            None => unavailable(),
        }
    }

    /// The request's path is what follows the prefix.
    pub async fn public(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        let Some(opened) = self.opened.get() else { return unavailable() };
        head.extensions.insert(ConnectInfo(peer));
        self.adopt(&mut head.headers);
        call(&opened.public, Request::from_parts(head, body)).await
    }

    /// A page that this proxy has served is the site's, under whatever name it was reached.
    fn adopt(&self, request: &mut HeaderMap) {
        let text = |name: &str| request.get(name).and_then(|value| value.to_str().ok());
        let origin = text("origin").unwrap_or_default();
        let is_own = text("sec-fetch-site") == Some("same-origin")
            || origin.split_once("://").is_some_and(|(_, host)| Some(host) == text("host"));
        let is_known = self.sites.iter().any(|site| site.origin() == origin);
        if is_own
            && !is_known
            && let Ok(first) = HeaderValue::from_str(self.sites[0].origin())
        {
            request.insert(header::ORIGIN, first);
        }
    }
}
