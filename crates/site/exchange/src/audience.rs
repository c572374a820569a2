//! Who gets whole what cannot be veiled, and keeping one's answer from another.

use http::request::Parts;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Uri, header};

use crate::headers::{listed, text};
use crate::validators;

/// The request's headers that an [`Audience`] goes by.
const SIGNS: [&str; 6] = [
    "Authorization",
    "Sec-Fetch-Site",
    "Sec-Fetch-Mode",
    "Referer",
    "Accept",
    "Upgrade-Insecure-Requests",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// A signed-in program, such as a WebDAV client. It may save what it gets, pages included.
    Client,
    /// The site's own page, a person's navigation, or any method but `GET` and `HEAD`.
    Insider,
    Stranger,
}

pub fn value<'a>(request: &'a HeaderMap, name: &'static str) -> &'a str {
    text(request, HeaderName::from_static(name))
}

/// Browsers send no Fetch Metadata over plain HTTP.
pub fn is_navigation(request: &HeaderMap) -> bool {
    match value(request, "sec-fetch-mode") {
        "" => value(request, "upgrade-insecure-requests") == "1",
        mode => mode == "navigate",
    }
}

/// `origin` is the site's.
fn has_own_referer(request: &HeaderMap, origin: &str) -> bool {
    let referer = value(request, "referer").parse::<Uri>().ok();
    let hosts = [value(request, "host"), origin.rsplit('/').next().unwrap_or("")];
    referer.as_ref().and_then(Uri::authority).is_some_and(|from| hosts.contains(&from.as_str()))
}

/// A page of the site's has fetched it, and nobody has navigated to it.
pub fn is_from_own_page(request: &HeaderMap, origin: &str) -> bool {
    match value(request, "sec-fetch-site") {
        "same-origin" | "same-site" => !is_navigation(request),
        "" => has_own_referer(request, origin) && !value(request, "accept").contains("text/html"),
        _ => false,
    }
}

impl Audience {
    pub fn of(Parts { method, headers, .. }: &Parts, origin: &str) -> Self {
        let is_signed_in = headers.contains_key(header::AUTHORIZATION);
        let is_inside = match value(headers, "sec-fetch-site") {
            "same-origin" | "same-site" => true,
            "" => has_own_referer(headers, origin),
            _ => false,
        };
        if is_signed_in && !is_navigation(headers) {
            Self::Client
        } else if is_signed_in
            || is_inside
            || value(headers, "sec-fetch-mode") == "navigate"
            || ![Method::GET, Method::HEAD].contains(method)
        {
            Self::Insider
        } else {
            Self::Stranger
        }
    }
}

pub fn vary(response: &mut HeaderMap) {
    let is_listed =
        |sign: &str| listed(response, header::VARY).any(|it| it.eq_ignore_ascii_case(sign));
    let missing: Vec<_> = SIGNS.into_iter().filter(|sign| !is_listed(sign)).collect();
    if let Some(names) = HeaderValue::try_from(missing.join(", ")).ok().filter(|it| !it.is_empty())
    {
        response.append(header::VARY, names);
    }
}

/// For an answer that another audience must not get. Some CDNs ignore `Vary`, and all heed
/// `private`.
pub fn keep_apart(response: &mut HeaderMap) {
    vary(response);
    validators::keep_from_shared_caches(response);
}
