//! What is sent in place of a response's body, for each kind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hedgerow_html::{Opening, Outcome, Page, Report, Sequel, Stated};
use hedgerow_terms::markdown;
use http::header;
use http::response::Parts;

use crate::event::Event;
use crate::exchange::Exchange;
use crate::kind::{Kind, file_name};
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
    /// As `To`, though it falls short for this reason.
    Short(Box<Amended>, &'static str),
    Failed(String),
}

fn to(bytes: Vec<u8>) -> Change {
    Change::To(Box::new(Amended { bytes, ..Amended::default() }))
}

impl Exchange {
    /// For a body that has ended.
    pub(crate) fn amend(&self, kind: Kind, head: &mut Parts, body: &[u8]) -> Change {
        match kind {
            Kind::Page => {
                let rewrite = || {
                    self.with_context(&head.headers, |page| self.site.rewriter.rewrite(body, page))
                };
                match catch_unwind(AssertUnwindSafe(rewrite)) {
                    Ok(Ok(page)) => self.take_page(
                        head,
                        Opening { page, closing: Vec::new(), sequel: None },
                        true,
                    ),
                    Ok(Err(error)) => Change::Failed(error.to_string()),
                    Err(_) => Change::Failed("met a fault in Hedgerow".into()),
                }
            }
            Kind::Markdown => self.amend_markdown(head, body),
            Kind::Robots | Kind::Reservations | Kind::Licence => {
                let answer = self.site.site_file(kind, Some(body), self.origin.as_deref());
                let Some((ours, bytes)) = answer.map(http::Response::into_parts) else {
                    return Change::None;
                };
                head.headers
                    .insert(header::CONTENT_TYPE, ours.headers[header::CONTENT_TYPE].clone());
                to(bytes.into())
            }
        }
    }

    /// For a body that is still coming: the change, and how many of its bytes that stands for.
    /// `None` until enough has come.
    pub(crate) fn open(
        &self,
        kind: Kind,
        head: &mut Parts,
        body: &[u8],
    ) -> Option<(Change, usize)> {
        let up_to_last =
            |end: u8| body.iter().rposition(|byte| *byte == end).map(|at| &body[..=at]);
        match kind {
            Kind::Page if !head.headers.contains_key(header::CONTENT_LENGTH) => {
                let start = up_to_last(b'>')?;
                let open = || {
                    self.with_context(&head.headers, |page| self.site.rewriter.open(start, page))
                };
                let opening = catch_unwind(AssertUnwindSafe(open)).ok()??;
                Some((self.take_page(head, opening, false), start.len()))
            }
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
            let text = String::from_utf8_lossy(start);
            is_list(hedgerow_html::find_contacts(&text).into_iter().map(|at| &text[at]))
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
        let fault = self.heed(&report, head.status);
        let amended = Box::new(Amended { bytes, stated: report.stated, closing, sequel });
        match fault {
            Some(reason) if is_whole => return Change::Short(amended, reason),
            _ => self.site.tell(if is_whole { Event::Rewritten } else { Event::Streamed }),
        }
        Change::To(amended)
    }

    fn shown(&self, page: &[u8], report: &Report) -> Shown {
        let is_hidden = report.veiled && self.site.veils_contacts;
        let has_list =
            || hedgerow_html::exposed_contacts(page).is_ok_and(|all| is_list(all.iter()));
        Shown {
            notice: report.notice.clone().filter(|_| report.outcome != Outcome::OwnNotice),
            lists_contacts: self.visit.is_watched && !is_hidden && has_list(),
        }
    }
}
