//! Looks for veiled text in the page's HTML, and in the site's files that the page uses.

use std::collections::BTreeSet;

use hedgerow_build::leaks::{self, Search};
use url::Url;

use crate::advice::Kind;
use crate::error::Error;
use crate::finding::{Outcome, Status};
use crate::visit::{self, Rendered};

/// How many of the page's feeds, scripts and data files are searched.
const MAX_FILES: usize = 100;

pub async fn check(page: &Rendered, raw: &[u8], kind: Kind) -> Result<Vec<Outcome>, Error> {
    let values: Vec<_> = page.veiled.iter().flat_map(|text| leaks::values(text)).collect();
    if values.is_empty() {
        let message = "No address, number or phrase is veiled. If you set a selector, check it.";
        return Ok(vec![Status::Note.because(message)]);
    }
    let search =
        Search::new(values.into_iter()).map_err(|error| Error::Other(error.to_string()))?;
    let leak = |status: Status, place: &str, bytes: &[u8], advice: &str| {
        search.find(bytes).map(|found| status.because(format!("{place} holds {found}.{advice}")))
    };
    let mut outcomes = Vec::new();
    let advice = match kind {
        Kind::Rewritten { is_veiled: true } => {
            " It also stands outside the veil, such as in a table of contents, an attribute or \
             JSON-LD. Widen the selector, or take it out there."
                .into()
        }
        _ => format!(" {}", kind.step(" --veil SELECTOR")),
    };
    outcomes.extend(leak(Status::Problem, "The raw HTML", raw, &advice));
    let advice = " Look in attributes, JSON-LD and unveiled text.";
    outcomes.extend(leak(Status::Problem, "The rendered HTML", page.html.as_bytes(), advice));
    let advice = " It is in unveiled text too, or the mode is `spans`.";
    outcomes.extend(leak(Status::Note, "innerText", page.shown.as_bytes(), advice));

    let files = own_files(page);
    for url in files.iter().take(MAX_FILES) {
        let missed = |cause: String| Some(Status::Note.because(format!("Not searched: {cause}")));
        outcomes.extend(match visit::fetch(url).await {
            Ok(Ok(file)) => leak(Status::Problem, url.as_str(), &file.body, ""),
            Ok(Err(status)) => missed(format!("{url} answered {status}")),
            Err(error) => missed(error.to_string()),
        });
    }
    if files.len() > MAX_FILES {
        let message = format!("Only {MAX_FILES} of {} files were searched.", files.len());
        outcomes.push(Status::Note.because(message));
    }
    if outcomes.iter().all(|outcome| outcome.status != Status::Problem) {
        let count = page.veiled.len();
        let message =
            format!("{count} veiled texts are in none of the HTML and files that were searched.");
        outcomes.push(Status::Ok.because(message));
    }
    Ok(outcomes)
}

/// Finds addresses and numbers with no help from the owner's settings.
pub fn contacts(page: &Rendered, raw: &[u8], kind: Kind) -> Outcome {
    let exposed = |html: &[u8]| -> BTreeSet<_> {
        hedgerow_html::exposed_contacts(html).unwrap_or_default().into_iter().collect()
    };
    // What is veiled in the rendered page shows there as decoys, which the real page lacks.
    let (rendered, real) = (exposed(page.html.as_bytes()), exposed(page.unveiled.as_bytes()));
    let in_raw: BTreeSet<_> = exposed(raw).intersection(&real).cloned().collect();
    let (found, place, step) = if in_raw.is_empty() {
        let step = "Set `veil.contacts`, or `data-veil-contacts` on the tag.".into();
        (rendered.intersection(&real).cloned().collect(), "rendered page", step)
    } else {
        (in_raw, "raw HTML", kind.step(" --veil-contacts"))
    };
    let Some(first) = found.iter().min_by_key(|contact| !contact.contains('@')) else {
        return Status::Ok.because("No email address or phone number is in the clear.");
    };
    let more =
        if found.len() > 1 { format!(" and {} more", found.len() - 1) } else { String::new() };
    Status::Problem.because(format!(
        "The {place} has {first:?}{more} in the clear. {step} Mark any that should be public with \
         `data-hedgerow-ignore`."
    ))
}

/// Other hosts are not the owner's to mend.
fn own_files(page: &Rendered) -> BTreeSet<Url> {
    let origin = Url::parse(&page.url).map(|url| url.origin()).ok();
    let is_own = |url: &Url| Some(url.origin()) == origin && !url.path().ends_with("/v1/beacon");
    page.files.iter().filter_map(|file| Url::parse(file).ok()).filter(is_own).collect()
}
