//! What every admin route has in common, signed in or not.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::HttpError;
use super::extract::text;

const PATIENCE: Duration = Duration::from_secs(20);
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; \
                      form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// Keeps other origins from posting to, framing or caching the admin routes. `SameSite` is not
/// enough, because a collector is often on a subdomain of the site.
pub async fn confine(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let foreign = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => site != "same-origin",
        // Browsers send that header only to https and to loopback.
        (None, Some(origin)) => {
            origin.split_once("://").map(|(_, host)| host) != text(headers, "host")
        }
        (None, None) => false,
    };
    let mut response = if foreign && request.method() == Method::POST {
        HttpError::new(StatusCode::FORBIDDEN, "this form came from another origin").into_response()
    } else {
        tokio::time::timeout(PATIENCE, next.run(request))
            .await
            .unwrap_or_else(|_| HttpError::unavailable().into_response())
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
