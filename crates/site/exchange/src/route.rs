//! Decides what becomes of a request, and then of the response to it.

use std::sync::Arc;

use bytes::Bytes;
use hedgerow_html::Stated;
use http::request::Parts;
use http::{Response, StatusCode, header, response};

use crate::assets::Served;
use crate::caller::Visit;
use crate::coding::Decoder;
use crate::exchange::Exchange;
use crate::headers::{listed, text};
use crate::kind::Kind;
use crate::shown::Shown;
use crate::site::{ROOT, Site};
use crate::transit::Transit;

pub enum Route {
    Answer(Response<Bytes>),
    /// Under [`ROOT`], and no asset.
    Own,
    /// To the site and back, untouched.
    Pass,
    Forward(Box<Exchange>),
}

pub enum Reply {
    /// With the site's own body.
    Pass(response::Parts),
    /// In place of the site's response.
    Answer(Response<Bytes>),
    /// Its body is to come through this.
    Page(Box<Transit>),
}

impl Site {
    /// May change the request's headers, for the site's eyes.
    pub fn route(self: &Arc<Self>, request: &mut Parts, visit: Visit) -> Route {
        let path = request.uri.path();
        if let Some(name) = path.strip_prefix(ROOT) {
            let asset = self.assets.iter().find(|asset| asset.name == name);
            let answer = |asset: &Served| asset.answer(&request.headers, self.compresses);
            return asset
                .map(answer)
                .or_else(|| self.terms_file(name))
                .map_or(Route::Own, Route::Answer);
        }
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        if self.skipped.covers(&path, request) {
            return Route::Pass;
        }
        Route::Forward(Box::new(Exchange::new(self.clone(), path, request, visit)))
    }
}

impl Exchange {
    /// Whether this is part of a page, so that the request should be made again with no `Range`.
    pub fn is_partial_page(response: &response::Parts) -> bool {
        let is_many = text(&response.headers, header::CONTENT_TYPE).starts_with("multipart/");
        response.status == StatusCode::PARTIAL_CONTENT
            && (is_many || Kind::sent("", false, &response.headers) == Some(Kind::Page))
    }

    pub fn respond(self, mut head: response::Parts) -> Reply {
        if let Some(kind) = self.revalidates.filter(|_| head.status == StatusCode::NOT_MODIFIED) {
            self.adapt(&mut head.headers, kind);
            if self.is_view {
                let notice = self.edition(kind).notice;
                head.extensions.insert(Shown { notice, lists_contacts: false });
            }
            if kind == Kind::Markdown {
                Self::vary_by_audience(&mut head.headers);
            }
        }
        if let Some(kind) = self.asked.filter(|kind| kind.is_site_file())
            && self.is_missing(kind, head.status)
            && let Some(answer) = self.site.site_file(kind, None, self.origin.as_deref())
        {
            return Reply::Answer(answer);
        }
        if self.asked == Some(Kind::Robots) && head.status.is_redirection() {
            self.site.say_once("robots.txt went out unchanged: it is a redirect".into());
        }
        let Some(kind) = self.kind_to_change(&mut head) else { return self.pass(head) };
        let is_fixed = |directive: &str| directive.eq_ignore_ascii_case("no-transform");
        let decoder = if head.status == StatusCode::PARTIAL_CONTENT {
            Err("is only a range of the page".into())
        } else if listed(&head.headers, header::CACHE_CONTROL).any(is_fixed) {
            Err("has Cache-Control: no-transform".into())
        } else {
            Decoder::for_response(&head.headers).map_err(|error| error.to_string())
        };
        match decoder {
            Err(reason) => match self.give_up(kind, &reason) {
                Some(error) => Reply::Answer(error),
                None => self.pass(head),
            },
            Ok(_) if self.is_head => {
                self.adapt(&mut head.headers, kind);
                self.pass(head)
            }
            Ok(decoder) => Reply::Page(Box::new(Transit::new(self, kind, head, decoder))),
        }
    }

    fn kind_to_change(&self, head: &mut response::Parts) -> Option<Kind> {
        let is_ok = head.status == StatusCode::OK;
        let sent = Kind::sent(&self.path, self.accepts_markdown, &head.headers);
        match self.asked.filter(|_| is_ok) {
            Some(Kind::Robots) => return Some(Kind::Robots),
            // A page that answers for one of these stays a page, unless our file takes its place.
            Some(Kind::Reservations) if sent.is_none() || self.site.stance(None).reserves => {
                return self.asked;
            }
            Some(Kind::Licence) if sent.is_none() => return self.asked,
            _ => {}
        }
        let has_body = !matches!(head.status.as_u16(), ..200 | 204 | 205 | 300..400)
            && text(&head.headers, header::CONTENT_LENGTH) != "0";
        let kind = sent?;
        if kind == Kind::Markdown && self.only_reads {
            Self::vary_by_audience(&mut head.headers);
        }
        (has_body && (kind == Kind::Page || is_ok && self.amends_markdown)).then_some(kind)
    }

    fn pass(&self, mut head: response::Parts) -> Reply {
        self.sign(&mut head, &Stated::default());
        Reply::Pass(head)
    }

    /// By RFC 9309 any 4xx means that there is no file, and S3 does answer 403 for one. But a site
    /// that asks for a password or for patience, or that keeps its file from this client alone, has
    /// said something else.
    fn is_missing(&self, kind: Kind, status: StatusCode) -> bool {
        match status.as_u16() {
            404 | 410 => true,
            401 | 407 | 429 => false,
            _ => status.is_client_error() && !self.site.has_own(kind),
        }
    }
}
