//! What handlers take from a request.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts, Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;

use super::error::HttpError;
use crate::collector::Collector;
use crate::site::Site;
use crate::source::{Source, client_address};

pub type Shared = State<Arc<Collector>>;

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
        struct Asked {
            site: Option<String>,
            days: Option<u16>,
            name: Option<String>,
        }
        let Query(Asked { site, days, name }) = Query::try_from_uri(&parts.uri)
            .map_err(|error| HttpError::bad_request(error.body_text()))?;
        let found = collector.settings.site(site.as_deref());
        let unknown = || {
            HttpError::new(StatusCode::NOT_FOUND, "that origin is not a --site of this collector")
        };
        Ok(Self {
            site: found.ok_or_else(unknown)?.clone(),
            named: site.is_some(),
            days: days.map(|days| days.max(1)),
            name: name.filter(|name| !name.is_empty() && !name.contains(char::is_control)),
        })
    }
}
