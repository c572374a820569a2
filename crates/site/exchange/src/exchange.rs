//! One request on its way to the site, and what the head of the response says of its body.

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use hedgerow_html::{Context, Report, Warning};
use http::{HeaderMap, Method, Response, StatusCode, header, request, response};
use mime::Mime;

use crate::coding::{self, Decoder};
use crate::event::Event;
use crate::headers::{listed, plain_answer, text};
use crate::site::Site;
use crate::transit::Transit;
use crate::validators;

/// They describe the site's own bytes.
const OUTDATED: [&str; 7] = [
    "content-length",
    "content-encoding",
    "accept-ranges",
    "content-md5",
    "content-digest",
    "repr-digest",
    "digest",
];
const PAGE_ENDINGS: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "shtml"];

pub struct Exchange {
    pub(crate) site: Arc<Site>,
    pub(crate) takes_gzip: bool,
    /// Decoded.
    path: String,
    host: String,
    is_head: bool,
    /// The client asks whether its copy of a rewritten page is still good.
    revalidates: bool,
}

pub enum Reply {
    /// With the site's own body.
    Pass(response::Parts),
    /// In place of the site's response.
    Answer(Response<Bytes>),
    Page(Box<Transit>),
}

fn kind(response: &HeaderMap) -> Option<Mime> {
    text(response, header::CONTENT_TYPE).trim_end_matches([';', ' ']).parse().ok()
}

fn is_html(response: &HeaderMap) -> bool {
    let essence = text(response, header::CONTENT_TYPE).split(';').next().unwrap_or_default();
    let disposition = text(response, header::CONTENT_DISPOSITION).to_ascii_lowercase();
    essence.trim().eq_ignore_ascii_case("text/html") && !disposition.starts_with("attachment")
}

impl Exchange {
    pub(crate) fn new(site: Arc<Site>, path: String, request: &mut request::Parts) -> Self {
        let (headers, is_head) = (&mut request.headers, request.method == Method::HEAD);
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_named_so = name.rsplit_once('.').map(|(_, ending)| PAGE_ENDINGS.contains(&ending));
        let wants_page =
            is_named_so != Some(false) && text(headers, header::ACCEPT).contains("text/html");
        // Part of a page cannot be rewritten, and a server may always send the whole.
        if name.is_empty() || name.ends_with(".html") || name.ends_with(".htm") {
            headers.remove(header::RANGE);
        }
        let revalidates = (is_head || request.method == Method::GET)
            && validators::unmark(headers, &site.fingerprint, wants_page);
        coding::offer_only_known(headers);
        let takes_gzip = site.compresses && coding::takes_gzip(headers);
        let host = text(headers, header::HOST).into();
        Self { site, takes_gzip, path, host, is_head, revalidates }
    }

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

    /// Makes the site's headers fit a rewritten page.
    pub(crate) fn adapt(&self, response: &mut HeaderMap) {
        for name in OUTDATED {
            response.remove(name);
        }
        validators::mark(response, &self.site.fingerprint);
    }

    /// Under `strict`, returns the error that goes in the page's place.
    pub(crate) fn give_up(&self, reason: &dyn Display) -> Option<Response<Bytes>> {
        let site = &self.site;
        let fate = if site.is_strict { "was not served" } else { "went out unprotected" };
        site.tell(Event::Unprotected);
        site.say_once(format!("{:?} {fate}: it {reason}", format!("{:.200}", self.path)));
        site.is_strict.then(|| plain_answer(StatusCode::BAD_GATEWAY, "This page is unavailable."))
    }

    /// Logs a page's warnings. Returns why it is not veiled, if it should have been.
    pub(crate) fn heed(&self, report: &Report, status: StatusCode) -> Option<&'static str> {
        let mut reason = None;
        for warning in &report.warnings {
            match warning {
                // Servers such as Express give their own error pages a policy that allows nothing.
                Warning::Blocked(_) if !status.is_success() => {}
                Warning::Blocked(remedy) => self.site.say_once(format!(
                    "a Content Security Policy blocks the page module. {remedy}"
                )),
                Warning::SecondTag => self.site.say_once(
                    "pages load Hedgerow with a tag of their own, whose settings win. Remove it"
                        .into(),
                ),
                Warning::LeftClear => reason = Some("has a policy that blocks the veil's script"),
                Warning::LeftToScript => {
                    reason = Some("has contacts that its encoding does not allow")
                }
                Warning::Unveiled => {}
            }
        }
        reason
    }

    pub(crate) fn with_context<T>(
        &self,
        response: &HeaderMap,
        work: impl FnOnce(&Context) -> T,
    ) -> T {
        let kind = kind(response);
        let policies = response.get_all(header::CONTENT_SECURITY_POLICY).into_iter();
        let policies: Vec<_> = policies.filter_map(|policy| policy.to_str().ok()).collect();
        let path = self.path.trim_start_matches('/');
        work(&Context {
            charset: kind.as_ref().and_then(|kind| Some(kind.get_param(mime::CHARSET)?.as_str())),
            policies: &policies,
            host: Some(&self.host),
            ..Context::at(if path.is_empty() { "index.html" } else { path })
        })
    }
}
