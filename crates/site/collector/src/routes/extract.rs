//! What handlers take from a request.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde::Deserialize;

use super::error::HttpError;
use crate::collector::Collector;
use crate::dashboard::Asked;
use crate::site::Site;
use crate::source::{Source, client_address};

pub type Shared = State<Arc<Collector>>;

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub fn is_https(headers: &HeaderMap) -> bool {
    text(headers, "x-forwarded-proto") == Some("https")
        || text(headers, "origin").is_some_and(|origin| origin.starts_with("https:"))
}

/// Any other scheme belongs to a server in front.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Links are relative, so that a proxy may add a path.
pub fn way_to_admin(uri: &Uri) -> &'static str {
    if uri.path() == "/admin" { "admin" } else { "../admin" }
}

/// The address that a request came from.
#[derive(Clone, Copy)]
pub struct Client(pub IpAddr);

impl Client {
    pub fn source(self) -> Source {
        self.0.into()
    }
}

impl FromRequestParts<Arc<Collector>> for Client {
    type Rejection = StatusCode;

    async fn from_request_parts(
        parts: &mut Parts,
        collector: &Arc<Collector>,
    ) -> Result<Self, StatusCode> {
        let peer = parts
            .extensions
            .get::<ConnectInfo<SocketAddr>>()
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok(Self(client_address(peer.0, &parts.headers, &collector.settings.proxies)))
    }
}

/// What the query asks about: `?site=ORIGIN&days=N`.
pub struct Scope {
    /// The first site, if none is named.
    pub site: Site,
    pub named: bool,
    pub days: Option<u16>,
    /// A crawler's.
    pub name: Option<String>,
}

impl FromRequestParts<Arc<Collector>> for Scope {
    type Rejection = HttpError;

    async fn from_request_parts(
        parts: &mut Parts,
        collector: &Arc<Collector>,
    ) -> Result<Self, HttpError> {
        #[derive(Deserialize)]
        struct Given {
            site: Option<String>,
            days: Option<u16>,
            name: Option<String>,
        }
        let Query(Given { site, days, name }) = Query::try_from_uri(&parts.uri)
            .map_err(|error| HttpError::bad_request(error.body_text()))?;
        // A proxy says which of its sites was asked.
        let site = site.or_else(|| Some(parts.extensions.get::<Site>()?.origin.clone()));
        let found = collector.settings.site(site.as_deref());
        let unknown = || {
            let problem = "that origin is not one of this collector's. Start it with --site ORIGIN";
            HttpError::new(StatusCode::NOT_FOUND, problem)
        };
        Ok(Self {
            site: found.ok_or_else(unknown)?.clone(),
            named: site.is_some(),
            days: days.map(|days| days.max(1)),
            name: name.filter(|name| !name.is_empty() && !name.contains(char::is_control)),
        })
    }
}

impl FromRequestParts<Arc<Collector>> for Asked {
    type Rejection = HttpError;

    async fn from_request_parts(
        parts: &mut Parts,
        collector: &Arc<Collector>,
    ) -> Result<Self, HttpError> {
        let scope = Scope::from_request_parts(parts, collector).await?;
        let (headers, settings) = (&parts.headers, collector.settings.of(&scope.site));
        let scheme = if is_https(headers) { "https" } else { "http" };
        let seen = format!("{scheme}://{}/", text(headers, "host").unwrap_or("collector.example"));
        let endpoint = settings.plan.endpoint.as_ref().map(|endpoint| endpoint.as_str());
        Ok(Self {
            site: scope.site,
            days: scope.days.unwrap_or(7).min(366),
            admin: way_to_admin(&parts.uri),
            address: endpoint.unwrap_or(&seen).into(),
            has_session: bearer(headers).is_none(),
        })
    }
}
