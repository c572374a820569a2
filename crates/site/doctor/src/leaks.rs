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
        leaks::quote(&search.find(bytes))
            .map(|found| status.because(format!("{place} holds {found}.{advice}")))
    };
    let mut outcomes = Vec::new();
    let is_veiled = hedgerow_html::has_veil(raw);
    let advice = match kind {
        Kind::Rewritten { .. } if is_veiled => {
            " It also stands outside the veil, such as in a table of contents. Widen the \
             selector, or take it out there."
                .into()
        }
        _ => format!(" A script tag cannot hide that. {}", kind.step(" --veil SELECTOR")),
    };
    // `contacts` judges these, and knows the places where the owner has made one public.
    let covers_contacts = matches!(kind, Kind::Rewritten { veils_contacts: true, .. });
    let phrases =
        search.find(raw).into_iter().filter(|it| !(covers_contacts && leaks::is_contact(it)));
    let found = leaks::quote(&Vec::from_iter(phrases));
    outcomes.extend(
        found.map(|it| Status::Problem.because(format!("The raw HTML holds {it}.{advice}"))),
    );
    let (status, advice) = match covers_contacts {
        true => (Status::Note, " A browser needs it in a title, a label, a field or a script."),
        false => (Status::Problem, " Look in attributes, JSON-LD and unveiled text."),
    };
    outcomes.extend(leak(status, "The rendered HTML", page.html.as_bytes(), advice));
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
        let message = "The veiled text is in none of the HTML and files that were searched.";
        outcomes.push(Status::Ok.because(message));
    }
    Ok(outcomes)
}

/// Other hosts are not the owner's to mend.
fn own_files(page: &Rendered) -> BTreeSet<Url> {
    let origin = Url::parse(&page.url).map(|url| url.origin()).ok();
    let is_own = |url: &Url| Some(url.origin()) == origin && !url.path().ends_with("/v1/beacon");
    page.files.iter().filter_map(|file| Url::parse(file).ok()).filter(is_own).collect()
}
