//! What is sent in place of a response's body, for each kind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use hedgerow_contacts::{Finder, Format};
use hedgerow_html::{Opening, Outcome, Page, Report, Sequel, Stated, hashes};
use hedgerow_terms::markdown;
use http::response::Parts;
use http::{Response, header};

use crate::audience;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::kind::{self, Kind, file_name};
use crate::shown::{Shown, is_list};

/// The whole of a body, or its start.
#[derive(Default)]
pub struct Amended {
    pub bytes: Vec<u8>,
    pub stated: Stated,
    /// These two are for a page whose rest is still to come.
    pub closing: Vec<u8>,
    pub sequel: Option<Sequel>,
}

pub enum Change {
    /// It goes on as the site sent it.
    None,
    To(Box<Amended>),
    /// This goes in the response's place.
    Answer(Box<Response<Bytes>>),
}

fn to(bytes: Vec<u8>) -> Change {
    Change::To(Box::new(Amended { bytes, ..Amended::default() }))
}

/// A page differs by its visitor's draw, so no hash of it can be right.
fn lasting_hash(url: &str, hash: &str) -> Option<String> {
    let changes = [".html", ".htm", "/", "robots.txt"].iter().any(|ending| url.ends_with(ending));
    (!changes).then(|| hash.into())
}

/// A tag would let one audience's copy pass for the other's.
fn keep_page_apart(head: &mut Parts) {
    audience::keep_apart(&mut head.headers);
    head.headers.remove(header::ETAG);
    head.headers.remove(header::LAST_MODIFIED);
}

impl Exchange {
    /// For a body that has ended. `format` is its own, if it is guarded.
    pub(crate) fn amend(
        &self,
        kind: Kind,
        format: Option<Format>,
        head: &mut Parts,
        body: &[u8],
    ) -> Change {
        match kind {
            Kind::Page => match self.amend_page(head, body) {
                Change::None => {
                    let change = self.amend_data(format, head, body);
                    if matches!(change, Change::To(_)) {
                        keep_page_apart(head);
                    }
                    change
                }
                change => change,
            },
            Kind::Markdown => match self.amend_data(format, head, body) {
                Change::None => self.amend_markdown(head, body),
                Change::To(withheld) => match self.amend_markdown(head, &withheld.bytes) {
                    Change::None => Change::To(withheld),
                    change => change,
                },
                refusal => refusal,
            },
            Kind::Data => self.amend_data(format, head, body),
            Kind::Hashes => match hashes::revise(body, lasting_hash) {
                Some(list) => {
                    let name = file_name(&self.path);
                    self.site.say_once(format!(
                        "{name} goes out with no hashes of pages, which differ from the site's own"
                    ));
                    to(list)
                }
                None => self.amend_data(format, head, body),
            },
            Kind::Robots | Kind::Reservations | Kind::Licence => {
                let answer = self.site.site_file(kind, Some(body), self.origin.as_deref());
                let Some((ours, bytes)) = answer.map(Response::into_parts) else {
                    return Change::None;
                };
                head.headers
                    .insert(header::CONTENT_TYPE, ours.headers[header::CONTENT_TYPE].clone());
                to(bytes.into())
            }
        }
    }

