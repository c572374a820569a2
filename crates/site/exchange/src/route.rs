//! Decides what becomes of a request, and then of the response to it.

use std::sync::Arc;

use bytes::Bytes;
use http::request::Parts;
use http::{HeaderMap, Response, StatusCode, header, response};

use crate::assets::Served;
use crate::coding::Decoder;
use crate::exchange::Exchange;
use crate::headers::{listed, text};
use crate::site::{ROOT, Site};
use crate::transit::Transit;

pub enum Route {
    Answer(Response<Bytes>),
    /// Under [`ROOT`], and no asset.
    Own,
    /// To the site and back, untouched.
    Pass,
    Forward(Exchange),
}

pub enum Reply {
    /// With the site's own body.
    Pass(response::Parts),
    /// In place of the site's response.
    Answer(Response<Bytes>),
    Page(Box<Transit>),
}

impl Site {
    /// May change the request's headers, for the site's eyes.
    pub fn route(self: &Arc<Self>, request: &mut Parts) -> Route {
        let path = request.uri.path();
        if let Some(name) = path.strip_prefix(ROOT) {
            let asset = self.assets.iter().find(|asset| asset.name == name);
            let answer = |asset: &Served| asset.answer(&request.headers, self.compresses);
            return asset.map(answer).map_or(Route::Own, Route::Answer);
        }
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        if self.skipped.covers(&path, request) {
            return Route::Pass;
        }
        Route::Forward(Exchange::new(self.clone(), path, request))
    }
}

fn is_html(response: &HeaderMap) -> bool {
    let essence = text(response, header::CONTENT_TYPE).split(';').next().unwrap_or_default();
    let disposition = text(response, header::CONTENT_DISPOSITION).to_ascii_lowercase();
    essence.trim().eq_ignore_ascii_case("text/html") && !disposition.starts_with("attachment")
}

impl Exchange {
    /// Whether this is part of a page, so that the request should be made again with no `Range`.
    pub fn is_partial_page(response: &response::Parts) -> bool {
        let is_many = text(&response.headers, header::CONTENT_TYPE).starts_with("multipart/");
        response.status == StatusCode::PARTIAL_CONTENT && (is_many || is_html(&response.headers))
    }

    pub fn respond(self, mut head: response::Parts) -> Reply {
        let status = head.status;
        if status == StatusCode::NOT_MODIFIED && self.revalidates {
            self.adapt(&mut head.headers);
        }
        let has_page = !matches!(status.as_u16(), ..200 | 204 | 205 | 300..400)
            && is_html(&head.headers)
            && text(&head.headers, header::CONTENT_LENGTH) != "0";
        if !has_page {
            return Reply::Pass(head);
        }
        let is_fixed = |directive: &str| directive.eq_ignore_ascii_case("no-transform");
        let decoder = if status == StatusCode::PARTIAL_CONTENT {
            Err("is only a range of the page".into())
        } else if listed(&head.headers, header::CACHE_CONTROL).any(is_fixed) {
            Err("has Cache-Control: no-transform".into())
        } else {
            Decoder::for_response(&head.headers).map_err(|error| error.to_string())
        };
        match decoder {
            Err(reason) => self.give_up(&reason).map_or(Reply::Pass(head), Reply::Answer),
            Ok(_) if self.is_head => {
                self.adapt(&mut head.headers);
                Reply::Pass(head)
            }
            Ok(decoder) => Reply::Page(Box::new(Transit::new(self, head, decoder))),
        }
    }
}
