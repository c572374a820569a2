//! The first look at a request: its draw, who it comes from, and whether they are let in.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use hedgerow_collector::{Served, Site, client_address};
use hedgerow_crawlers::{Crawler, Fate, Standing};
use hedgerow_exchange::{Shown, Visit, listed};
use hedgerow_html::Draw;
use hedgerow_lookups::Signed;
use http::header::{self, HeaderName};
use http::{Response, request};

use crate::budget::seems_page;
use crate::census::Sighting;
use crate::front::Front;

/// How long a crawler that has a budget may wait to be told from its forgers.
const LOOKUP: Duration = Duration::from_secs(2);

/// Where a request is from.
#[derive(Clone, Copy)]
struct Sender<'a> {
    peer: SocketAddr,
    address: IpAddr,
    crawler: Option<(&'a Arc<Crawler>, Standing)>,
}

impl Front {
    pub async fn admit(
        &self,
        head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        let address = client_address(peer, &head.headers, &self.trusted);
        // Nothing is noted of a person who keeps to the budget.
        let Some(crawler) = self.site.identify(&head) else {
            let sender = Sender { peer, address, crawler: None };
            return self.within_budget(head, body, sender).await.unwrap_or_else(|wait| {
                self.shared.census.note(Sighting::over_budget(self.name().clone()), "");
                self.slow_down(wait)
            });
        };
        let standing = self.standing(crawler, &head, peer, address).await;
        let (site, is_page) = (self.name().clone(), seems_page(&head, self.name().origin()));
        let sighting = Sighting {
            site,
            crawler: crawler.clone(),
            address: Some(address),
            standing,
            is_page,
            fate: Fate::Served,
        };
        let mut note = self.shared.census.begin(sighting, head.uri.clone());
        if self.policy.refuses(crawler, standing, head.uri.path()) {
            note.set(Fate::Refused);
            self.shared.metrics.refused.inc();
            return self.site.refusal().map(Body::from);
        }
        let sender = Sender { peer, address, crawler: Some((crawler, standing)) };
        self.within_budget(head, body, sender).await.unwrap_or_else(|wait| {
            note.set(Fate::Slowed);
            self.slow_down(wait)
        })
    }

    /// Where it changes no answer, the census checks it later, once for many requests.
    async fn standing(
        &self,
        crawler: &Arc<Crawler>,
        head: &request::Parts,
        peer: SocketAddr,
        address: IpAddr,
    ) -> Standing {
        let signed = self.by_signature(crawler, head, peer);
        let has_budget = || self.rates.for_crawler(crawler, head.uri.path()).is_some();
        let standing = match signed {
            Standing::Unchecked if has_budget() => {
                let settled = self.verifier.settled(crawler, address);
                tokio::time::timeout(LOOKUP, settled).await.unwrap_or_default()
            }
            Standing::Unchecked if self.policy.refuses_forgers() => {
                self.verifier.by_address(crawler, address)
            }
            _ => return signed,
        };
        if standing == Standing::Forged && self.is_misplaced(head, peer) {
            self.site.say_once(
                "a forger came with X-Forwarded-For. If a CDN stands in front, name it with \
                 --trusted-proxy, or real crawlers are taken for forgers too"
                    .into(),
            );
        }
        standing
    }

    /// The error is how long the sender must wait.
    async fn within_budget(
        &self,
        head: request::Parts,
        body: Body,
        sender: Sender<'_>,
    ) -> Result<Response<Body>, Duration> {
        let crawler = sender.crawler.map(|(crawler, standing)| (&**crawler, standing));
        let mut bill = self.bill(&head, sender.address, crawler);
        if let Some(bill) = &mut bill {
            bill.open().inspect_err(|_| {
                if self.is_misplaced(&head, sender.peer) {
                    self.site.say_once(
                        "a request with X-Forwarded-For was slowed. If a server or a CDN stands in \
                         front, name it with --trusted-proxy, or all visitors share one budget"
                            .into(),
                    );
                }
            })?;
        }
        let (response, lesson) = self.serve(head, body, sender).await;
        bill.map_or(Ok(()), |bill| bill.settle(&response))?;
        lesson.into_iter().for_each(|lesson| self.shared.lessons.note(lesson));
        Ok(response)
    }

    fn slow_down(&self, wait: Duration) -> Response<Body> {
        self.shared.metrics.slowed.inc();
        self.site.slow_down(wait.as_secs_f64().ceil() as u64).map(Body::from)
    }

    /// Also gives what the learner can take from it.
    async fn serve(
        &self,
        head: request::Parts,
        body: Body,
        sender: Sender<'_>,
    ) -> (Response<Body>, Option<Served>) {
        let Sender { peer, address, crawler } = sender;
        // It owes nothing to who asks.
        let (site, mut visit) = self.draw(&head, address);
        let pupil = crawler
            .filter(|(crawler, _)| crawler.teaches() && self.shared.lessons.has_room_for(address));
        let Some((draw, (crawler, standing))) = visit.draw.as_ref().zip(pupil) else {
            return (self.relay(head, body, peer, visit).await, None);
        };
        let (snapshot, path) = (draw.snapshot.id().as_str().into(), head.uri.path().into());
        let agent = head.headers.get(header::USER_AGENT).map(|agent| agent.as_bytes().into());
        visit.is_watched = self.minds_contacts;
        let mut response = self.relay(head, body, peer, visit).await;
        let lesson =
            response.extensions_mut().remove().map(|Shown { notice, lists_contacts }| Served {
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
        (response, lesson)
    }

    /// Until the database opens there is no learner, and pages get the notices of the settings.
    fn draw(&self, head: &request::Parts, address: IpAddr) -> (&Site, Visit) {
        let host = listed(&head.headers, header::HOST).next().unwrap_or_default();
        let site = self.origin_at(host);
        let offer = self.shared.collector.collector().and_then(|it| it.offer(site, address));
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

    /// Behind a CDN that is not trusted, every visitor seems to have the CDN's address.
    fn is_misplaced(&self, head: &request::Parts, peer: SocketAddr) -> bool {
        head.headers.contains_key("x-forwarded-for") && !self.trusts(peer)
    }
}
