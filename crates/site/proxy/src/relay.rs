//! The way of one request through the proxy.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use hedgerow_collector::{Network, Settings};
use hedgerow_config::Read;
use hedgerow_exchange::{Exchange, Policy, ROOT, Reply, Route, Setup, Site, plain_answer};
use hedgerow_html::{Delivery, Scripts};
use hedgerow_lookups::Verifier;
use http::{Method, Response, StatusCode, Version, header, request};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use crate::census::Census;
use crate::lessons::Lessons;
use crate::metrics::Metrics;
use crate::options::Config;
use crate::own::Own;
use crate::upstream::{Failure, Upstream};
use crate::{Error, hops, page, robots};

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
}

fn answer(status: StatusCode, line: &str) -> Response<Body> {
    plain_answer(status, line).map(Body::from)
}

impl Proxy {
    /// With no `admin_token`, the dashboard stays closed.
    pub async fn open(
        mut config: Config,
        read: Read<'_>,
        admin_token: Option<String>,
    ) -> Result<Arc<Self>, Error> {
        let (section, mut serve) =
            (std::mem::take(&mut config.proxy), std::mem::take(&mut config.serve));
        let usage = "name the running site: hedgerow proxy --upstream http://127.0.0.1:3000";
        let origin = section.upstream.ok_or_else(|| Error::Usage(usage.into()))?;
        let patience =
            Duration::from_secs(section.timeout.map_or(60, |seconds| seconds.get().into()));
        if serve.sites.is_empty() {
            serve.sites.push(origin.clone());
        }
        let (sites, trusted) = (serve.sites.clone(), serve.trusted_proxies.clone());
        let (snapshot, metrics) = (config.snapshot(read)?, Metrics::default());
        let (observed, registered) = (metrics.clone(), metrics.clone());
        let setup = Setup {
            policy: Policy {
                skip: section.skip,
                strict: section.strict,
                fallback: section.fallback,
            },
            snapshot: snapshot.clone(),
            scripts: Scripts::BUILT_IN,
            delivery: Delivery::ServedWithCollector,
            name: sites[0].origin(),
            observer: Box::new(move |event| observed.observe(event)),
        };
        let site = Arc::new(Site::new(&config, setup).map_err(Error::Usage)?);
        let upstream = Upstream::new(origin.origin(), patience)?;

        let mut settings = Settings::new(serve, snapshot, &config.crawlers)?;
        settings.is_in_proxy = true;
        settings.page = config.for_page();
        // Each page's own tag says this, because some may be known to hydrate.
        settings.page.remove("static");
        settings.admin_token = admin_token;
        settings.public_root = Some(ROOT.into());
        settings.more_metrics = Arc::new(move |registry| registered.register(registry));
        let (policy, verifier) = (settings.policy.clone(), settings.verifier.clone());
        for name in policy.strangers() {
            tracing::warn!("{name:?} is no known crawler or kind, so check its spelling");
        }
        if policy.refuses_forgers() && config.crawlers.lookups == Some(false) {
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
        }))
    }

    pub(crate) async fn relay(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        if head.method == Method::CONNECT || !head.uri.path().starts_with('/') {
            return answer(StatusCode::BAD_REQUEST, "This is no forward proxy.");
        }
        if hops::is_loop(&head.headers) {
            self.site
                .say_once("requests come back here: --upstream must be the site itself".into());
            return answer(StatusCode::LOOP_DETECTED, "The site leads back to this proxy.");
        }
        let is_robots = head.uri.path() == robots::PATH && self.policy.has_say();
        let forwarded = if is_robots && matches!(head.method, Method::GET | Method::HEAD) {
            self.answer_robots(head, peer).await
        } else {
            let exchange = match self.site.route(&mut head) {
                Route::Answer(answer) => return answer.map(Body::from),
                Route::Own => return self.answer_own(head, body, peer).await,
                Route::Pass => None,
                Route::Forward(exchange) => Some(exchange),
            };
            self.forward(head, body, peer, exchange).await
        };
        forwarded.unwrap_or_else(|failure| {
            self.metrics.upstream_errors.inc();
            let (status, cause) = match failure {
                Failure::Silent => {
                    (StatusCode::GATEWAY_TIMEOUT, "it was silent for too long".into())
                }
                Failure::Broken(cause) => (StatusCode::BAD_GATEWAY, cause),
            };
            self.site.say_once(format!("the upstream did not answer: {cause}"));
            answer(status, "The site did not answer.")
        })
    }

    pub(crate) fn trusts(&self, peer: SocketAddr) -> bool {
        self.trusted.iter().any(|network| network.contains(peer.ip()))
    }

    async fn answer_own(
        &self,
        head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        match &head.uri.path()[ROOT.len()..] {
            "healthz" => answer(StatusCode::OK, "ok"),
            "hedgerow.js"
                if self.own.collector().is_none()
                    && let Some(script) = self.site.script(&head) =>
            {
                script.map(Body::from)
            }
            _ => self.own.public(head, body, peer).await,
        }
    }

    pub(crate) async fn forward(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
        exchange: Option<Exchange>,
    ) -> Result<Response<Body>, Failure> {
        let upgrade =
            head.extensions.remove::<OnUpgrade>().filter(|_| hops::is_websocket(&head.headers));
        hops::strip(&mut head.headers, upgrade.is_some());
        if !self.trusts(peer) && hops::distrust(&mut head.headers) && peer.ip().is_loopback() {
            let flag = format!("--trusted-proxy {}", peer.ip());
            self.site.say_once(format!(
                "forwarded headers were dropped. Behind nginx or Caddy, add {flag}"
            ));
        }
        hops::introduce(&mut head.headers, peer.ip(), head.version);

        let may_be_page = exchange.is_some() && head.method == Method::GET;
        let whole = (may_be_page && head.headers.contains_key(header::RANGE)).then(|| head.clone());
        let (mut reply, mut body) = self.upstream.send(head, body).await?.into_parts();
        if let Some(mut head) = whole.filter(|_| Exchange::is_partial_page(&reply)) {
            head.headers.remove(header::RANGE);
            head.headers.remove(header::CONTENT_LENGTH);
            (reply, body) = self.upstream.send(head, Body::empty()).await?.into_parts();
        }
        let switches = reply.status == StatusCode::SWITCHING_PROTOCOLS;
        hops::strip(&mut reply.headers, switches);
        reply.version = Version::HTTP_11;
        if switches {
            let ends = upgrade.zip(reply.extensions.remove::<OnUpgrade>());
            let (client, site) =
                ends.ok_or(Failure::Broken("it switched protocols unasked".into()))?;
            tokio::spawn(tunnel(client, site));
        }
        let Some(exchange) = exchange else {
            return Ok(Response::from_parts(reply, Body::new(body)));
        };
        match exchange.respond(reply) {
            Reply::Pass(reply) => Ok(Response::from_parts(reply, Body::new(body))),
            Reply::Answer(answer) => Ok(answer.map(Body::from)),
            Reply::Page(transit) => page::carry(transit, body, self.upstream.patience).await,
        }
    }
}

async fn tunnel(client: OnUpgrade, site: OnUpgrade) {
    if let Ok((client, site)) = tokio::try_join!(client, site) {
        tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(site))
            .await
            .ok();
    }
}
