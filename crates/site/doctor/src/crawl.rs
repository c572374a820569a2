//! Walks the site as a stranger does, and notes the contacts that each answer holds.

use std::collections::{HashSet, VecDeque};

use hedgerow_contacts::{Format, essence, extension};
use reqwest::header::{CONTENT_TYPE, HeaderMap, VARY};
use url::Url;

use crate::error::Error;
use crate::visit;

pub const MAX_REQUESTS: usize = 200;
/// Where sites keep what no page links.
const USUAL: [&str; 4] = ["/robots.txt", "/sitemap.xml", "/llms.txt", "/llms-full.txt"];
/// For a header that `Vary` names, the values that ask for another form of a page.
const FORMS: [(&str, &str); 6] = [
    ("accept", "text/markdown"),
    ("accept", "application/json"),
    ("hx-request", "true"),
    ("x-requested-with", "XMLHttpRequest"),
    ("turbo-frame", "main"),
    ("rsc", "1"),
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub url: Url,
    pub header: Option<(&'static str, &'static str)>,
}

pub struct Leak {
    pub request: Request,
    pub format: Format,
    pub contacts: Vec<String>,
}

#[derive(Default)]
pub struct Crawl {
    pub leaks: Vec<Leak>,
    pub made: usize,
    /// Past the limit.
    pub left: usize,
    /// Why some could not be read.
    pub missed: Vec<String>,
}

fn format_of(url: &Url, headers: &HeaderMap) -> Option<Format> {
    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    Format::of_type(&essence(kind), &extension(url.path()))
}

/// A page's links, and the whole URLs in a sitemap, a feed or an API's answer.
fn links(body: &[u8], format: Format) -> Vec<String> {
    if format == Format::Markup {
        return hedgerow_html::links_of(body);
    }
    let text = hedgerow_html::text_of(body).replace("\\/", "/").replace("&amp;", "&");
    let words = text.split(|letter: char| letter.is_whitespace() || "\"'<>()[]\\".contains(letter));
    words
        .filter(|word| word.starts_with("http") && format != Format::Script)
        .map(Into::into)
        .collect()
}

fn other_forms(headers: &HeaderMap) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lists = headers.get_all(VARY).into_iter().filter_map(|list| list.to_str().ok());
    let names: Vec<_> = lists.flat_map(|list| list.split(',')).map(str::trim).collect();
    FORMS.into_iter().filter(move |(name, _)| names.iter().any(|it| it.eq_ignore_ascii_case(name)))
}

/// `files` is what the page loaded in a browser. Only the page's own origin is asked.
pub async fn crawl(page: &Url, files: &[String], language: &str) -> Result<Crawl, Error> {
    let client = visit::client_within_origin(page)?;
    let (mut crawl, mut seen, mut queue) = (Crawl::default(), HashSet::new(), VecDeque::new());
    let mut add = |queue: &mut VecDeque<Request>, from: &Url, link: &str, header| {
        let Ok(mut url) = from.join(link) else { return };
        url.set_fragment(None);
        let is_text = hedgerow_build::leaks::may_hold_text(&extension(url.path()));
        let request = Request { url, header };
        let is_own = request.url.origin() == page.origin() && !link.ends_with("/v1/beacon");
        if is_own && is_text && seen.insert(request.clone()) {
            // Data and other forms are where a veil is most often missing.
            let is_page =
                matches!(&*extension(request.url.path()), "" | "html") && header.is_none();
            if is_page {
                queue.push_back(request)
            } else {
                queue.insert(queue.len().min(1), request)
            }
        }
    };
    for link in [page.as_str()].into_iter().chain(files.iter().map(|it| &**it)).chain(USUAL) {
        add(&mut queue, page, link, None);
    }
    while crawl.made < MAX_REQUESTS
        && let Some(request) = queue.pop_front()
    {
        crawl.made += 1;
        let (url, is_text) =
            (&request.url, |headers: &_| format_of(&request.url, headers).is_some());
        let fetched = match visit::fetch_with(&client, url, request.header, is_text).await {
            Ok(fetched) => fetched,
            Err(error) => {
                crawl.missed.push(error.to_string());
                continue;
            }
        };
        let Some(format) = format_of(url, &fetched.headers) else { continue };
        for link in links(&fetched.body, format) {
            add(&mut queue, url, &link, None);
        }
        for form in other_forms(&fetched.headers) {
            add(&mut queue, url, url.as_str(), Some(form));
        }
        let is_for_machines =
            url.path().starts_with("/.well-known/") || url.path() == "/robots.txt";
        let contacts = hedgerow_html::exposed_contacts(&fetched.body, format, language);
        if !contacts.is_empty() && !is_for_machines {
            crawl.leaks.push(Leak { request, format, contacts });
        }
    }
    Ok(Crawl { left: queue.len(), ..crawl })
}
