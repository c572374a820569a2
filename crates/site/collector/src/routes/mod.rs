//! The HTTP routes.

mod admin;
mod auth;
mod export;
mod public;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, DefaultBodyLimit, FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use crate::source::Source;
use crate::{Collector, Error, Site};

/// A notice of 4,000 bytes, percent-encoded, fits.
const MAX_FORM_BYTES: usize = 16 * 1024;

type Shared = State<Arc<Collector>>;

pub fn router(collector: Arc<Collector>) -> Router {
    let admin = Router::new()
        .route("/v1/stats", get(admin::stats))
        .route("/metrics", get(admin::metrics))
        .route("/admin", get(admin::dashboard).post(admin::change))
        .route("/admin/visits.csv", get(export::visits))
        .route("/admin/snapshot.json", get(export::snapshot))
        .route_layer(axum::middleware::from_fn_with_state(collector.clone(), auth::require))
        .route("/admin/session", post(auth::session))
        .route("/admin/", get(axum::response::Redirect::permanent("../admin")))
        .route(
            "/admin/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], include_str!("../../templates/style.css"))),
        )
        .layer(axum::middleware::from_fn(auth::confine))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES));
    Router::new()
        .route("/hedgerow.js", get(public::bundle))
        .route("/v1/snapshot", get(public::snapshot))
        .route("/v1/beacon", post(public::beacon).options(public::preflight))
        .route("/v1/refusal", post(public::refusal).options(public::preflight))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(public::ready))
        .merge(admin)
        .with_state(collector)
}

/// An error, as a line of plain text.
struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let passes =
            matches!(self.0, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        (self.0, passes.then_some([(header::RETRY_AFTER, "5")]), self.1 + "\n").into_response()
    }
}

impl Refusal {
    fn unavailable() -> Self {
        Self(
            StatusCode::SERVICE_UNAVAILABLE,
            "the database is unavailable; the collector's log has the cause".into(),
        )
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(reason) => Self(StatusCode::BAD_REQUEST, reason),
            error => {
                tracing::warn!(%error, "a request failed");
                Self::unavailable()
            }
        }
    }
}

impl FromRequestParts<Arc<Collector>> for Source {
    type Rejection = StatusCode;

    async fn from_request_parts(
        parts: &mut Parts,
        collector: &Arc<Collector>,
    ) -> Result<Self, StatusCode> {
        let peer = parts
            .extensions
            .get::<ConnectInfo<SocketAddr>>()
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok(Self::of(peer.0, &parts.headers, &collector.settings.proxies))
    }
}

/// What the query asks about: `?site=ORIGIN&days=N`.
struct Scope {
    /// The first site, if none is named.
    site: Site,
    named: bool,
    days: Option<u16>,
}

impl FromRequestParts<Arc<Collector>> for Scope {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        collector: &Arc<Collector>,
    ) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Asked {
            site: Option<String>,
            days: Option<u16>,
        }
        let Query(Asked { site, days }) = Query::try_from_uri(&parts.uri)
            .map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.body_text()))?;
        let found = collector.settings.site(site.as_deref());
        let unknown = || {
            Refusal(StatusCode::NOT_FOUND, "that origin is not a --site of this collector".into())
        };
        Ok(Self {
            site: found.ok_or_else(unknown)?.clone(),
            named: site.is_some(),
            days: days.map(|days| days.max(1)),
        })
    }
}
