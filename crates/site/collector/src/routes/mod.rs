//! The HTTP routes.

mod admin;
mod auth;
mod confine;
mod error;
mod export;
mod extract;
mod public;
mod session;
mod stats;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, Uri, header};
use axum::response::Redirect;
use axum::routing::{get, post};

pub use self::session::COOKIE;
use crate::collector::Collector;

/// Well over the longest notice, so that one that is too long comes back with the reason.
const MAX_FORM_BYTES: usize = 256 * 1024;

const STYLE: &str =
    concat!(include_str!("../../templates/style.css"), include_str!("../../templates/traffic.css"));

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
        .route("/v1/stats", get(stats::stats))
        .route("/metrics", get(stats::metrics))
        .route("/admin", get(admin::visitors).post(admin::change))
        .route("/admin/visitor", get(admin::visitor))
        .route("/admin/notices", get(admin::notices).post(admin::change))
        .route("/admin/visits.csv", get(export::visits))
        .route("/admin/snapshot.json", get(export::snapshot))
        .route_layer(axum::middleware::from_fn_with_state(collector.clone(), auth::require))
        .route("/admin/session", get(auth::onward).post(auth::sign_in_or_out))
        .route("/admin/", get(Redirect::permanent("../admin")))
        .route("/admin/style.css", get(([(header::CONTENT_TYPE, "text/css")], STYLE)))
        .layer(axum::middleware::from_fn(confine::confine))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES));
    // A fallback, so that the demo can put its own pages there.
    let rest = async |uri: Uri| match uri.path() {
        "/" => Ok(Redirect::to("admin")),
        _ => Err(StatusCode::NOT_FOUND),
    };
    public().merge(admin).fallback(rest).with_state(collector)
}

fn public() -> Router<Arc<Collector>> {
    Router::new()
        .route("/hedgerow.js", get(public::bundle))
        .route("/module.js", get(public::module))
        .route("/v1/snapshot", get(public::snapshot))
        .route("/v1/beacon", post(public::beacon).options(public::preflight))
        .route("/v1/refusal", post(public::refusal).options(public::preflight))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(public::ready))
}
