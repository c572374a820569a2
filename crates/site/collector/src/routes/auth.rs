//! Who may use the admin routes: the bearer of the token, or of a cookie that was issued for it.

use std::num::NonZeroU32;

use askama::Template;
use axum::Form;
use axum::extract::{FromRequest, Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use hedgerow_server::Rate;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::error::HttpError;
use super::extract::{Client, Shared, bearer, is_https, way_to_admin};
use super::session::{COOKIE, LIFE, Session};
use crate::collector::Collector;
use crate::dashboard::{Asked, Draft, Notices};
use crate::store::in_time;

/// Wrong tokens a second from one address.
const GUESSES: NonZeroU32 = NonZeroU32::new(2).unwrap();
const CLOSED: &str =
    "The admin routes are closed. Start the collector with HEDGEROW_ADMIN_TOKEN set.";
/// What follows `/admin` in the paths of its pages.
const PAGES: [&str; 3] = ["", "/visitor", "/notices"];

/// The sign-in form. It carries where its user was going, and a notice that they had typed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignIn {
    /// With none, signs out.
    token: Option<String>,
    page: String,
    id: String,
    text: String,
}

#[derive(Template)]
#[template(path = "login.html")]
struct Login<'a> {
    admin: &'a str,
    /// Empty, or with its question mark.
    query: String,
    form: &'a SignIn,
    open: bool,
    problem: &'a str,
}

fn same(a: &str, b: &str) -> bool {
    Sha256::digest(a).ct_eq(&Sha256::digest(b)).into()
}

fn query(uri: &Uri) -> String {
    uri.query().map(|query| format!("?{query}")).unwrap_or_default()
}

/// Checks a credential against the token. Only a wrong one uses up the address's allowance, and
/// each `kind` has its own, so that a neighbour's guesses lock no session out.
fn check(
    collector: &Collector,
    client: Client,
    kind: &str,
    is_right: impl Fn(&str) -> bool,
) -> Result<bool, HttpError> {
    let Some(token) = &collector.settings.admin_token else { return Ok(false) };
    if !collector.admit(client.source(), kind, GUESSES.get()) {
        return Err(HttpError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too many wrong tokens from this address",
        ));
    }
    let right = is_right(token);
    if right {
        collector.limiter.refund((client.source(), kind), Rate::a_second(GUESSES));
    }
    Ok(right)
}

/// The request's session, if it is signed and still runs.
async fn session(
    collector: &Collector,
    client: Client,
    headers: &HeaderMap,
) -> Result<Option<Session>, HttpError> {
    let Some((session, given)) = Session::claimed(headers) else { return Ok(None) };
    let is_good = session.expiry > collector.now()
        && check(collector, client, "cookie", |token| same(given, &session.signed(token)))?
        && !in_time(collector.store.has_ended(&session.id)).await?;
    Ok(is_good.then_some(session))
}

fn login(collector: &Collector, uri: &Uri, form: &SignIn, problem: &str) -> Response {
    let open = collector.settings.admin_token.is_some();
    let problem = if open { problem } else { CLOSED };
    let page = Login { admin: way_to_admin(uri), query: query(uri), form, open, problem };
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (StatusCode::UNAUTHORIZED, challenge, Html(page.to_string())).into_response()
}

pub async fn require(
    State(collector): Shared,
    client: Client,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let allowed = match bearer(request.headers()) {
        Some(given) => check(&collector, client, "token", |token| same(given, token))?,
        None => session(&collector, client, request.headers()).await?.is_some(),
    };
    if allowed {
        return Ok(next.run(request).await);
    }
    let uri = request.uri().clone();
    if let Some(page) = uri.path().strip_prefix("/admin").filter(|page| PAGES.contains(page)) {
        let is_change = request.method() == "POST";
        let typed = Form::<SignIn>::from_request(request, &()).await.ok().filter(|_| is_change);
        let typed = typed.map(|form| form.0).filter(|form| !form.text.is_empty());
        let form = SignIn { page: page.into(), ..typed.unwrap_or_default() };
        let problem =
            if is_change { "Your session had ended, so nothing was changed." } else { "" };
        return Ok(login(&collector, &uri, &form, problem));
    }
    let open = collector.settings.admin_token.is_some();
    let problem = if open { "send HEDGEROW_ADMIN_TOKEN as a bearer token" } else { CLOSED };
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    Ok((challenge, HttpError::new(StatusCode::UNAUTHORIZED, problem)).into_response())
}

/// For the address that a failed sign-in leaves in the browser.
pub async fn onward(uri: Uri) -> Redirect {
    Redirect::to(&format!("../admin{}", query(&uri)))
}

fn set_cookie(value: &str, life: i64, request: &HeaderMap) -> [(header::HeaderName, String); 1] {
    // With no `Path`, the cookie is for `/admin` and below, wherever a proxy has put that.
    let secure = if is_https(request) { "; Secure" } else { "" };
    let attributes = format!("Max-Age={}; HttpOnly; SameSite=Strict{secure}", life / 1000);
    [(header::SET_COOKIE, format!("{COOKIE}{value}; {attributes}"))]
}

pub async fn sign_in_or_out(
    State(collector): Shared,
    client: Client,
    asked: Asked,
    uri: Uri,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Result<Response, HttpError> {
    let Some(given) = form.token.as_deref().map(str::trim) else {
        if let Some(session) = session(&collector, client, &headers).await? {
            in_time(collector.store.end_session(&session.id, session.expiry)).await?;
        }
        return Ok((set_cookie("", 0, &headers), Redirect::to("../admin")).into_response());
    };
    if !check(&collector, client, "token", |token| same(given, token))? {
        return Ok(login(&collector, &uri, &form, "That is not the token."));
    }
    let cookie = set_cookie(&Session::begin(collector.now()).signed(given), LIFE, &headers);
    if form.text.is_empty() {
        let page = PAGES.into_iter().find(|page| *page == form.page).unwrap_or_default();
        return Ok(
            (cookie, Redirect::to(&format!("../admin{page}{}", query(&uri)))).into_response()
        );
    }
    let problem = "your session had ended. The notice that you typed is below".into();
    let SignIn { id, text, .. } = form;
    let page = Notices::gather(&collector, asked, Draft { problem, id, text }).await?;
    Ok((cookie, Html(page.to_string())).into_response())
}
