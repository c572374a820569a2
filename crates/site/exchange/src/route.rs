//! Decides what becomes of a request, and then of the response to it.

use std::sync::Arc;

use bytes::Bytes;
use hedgerow_contacts::Format;
use hedgerow_html::Stated;
use http::request::Parts;
use http::{Response, StatusCode, header, response};

use crate::assets::Served;
use crate::audience::{self, Audience};
use crate::caller::Visit;
use crate::coding::Decoder;
use crate::exchange::Exchange;
use crate::headers::{listed, text};
use crate::kind::{self, Kind};
use crate::shown::Shown;
use crate::site::Site;
use crate::transit::Transit;

pub enum Route {
    Answer(Response<Bytes>),
    /// Under the prefix, and no asset.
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
        if let Some(name) = self.prefix.strip(path) {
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
    pub fn respond(self, mut head: response::Parts) -> Reply {
        if let Some(kind) = self.revalidates.filter(|_| head.status == StatusCode::NOT_MODIFIED) {
            self.adapt(&mut head.headers, kind);
            if self.is_view && matches!(kind, Kind::Page | Kind::Markdown) {
                let notice = self.edition(kind).notice;
                head.extensions.insert(Shown { notice, lists_contacts: false });
            }
            match kind {
                Kind::Markdown => audience::vary(&mut head.headers),
                Kind::Data => audience::keep_apart(&mut head.headers),
                _ => {}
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
        let (kind, format) = (self.kind_to_change(&mut head), self.guarded_format(&head));
        // No end of these is worth waiting for.
        let is_endless = format == Some(Format::Lines) && !self.is_stranger();
        let is_file = kind.is_some_and(|kind| kind != Kind::Page);
        if self.audience == Audience::Client && !is_file || is_endless {
            if kind.is_some() || format.is_some() {
                audience::keep_apart(&mut head.headers);
            }
            return self.pass(head);
        }
        match kind.or(format.map(|_| Kind::Data)) {
            Some(kind) => self.begin(head, kind, format.filter(|_| !kind.is_site_file())),
            None => self.pass(head),
        }
    }

    /// `format` is the body's, if it is guarded.
    fn begin(self, mut head: response::Parts, mut kind: Kind, format: Option<Format>) -> Reply {
        let is_fixed = |directive: &str| directive.eq_ignore_ascii_case("no-transform");
        if listed(&head.headers, header::CACHE_CONTROL).any(is_fixed) {
            match self.give_up(kind, &"has Cache-Control: no-transform") {
                Some(error) => return Reply::Answer(error),
                None if format.is_none() => return self.pass(head),
                None => kind = Kind::Data,
            }
        }
        let decoder = if head.status == StatusCode::PARTIAL_CONTENT {
            Err("is only a range of the page".into())
        } else {
            Decoder::for_response(&head.headers).map_err(|error| error.to_string())
        };
        match decoder {
            Err(reason) => match self.give_up_unread(&mut head, kind, format, &reason) {
                Some(error) => Reply::Answer(error),
                None => self.pass(head),
            },
            Ok(_) if self.is_head => {
                if kind != Kind::Data {
                    self.adapt(&mut head.headers, kind);
                }
                self.pass(head)
            }
            Ok(decoder) => Reply::Page(Box::new(Transit::new(self, kind, format, head, decoder))),
        }
    }

    fn kind_to_change(&self, head: &mut response::Parts) -> Option<Kind> {
        let is_ok = head.status == StatusCode::OK;
        let sent = Kind::sent(&self.path, self.accepts_markdown, &head.headers);
        match self.asked.filter(|_| is_ok) {
            Some(Kind::Robots) => return self.asked,
            Some(Kind::Hashes) if sent.is_none() => return self.asked,
            // A page that answers for one of these stays a page, unless our file takes its place.
            Some(Kind::Reservations) if sent.is_none() || self.site.stance(None).reserves => {
                return self.asked;
            }
            Some(Kind::Licence) if sent.is_none() => return self.asked,
            _ => {}
        }
        let has_body = !matches!(head.status.as_u16(), ..200 | 204 | 205 | 300..400)
            && text(&head.headers, header::CONTENT_LENGTH) != "0";
        // A person's download must be the site's own file.
        let is_taken = |kind: &Kind| *kind == Kind::Page && self.is_guarded && self.is_stranger();
        let kind = sent.filter(|kind| !kind::is_download(&head.headers) || is_taken(kind))?;
        if kind == Kind::Markdown && self.only_reads {
            audience::vary(&mut head.headers);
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
