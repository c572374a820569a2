//! Finds addresses and numbers with no help from the owner's settings, and says why each is there.

use std::collections::BTreeMap;

use hedgerow_build::leaks::quote;
use hedgerow_contacts::Format;
use url::Url;

use crate::advice::Kind;
use crate::crawl::{self, Leak, MAX_REQUESTS, Request};
use crate::error::Error;
use crate::finding::{Outcome, Status};
use crate::visit::Rendered;

/// For one cause.
const NAMED: usize = 10;
const PUBLIC: &str = "Mark any that should be public with `data-hedgerow-ignore`.";

fn cause(leak: &Leak, kind: Kind) -> String {
    let Kind::Rewritten { veils_contacts: true, is_served } = kind else {
        let step = kind.step(" --veil-contacts");
        return match kind {
            Kind::Rewritten { .. } => format!("Contacts are not veiled. {step} {PUBLIC}"),
            _ => format!("A script tag cannot hide what the server sends. {step} {PUBLIC}"),
        };
    };
    match leak.format {
        _ if is_served => {
            "The proxy or the middleware has let it pass. It is under `skip` or `excludePaths`, a \
             cache has an older copy, or something ahead of Hedgerow answers for it."
        }
        Format::Script => "A build leaves scripts as they are. Move the contact into the HTML.",
        Format::Markup => "The build has left it out, or it was added or cached apart from it.",
        _ => "A build withholds contacts from data files only with --out or --scrub.",
    }
    .into()
}

fn place(Request { url, header }: &Request, page: &Url) -> String {
    match header {
        Some((name, value)) => format!("{url} with `{name}: {value}`"),
        None if url == page => "The raw HTML".into(),
        None => url.to_string(),
    }
}

/// What the page's scripts have put there.
fn rendered(page: &Rendered, kind: Kind) -> Option<Outcome> {
    let mut found = hedgerow_html::veilable_contacts(&page.html);
    // The owner's own notice may have one, and is gone from the other.
    let own = hedgerow_html::veilable_contacts(&page.unveiled);
    found.retain(|contact| own.contains(contact));
    let found = quote(&found)?;
    let step = match kind {
        Kind::Rewritten { veils_contacts: true, .. } => {
            "The veil's script has not run, or gave up."
        }
        _ => "Set `veil.contacts`, or `data-veil-contacts` on the tag.",
    };
    let message = format!("The rendered page has {found} in the clear. {step} {PUBLIC}");
    Some(Status::Problem.because(message))
}

pub async fn check(url: &Url, page: &Rendered, kind: Kind) -> Result<Vec<Outcome>, Error> {
    let url = &Url::parse(&page.url).unwrap_or_else(|_| url.clone());
    let language = hedgerow_html::language_of(page.html.as_bytes());
    let crawl = crawl::crawl(url, &page.files, &language).await?;
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for leak in &crawl.leaks {
        let found = quote(&leak.contacts).unwrap_or_default();
        let line = format!("{} has {found}", place(&leak.request, url));
        by_cause.entry(cause(leak, kind)).or_default().push(line);
    }
    let problem = |(cause, lines): (String, Vec<String>)| {
        let more = lines.len().checked_sub(NAMED).filter(|more| *more > 0);
        let more = more.map(|more| format!(", as {more} more answers do")).unwrap_or_default();
        let places = lines[..lines.len().min(NAMED)].join("; ");
        Status::Problem.because(format!("{places} in the clear{more}. {cause}"))
    };
    let mut outcomes: Vec<_> = by_cause.into_iter().map(problem).collect();
    if !crawl.leaks.iter().any(|leak| leak.request.url == *url) {
        outcomes.extend(rendered(page, kind));
    }
    if outcomes.is_empty() {
        outcomes.push(Status::Ok.because(format!(
            "No email address or phone number is in the clear, in {} requests that followed the \
             site's links, sitemap, feeds and `Vary` forms.",
            crawl.made
        )));
    }
    if crawl.left > 0 {
        let message =
            format!("The search ends at {MAX_REQUESTS} requests, and left {} links.", crawl.left);
        outcomes.push(Status::Note.because(message));
    }
    let missed = crawl.missed.iter().take(NAMED);
    outcomes.extend(missed.map(|cause| Status::Note.because(format!("Not searched: {cause}"))));
    Ok(outcomes)
}
