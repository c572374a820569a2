//! `hedgerow doctor`: whether Hedgerow is at work in one live page, and what to do if it is not.
//!
//! `visit` gathers the facts twice: as a crawler fetches the page, and as Chromium renders it with
//! a probe inside. `checks`, `leaks` and `contacts` judge them, and each [`Finding`] carries its
//! next step.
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
mod visit;

use hedgerow_browser::Chromium;
use url::Url;

use advice::Kind;
pub use error::Error;
use finding::Outcome;
pub use finding::{Finding, Status};

pub async fn examine(address: &str) -> Result<Vec<Finding>, Error> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Error::Other(format!("{address} must start with http:// or https://")))?;
    let chromium = Chromium::find()?;
    let raw = visit::fetch(&url).await?;
    let mut browser = chromium.launch_online().await?;
    let mut kind = raw.as_ref().map_or(Kind::Rendered, |raw| Kind::of(&raw.headers, &raw.body));
    if let Ok(raw) = &raw {
        kind = advice::refine(kind, &url, raw).await;
    }
    let in_raw = match &raw {
        Ok(raw) => checks::raw_notice(visit::has_notice(&mut browser, &raw.body).await?, kind),
        Err(status) => Status::Note.because(format!(
            "A client that is no browser gets {status}, so the raw HTML is not checked."
        )),
    };
    let page = visit::render(&mut browser, &url).await?;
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
    Ok(findings.collect())
}
