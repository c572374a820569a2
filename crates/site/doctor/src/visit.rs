//! Gathers the facts: a page as a crawler fetches it, and as Chromium renders it.

use std::borrow::Cow;
use std::time::Duration;

use hedgerow_browser::Browser;
use hedgerow_core::markup;
use mime::Mime;
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::error::Error;
use crate::reading::Text;

const MAX_BYTES: usize = 32 << 20;
/// As much of robots.txt as crawlers must read.
const PEEKED_BYTES: usize = 500 << 10;
/// A control arm takes at most half of all loads.
const LOADS: usize = 12;

/// What `js/site/entries/doctor.ts` saw.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    /// After redirects.
    pub url: String,
    pub started: bool,
    /// A build or a server has given it a stylesheet and no script.
    pub scriptless: bool,
    pub under_body: bool,
    pub in_text: bool,
    held_out: bool,
    pub warnings: Vec<String>,
    /// Each directive, what it blocked, and the whole policy.
    pub blocked: Vec<[String; 3]>,
    pub collector: Option<Answer>,
    pub html: String,
    /// The same, once Hedgerow has stopped.
    pub unveiled: String,
    /// `innerText`.
    pub shown: String,
    pub veiled: Vec<String>,
    /// Feeds that the page names, and scripts and data that it loaded.
    pub files: Vec<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub url: String,
    /// 0 for none.
    pub status: u16,
    pub answer: String,
}

#[derive(Default)]
pub struct Fetched {
    pub headers: reqwest::header::HeaderMap,
    pub body: Vec<u8>,
}

impl Fetched {
    /// As text, in the encoding that its header or its markup names.
    pub fn html(&self, url: &Url) -> Result<Cow<'_, str>, Error> {
        let kind = self.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()?.parse().ok());
        let kind: Mime = kind.unwrap_or(mime::TEXT_HTML);
        if !kind.subtype().as_str().ends_with("html") {
            let kind = kind.essence_str();
            return Err(Error::Other(format!("{url} is {kind}. Give the address of an HTML page")));
        }
        Ok(hedgerow_html::text_in(&self.body, kind.get_param(mime::CHARSET).map(|it| it.as_str())))
    }
}

fn client(url: &Url) -> reqwest::ClientBuilder {
    let client = hedgerow_llm_client::client()
        .user_agent("hedgerow-doctor")
        // After a redirect, it would pass for the site's own page.
        .referer(false)
        .timeout(Duration::from_secs(30));
    if hedgerow_llm_client::is_local(url) { client.no_proxy() } else { client }
}

async fn get(url: &Url, accept: &str) -> reqwest::Result<reqwest::Response> {
    client(url).build()?.get(url.clone()).header(reqwest::header::ACCEPT, accept).send().await
}

fn failure(url: &Url, error: reqwest::Error) -> Error {
    Error::Other(format!("cannot fetch {url}: {}", hedgerow_llm_client::describe(error)))
}

async fn read(url: &Url, mut response: reqwest::Response) -> Result<Fetched, Error> {
    let mut body = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(|error| failure(url, error))? {
        body.extend_from_slice(&piece);
        if body.len() > MAX_BYTES {
            return Err(Error::Other(format!("{url} is over 32 MiB")));
        }
    }
    Ok(Fetched { headers: response.headers().clone(), body })
}

/// A client that follows no redirect to another origin than this URL's.
pub fn client_within_origin(url: &Url) -> Result<reqwest::Client, Error> {
    let origin = url.origin();
    let policy = reqwest::redirect::Policy::custom(move |step| {
        let goes_on = step.url().origin() == origin && step.previous().len() < 10;
        if goes_on { step.follow() } else { step.stop() }
    });
    client(url).redirect(policy).build().map_err(|error| failure(url, error))
}

/// With any status. It reads only what `is_wanted`.
pub async fn fetch_with(
    client: &reqwest::Client,
    url: &Url,
    header: Option<(&str, &str)>,
    is_wanted: impl Fn(&reqwest::header::HeaderMap) -> bool,
) -> Result<Fetched, Error> {
    let request = header
        .into_iter()
        .fold(client.get(url.clone()), |it, (name, value)| it.header(name, value));
    let response = request.send().await.map_err(|error| failure(url, error))?;
    if is_wanted(response.headers()) { read(url, response).await } else { Ok(Fetched::default()) }
}

/// The start of a file, if the site has it.
pub async fn peek(url: &Url, accept: &str) -> Option<Vec<u8>> {
    let (mut response, mut body) =
        (get(url, accept).await.ok()?.error_for_status().ok()?, Vec::new());
    while body.len() < PEEKED_BYTES
        && let Some(piece) = response.chunk().await.ok()?
    {
        body.extend_from_slice(&piece);
    }
    Some(body)
}

/// The response, or the status with which a site turns crawlers away.
pub async fn fetch(url: &Url) -> Result<Result<Fetched, StatusCode>, Error> {
    answer(url, get(url, "*/*").await.map_err(|error| failure(url, error))?).await
}

async fn answer(
    url: &Url,
    response: reqwest::Response,
) -> Result<Result<Fetched, StatusCode>, Error> {
    if matches!(response.status().as_u16(), 403 | 429) {
        return Ok(Err(response.status()));
    }
    read(url, response.error_for_status().map_err(|error| failure(url, error))?).await.map(Ok)
}

/// A page, with its address after redirects. Those may change only the scheme, the port or `www.`,
/// since any other host may be a login service or another site. A site that turns crawlers away
/// gives an empty page.
pub async fn fetch_own(url: &Url) -> Result<(Url, Vec<u8>), Error> {
    let response = get(url, "text/html").await.map_err(|error| failure(url, error))?;
    let last = response.url().clone();
    let host = |url: &Url| url.host_str().map(|it| it.trim_start_matches("www.").to_owned());
    if host(&last) != host(url) {
        let message = format!("{url} redirects to {last}. Give that address if it is your site's");
        return Err(Error::Other(message));
    }
    let page = answer(url, response).await?.unwrap_or_default();
    page.html(url)?;
    Ok((last, page.body))
}

/// After [`render`], on a blank page, where no policy of the site's forbids parsing.
pub async fn text(browser: &mut Browser, html: &str) -> Result<Text, Error> {
    let call = format!("hedgerowRead({}, {})", json!(html), json!(markup::SELECTOR));
    serde_json::from_value(browser.evaluate(&call).await?)
        .map_err(|error| Error::Other(format!("the page's text could not be read: {error}")))
}

pub async fn render(browser: &mut Browser, url: &Url) -> Result<Rendered, Error> {
    browser.call("Page.enable", json!({})).await?;
    let probe = json!({"source": include_str!("../../../../pkg/doctor.js")});
    browser.call("Page.addScriptToEvaluateOnNewDocument", probe).await?;
    for load in 1.. {
        browser.open(url.as_str()).await?;
        let facts =
            browser.evaluate(&format!("hedgerowDoctor({})", json!(markup::SELECTOR))).await?;
        let rendered: Rendered = serde_json::from_value(facts).map_err(|_| {
            Error::Other(format!("{url} could not be examined. Is it an HTML page?"))
        })?;
        if !rendered.held_out || load == LOADS {
            return Ok(rendered);
        }
        browser.open("about:blank").await?;
    }
    unreachable!("the last load returns")
}
