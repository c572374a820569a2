//! The HTTP routes.

mod admin;
mod auth;
mod error;
mod export;
mod extract;
mod public;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header;
use axum::routing::{get, post};

pub use self::auth::COOKIE;
use crate::collector::Collector;

/// A notice of 4,000 bytes, percent-encoded, fits.
const MAX_FORM_BYTES: usize = 16 * 1024;

impl Collector {
    pub fn router(self: &Arc<Self>) -> Router {
        router(self.clone())
    }

    /// Only what pages ask for and send, for an origin on which a site's own scripts run.
    pub fn public_router(self: &Arc<Self>) -> Router {
        public().with_state(self.clone())
    }
}

fn router(collector: Arc<Collector>) -> Router {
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
    public().merge(admin).with_state(collector)
}

fn public() -> Router<Arc<Collector>> {
    Router::new()
        .route("/hedgerow.js", get(public::bundle))
        .route("/v1/snapshot", get(public::snapshot))
        .route("/v1/beacon", post(public::beacon).options(public::preflight))
        .route("/v1/refusal", post(public::refusal).options(public::preflight))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(public::ready))
}
