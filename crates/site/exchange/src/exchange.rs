//! One request on its way to the site, and what its response needs to know of it.

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use hedgerow_html::{Context, Report, Warning};
use http::{HeaderMap, Method, Response, StatusCode, header, request};
use mime::Mime;

use crate::coding;
use crate::event::Event;
use crate::headers::{plain_answer, text};
use crate::site::Site;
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
    pub(crate) is_head: bool,
    /// The client asks whether its copy of a rewritten page is still good.
    pub(crate) revalidates: bool,
}

fn kind(response: &HeaderMap) -> Option<Mime> {
    text(response, header::CONTENT_TYPE).trim_end_matches([';', ' ']).parse().ok()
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
                Warning::Setting(problem) => {
                    self.site.say_once(problem.replace(char::is_control, " "))
                }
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
        let path = self.path.strip_prefix('/').unwrap_or(&self.path);
        work(&Context {
            charset: kind.as_ref().and_then(|kind| Some(kind.get_param(mime::CHARSET)?.as_str())),
            policies: &policies,
            host: Some(&self.host),
            ..Context::at(path)
        })
    }
}
