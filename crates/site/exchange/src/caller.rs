//! Who is asking, and how they are turned away.

use std::sync::Arc;

use bytes::Bytes;
use hedgerow_crawlers::{Catalogue, Crawler};
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode, header};

use crate::headers::plain_answer;
use crate::site::ROOT;

/// `None` for what may be a person, and for a request for Hedgerow's own files.
pub fn identify<'a>(catalogue: &'a Catalogue, request: &Parts) -> Option<&'a Arc<Crawler>> {
    if request.uri.path().starts_with(ROOT) {
        return None;
    }
    let agent = request.headers.get(header::USER_AGENT).map(HeaderValue::as_bytes);
    let signer = request.headers.get("signature-agent").map(HeaderValue::as_bytes);
    catalogue.identify_signed(agent.unwrap_or_default(), signer)
}

pub fn refusal() -> Response<Bytes> {
    plain_answer(StatusCode::FORBIDDEN, "The owner of this site does not allow this user agent.")
}
