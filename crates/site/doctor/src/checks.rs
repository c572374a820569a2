//! Judges what a visit saw. No I/O.

use hedgerow_html::csp;
use url::Url;

use crate::advice::Kind;
use crate::finding::{Outcome, Status};
use crate::visit::{Answer, Rendered};

pub fn raw_notice(is_there: bool, kind: Kind) -> Outcome {
    if is_there {
        Status::Ok.because("The notice is in the HTML that the server sends.")
    } else {
        Status::Note
            .because(format!("Crawlers that run no JavaScript get no notice. {}", kind.step("")))
    }
}

pub fn rendered_notice(page: &Rendered) -> Outcome {
    if page.in_text {
        Status::Ok.because("The notice is in the main text.")
    } else if page.under_body {
        Status::Note.because(
            "The notice is only under <body>, where article extractors miss it. No paragraph \
             could take it, or a policy keeps Hedgerow's scripts from running.",
        )
    } else {
        Status::Problem.because("The rendered page has no notice.")
    }
}

pub fn policy(page: &Rendered) -> Vec<Outcome> {
    let advice = |[directive, what, policy]: &[String; 3]| {
        let origin = Url::parse(what).map(|url| url.origin().ascii_serialization());
        let need = origin.as_ref().map_or(csp::WASM, |origin| (directive, origin));
        Status::Problem
            .because(format!("A policy blocks {what}. {}.", csp::remedy(policy, need, None)))
    };
    match &page.blocked[..] {
        [] => vec![Status::Ok.because("No policy blocked anything of Hedgerow's.")],
        blocked => blocked.iter().map(advice).collect(),
    }
}

pub fn module(page: &Rendered) -> Vec<Outcome> {
    match &page.warnings[..] {
        [] if page.started => vec![Status::Ok.because("The script ran, and logged nothing.")],
        [] if page.scriptless => vec![Status::Ok.because("The page was written with no script.")],
        [] => vec![Status::Problem.because(
            "The script did not run. Check that the page has the tag, and that its src loads.",
        )],
        lines => {
            lines.iter().map(|line| Status::Problem.because(format!("It logged: {line}"))).collect()
        }
    }
}

/// The script checks the page's own settings only as far as it must, and has no lint.
pub fn settings(page: &Rendered) -> Vec<Outcome> {
    let problems = hedgerow_html::setting_problems(page.unveiled.as_bytes());
    problems.iter().map(|problem| Status::Problem.because(format!("{problem}."))).collect()
}

pub fn collector(page: &Rendered) -> Outcome {
    let Some(Answer { url, status, answer }) = &page.collector else {
        return Status::Note
            .because("The page reports no visits. That is optional, and needs an `endpoint`.");
    };
    match status {
        200..=299 => Status::Ok.because(format!("{url} took this visit's beacon.")),
        0 => Status::Problem.because(format!("No answer from {url}.")),
        _ => Status::Problem.because(format!("{url} answered {status}: {answer}")),
    }
}
