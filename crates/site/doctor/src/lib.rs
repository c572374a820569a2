//! `hedgerow doctor`: whether Hedgerow is at work in one live page, and what to do if it is not.
//!
//! `visit` gathers the facts twice: as a crawler fetches the page, and as Chromium renders it with
//! a probe inside. `checks`, `leaks` and `contacts` judge them, and each [`Finding`] carries its
//! next step. `reading` then shows the page as an agent gets it.
//!
//! It requests only the page, what the page uses, the places on the same site where terms are
//! stated, and what `crawl` reaches there. It changes nothing, and prints nothing.

mod advice;
mod channels;
mod checks;
mod contacts;
mod crawl;
mod error;
mod finding;
mod leaks;
mod reading;
mod visit;

use hedgerow_browser::Chromium;
use url::Url;

use advice::Kind;
pub use error::Error;
use finding::Outcome;
pub use finding::{Finding, Status};
pub use reading::Reading;
use reading::Source;

#[derive(serde::Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub reading: Reading,
}

fn parse(address: &str) -> Result<Url, Error> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::Other(format!("{address} must start with http:// or https://")))
}

/// A page as a crawler gets it, and its address after redirects within the site.
pub async fn fetch_page(address: &str) -> Result<(Url, Vec<u8>), Error> {
    visit::fetch_own(&parse(address)?).await
}

pub async fn examine(address: &str) -> Result<Report, Error> {
    let url = parse(address)?;
    let chromium = Chromium::find()?;
    let raw = visit::fetch(&url).await?;
    let mut browser = chromium.launch_online().await?;
    let mut kind = raw.as_ref().map_or(Kind::Rendered, |raw| Kind::of(&raw.headers, &raw.body));
    if let Ok(raw) = &raw {
        kind = advice::refine(kind, &url, raw).await;
    }
    let raw_html = raw.as_ref().map_or(Ok("".into()), |raw| raw.html(&url))?;
    let page = visit::render(&mut browser, &url).await?;
    browser.open("about:blank").await?;
    let raw_text = visit::text(&mut browser, &raw_html).await?;
    let in_raw = match &raw {
        Ok(_) => checks::raw_notice(raw_text.has_terms(), kind),
        Err(status) => Status::Note.because(format!(
            "A client that is no browser gets {status}, so the raw HTML is not checked."
        )),
    };
    // A browser is the kinder case, so it is shown only where it alone gets the page or the terms.
    let reading = if raw.is_err() || !raw_text.has_terms() && (page.in_text || page.under_body) {
        Reading::of(Source::Rendered, &visit::text(&mut browser, &page.html).await?)
    } else {
        Reading::of(Source::Raw, &raw_text)
    };
    let raw = raw.unwrap_or_default();
    let (terms, raw) = (channels::check(&url, &raw, kind).await, raw.body);
    let checks = [
        ("raw", vec![in_raw]),
        ("rendered", vec![checks::rendered_notice(&page)]),
        ("terms", terms),
        ("csp", checks::policy(&page)),
        ("module", checks::module(&page)),
        ("settings", checks::settings(&page)),
        ("collector", vec![checks::collector(&page)]),
        ("veil", leaks::check(&page, &raw, kind).await?),
        ("contacts", contacts::check(&url, &page, kind).await?),
    ];
    let findings = checks.into_iter().flat_map(|(check, outcomes)| {
        outcomes.into_iter().map(move |Outcome { status, message }| Finding {
            check,
            status,
            message,
        })
    });
    Ok(Report { findings: findings.collect(), reading })
}
