//! Who is asking.

use std::sync::Arc;

use hedgerow_crawlers::{Catalogue, Crawler};
use hedgerow_html::Draw;
use http::request::Parts;
use http::{HeaderMap, HeaderName, HeaderValue, Uri, header};

use crate::headers::text;
use crate::site::ROOT;

/// The request's headers that [`gets_documents_whole`] goes by, for `Vary`.
pub const AUDIENCE: &str = "Authorization, Sec-Fetch-Site, Sec-Fetch-Mode, Referer, Accept";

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

/// `None` for what may be a person, and for a request for Hedgerow's own files.
pub fn identify<'a>(catalogue: &'a Catalogue, request: &Parts) -> Option<&'a Arc<Crawler>> {
    if request.uri.path().starts_with(ROOT) {
        return None;
    }
    let agent = request.headers.get(header::USER_AGENT).map(HeaderValue::as_bytes);
    let signer = request.headers.get("signature-agent").map(HeaderValue::as_bytes);
    catalogue.identify_signed(agent.unwrap_or_default(), signer)
}

fn value<'a>(request: &'a HeaderMap, name: &'static str) -> &'a str {
    text(request, HeaderName::from_static(name))
}

/// A page of the site's has fetched it, and nobody has navigated to it.
fn is_from_own_page(request: &HeaderMap, visit: &Visit) -> bool {
    match value(request, "sec-fetch-site") {
        "same-origin" | "same-site" => value(request, "sec-fetch-mode") != "navigate",
        // Browsers send no Fetch Metadata over plain HTTP.
        "" => {
            let referer = value(request, "referer").parse::<Uri>().ok();
            let from = referer.as_ref().and_then(Uri::authority);
            let hosts = [value(request, "host"), visit.origin.rsplit('/').next().unwrap_or("")];
            from.is_some_and(|from| hosts.contains(&from.as_str()))
                && !value(request, "accept").contains("text/html")
        }
        _ => false,
    }
}

/// A signed-in client may save what it gets, and the site's own script may show it to a person.
pub fn gets_documents_whole(request: &HeaderMap, visit: &Visit) -> bool {
    request.contains_key(header::AUTHORIZATION) || is_from_own_page(request, visit)
}

/// Whether the visitor chose to ask for it. A browser asks for an icon or a frame by itself, and
/// may be answered with a page.
pub fn is_chosen(path: &str, request: &HeaderMap, visit: &Visit) -> bool {
    matches!(value(request, "sec-fetch-dest"), "" | "document")
        && !is_from_own_page(request, visit)
        && !path.ends_with(".ico")
}
