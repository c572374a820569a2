//! Serves the scripts and the stylesheet that pages link.

use std::io::Write;
use std::sync::OnceLock;

use bytes::Bytes;
use hedgerow_html::Asset;
use http::{HeaderMap, Response, header};

use crate::coding;

pub struct Served {
    pub name: String,
    pub is_immutable: bool,
    plain: Bytes,
    gzipped: OnceLock<Bytes>,
}

impl Served {
    pub fn new(asset: &Asset) -> Self {
        let (name, plain) = (asset.name().into(), asset.content().to_owned().into());
        Self { name, is_immutable: asset.is_immutable(), plain, gzipped: OnceLock::new() }
    }

    /// `may_compress` is false where the server that embeds this does its own compression.
    pub fn answer(&self, request: &HeaderMap, may_compress: bool) -> Response<Bytes> {
        let kind = if self.name.ends_with(".css") { "text/css" } else { "text/javascript" };
        let caching = if self.is_immutable {
            "public, max-age=31536000, immutable"
        } else {
            "public, max-age=300, stale-while-revalidate=86400, stale-if-error=604800"
        };
        let answer = Response::builder()
            .header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))
            .header(header::CACHE_CONTROL, caching)
            // By this, `doctor` tells a server from a build.
            .header("hedgerow-served", "1")
            .header(header::VARY, "Accept-Encoding");
        let compress = || {
            let mut encoder = coding::gzip(9);
            let packed = encoder.write_all(&self.plain).and_then(|()| encoder.finish());
            packed.expect("memory takes any write").into()
        };
        let answer = if may_compress && coding::takes_gzip(request) {
            let gzipped = self.gzipped.get_or_init(compress).clone();
            answer.header(header::CONTENT_ENCODING, "gzip").body(gzipped)
        } else {
            answer.body(self.plain.clone())
        };
        answer.expect("these headers are valid")
    }
}
