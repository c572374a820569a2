//! Where a server states the terms outside its pages: headers, a 403, and the site's files.

use std::sync::RwLockReadGuard;

use bytes::Bytes;
use hedgerow_crawlers::Signals;
use hedgerow_crawlers::robots::{self, Outline};
use hedgerow_html::Stated;
use hedgerow_terms::{ALL_RESERVED, LICENCE, LICENCE_TYPE, PAGE, Stance, Statements, Terms};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header};

use crate::headers::{listed, plain_answer};
use crate::kind::Kind;
use crate::site::{POISONED, Site};

const TEXT: &str = "text/plain; charset=utf-8";
const USAGE: HeaderName = HeaderName::from_static("content-usage");
const RESERVATION: HeaderName = HeaderName::from_static("tdm-reservation");

fn file(kind: &'static str, content: impl Into<Bytes>) -> Response<Bytes> {
    let mut answer = Response::new(content.into());
    answer.headers_mut().extend([
        (header::CONTENT_TYPE, HeaderValue::from_static(kind)),
        (header::CACHE_CONTROL, HeaderValue::from_static("public, max-age=600")),
    ]);
    answer
}

/// An app may answer every path with its one page. A real file may start with a stray tag too.
fn is_page_instead(file: &[u8]) -> bool {
    let start = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).trim_ascii_start();
    start.starts_with(b"<") && Outline::of(file).groups.is_empty()
}

impl Site {
    fn statements(&self) -> RwLockReadGuard<'_, Statements> {
        self.statements.read().expect(POISONED)
    }

    /// For a decoded path, or with none for the whole site.
    pub(crate) fn stance(&self, path: Option<&str>) -> Stance {
        self.terms.stance(&self.statements(), path)
    }

    /// The path of the licence that the site's own robots.txt names.
    pub fn own_licence(&self) -> Option<String> {
        self.statements().licence_path().map(Into::into)
    }

    pub(crate) fn is_own_licence(&self, path: &str) -> bool {
        self.statements().licence_path() == Some(path)
    }

    /// Whether the site had a file of this kind when it was last seen to answer.
    pub(crate) fn has_own(&self, kind: Kind) -> bool {
        self.own_files.lock().expect(POISONED).contains(&kind)
    }

    /// The answer to a crawler that the owner turns away.
    pub fn refusal(&self) -> Response<Bytes> {
        self.forbid("The owner of this site does not allow this user agent.")
    }

    /// A 403 that states the terms.
    pub(crate) fn forbid(&self, reason: &str) -> Response<Bytes> {
        self.turn_away(StatusCode::FORBIDDEN, reason)
    }

    /// The answer to a visitor that is over its budget for so many seconds.
    pub fn slow_down(&self, seconds: u64) -> Response<Bytes> {
        let reason = format!(
            "Too many pages have been asked for. Wait {seconds} s, and then go more slowly."
        );
        let mut answer = self.turn_away(StatusCode::TOO_MANY_REQUESTS, &reason);
        answer.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        answer
    }

    fn turn_away(&self, status: StatusCode, reason: &str) -> Response<Bytes> {
        let text = format!("{reason}\n\n{}", self.terms.page().trim_end());
        let mut answer = plain_answer(status, &text);
        self.sign(answer.headers_mut(), self.stance(None), &Stated::default());
        answer
    }

    /// One of those under the prefix.
    pub(crate) fn terms_file(&self, name: &str) -> Option<Response<Bytes>> {
        match name {
            PAGE => Some(file(TEXT, self.terms.page())),
            LICENCE => Some(file(LICENCE_TYPE, self.stance(None).licence("/")?)),
            _ => None,
        }
    }

    /// Adds the headers that a response lacks, unless it permits training by itself. `page` is what
    /// its tags state.
    pub(crate) fn sign(&self, response: &mut HeaderMap, mut stance: Stance, page: &Stated) {
        let by_header = Self::permits_training(response);
        if by_header || page.reserves == Some(false) {
            if self.terms.refuses_training() {
                let place = if by_header { "a header of the site's" } else { "a page's <meta>" };
                self.say_once(Terms::conflict(place));
            }
            return;
        }
        stance.licenses &= page.licence.is_none()
            && !listed(response, header::LINK).any(|link| link.contains(LICENCE_TYPE));
        for (name, value) in stance.headers(self.prefix.as_str()) {
            let (Ok(name), Ok(value)) = (HeaderName::try_from(name), value.try_into()) else {
                continue;
            };
            if name == header::LINK || !response.contains_key(&name) {
                response.append::<HeaderName>(name, value);
            }
        }
    }

    /// Whether the site's own headers say so.
    pub(crate) fn permits_training(response: &HeaderMap) -> bool {
        listed(response, USAGE).any(|item| Signals::read(item).train == Some(true))
            || listed(response, RESERVATION).any(|value| value == "0")
    }

    fn take_in(&self, kind: Kind, file: &[u8]) -> Statements {
        let mut statements = self.statements.write().expect(POISONED);
        match kind {
            Kind::Robots => statements.read_robots(file),
            Kind::Reservations => statements.read_reservations(file),
            _ => statements.read_licence(file),
        }
        statements.clone()
    }

    /// Takes in the site's own file of this kind, or that it has none. Returns what to send in its
    /// place, if anything.
    pub fn site_file(
        &self,
        kind: Kind,
        own: Option<&[u8]>,
        origin: Option<&str>,
    ) -> Option<Response<Bytes>> {
        let mut own =
            own.filter(|file| kind == Kind::Licence || !is_page_instead(file)).map(Vec::from);
        let mut own_files = self.own_files.lock().expect(POISONED);
        own_files.retain(|known| *known != kind);
        own_files.extend(own.as_ref().map(|_| kind));
        drop(own_files);
        // A build may have written lines into it.
        if kind == Kind::Robots {
            own = own.and_then(|file| robots::restore(&file));
        }
        let statements = self.take_in(kind, own.as_deref().unwrap_or_default());
        self.terms.conflicts(&statements).into_iter().for_each(|line| self.say_once(line));
        if kind != Kind::Robots {
            let is_ours = kind == Kind::Reservations
                && own.is_none()
                && self.terms.stance(&statements, None).reserves;
            return is_ours.then(|| file("application/json", format!("{ALL_RESERVED}\n")));
        }
        if !self.terms.has_say(Some(&self.crawlers)) {
            return None;
        }
        if own.as_ref().is_some_and(|file| file.contains(&0)) {
            self.say_once("robots.txt went out unchanged: it is not UTF-8".into());
            return None;
        }
        let root = origin.map(|origin| format!("{origin}{}", self.prefix.as_str()));
        let merged =
            self.terms.robots(own.as_deref(), &statements, Some(&self.crawlers), root.as_deref());
        for name in merged.contradicted {
            self.say_once(format!("{name} is refused, but the site's robots.txt lets it in"));
        }
        Some(file(TEXT, merged.bytes))
    }
}
