//! What pages ask for and send.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use hedgerow_core::beacon::Beacon;
use hedgerow_core::refusal::Refusal;
use hedgerow_core::snapshot::CONTROL;

use super::error::HttpError;
use super::extract::{Client, Scope, Shared};
use crate::caller::{Caller, Witness};
use crate::catalogue::{Published, Resource};
use crate::collector::Collector;
use crate::intake::{Failure, Received};
use crate::site::Site;
use crate::source::Source;
use crate::store::in_time;
use crate::time::DAY;

const MAX_BEACON_BYTES: usize = 4096;
const BODY_PATIENCE: Duration = Duration::from_secs(10);
/// An old snapshot still counts correctly, so a cache may keep one for long rather than fail.
const CACHING: &str = "public, max-age=300, stale-while-revalidate=86400, stale-if-error=604800";
const ANY_ORIGIN: (HeaderName, &str) = (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");

fn listed(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim)
}

fn serve(resource: &Resource, kind: &str, request: &HeaderMap) -> Response {
    let headers = [
        ANY_ORIGIN,
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, CACHING),
        (header::ETAG, &resource.etag),
        (header::VARY, "Accept-Encoding"),
        (HeaderName::from_static("cross-origin-resource-policy"), "cross-origin"),
    ];
    let takes_gzip = |coding: &str| {
        let (name, quality) = coding.split_once(';').unwrap_or((coding, "q=1"));
        name.trim().eq_ignore_ascii_case("gzip") && quality.contains(|c| matches!(c, '1'..='9'))
    };
    if listed(request, header::IF_NONE_MATCH)
        .any(|tag| tag.trim_start_matches("W/") == &resource.etag[2..])
    {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if listed(request, header::ACCEPT_ENCODING).any(takes_gzip) {
        (headers, [(header::CONTENT_ENCODING, "gzip")], resource.gzipped.clone()).into_response()
    } else {
        (headers, resource.plain.clone()).into_response()
    }
}

/// Among several sites, a URL that names none means the site of the page that asks.
fn for_site(
    collector: &Collector,
    scope: &Scope,
    request: &HeaderMap,
    answer: impl Fn(&Published) -> Response,
) -> Response {
    if scope.named || collector.settings.sites.len() == 1 {
        return answer(&collector.published(&scope.site));
    }
    let asker = [header::ORIGIN, header::REFERER].into_iter().find_map(|name| {
        let url = url::Url::parse(request.get(name)?.to_str().ok()?).ok()?;
        collector.settings.site(Some(&url.origin().ascii_serialization()))
    });
    let mut response = answer(&collector.published(asker.unwrap_or(&scope.site)));
    // Many a CDN takes no notice of `Vary`.
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, max-age=300"));
    headers.append(header::VARY, HeaderValue::from_static("Origin, Referer"));
    response
}

pub async fn bundle(State(collector): Shared, scope: Scope, headers: HeaderMap) -> Response {
    let kind = "text/javascript; charset=utf-8";
    for_site(&collector, &scope, &headers, |published| serve(&published.bundle, kind, &headers))
}

pub async fn module(State(collector): Shared, scope: Scope, headers: HeaderMap) -> Response {
    let kind = "text/javascript; charset=utf-8";
    for_site(&collector, &scope, &headers, |published| serve(&published.module, kind, &headers))
}

pub async fn snapshot(State(collector): Shared, scope: Scope, headers: HeaderMap) -> Response {
    let kind = "application/json";
    for_site(&collector, &scope, &headers, |published| serve(&published.json, kind, &headers))
}

pub async fn ready(State(collector): Shared) -> Result<&'static str, HttpError> {
    if collector.metrics.database_up.get() == 1 {
        Ok("ok\n")
    } else {
        Err(HttpError::unavailable())
    }
}

/// Our beacons need none, but a page's own wrapper around `fetch` may add a header.
pub async fn preflight() -> impl IntoResponse {
    (StatusCode::NO_CONTENT, [ANY_ORIGIN, (header::ACCESS_CONTROL_ALLOW_HEADERS, "*")])
}

pub async fn beacon(
    State(collector): Shared,
    client: Client,
    request: axum::extract::Request,
) -> Response {
    let (parts, body) = request.into_parts();
    let result = take(&collector, client, &parts.headers, body).await;
    collector.metrics.count_beacon(match result.as_ref().map_err(HttpError::status) {
        Ok(()) => "stored",
        Err(StatusCode::TOO_MANY_REQUESTS) => "limited",
        Err(StatusCode::SERVICE_UNAVAILABLE) => "unavailable",
        Err(_) => "refused",
    });
    // The page must be able to read the status, to know whether to try again.
    ([ANY_ORIGIN], result.map(|()| StatusCode::NO_CONTENT)).into_response()
}

