//! `/guard`: the page where a person answers, and the same as JSON.
//!
//! The token travels with each request and never in a cookie, since a browser would send a cookie
//! to every port of this host, the agent's own development server included.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use hedgerow_session::Question;
use hedgerow_wire::ChatCompletions;
use subtle::ConstantTimeEq;

use crate::error::GatewayError;
use crate::gateway::Gateway;

type Shared = State<Arc<Gateway>>;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
                      form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
const NO_TOKEN: &str = "Open the address that the gateway printed at its start, \
                        or send its token as a bearer token.";

#[derive(Template)]
#[template(path = "questions.html")]
struct Page<'a> {
    token: &'a str,
    stopped: bool,
    questions: Vec<Question>,
}

pub(crate) fn router(gateway: &Arc<Gateway>) -> Router<Arc<Gateway>> {
    let questions = async |State(gateway): Shared| Json(gateway.session.questions());
    let approve = async |gateway: Shared, id: Path<String>| answer(&gateway, &id, true);
    let refuse = async |gateway: Shared, id: Path<String>| answer(&gateway, &id, false);
    Router::new()
        .route("/guard", get(page))
        .route("/guard/questions", get(questions))
        .route("/guard/questions/{id}/approve", post(approve))
        .route("/guard/questions/{id}/refuse", post(refuse))
        .route("/guard/panic", post(async |gateway: Shared| set_panic(&gateway, true).await))
        .route("/guard/resume", post(async |gateway: Shared| set_panic(&gateway, false).await))
        .route_layer(middleware::from_fn_with_state(gateway.clone(), require_token))
}

/// As the page's own links and forms send it.
fn token_in_query(request: &Request) -> Option<&str> {
    request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix("token="))
}

/// As a program sends it.
fn bearer_token(request: &Request) -> Option<&str> {
    let value = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?;
    value.split_once(' ').map(|(_scheme, token)| token.trim())
}

async fn require_token(State(gateway): Shared, request: Request, next: Next) -> Response {
    let from_page = token_in_query(&request).is_some();
    let given = token_in_query(&request).or(bearer_token(&request)).unwrap_or("");
    if !bool::from(given.as_bytes().ct_eq(gateway.token.as_bytes())) {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, NO_TOKEN).into_response();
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

async fn page(State(gateway): Shared) -> Response {
    gateway.session.is_stopped().await.map_or_else(failed, |stopped| {
        let page = Page { token: &gateway.token, stopped, questions: gateway.session.questions() };
        Html(page.to_string()).into_response()
    })
}

fn answer(gateway: &Gateway, id: &str, approves: bool) -> Response {
    if gateway.session.answer(id, approves) {
        return StatusCode::NO_CONTENT.into_response();
    }
    (StatusCode::NOT_FOUND, "That question has been answered, or has timed out.").into_response()
}

async fn set_panic(gateway: &Gateway, stopped: bool) -> Response {
    let outcome = gateway.session.set_panic(stopped).await;
    outcome.map_or_else(failed, |()| StatusCode::NO_CONTENT.into_response())
}

/// These routes belong to no wire format, and their errors have the shape of Chat Completions'.
fn failed(error: hedgerow_session::Error) -> Response {
    GatewayError::from(error).respond::<ChatCompletions>()
}
