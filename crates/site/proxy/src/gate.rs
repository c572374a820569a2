//! The first look at a request: who it comes from, and whether they are let in.

use std::net::SocketAddr;

use axum::body::Body;
use hedgerow_collector::{Served, client_address};
use hedgerow_crawlers::{Crawler, Standing};
use hedgerow_exchange::{Shown, identify, listed, refusal};
use hedgerow_lookups::Signed;
use http::header::{self, HeaderName};
use http::{Request, Response, request};
use hyper::body::Incoming;

use crate::census::Sighting;
use crate::proxy::Proxy;

impl Proxy {
    pub(crate) async fn admit(
        &self,
        request: Request<Incoming>,
        peer: SocketAddr,
    ) -> Response<Body> {
        let (head, body) = request.map(Body::new).into_parts();
        // Nothing is noted of a person.
        let Some(crawler) = identify(&self.policy.catalogue, &head) else {
            return self.relay(head, body, peer).await;
        };
        let address = client_address(peer, &head.headers, &self.trusted);
        let mut standing = self.by_signature(crawler, &head, peer);
        // Otherwise the census checks it later, once for many requests.
        if standing == Standing::Unchecked && self.policy.refuses_forgers() {
            standing = self.verifier.by_address(crawler, address);
            self.warn_if_misplaced(standing, &head, peer);
        }
        let refused = self.policy.refuses(crawler, standing, head.uri.path());
        let target = head.uri.path_and_query().map_or("", |target| target.as_str());
        let sighting =
            Sighting { crawler: crawler.clone(), address: Some(address), standing, refused };
        self.census.note(sighting, target);
        if refused {
            self.metrics.refused.inc();
            return refusal().map(Body::from);
        }
        let asked = crawler
            .teaches()
            .then(|| (head.uri.clone(), head.headers.get(header::USER_AGENT).cloned()));
        let response = self.relay(head, body, peer).await;
        if let Some(((uri, agent), Shown(notice))) = asked.zip(response.extensions().get()) {
            self.lessons.note(address, || Served {
                crawler: crawler.clone(),
                standing,
                address,
                agent: agent.map(|agent| agent.as_bytes().into()).unwrap_or_default(),
                path: uri.path().into(),
                notice: notice.clone(),
                time: jiff::Timestamp::now().as_millisecond(),
            });
        }
        response
    }

    fn by_signature(&self, crawler: &Crawler, head: &request::Parts, peer: SocketAddr) -> Standing {
        if crawler.signer.is_none() {
            return Standing::Unchecked;
        }
        let forwarded = |name| {
            listed(&head.headers, HeaderName::from_static(name))
                .next()
                .filter(|_| self.trusts(peer))
        };
        let host = || listed(&head.headers, header::HOST).next();
        let request = Signed {
            head,
            scheme: forwarded("x-forwarded-proto").unwrap_or("http"),
            authority: forwarded("x-forwarded-host").or_else(host).unwrap_or_default(),
            now: jiff::Timestamp::now().as_second(),
        };
        self.verifier.by_signature(crawler, &request)
    }

    /// Behind a CDN that is not trusted, every real crawler seems to come from the wrong address.
    fn warn_if_misplaced(&self, standing: Standing, head: &request::Parts, peer: SocketAddr) {
        if standing == Standing::Forged
            && head.headers.contains_key("x-forwarded-for")
            && !self.trusts(peer)
        {
            let line = "a refused forger came with X-Forwarded-For. If a CDN stands in front, \
                        name it with --trusted-proxy, or real crawlers are refused too";
            self.site.say_once(line.into());
        }
    }
}
