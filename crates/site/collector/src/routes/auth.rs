//! Who may use the admin routes: the bearer of the token, or of a cookie that was issued for it.
//!
//! The cookie is its own expiry time, signed with the token. So every collector accepts it, none
//! stores it, and changing the token ends every session.

use std::time::Duration;

use askama::Template;
use axum::Form;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use hmac::{Hmac, Mac};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::error::HttpError;
use super::extract::Shared;
use crate::collector::Collector;
use crate::source::Source;
use crate::time::HOUR;

/// With the sign that follows its name.
pub const COOKIE: &str = "hedgerow_session=";
const SESSION: i64 = 12 * HOUR;
/// Wrong tokens a second from one address.
const GUESSES: u32 = 2;
const PATIENCE: Duration = Duration::from_secs(20);
const CLOSED: &str =
    "The admin routes are closed. Start the collector with HEDGEROW_ADMIN_TOKEN set.";
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; \
                      form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

#[derive(Template)]
#[template(path = "login.html")]
struct Login<'a> {
    /// The way from this page to `/admin`. Links are relative, so that a proxy may add a path.
    admin: &'a str,
    open: bool,
    problem: &'a str,
}

fn same(a: &str, b: &str) -> bool {
    Sha256::digest(a).ct_eq(&Sha256::digest(b)).into()
}

fn cookie(token: &str, expiry: i64) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(token.as_bytes()).expect("HMAC takes any key");
    format!(
        "{expiry}.{:x}",
        mac.chain_update(format!("session until {expiry}")).finalize().into_bytes()
    )
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub fn is_https(headers: &HeaderMap) -> bool {
    text(headers, "x-forwarded-proto") == Some("https")
        || text(headers, "origin").is_some_and(|origin| origin.starts_with("https:"))
}

/// Checks a credential against the token. Only a wrong one uses up the address's allowance.
fn check(
    collector: &Collector,
    source: Source,
    is_right: impl Fn(&str) -> bool,
) -> Result<bool, HttpError> {
    let Some(token) = &collector.settings.admin_token else { return Ok(false) };
    if !collector.limiter.admit(source, "token", GUESSES, collector.now()) {
        return Err(HttpError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too many wrong tokens from this address",
        ));
    }
    let right = is_right(token);
    if right {
        collector.limiter.refund(source, "token", GUESSES);
    }
    Ok(right)
}

fn login(collector: &Collector, admin: &str, problem: &str) -> Response {
    let open = collector.settings.admin_token.is_some();
    let page = Login { admin, open, problem: if open { problem } else { CLOSED } }.to_string();
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], Html(page)).into_response()
}

pub async fn require(
    State(collector): Shared,
    source: Source,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let headers = request.headers();
    let bearer = text(headers, "authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(';'));
    let session = cookies.filter_map(|pair| pair.trim().strip_prefix(COOKIE)).next();
    let allowed = match (bearer, session) {
        (Some((_, given)), _) => check(&collector, source, |token| same(given.trim(), token))?,
        (None, Some(given)) => {
            let expiry = given.split('.').next().and_then(|time| time.parse().ok()).unwrap_or(0);
            expiry > collector.now()
                && check(&collector, source, |token| same(given, &cookie(token, expiry)))?
        }
        (None, None) => false,
    };
    if allowed {
        Ok(next.run(request).await)
    } else if request.uri().path() == "/admin" {
        Ok(login(&collector, "admin", ""))
    } else {
        let open = collector.settings.admin_token.is_some();
        let problem = if open { "send HEDGEROW_ADMIN_TOKEN as a bearer token" } else { CLOSED };
        Ok((
            [(header::WWW_AUTHENTICATE, "Bearer")],
            HttpError::new(StatusCode::UNAUTHORIZED, problem),
        )
            .into_response())
    }
}

#[derive(Deserialize)]
pub struct Credential {
    /// With none, signs out.
    token: Option<String>,
}

pub async fn session(
    State(collector): Shared,
    source: Source,
    headers: HeaderMap,
    Form(form): Form<Credential>,
) -> Result<Response, HttpError> {
    let (value, age) = match form.token.as_deref().map(str::trim) {
        None => (String::new(), 0),
        Some(given) if check(&collector, source, |token| same(given, token))? => {
            (cookie(given, collector.now() + SESSION), SESSION)
        }
        Some(_) => return Ok(login(&collector, "../admin", "That is not the token.")),
    };
    // With no `Path`, the cookie is for `/admin` and below, wherever a proxy has put that.
    let secure = if is_https(&headers) { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}{value}; Max-Age={}; HttpOnly; SameSite=Strict{secure}", age / 1000);
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to("../admin")).into_response())
}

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
