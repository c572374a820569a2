//! The site's robots.txt: served with the policy's lines, and remembered to tell who disobeys.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use axum::body::Body;
use hedgerow_crawlers::robots::{self, Rules};
use http::{HeaderValue, Method, Request, Response, StatusCode, Uri, header, request};

use crate::census::Ledger;
use crate::proxy::Proxy;
use crate::upstream::Failure;

pub const PATH: &str = "/robots.txt";
/// Crawlers read only the first 500 KiB.
const MAX_BYTES: usize = 2 << 20;
const FRESH: Duration = Duration::from_secs(600);
const PATIENCE: Duration = Duration::from_secs(3);
/// These would get part of the file, or none, or bytes that cannot be added to.
const NARROWING: [&str; 5] =
    ["accept-encoding", "if-modified-since", "if-none-match", "range", "content-length"];

/// What the site gives for its robots.txt.
enum Given {
    /// `None` if it has none.
    File(Option<Vec<u8>>),
    /// A redirect or a failure, which has a meaning of its own to a crawler.
    Other(Response<Body>),
}

impl Proxy {
    async fn ask_for_robots(
        &self,
        mut head: request::Parts,
        peer: SocketAddr,
    ) -> Result<Given, Failure> {
        head.method = Method::GET;
        NARROWING.iter().for_each(|name| drop(head.headers.remove(*name)));
        head.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let response = self.forward(head, Body::empty(), peer, None).await?;
        let (status, headers) = (response.status(), response.headers());
        if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS {
            return Ok(Given::File(None));
        }
        let is_coded = headers.get(header::CONTENT_ENCODING).is_some_and(|name| name != "identity");
        if status != StatusCode::OK || is_coded {
            return Ok(Given::Other(response));
        }
        let reading = axum::body::to_bytes(response.into_body(), MAX_BYTES);
        let read = tokio::time::timeout(self.upstream.patience, reading).await;
        let bytes = read.map_err(|_| Failure::Silent)?.map_err(|error| Failure::of(&error))?;
        // An app may answer every path with its one page.
        Ok(Given::File((!bytes.trim_ascii_start().starts_with(b"<")).then(|| bytes.into())))
    }

    /// With the policy's lines in place of any that a build wrote.
    fn merged(&self, file: Option<Vec<u8>>) -> Vec<u8> {
        if !self.policy.has_say() {
            return file.unwrap_or_default();
        }
        let own = file.as_deref().and_then(robots::restore);
        let merged = robots::merge(own.as_deref(), &self.policy);
        for name in merged.contradicted {
            self.site.say_once(format!("{name} is refused, but the site's robots.txt lets it in"));
        }
        merged.bytes
    }

    pub(crate) async fn answer_robots(
        &self,
        head: request::Parts,
        peer: SocketAddr,
    ) -> Result<Response<Body>, Failure> {
        let file = match self.ask_for_robots(head, peer).await? {
            Given::File(file) => file,
            Given::Other(response) => {
                let status = response.status();
                self.site.say_once(format!("{PATH} went out unchanged: {status}, or compressed"));
                return Ok(response);
            }
        };
        let mut response = Response::new(self.merged(file).into());
        response.headers_mut().extend([
            (header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
            (header::CACHE_CONTROL, HeaderValue::from_static("public, max-age=600")),
        ]);
        Ok(response)
    }

    /// If the site does not answer, the last copy stands.
    pub(crate) async fn refresh_robots(&self, ledger: &mut Ledger) {
        if ledger.asked.is_some_and(|asked| asked.elapsed() < FRESH) {
            return;
        }
        let (mut head, ()) = Request::new(()).into_parts();
        head.uri = Uri::from_static(PATH);
        head.headers.insert(header::USER_AGENT, HeaderValue::from_static("Hedgerow"));
        let host = self.own.site().origin().split_once("://").map(|(_, host)| host.parse());
        head.headers.extend(host.and_then(Result::ok).map(|host| (header::HOST, host)));
        let asking = self.ask_for_robots(head, (Ipv4Addr::LOCALHOST, 0).into());
        if let Ok(Ok(Given::File(file))) = tokio::time::timeout(PATIENCE, asking).await {
            ledger.robots = Some(Rules::new(self.merged(file)));
        }
        ledger.asked = Some(Instant::now());
    }
}
