//! A file that a client puts back, after it got that file from here with no credentials.

use bytes::Bytes;
use hedgerow_contacts::{Format, extension};
use hedgerow_core::veil::{WITHHELD, WITHHELD_IN_URL};
use hedgerow_html::Context;
use http::request::Parts;
use http::{Method, Response, StatusCode, header};

use crate::audience::Audience;
use crate::coding::MAX_BYTES;
use crate::exchange::Exchange;
use crate::headers::{plain_answer, text};
use crate::{kind, validators};

impl Exchange {
    /// Whether the request's body may hold Hedgerow's work.
    pub fn has_upload_to_mend(&self, request: &Parts) -> bool {
        let is_text = || {
            let extension = extension(&self.path);
            Format::of_extension(&extension).is_some() || kind::is_page(&request.headers)
        };
        let length = || text(&request.headers, header::CONTENT_LENGTH).parse();
        let is_anonymous = request.method == Method::PUT && self.audience != Audience::Client;
        is_anonymous && length().is_ok_and(|length: usize| length <= MAX_BYTES) && is_text()
    }

    /// The body as its owner wrote it, or the answer if that cannot be had.
    pub fn mend_upload(
        &self,
        request: &mut Parts,
        body: Bytes,
    ) -> Result<Bytes, Box<Response<Bytes>>> {
        let extension = extension(&self.path);
        let body = match Format::of_extension(&extension).unwrap_or(Format::Markup) {
            Format::Markup => {
                let context = Context { is_xml: extension == "xhtml", ..Context::at("") };
                hedgerow_html::restore(&body, &context).map_or(body, |page| page.bytes.into())
            }
            _ => hedgerow_terms::markdown::restore(body.into()).into(),
        };
        let text = hedgerow_html::text_of(&body);
        if self.site.veils && [WITHHELD, WITHHELD_IN_URL].iter().any(|it| text.contains(it)) {
            let line = "This copy has its contacts withheld, and would replace them. Sign in, and \
                        fetch it again.";
            return Err(plain_answer(StatusCode::CONFLICT, line).into());
        }
        request.headers.insert(header::CONTENT_LENGTH, body.len().into());
        validators::unmark_match(&mut request.headers);
        Ok(body)
    }
}
