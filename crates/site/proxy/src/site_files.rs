//! Asks the site for the files in which its owner may state terms, since our headers must not
//! overrule those. robots.txt is also remembered, to tell who disobeys.

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use hedgerow_crawlers::robots::Rules;
use hedgerow_exchange::Kind;
use hedgerow_terms::{RESERVATIONS, ROBOTS};
use http::{HeaderValue, Request, Uri, header};
use tokio::time::timeout;

use crate::front::Front;

/// Crawlers read only the first 500 KiB.
const MAX_BYTES: usize = 2 << 20;
const FRESH: Duration = Duration::from_secs(600);
/// For an answer, and between tries while the site is away.
const PATIENCE: Duration = Duration::from_secs(3);
/// As RFC 9309 has a crawler follow.
const MAX_REDIRECTS: usize = 5;

/// What the site gives for a path.
#[derive(Default)]
struct Given {
    /// `None` if it has none.
    file: Option<Bytes>,
    is_redirected: bool,
}

impl Front {
    /// `None` if the site does not say. Only the site is ever asked, wherever a redirect leads.
    async fn ask_for(&self, path: &str) -> Option<Given> {
        let host = self.name().host();
        let mut target = path.to_owned();
        for redirects in 0..=MAX_REDIRECTS {
            let request = Request::get(&target).body(()).ok();
            let Some((mut head, ())) = request.map(Request::into_parts) else { break };
            head.headers.extend([
                (header::HOST, host.parse().ok()?),
                (header::USER_AGENT, HeaderValue::from_static("Hedgerow")),
                (header::ACCEPT_ENCODING, HeaderValue::from_static("identity")),
            ]);
            let peer = (Ipv4Addr::LOCALHOST, 0).into();
            let response = self.forward(head, Body::empty(), peer, None).await.ok()?;
            let location = response.headers().get(header::LOCATION);
            let next = location.and_then(|location| Uri::try_from(location.as_bytes()).ok());
            match (response.status().as_u16(), next.as_ref().and_then(Uri::path_and_query)) {
                (200, _) => {
                    let file = axum::body::to_bytes(response.into_body(), MAX_BYTES).await.ok();
                    return Some(Given { file: Some(file?), is_redirected: redirects > 0 });
                }
                (300..400, Some(next)) if *next != *target => target = next.to_string(),
                (429 | 500.., _) => return None,
                _ => break,
            }
        }
        Some(Given::default())
    }

    /// Has the exchange take a file in. Returns it as visitors get it.
    async fn read_site_file(&self, kind: Kind, path: &str) -> Option<Bytes> {
        let Given { file, is_redirected } = timeout(PATIENCE, self.ask_for(path)).await.ok()??;
        let ours = self.site.site_file(kind, file.as_deref(), None).filter(|_| !is_redirected);
        Some(ours.map(|answer| answer.into_body()).or(file).unwrap_or_default())
    }

    /// Says whether the site answered.
    pub(crate) async fn read_statements(&self) -> bool {
        let reading = async {
            self.read_site_file(Kind::Robots, &format!("/{ROBOTS}")).await?;
            if let Some(path) = self.site.own_licence() {
                self.read_site_file(Kind::Licence, &path).await?;
            }
            self.read_site_file(Kind::Reservations, &format!("/{RESERVATIONS}")).await
        };
        !self.has_signals || reading.await.is_some()
    }

    /// `is_read` says how the last try went.
    pub(crate) async fn keep_reading_statements(&self, mut is_read: bool) {
        let mut wait = PATIENCE;
        loop {
            tokio::time::sleep(if is_read { FRESH } else { wait }).await;
            is_read = self.read_statements().await;
            wait = if is_read { PATIENCE } else { FRESH.min(2 * wait) };
        }
    }

    /// If the site does not answer, the last copy stands.
    pub(crate) async fn refresh_robots(&self) {
        let mut robots = self.robots.lock().await;
        if robots.asked.is_some_and(|asked| asked.elapsed() < FRESH) {
            return;
        }
        if let Some(file) = self.read_site_file(Kind::Robots, &format!("/{ROBOTS}")).await {
            robots.rules = Some(Rules::new(file.into()));
        }
        robots.asked = Some(Instant::now());
    }
}
