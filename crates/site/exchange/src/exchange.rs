//! One request on its way to the site, and what its response needs to know of it.

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use hedgerow_html::{Bare, Context, Report, Reservation, Stated, Warning};
use hedgerow_terms::Stance;
use http::{HeaderMap, Method, Response, StatusCode, header, request, response};
use mime::Mime;

use crate::audience::{self, Audience};
use crate::caller::{Visit, goes_without_terms, is_chosen};
use crate::coding;
use crate::edition::Edition;
use crate::event::Event;
use crate::headers::{listed, plain_answer, text};
use crate::kind::{self, Kind};
use crate::site::Site;
use crate::validators;

/// They describe the site's own bytes.
const OUTDATED: [&str; 9] = [
    "content-length",
    "transfer-encoding",
    "trailer",
    "content-encoding",
    "accept-ranges",
    "content-md5",
    "content-digest",
    "repr-digest",
    "digest",
];

pub struct Exchange {
    pub(crate) site: Arc<Site>,
    pub(crate) visit: Visit,
    pub(crate) takes_gzip: bool,
    /// Decoded.
    pub(crate) path: String,
    /// Whether `excludePaths` covers it with its query.
    is_waived: bool,
    host: String,
    pub(crate) is_head: bool,
    /// `GET` or `HEAD`.
    pub(crate) only_reads: bool,
    pub(crate) audience: Audience,
    /// Whether a stranger must not get what the veil would cover.
    pub(crate) is_guarded: bool,
    bare: Bare,
    /// What the site is to be asked for whole.
    pub(crate) asked: Option<Kind>,
    pub(crate) accepts_markdown: bool,
    /// Whether Markdown gets the terms.
    pub(crate) amends_markdown: bool,
    /// Whether what it is sent tells the learner anything.
    pub(crate) is_view: bool,
    /// For robots.txt, which needs an absolute URL.
    pub(crate) origin: Option<String>,
    stance: Stance,
    /// The client asks whether its copy of this is still good, and would be given the same again.
    pub(crate) revalidates: Option<Kind>,
}

fn media_type(response: &HeaderMap) -> Option<Mime> {
    text(response, header::CONTENT_TYPE).trim_end_matches([';', ' ']).parse().ok()
}

impl Exchange {
    pub(crate) fn new(
        site: Arc<Site>,
        path: String,
        request: &mut request::Parts,
        visit: Visit,
    ) -> Self {
        let audience = Audience::of(request, &visit.origin);
        let is_waived = request.uri.query().is_some_and(|it| site.rewriter.waives(&path, it));
        let (headers, is_head) = (&mut request.headers, request.method == Method::HEAD);
        let only_reads = is_head || request.method == Method::GET;
        let is_excluded = site.rewriter.excludes(&path);
        let has_terms = !is_excluded && !is_waived;
        let amends_markdown = only_reads && has_terms && !goes_without_terms(headers, &visit);
        // What is there, such as security.txt and WebFinger, is published for machines.
        let is_guarded =
            site.veils && only_reads && !is_excluded && !path.starts_with("/.well-known/");
        let asked = site.is_own_licence(&path).then_some(Kind::Licence);
        let asked = asked.or_else(|| Kind::asked(&path, headers)).filter(|kind| match kind {
            Kind::Page => only_reads && audience != Audience::Client,
            Kind::Data | Kind::Hashes => only_reads,
            Kind::Markdown => amends_markdown,
            Kind::Robots => only_reads && site.terms.has_say(Some(&site.crawlers)),
            Kind::Reservations | Kind::Licence => only_reads && site.terms.has_signals(),
        });
        // Part of a page cannot be rewritten, and a server may always send the whole.
        let name = kind::file_name(&path);
        let is_page = name.is_empty() || name.ends_with(".html") || name.ends_with(".htm");
        let withholds = is_guarded && audience == Audience::Stranger;
        let may_leak = || kind::may_be_text(&path) || text(headers, header::RANGE).contains(',');
        if is_page && audience != Audience::Client
            || asked.is_some_and(|kind| kind != Kind::Page)
            || withholds && !site.asks_again && may_leak()
        {
            headers.remove(header::RANGE);
        }
        let is_scripted =
            ["hx-request", "x-requested-with"].iter().any(|it| headers.contains_key(*it));
        let bare = match audience {
            _ if audience::is_navigation(headers) => Bare::Page,
            Audience::Stranger if !is_scripted => Bare::PageIfHeaded,
            _ => Bare::Fragment,
        };
        coding::offer_only_known(headers);
        let mut exchange = Self {
            takes_gzip: site.compresses && coding::takes_gzip(headers),
            host: text(headers, header::HOST).into(),
            accepts_markdown: kind::accepts_markdown(headers),
            origin: (asked == Some(Kind::Robots)).then(|| visit.public_origin(headers)).flatten(),
            stance: site.stance(Some(&path)),
            is_view: visit.draw.is_some() && has_terms && is_chosen(&path, headers, &visit),
            revalidates: None,
            site,
            visit,
            path,
            is_waived,
            is_head,
            only_reads,
            asked,
            amends_markdown,
            audience,
            is_guarded,
            bare,
        };
        if only_reads {
            let is_changed = [
                audience != Audience::Client,
                amends_markdown,
                withholds,
                asked == Some(Kind::Hashes),
            ];
            let kinds =
                [Kind::Page, Kind::Markdown, Kind::Data, Kind::Hashes].into_iter().zip(is_changed);
            let kinds = kinds.filter_map(|(kind, is_changed)| is_changed.then_some(kind));
            let current = kinds.map(|kind| (kind, exchange.edition(kind).fingerprint));
            let revalidates = validators::unmark(headers, current, asked.is_some());
            exchange.revalidates = revalidates;
        }
        exchange
    }

