//! Keeps caches from mixing a site's own page, and the pages of different settings or notices.
//!
//! A rewritten page has one validator: a weak ETag that holds its edition's fingerprint and the
//! site's own ETag or date. A request's condition is turned back into the site's terms only if the
//! fingerprint is still the same.

use http::header::{
    CACHE_CONTROL, ETAG, IF_MATCH, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_UNMODIFIED_SINCE,
    LAST_MODIFIED,
};
use http::{HeaderMap, HeaderName};

use crate::headers::{listed, set, text};

const OURS: &str = "hedgerow.";
/// CDNs and nginx let these outrank `Cache-Control`.
const FOR_SHARED_CACHES: [&str; 4] =
    ["cdn-cache-control", "cloudflare-cdn-cache-control", "surrogate-control", "x-accel-expires"];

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

/// For what a shared cache must not hand to every visitor, such as a page with no notice.
pub fn keep_from_shared_caches(response: &mut HeaderMap) {
    let is_kept = |directive: &&str| {
        let name = directive.split('=').next().unwrap_or_default().to_ascii_lowercase();
        !matches!(name.as_str(), "public" | "private" | "s-maxage")
    };
    let kept = listed(response, CACHE_CONTROL).filter(is_kept);
    let value = kept.fold("private".to_owned(), |list, directive| list + ", " + directive);
    set(response, CACHE_CONTROL, value);
    for name in FOR_SHARED_CACHES {
        response.remove(name);
    }
}

/// Says which of the `current` editions the request is conditional on, if any. One that
/// `is_changed` may hold a copy from before there was a rewriter, so its other conditions go.
pub fn unmark<T>(
    request: &mut HeaderMap,
    mut current: impl Iterator<Item = (T, String)>,
    is_changed: bool,
) -> Option<T> {
    let has_ours = listed(request, IF_NONE_MATCH).any(|tag| tag.contains(OURS));
    if !is_changed && !has_ours {
        return None;
    }
    let condition_on = |(edition, fingerprint): (T, String)| {
        let mut tags = listed(request, IF_NONE_MATCH);
        Some((edition, tags.find_map(|tag| own_condition(tag, &fingerprint))?))
    };
    let found = has_ours.then(|| current.find_map(condition_on)).flatten();
    request.remove(IF_NONE_MATCH);
    request.remove(IF_MODIFIED_SINCE);
    let (edition, (name, condition)) = found?;
    set(request, name, condition);
    Some(edition)
}

/// Turns a tag of ours in `If-Match` into the site's own, whichever edition it was of.
pub fn unmark_match(request: &mut HeaderMap) {
    let tag = text(request, IF_MATCH);
    let fingerprint = tag.split_once(OURS).and_then(|(_, rest)| rest.split('.').next());
    if let Some((name, own)) = fingerprint.and_then(|it| own_condition(tag, it)) {
        request.remove(IF_MATCH);
        set(request, if name == IF_NONE_MATCH { IF_MATCH } else { IF_UNMODIFIED_SINCE }, own);
    }
}

/// What the site is asked in place of one of our tags.
fn own_condition(tag: &str, fingerprint: &str) -> Option<(HeaderName, String)> {
    let marked = tag.trim_start_matches("W/").trim_matches('"').strip_prefix(OURS)?;
    let (kind, own) = marked.strip_prefix(fingerprint)?.strip_prefix('.')?.split_at_checked(1)?;
    let own = percent_encoding::percent_decode_str(own).decode_utf8_lossy();
    Some(match kind {
        "d" => (IF_MODIFIED_SINCE, own.into()),
        "w" => (IF_NONE_MATCH, format!(r#"W/"{own}""#)),
        _ => (IF_NONE_MATCH, format!(r#""{own}""#)),
    })
}
