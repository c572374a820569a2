//! The first look at a request: its draw, who it comes from, and whether they are let in.

use std::net::{IpAddr, SocketAddr};

use axum::body::Body;
use hedgerow_collector::{Served, Site, client_address};
use hedgerow_crawlers::{Crawler, Standing};
use hedgerow_exchange::{Shown, Visit, listed};
use hedgerow_html::Draw;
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
        let address = client_address(peer, &head.headers, &self.trusted);
        // Before anything is known of who asks.
        let (site, mut visit) = self.draw(&head, address);
        // Nothing is noted of a person.
        let Some(crawler) = self.site.identify(&head) else {
            return self.relay(head, body, peer, visit).await;
        };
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
            return self.site.refusal().map(Body::from);
        }
        let is_lesson = crawler.teaches() && self.lessons.has_room_for(address);
        let Some(draw) = visit.draw.as_ref().filter(|_| is_lesson) else {
            return self.relay(head, body, peer, visit).await;
        };
        let (snapshot, path) = (draw.snapshot.id().as_str().into(), head.uri.path().into());
        let agent = head.headers.get(header::USER_AGENT).map(|agent| agent.as_bytes().into());
        visit.is_watched = self.minds_contacts;
        let mut response = self.relay(head, body, peer, visit).await;
        if let Some(Shown { notice, lists_contacts }) = response.extensions_mut().remove() {
            self.lessons.note(Served {
                site: site.clone(),
                crawler: crawler.clone(),
                standing,
                address,
                agent: agent.unwrap_or_default(),
                path,
                snapshot,
                notice,
                lists_contacts,
                time: jiff::Timestamp::now().as_millisecond(),
            });
        }
        response
    }

    /// Until the database opens there is no learner, and pages get the notices of the settings.
    fn draw(&self, head: &request::Parts, address: IpAddr) -> (&Site, Visit) {
        let host = listed(&head.headers, header::HOST).next().unwrap_or_default();
        let site = self.own.site_at(host);
        let offer = self.own.collector().map(|collector| collector.offer(site, address));
        let origin = if self.is_named { site.origin().into() } else { ["http://", host].concat() };
        let draw = offer.map(|(snapshot, lot)| Draw { snapshot, lot });
        (site, Visit { origin, draw, is_watched: false })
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
