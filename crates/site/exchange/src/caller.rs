//! Who is asking.

use std::sync::Arc;

use hedgerow_crawlers::{Crawler, Kind};
use hedgerow_html::Draw;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, header};

use crate::audience::{is_from_own_page, value};
use crate::site::Site;

/// What the server knows of a request, besides its head.
#[derive(Default)]
pub struct Visit {
    /// The site's scheme and host. It may be the client's own claim.
    pub origin: String,
    pub draw: Option<Draw>,
    /// Whether to look for contacts in what it is sent, which takes a second reading.
    pub is_watched: bool,
}

impl Visit {
    /// `None` unless it is safe to write into a file.
    pub(crate) fn public_origin(&self, request: &HeaderMap) -> Option<String> {
        let (scheme, host) = self.origin.split_once("://")?;
        // Anyone may say this, since it can only make the address safer.
        let forwarded = value(request, "x-forwarded-proto");
        let scheme = if forwarded.starts_with("https") { "https" } else { scheme };
        Some(format!("{scheme}://{host}")).filter(|origin| hedgerow_terms::is_origin(origin))
    }
}

/// Mastodon and its kin use one name to fetch a link's card and to federate.
fn is_federation(request: &Parts) -> bool {
    let accepted = value(&request.headers, "accept");
    ![Method::GET, Method::HEAD].contains(&request.method)
        || ["/.well-known/", "/nodeinfo"].iter().any(|start| request.uri.path().starts_with(start))
        || ["activity+json", "ld+json", "jrd+json"].iter().any(|kind| accepted.contains(kind))
}

impl Site {
    /// `None` for what may be a person, and for a request for Hedgerow's own files.
    pub fn identify(&self, request: &Parts) -> Option<&Arc<Crawler>> {
        if self.prefix.strip(request.uri.path()).is_some() {
            return None;
        }
        let agent = request.headers.get(header::USER_AGENT).map(HeaderValue::as_bytes);
        let signer = request.headers.get("signature-agent").map(HeaderValue::as_bytes);
        let crawler = self.crawlers.catalogue.identify_signed(agent.unwrap_or_default(), signer)?;
        (crawler.kind() != Kind::Preview || !is_federation(request)).then_some(crawler)
    }
}

/// A signed-in client may save what it gets, and the site's own script may show it to a person.
pub fn goes_without_terms(request: &HeaderMap, visit: &Visit) -> bool {
    request.contains_key(header::AUTHORIZATION) || is_from_own_page(request, &visit.origin)
}

/// Whether the visitor chose to ask for it. A browser asks for an icon or a frame by itself, and
/// may be answered with a page.
pub fn is_chosen(path: &str, request: &HeaderMap, visit: &Visit) -> bool {
    matches!(value(request, "sec-fetch-dest"), "" | "document")
        && !is_from_own_page(request, &visit.origin)
        && !path.ends_with(".ico")
}
