//! The kinds of response that are changed, and how each is told.

use hedgerow_contacts::{Format, extension};
use hedgerow_html::hashes;
use hedgerow_terms::{RESERVATIONS, ROBOTS, markdown};
use http::{HeaderMap, header};

use crate::headers::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Page,
    Markdown,
    /// What is only searched for contacts.
    Data,
    /// A service worker's list of hashes.
    Hashes,
    Robots,
    /// tdmrep.json
    Reservations,
    /// The RSL licence that the site's own robots.txt names. It is only read.
    Licence,
}

const PAGE_ENDINGS: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "shtml"];

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub fn essence(headers: &HeaderMap) -> String {
    hedgerow_contacts::essence(text(headers, header::CONTENT_TYPE))
}

pub const XHTML: &str = "application/xhtml+xml";

pub fn is_page(headers: &HeaderMap) -> bool {
    matches!(&*essence(headers), "text/html" | XHTML)
}

pub fn is_download(response: &HeaderMap) -> bool {
    text(response, header::CONTENT_DISPOSITION).to_ascii_lowercase().starts_with("attachment")
}

/// Whether the answer for this path may be text.
pub fn may_be_text(path: &str) -> bool {
    let ending = extension(path);
    ending.is_empty() || PAGE_ENDINGS.contains(&&*ending) || Format::of_extension(&ending).is_some()
}

fn is_named_markdown(path: &str) -> bool {
    extension(path) == "md" || markdown::is_guide(file_name(path))
}

pub fn accepts_markdown(request: &HeaderMap) -> bool {
    text(request, header::ACCEPT).contains("markdown")
}

impl Kind {
    /// What a request seems to be for. `path` is decoded.
    pub(crate) fn asked(path: &str, request: &HeaderMap) -> Option<Self> {
        let ending = file_name(path).rsplit_once('.').map(|(_, ending)| ending);
        let may_be_page = ending.is_none_or(|ending| PAGE_ENDINGS.contains(&ending));
        match path.strip_prefix('/') {
            Some(ROBOTS) => Some(Self::Robots),
            Some(RESERVATIONS) => Some(Self::Reservations),
            _ if hashes::is_list(file_name(path)) => Some(Self::Hashes),
            _ if is_named_markdown(path) || may_be_page && accepts_markdown(request) => {
                Some(Self::Markdown)
            }
            _ => (may_be_page && text(request, header::ACCEPT).contains("text/html"))
                .then_some(Self::Page),
        }
    }

    /// What a response holds.
    pub(crate) fn sent(path: &str, accepts_markdown: bool, response: &HeaderMap) -> Option<Self> {
        Some(match &*essence(response) {
            "text/html" | XHTML => Self::Page,
            "text/markdown" | "text/x-markdown" => Self::Markdown,
            "text/plain" if is_named_markdown(path) => Self::Markdown,
            // Many a server gives a page's Markdown this type.
            "text/plain" if accepts_markdown && !file_name(path).contains('.') => Self::Markdown,
            // nginx knows no type for it. To any other client it is a download.
            "application/octet-stream" if accepts_markdown && is_named_markdown(path) => {
                Self::Markdown
            }
            _ => return None,
        })
    }

    /// Whether the site has at most one, at a known path.
    pub(crate) fn is_site_file(self) -> bool {
        matches!(self, Self::Robots | Self::Reservations | Self::Licence)
    }
}