    pub(crate) fn edition(&self, kind: Kind) -> Edition {
        let draw = self.visit.draw.as_ref().filter(|_| !self.site.rewriter.excludes(&self.path));
        Edition::of(
            &self.site.fingerprint,
            kind,
            draw,
            self.stance.reserves,
            self.is_guarded && self.is_stranger(),
        )
    }

    /// Makes the site's headers fit what is sent in place of its bytes.
    pub(crate) fn adapt(&self, response: &mut HeaderMap, kind: Kind) {
        for name in OUTDATED {
            response.remove(name);
        }
        if kind.is_site_file() {
            response.remove(header::ETAG);
            response.remove(header::LAST_MODIFIED);
            return;
        }
        let edition = self.edition(kind);
        validators::mark(response, &edition.fingerprint);
        if edition.is_held_out {
            validators::keep_from_shared_caches(response);
        }
    }

    /// Adds the headers that state the terms. `page` is what its tags state, if it is one.
    pub(crate) fn sign(&self, response: &mut response::Parts, page: &Stated) {
        // Not a 304, whose headers a cache would lay over any of the site's own that it has stored.
        if self.only_reads && response.status.is_success() {
            self.site.sign(&mut response.headers, self.stance, page);
        }
    }

    /// Under `strict`, returns the error that goes in a page's place.
    pub(crate) fn give_up(&self, kind: Kind, reason: &dyn Display) -> Option<Response<Bytes>> {
        let is_withheld = self.site.is_strict && kind == Kind::Page;
        let fate = match kind {
            Kind::Page if is_withheld => "was not served",
            Kind::Page if self.is_guarded => {
                "is not protected, and strangers get nothing that the veil would cover"
            }
            Kind::Page => "went out unprotected",
            Kind::Data => return None,
            Kind::Hashes => "went out with the hashes of pages that have changed",
            _ => "went out without the terms",
        };
        if kind == Kind::Page {
            self.site.tell(Event::Unprotected);
        }
        self.site.say_once(format!("{:?} {fate}: it {reason}", format!("{:.200}", self.path)));
        is_withheld.then(|| plain_answer(StatusCode::BAD_GATEWAY, "This page is unavailable."))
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
                Warning::NoUnveil => reason = Some("has a policy that blocks the veil's script"),
                Warning::LeftInCode | Warning::FormNeedsScript => {}
            }
        }
        reason
    }

    pub(crate) fn with_context<T>(
        &self,
        response: &HeaderMap,
        work: impl FnOnce(&Context) -> T,
    ) -> T {
        let kind = media_type(response);
        let policies = response.get_all(header::CONTENT_SECURITY_POLICY).into_iter();
        let policies: Vec<_> = policies.filter_map(|policy| policy.to_str().ok()).collect();
        let path = self.path.strip_prefix('/').unwrap_or(&self.path);
        let reserves = self.stance.reserves && !Site::permits_training(response);
        let usual = self.site.language.get().map(String::as_str);
        work(&Context {
            charset: kind.as_ref().and_then(|kind| Some(kind.get_param(mime::CHARSET)?.as_str())),
            policies: &policies,
            host: Some(&self.host),
            draw: self.visit.draw.as_ref(),
            reservation: Reservation { reserves, licence: None },
            is_xml: kind::essence(response) == kind::XHTML,
            bare: self.bare,
            language: listed(response, header::CONTENT_LANGUAGE)
                .next()
                .or(usual)
                .unwrap_or_default(),
            is_waived: self.is_waived,
            is_for_insider: !self.is_stranger(),
            ..Context::at(path)
        })
    }
}
