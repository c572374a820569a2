//! Keeps caches from mixing a site's own page, and the pages of different settings.
//!
//! A rewritten page has one validator: a weak ETag that holds the settings' fingerprint and the
//! site's own ETag or date. A request's condition is turned back into the site's terms only if the
//! fingerprint is still the same.

use http::HeaderMap;
use http::header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};

use crate::headers::{listed, set, text};

const OURS: &str = "hedgerow.";

/// For a page that is rewritten.
pub fn mark(response: &mut HeaderMap, fingerprint: &str) {
    let (tag, date) = (text(response, ETAG), text(response, LAST_MODIFIED));
    let (kind, own) = match tag.strip_prefix("W/") {
        Some(weak) => ('w', weak),
        None if tag.is_empty() => ('d', date),
        None => ('s', tag),
    };
    // A comma would end the tag in a list, and a space is not allowed in one.
    let own = own.trim_matches('"').replace('%', "%25").replace(',', "%2C").replace(' ', "%20");
    let marked =
        if own.is_empty() { own } else { format!(r#"W/"{OURS}{fingerprint}.{kind}{own}""#) };
    set(response, ETAG, marked);
    response.remove(LAST_MODIFIED);
}

/// Says whether the request is conditional on a page that these settings made. One that
/// `wants_page` may hold a copy from before there was a rewriter, so its other conditions go.
pub fn unmark(request: &mut HeaderMap, fingerprint: &str, wants_page: bool) -> bool {
    if !wants_page && !listed(request, IF_NONE_MATCH).any(|tag| tag.contains(OURS)) {
        return false;
    }
    let own = listed(request, IF_NONE_MATCH).find_map(|tag| {
        let marked = tag.trim_start_matches("W/").trim_matches('"').strip_prefix(OURS)?;
        let (kind, own) =
            marked.strip_prefix(fingerprint)?.strip_prefix('.')?.split_at_checked(1)?;
        let own = percent_encoding::percent_decode_str(own).decode_utf8_lossy();
        Some(match kind {
            "d" => (IF_MODIFIED_SINCE, own.into()),
            "w" => (IF_NONE_MATCH, format!(r#"W/"{own}""#)),
            _ => (IF_NONE_MATCH, format!(r#""{own}""#)),
        })
    });
    request.remove(IF_NONE_MATCH);
    request.remove(IF_MODIFIED_SINCE);
    own.map(|(name, condition)| set(request, name, condition)).is_some()
}