pub async fn refusal(
    State(collector): Shared,
    client: Client,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let source = client.source();
    let count = async {
        let (site, body) = receive(&collector, source, &headers, body).await?;
        // Each is a commit of its own, unlike a beacon.
        if !collector.admit(source, "refusal", collector.settings.rate.min(3)) {
            return Err(HttpError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too many refusals from this address",
            ));
        }
        let refusal = Refusal::from_json(&body).map_err(|error| HttpError::bad_request(error.0))?;
        let name = format!("{}: {}", refusal.tool, refusal.rule);
        in_time(collector.store.count_refusal(site, collector.now() / DAY, &name)).await?;
        Ok(StatusCode::NO_CONTENT)
    };
    ([ANY_ORIGIN], count.await).into_response()
}

/// The site that a page's request came from, and its body.
async fn receive<'a>(
    collector: &'a Collector,
    source: Source,
    headers: &HeaderMap,
    body: Body,
) -> Result<(&'a Site, Bytes), HttpError> {
    let settings = &collector.settings;
    // The body is read first. Answering with some of it unread would close the connection.
    let body =
        tokio::time::timeout(BODY_PATIENCE, axum::body::to_bytes(body, MAX_BEACON_BYTES)).await;
    let body = body
        .map_err(|_| HttpError::new(StatusCode::REQUEST_TIMEOUT, "the beacon came too slowly"))?;
    let body = body.map_err(|_| {
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, "a beacon is at most 4096 bytes")
    })?;
    if !collector.admit(source, "beacon", settings.rate) {
        return Err(HttpError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too many beacons from this address",
        ));
    }
    let origin = headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok()).unwrap_or("");
    let site = settings.site(Some(origin));
    let site = site.ok_or_else(|| {
        HttpError::new(StatusCode::FORBIDDEN, format!("the origin {origin:?} is not a --site"))
    })?;
    Ok((site, body))
}

async fn take(
    collector: &Collector,
    client: Client,
    headers: &HeaderMap,
    body: Body,
) -> Result<(), HttpError> {
    let source = client.source();
    let (site, body) = receive(collector, source, headers, body).await?;
    let beacon = Beacon::from_json(&body).map_err(|error| HttpError::bad_request(error.0))?;
    let (snapshot, notice) = (beacon.snapshot.as_str(), beacon.notice.as_str());
    let shown = in_time(collector.snapshot(snapshot)).await?;
    let shown = shown.ok_or_else(|| {
        HttpError::bad_request(format!(
            "the snapshot {snapshot} is unknown here; give it to serve with --snapshot"
        ))
    })?;
    if !(shown.notice(notice).is_some_and(|offered| offered.weight() > 0.0)
        || notice == CONTROL && shown.control() > 0.0)
    {
        return Err(HttpError::bad_request(format!(
            "the snapshot {snapshot} does not offer the notice {notice}"
        )));
    }

    let header = |name| headers.get(name).map(HeaderValue::as_bytes);
    let (agent, settings) = (header("user-agent").unwrap_or_default(), collector.settings.of(site));
    let is_in_proxy = collector.settings.proxy_address.is_some();
    let language = shown.notice(notice).map_or("", |notice| notice.lang());
    let drawn = shown.draw(source.lot(site, collector.now()), language);
    let is_undrawn = is_in_proxy && drawn.map_or(CONTROL, |drawn| drawn.id().as_str()) != notice;
    let crawler = settings.policy.catalogue.identify_signed(agent, header("signature-agent"));
    // The signs tell more than "HeadlessChrome" does.
    let crawler = crawler.filter(|crawler| is_in_proxy || !crawler.weak);
    let caller = crawler.map_or_else(Caller::default, |crawler| {
        let witness = if is_in_proxy { Witness::Both } else { Witness::Page };
        Caller::new(crawler, settings.verifier.by_address(crawler, client.0), witness)
    });
    let received =
        Received { site: site.id, source, agent: agent.into(), caller, beacon, is_undrawn };
    collector.intake.record(received).await.map_err(|failure| match failure {
        Failure::Overloaded => {
            HttpError::new(StatusCode::SERVICE_UNAVAILABLE, "the collector is overloaded")
        }
        Failure::Database => HttpError::unavailable(),
    })
}
