//! `hedgerow doctor`: whether Hedgerow is at work in one live page, and what to do if it is not.

mod visit;

use std::collections::BTreeSet;
use std::fmt;

use hedgerow_build::csp;
use hedgerow_build::leaks::{self, Search};
use serde::Serialize;
use url::Url;

use self::visit::Rendered;
use crate::Error;
use crate::chromium::Chromium;

/// How many of the page's feeds, scripts and data files are searched.
const MAX_FILES: usize = 100;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// It works as set up, and could do more.
    Note,
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    check: &'static str,
    pub status: Status,
    message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let status = ["ok", "note", "PROBLEM"][self.status as usize];
        // The page wrote some of it, and must not steer a terminal.
        write!(
            out,
            "{status:<8} {:<10} {}",
            self.check,
            self.message.replace(char::is_control, " ")
        )
    }
}

type Outcome = (Status, String);

pub async fn examine(address: &str) -> Result<Vec<Finding>, Error> {
    let url = Url::parse(address).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Error::Other(format!("{address} must start with http:// or https://")))?;
    let chromium = Chromium::find()?;
    let raw = visit::fetch(&url).await?;
    let mut browser = chromium.launch_online().await?;
    let in_raw = match &raw {
        Ok(html) => raw_notice(visit::has_notice(&mut browser, html).await?),
        Err(status) => (
            Status::Note,
            format!("A client that is no browser gets {status}, so the raw HTML is not checked."),
        ),
    };
    let page = visit::render(&mut browser, &url).await?;
    let checks = [
        ("raw", vec![in_raw]),
        ("rendered", vec![rendered_notice(&page)]),
        ("csp", policy(&page)),
        ("module", module(&page)),
        ("collector", vec![collector(&page)]),
        ("veil", veil(&page, &raw.unwrap_or_default()).await?),
    ];
    let findings = checks.into_iter().flat_map(|(check, outcomes)| {
        outcomes.into_iter().map(move |(status, message)| Finding { check, status, message })
    });
    Ok(findings.collect())
}

fn raw_notice(is_there: bool) -> Outcome {
    if is_there {
        (Status::Ok, "The notice is in the HTML that the server sends.".into())
    } else {
        (
            Status::Note,
            "Crawlers that run no JavaScript get no notice. `hedgerow build` adds one.".into(),
        )
    }
}

fn rendered_notice(page: &Rendered) -> Outcome {
    let (status, message) = match (page.under_body, page.in_text) {
        (_, true) => (Status::Ok, "The notice is in the main text."),
        (true, _) => (
            Status::Note,
            "The notice is only under <body>, where article extractors miss it. If the page has paragraphs, \
             set `static` or call `hydrated()`.",
        ),
        _ => (Status::Problem, "The rendered page has no notice."),
    };
    (status, message.into())
}

fn policy(page: &Rendered) -> Vec<Outcome> {
    let advice = |[directive, what, policy]: &[String; 3]| {
        let origin = Url::parse(what).map(|it| it.origin().ascii_serialization());
        let need = origin.as_ref().map_or(csp::WASM, |origin| (directive, origin));
        (Status::Problem, format!("A policy blocks {what}. {}.", csp::remedy(policy, need, None)))
    };
    match &page.blocked[..] {
        [] => vec![(Status::Ok, "No policy blocked anything of Hedgerow's.".into())],
        blocked => blocked.iter().map(advice).collect(),
    }
}

fn module(page: &Rendered) -> Vec<Outcome> {
    match &page.warnings[..] {
        [] if page.started => vec![(Status::Ok, "The script ran, and logged nothing.".into())],
        [] => vec![(
            Status::Problem,
            "The script did not run. Check that the page has the tag, and that its src loads."
                .into(),
        )],
        warnings => {
            warnings.iter().map(|it| (Status::Problem, format!("It logged: {it}"))).collect()
        }
    }
}

fn collector(page: &Rendered) -> Outcome {
    match &page.collector {
        None => (
            Status::Note,
            "The page sent no beacon. It needs an `endpoint` to report visits.".into(),
        ),
        Some(it) if it.status / 100 == 2 => {
            (Status::Ok, format!("{} took this visit's beacon.", it.url))
        }
        Some(it) if it.status == 0 => (Status::Problem, format!("No answer from {}.", it.url)),
        Some(it) => (Status::Problem, format!("{} answered {}: {}", it.url, it.status, it.answer)),
    }
}

async fn veil(page: &Rendered, raw: &[u8]) -> Result<Vec<Outcome>, Error> {
    let values: Vec<_> = page.veiled.iter().flat_map(|text| leaks::values(text)).collect();
    if values.is_empty() {
        return Ok(vec![(
            Status::Note,
            "No address, number or phrase is veiled. If you set a selector, check it.".into(),
        )]);
    }
    let search =
        Search::new(values.into_iter()).map_err(|error| Error::Other(error.to_string()))?;
    let leak = |status, place: &str, bytes: &[u8], advice: &str| {
        search.find(bytes).map(|found| (status, format!("{place} holds {found}.{advice}")))
    };
    let mut outcomes = Vec::from_iter(
        [
            leak(
                Status::Problem,
                "The raw HTML",
                raw,
                " Only `hedgerow build --veil` keeps text out of it.",
            ),
            leak(
                Status::Problem,
                "The rendered HTML",
                page.html.as_bytes(),
                " Look in attributes, JSON-LD and unveiled text.",
            ),
            leak(
                Status::Note,
                "innerText",
                page.shown.as_bytes(),
                " It is in unveiled text too, or the mode is `spans`.",
            ),
        ]
        .into_iter()
        .flatten(),
    );
    // Other hosts are not the owner's to mend.
    let origin = Url::parse(&page.url).map(|it| it.origin()).ok();
    let is_own = |url: &Url| Some(url.origin()) == origin && !url.path().ends_with("/v1/beacon");
    let files: BTreeSet<_> =
        page.files.iter().filter_map(|it| Url::parse(it).ok()).filter(is_own).collect();
    for url in files.iter().take(MAX_FILES) {
        outcomes.extend(match visit::fetch(url).await {
            Ok(Ok(bytes)) => leak(Status::Problem, url.as_str(), &bytes, ""),
            Ok(Err(status)) => {
                Some((Status::Note, format!("Not searched: {url} answered {status}")))
            }
            Err(error) => Some((Status::Note, format!("Not searched: {error}"))),
        });
    }
    if files.len() > MAX_FILES {
        outcomes.push((
            Status::Note,
            format!("Only {MAX_FILES} of {} files were searched.", files.len()),
        ));
    }
    if outcomes.iter().all(|it| it.0 != Status::Problem) {
        outcomes.push((
            Status::Ok,
            format!(
                "{} veiled texts are in none of the HTML and files that were searched.",
                page.veiled.len()
            ),
        ));
    }
    Ok(outcomes)
}
