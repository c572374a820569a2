//! What becomes of the contacts in a response that is not veiled.

use std::fmt::Display;

use bytes::Bytes;
use hedgerow_contacts::{Format, extension};
use http::response::Parts;
use http::{HeaderMap, HeaderName, Response, StatusCode};

use crate::audience::{self, Audience};
use crate::exchange::Exchange;
use crate::kind::{self, Kind};

/// How many contacts a response goes without.
const COUNT: HeaderName = HeaderName::from_static("hedgerow-withheld");

impl Exchange {
    /// The response's format, if it may hold what the owner hides.
    pub(crate) fn guarded_format(&self, response: &Parts) -> Option<Format> {
        let has_body = !matches!(response.status.as_u16(), ..200 | 204 | 205 | 304);
        let (essence, extension) = (kind::essence(&response.headers), extension(&self.path));
        let format =
            (self.is_guarded && has_body).then(|| Format::of_type(&essence, &extension))??;
        // A selector means nothing outside markup.
        (self.site.veils_contacts || format == Format::Markup).then_some(format)
    }

    pub(crate) fn is_stranger(&self) -> bool {
        self.audience == Audience::Stranger
    }

    /// Gives a stranger's copy of a whole body, if that differs from it.
    pub(crate) fn withhold(
        &self,
        head: &mut Parts,
        format: Format,
        body: &[u8],
    ) -> Result<Option<Vec<u8>>, String> {
        let found =
            self.with_context(&head.headers, |it| self.site.rewriter.withhold(body, format, it));
        let found = found.map_err(|error| error.to_string())?;
        if !found.is_empty() {
            audience::keep_apart(&mut head.headers);
        }
        Ok((self.is_stranger() && !found.is_empty()).then(|| {
            head.headers.insert(COUNT, found.contacts().count().into());
            found.apply()
        }))
    }

    /// For a stranger's stream, a whole number of lines at a time.
    pub(crate) fn withhold_lines(&self, lines: Vec<u8>) -> Vec<u8> {
        let rewriter = &self.site.rewriter;
        let found =
            self.with_context(&HeaderMap::new(), |it| rewriter.withhold(&lines, Format::Lines, it));
        found.map_or_else(|_| Vec::new(), |found| found.apply())
    }

    /// For a body that cannot be read, and so neither changed nor searched. Returns what goes in
    /// its place, if anything.
    pub(crate) fn give_up_unread(
        &self,
        head: &mut Parts,
        kind: Kind,
        format: Option<Format>,
        reason: &dyn Display,
    ) -> Option<Response<Bytes>> {
        self.give_up(kind, reason).or_else(|| format.and_then(|_| self.refuse(head, reason)))
    }

    /// For a guarded body that cannot be searched. A stranger gets what this returns.
    pub(crate) fn refuse(&self, head: &mut Parts, reason: &dyn Display) -> Option<Response<Bytes>> {
        audience::keep_apart(&mut head.headers);
        self.is_stranger().then(|| {
            let path = format!("{:.200}", self.path);
            self.site.say_once(format!(
                "{path:?} is refused to strangers, since it may hold contacts: it {reason}"
            ));
            self.site.forbid("This may hold contacts, which are withheld. Open it in a browser.")
        })
    }

    /// Whether this is part of what must be seen whole, so that the request should be made again
    /// with no `Range`.
    pub fn needs_whole(&self, response: &Parts) -> bool {
        let essence = kind::essence(&response.headers);
        let is_guarded = self.is_stranger() && self.guarded_format(response).is_some();
        response.status == StatusCode::PARTIAL_CONTENT
            && self.audience != Audience::Client
            && (is_guarded || essence.starts_with("multipart/") || kind::is_page(&response.headers))
    }
}
