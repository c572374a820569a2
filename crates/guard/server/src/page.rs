//! `/guard`: the page where a person answers, and the same as JSON.
//!
//! The token travels with each request and never in a cookie, since a browser would send a cookie to every
//! port of this host, the agent's own development server included.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use subtle::ConstantTimeEq;

use crate::gateway::Gateway;
use crate::queue::Question;
use crate::refusal::Refusal;

type Shared = State<Arc<Gateway>>;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

#[derive(Template)]
#[template(path = "questions.html")]
struct Page<'a> {
    token: &'a str,
    stopped: bool,
    questions: Vec<Question>,
}

pub fn router(gateway: &Arc<Gateway>) -> Router<Arc<Gateway>> {
    Router::new()
        .route("/guard", get(page))
        .route("/guard/questions", get(async |State(gateway): Shared| Json(gateway.queue.list())))
        .route(
            "/guard/questions/{id}/approve",
            post(async |state: Shared, id: Path<String>| answer(&state, &id, true)),
        )
        .route(
            "/guard/questions/{id}/refuse",
            post(async |state: Shared, id: Path<String>| answer(&state, &id, false)),
        )
        .route("/guard/panic", post(async |state: Shared| set_panic(&state, true).await))
        .route("/guard/resume", post(async |state: Shared| set_panic(&state, false).await))
        .route_layer(middleware::from_fn_with_state(gateway.clone(), require_token))
}

async fn require_token(State(gateway): Shared, request: Request, next: Next) -> Response {
    let bearer = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|it| it.to_str().ok()?.split_once(' '));
    let in_query = request
        .uri()
        .query()
        .and_then(|query| query.split('&').find_map(|it| it.strip_prefix("token=")));
    let from_page = in_query.is_some();
    let given = in_query.or(bearer.map(|it| it.1.trim())).unwrap_or("");
    if !bool::from(given.as_bytes().ct_eq(gateway.token.as_bytes())) {
        let problem = "Open the address that the gateway printed at its start, or send its token as a bearer token.";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], problem)
            .into_response();
    }
    let mut response = next.run(request).await;
    if from_page && response.status() == StatusCode::NO_CONTENT {
        response = Redirect::to(&format!("/guard?token={}", gateway.token)).into_response();
    }
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn page(State(gateway): Shared) -> Result<Html<String>, Refusal> {
    let stopped = gateway.store.is_stopped().await?;
    Ok(Html(Page { token: &gateway.token, stopped, questions: gateway.queue.list() }.to_string()))
}

fn answer(gateway: &Gateway, id: &str, approve: bool) -> Response {
    match gateway.queue.answer(id, approve) {
        true => StatusCode::NO_CONTENT.into_response(),
        false => (StatusCode::NOT_FOUND, "That question has been answered, or has timed out.")
            .into_response(),
    }
}

async fn set_panic(gateway: &Gateway, stopped: bool) -> Result<StatusCode, Refusal> {
    gateway.set_panic(stopped).await?;
    Ok(StatusCode::NO_CONTENT)
}