    fn amend_page(&self, head: &mut Parts, body: &[u8]) -> Change {
        let rewrite =
            || self.with_context(&head.headers, |page| self.site.rewriter.rewrite(body, page));
        let reason = match catch_unwind(AssertUnwindSafe(rewrite)) {
            Ok(Ok(page)) => {
                return self.take_page(
                    head,
                    Opening { page, closing: Vec::new(), sequel: None },
                    true,
                );
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "met a fault in Hedgerow".into(),
        };
        self.give_up(Kind::Page, &reason).map_or(Change::None, |error| Change::Answer(error.into()))
    }

    fn amend_data(&self, format: Option<Format>, head: &mut Parts, body: &[u8]) -> Change {
        match format.map_or(Ok(None), |format| self.withhold(head, format, body)) {
            Ok(withheld) => withheld.map_or(Change::None, to),
            Err(reason) => {
                self.refuse(head, &reason).map_or(Change::None, |it| Change::Answer(it.into()))
            }
        }
    }

    /// For a body that is still coming: the change, and how many of its bytes that stands for.
    /// `None` until enough has come.
    pub(crate) fn open(
        &self,
        kind: Kind,
        format: Option<Format>,
        head: &mut Parts,
        body: &[u8],
    ) -> Option<(Change, usize)> {
        let opened = match format {
            Some(Format::Lines) => (to(Vec::new()), 0),
            // A stranger's copy must be searched whole.
            Some(_) if self.is_stranger() => return None,
            _ => self.open_unsearched(kind, head, body)?,
        };
        if format.is_some() {
            audience::keep_apart(&mut head.headers);
        }
        Some(opened)
    }

    fn open_unsearched(
        &self,
        kind: Kind,
        head: &mut Parts,
        body: &[u8],
    ) -> Option<(Change, usize)> {
        let up_to_last =
            |end: u8| body.iter().rposition(|byte| *byte == end).map(|at| &body[..=at]);
        match kind {
            Kind::Page => {
                let start = up_to_last(b'>')?;
                let open = || {
                    self.with_context(&head.headers, |page| self.site.rewriter.open(start, page))
                };
                let opening = catch_unwind(AssertUnwindSafe(open)).ok()??;
                Some((self.take_page(head, opening, false), start.len()))
            }
            Kind::Data => Some((Change::None, 0)),
            Kind::Markdown => {
                let is_long = body.len() >= markdown::MAX_HEAD_BYTES;
                let start = if is_long { body } else { up_to_last(b'\n')? };
                markdown::is_enough(start, self.is_guide())
                    .then(|| (self.amend_markdown(head, start), start.len()))
            }
            _ => None,
        }
    }

    fn is_guide(&self) -> bool {
        markdown::is_guide(file_name(&self.path))
    }

    fn amend_markdown(&self, head: &mut Parts, start: &[u8]) -> Change {
        // Plain text that nothing else calls Markdown may be a token, or a number.
        if Kind::sent(&self.path, false, &head.headers).is_none() && !markdown::has_head(start) {
            return Change::None;
        }
        let has_list = || {
            let finds = Finder::default().find(&String::from_utf8_lossy(start));
            is_list(finds.iter().map(|find| &find.text))
        };
        if self.is_view {
            let lists_contacts = self.visit.is_watched && has_list();
            head.extensions.insert(Shown { notice: None, lists_contacts });
        }
        markdown::add(start, &self.site.terms.text(), self.is_guide()).map_or(Change::None, to)
    }

    fn take_page(&self, head: &mut Parts, opening: Opening, is_whole: bool) -> Change {
        let Opening { page: Page { bytes, report }, closing, sequel } = opening;
        if self.is_view && report.notice.is_some() {
            head.extensions.insert(self.shown(&bytes, &report));
        }
        if report.assets.is_empty() {
            return Change::None;
        }
        if !report.language.is_empty() {
            self.site.language.get_or_init(|| report.language.clone());
        }
        if report.varies || kind::is_download(&head.headers) {
            keep_page_apart(head);
        }
        match self.heed(&report, head.status).filter(|_| is_whole) {
            Some(reason) => {
                if let Some(error) = self.give_up(Kind::Page, &reason) {
                    return Change::Answer(error.into());
                }
            }
            None => self.site.tell(if is_whole { Event::Rewritten } else { Event::Streamed }),
        }
        Change::To(Box::new(Amended { bytes, stated: report.stated, closing, sequel }))
    }

    fn shown(&self, page: &[u8], report: &Report) -> Shown {
        let is_hidden = report.veiled && self.site.veils_contacts;
        let has_list = || is_list(hedgerow_html::exposed_contacts(page, Format::Markup, "").iter());
        Shown {
            notice: report.notice.clone().filter(|_| report.outcome != Outcome::OwnNotice),
            lists_contacts: self.visit.is_watched && !is_hidden && has_list(),
        }
    }
}
