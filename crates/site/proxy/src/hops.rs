//! The headers that belong to one connection, and those that tell the site who is asking.
//!
//! <https://www.rfc-editor.org/rfc/rfc9110#section-7.6>

use std::net::IpAddr;

use hedgerow_collector::COOKIE;
use hedgerow_exchange::listed;
use http::header::{self, HeaderName};
use http::{HeaderMap, HeaderValue, Version};

const HOP_BY_HOP: [&str; 7] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];
/// Besides `X-Forwarded-*`, these are how sites learn a client's address or scheme.
const CLAIMS: [&str; 5] =
    ["forwarded", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip"];
const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const NAME: &str = "hedgerow";
/// A request that has passed this many is going round in a circle.
const MAX_PASSES: usize = 4;

/// Other protocols are not let through: `h2c` would carry requests past the proxy.
pub fn is_websocket(headers: &HeaderMap) -> bool {
    let has = |name, word: &str| listed(headers, name).any(|item| item.eq_ignore_ascii_case(word));
    has(header::UPGRADE, "websocket") && has(header::CONNECTION, "upgrade")
}

pub fn is_loop(request: &HeaderMap) -> bool {
    listed(request, header::VIA).filter(|hop| hop.ends_with(NAME)).count() >= MAX_PASSES
}

/// Leaves only what the next hop should get. `upgrades` keeps a WebSocket's handshake.
pub fn strip(headers: &mut HeaderMap, upgrades: bool) {
    let named: Vec<HeaderName> =
        listed(headers, header::CONNECTION).filter_map(|name| name.parse().ok()).collect();
    for name in named.into_iter().chain(HOP_BY_HOP.map(HeaderName::from_static)) {
        headers.remove(name);
    }
    if upgrades {
        headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    }
}

/// Takes out what a client claims about itself. Says whether there was any.
pub fn distrust(request: &mut HeaderMap) -> bool {
    // PHP and CGI read an underscore as a hyphen.
    let is_claim = |name: &&HeaderName| {
        let name = name.as_str();
        let name = if name.contains('_') {
            name.replace('_', "-").into()
        } else {
            std::borrow::Cow::from(name)
        };
        name.starts_with("x-forwarded-") || CLAIMS.contains(&&*name)
    };
    let claims: Vec<_> = request.keys().filter(is_claim).cloned().collect();
    claims.iter().filter_map(|name| request.remove(name)).count() > 0
}

/// Adds this hop to what the trusted ones before it have said.
pub fn introduce(request: &mut HeaderMap, peer: Option<IpAddr>, version: Version) {
    if let Some(peer) = peer.map(|peer| peer.to_canonical().to_string()) {
        let chain: Vec<_> = listed(request, FORWARDED_FOR).chain([&*peer]).collect();
        if let Ok(chain) = HeaderValue::try_from(chain.join(", ")) {
            request.insert(FORWARDED_FOR, chain);
        }
    }
    request.entry("x-forwarded-proto").or_insert(HeaderValue::from_static("http"));
    if let Some(host) = request.get(header::HOST).cloned() {
        request.entry("x-forwarded-host").or_insert(host);
    }
    let via = if version == Version::HTTP_10 { "1.0 hedgerow" } else { "1.1 hedgerow" };
    request.append(header::VIA, HeaderValue::from_static(via));
    // This hop has answered it already, by reading the body.
    request.remove(header::EXPECT);
    withhold_session(request);
}

/// Cookies are shared between the ports of a host, so a browser sends the dashboard's here too.
fn withhold_session(request: &mut HeaderMap) {
    let lists = || request.get_all(header::COOKIE).into_iter();
    let pairs = || lists().flat_map(|list| list.as_bytes().split(|byte| *byte == b';'));
    let is_session = |pair: &[u8]| pair.trim_ascii().starts_with(COOKIE.as_bytes());
    if pairs().any(is_session) {
        let others: Vec<_> =
            pairs().filter(|pair| !is_session(pair)).map(<[u8]>::trim_ascii).collect();
        let others = HeaderValue::from_bytes(&others.join(&b"; "[..])).ok();
        request.remove(header::COOKIE);
        request.extend(others.filter(|list| !list.is_empty()).map(|list| (header::COOKIE, list)));
    }
}
