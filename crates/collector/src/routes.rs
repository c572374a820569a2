//! The HTTP routes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use hedgerow_core::beacon::Beacon;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tower_http::compression::CompressionLayer;
use tower_http::cors::{Any, CorsLayer};

use crate::Collector;

const BUNDLE: &str = include_str!("../../../pkg/hedgerow.js");
const MAX_BEACON_BYTES: usize = 4096;

type Shared = State<Arc<Collector>>;
type Refusal = (StatusCode, String);

pub fn router(collector: Arc<Collector>) -> Router {
    Router::new()
        .route("/hedgerow.js", get(bundle).layer(CompressionLayer::new()))
        .route("/v1/snapshot", get(snapshot))
        .route("/v1/beacon", post(beacon).layer(DefaultBodyLimit::max(MAX_BEACON_BYTES)))
        .layer(CorsLayer::new().allow_origin(Any))
        .route("/healthz", get("ok\n"))
        .route("/v1/stats", get(stats))
        .with_state(collector)
}

async fn bundle(State(collector): Shared) -> impl IntoResponse {
    let snapshot = collector.settings.snapshot.to_json();
    let served = format!(r#"{{snapshot:{snapshot},endpoint:new URL(".",document.currentScript.src).href}}"#);
    (
        [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")],
        format!("(hedgerowServed=>{{{BUNDLE}}})({served})"),
    )
}

async fn snapshot(State(collector): Shared) -> Response {
    Json(&collector.settings.snapshot).into_response()
}

async fn beacon(State(collector): Shared, headers: HeaderMap, body: Bytes) -> Result<StatusCode, Refusal> {
    let origin = headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok()).unwrap_or("");
    let site = collector.settings.sites.iter().find(|site| site.as_str() == origin);
    let site =
        site.ok_or_else(|| (StatusCode::FORBIDDEN, format!("the origin {origin:?} is not a --site\n")))?;
    let beacon = Beacon::from_json(&body).map_err(|error| (StatusCode::BAD_REQUEST, format!("{error}\n")))?;
    collector.store.record(site, &beacon).await.map_err(unavailable)?;
    Ok(StatusCode::NO_CONTENT)
}

async fn stats(State(collector): Shared, headers: HeaderMap) -> Result<Response, Refusal> {
    let given =
        headers.get(header::AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    let pair = given.zip(collector.settings.admin_token.as_ref());
    if !pair.is_some_and(|(given, token)| Sha256::digest(given).ct_eq(&Sha256::digest(token)).into()) {
        return Err((StatusCode::UNAUTHORIZED, "send HEDGEROW_ADMIN_TOKEN as a bearer token\n".into()));
    }
    Ok(Json(collector.store.stats().await.map_err(unavailable)?).into_response())
}

fn unavailable(error: sqlx::Error) -> Refusal {
    tracing::error!(%error, "the database failed");
    (StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable\n".into())
}
