//! Which of a site's channels carry its terms, and whether they agree about AI training.

use hedgerow_crawlers::Signals;
use hedgerow_crawlers::robots::Outline;
use hedgerow_html::text_of;
use hedgerow_terms::{
    LICENCE, LICENCE_TYPE, PAGE, RESERVATIONS, ROBOTS, Statements, licence, markdown,
};
use reqwest::header::LINK;
use url::Url;

use crate::advice::Kind;
use crate::finding::{Outcome, Status};
use crate::visit::{Fetched, peek};

const WHY_NONE: &str = "Hedgerow leaves a signal out where your own statements or settings say \
                        otherwise, and a build cannot send headers.";

#[derive(Clone, Copy, PartialEq)]
enum Says {
    Nothing,
    /// Terms that leave training aside.
    Terms,
    NoTraining,
    Training,
}

impl From<Option<bool>> for Says {
    fn from(permits: Option<bool>) -> Self {
        permits.map_or(Self::Nothing, |is_so| if is_so { Self::Training } else { Self::NoTraining })
    }
}

type Channel = (String, Says);

fn in_words(text: &str) -> Says {
    match markdown::states_terms(text) {
        true if text.contains("datasets or AI training") => Says::NoTraining,
        true => Says::Terms,
        false => Says::Nothing,
    }
}

fn in_licence(xml: &str) -> Says {
    match licence::permits_training(xml) {
        None if xml.contains("<rsl") => Says::Terms,
        permits => permits.into(),
    }
}

/// `None` if the site has no such file. An app may answer every path with its page.
async fn file(page: &Url, address: &str, accept: &str) -> Option<String> {
    let url = page.join(address).ok().filter(|url| url.origin() == page.origin())?;
    let text = text_of(&peek(&url, accept).await?).into_owned();
    let start = text.trim_start().chars().take(9).collect::<String>().to_ascii_lowercase();
    (start != "<!doctype" && !start.starts_with("<html")).then_some(text)
}

fn in_response(raw: &Fetched) -> [Channel; 3] {
    let header = |name| raw.headers.get(name).and_then(|value| value.to_str().ok());
    let usage = header("content-usage").and_then(|value| Signals::read(value).train);
    let meta = hedgerow_html::stated_in(&raw.body).reserves.map(|reserves| !reserves);
    [
        ("the Content-Usage header", usage),
        ("the tdm-reservation header", header("tdm-reservation").map(|value| value == "0")),
        ("the tdm-reservation <meta>", meta),
    ]
    .map(|(name, permits)| (name.into(), permits.into()))
}

fn in_robots(text: &str, path: &str) -> [Channel; 3] {
    let (outline, mut statements) = (Outline::of(text.as_bytes()), Statements::default());
    statements.read_robots(text.as_bytes());
    let groups: Vec<_> = outline.groups.iter().filter(|group| group.is_everyone).collect();
    let by_path = groups.iter().any(|group| !group.signals_by_path.is_empty());
    let here = (by_path && statements.permit_training(Some(path))).then_some(true);
    let signal = groups.iter().find_map(|group| Some(here.or(group.content_signal?.train)));
    let usage = groups.iter().find_map(|group| Some(here.or(group.content_usage?.train)));
    [
        ("Content-Signal in robots.txt".into(), signal.flatten().into()),
        ("Content-Usage in robots.txt".into(), usage.flatten().into()),
        ("the comment in robots.txt".into(), in_words(text)),
    ]
}

/// The address of the licence that the page, its headers or robots.txt names.
fn licence_address(raw: &Fetched, robots: &str) -> Option<String> {
    let links = raw.headers.get_all(LINK).into_iter().filter_map(|value| value.to_str().ok());
    let link = links.flat_map(|list| list.split('<')).find(|link| link.contains(LICENCE_TYPE));
    let link = link.and_then(|link| Some(link.split_once('>')?.0.into()));
    let named = || Outline::of(robots.as_bytes()).licences.into_iter().next();
    hedgerow_html::stated_in(&raw.body).licence.or(link).or_else(named)
}

async fn gather(page: &Url, raw: &Fetched) -> Vec<Channel> {
    let path = percent_encoding::percent_decode_str(page.path()).decode_utf8_lossy();
    let mut channels = Vec::from(in_response(raw));
    let robots = file(page, &format!("/{ROBOTS}"), "*/*").await.unwrap_or_default();
    channels.extend(in_robots(&robots, &path));

    let (mut statements, name) = (Statements::default(), format!("/{RESERVATIONS}"));
    statements.read_reservations(file(page, &name, "*/*").await.unwrap_or_default().as_bytes());
    channels.push(("tdmrep.json".into(), statements.in_reservations(&path).into()));

    // A copy of the site that is being tried names its licence by the public address.
    let licence = licence_address(raw, &robots).and_then(|address| page.join(&address).ok());
    let licence =
        licence.filter(|url| url.origin() == page.origin() || url.path().ends_with(LICENCE));
    let root = licence.as_ref().and_then(|url| url.path().strip_suffix(LICENCE));
    let root = root.unwrap_or("/.hedgerow/");
    let xml = match &licence {
        Some(url) => file(page, url.path(), "*/*").await,
        None => None,
    };
    channels.push(("an RSL licence".into(), in_licence(&xml.unwrap_or_default())));
    let mut plain = file(page, &format!("{root}{PAGE}"), "*/*").await;
    if plain.is_none() {
        plain = file(page, &format!("/{PAGE}"), "*/*").await;
    }
    channels.push(("the plain page".into(), in_words(&plain.unwrap_or_default())));

    // These count only where the site has them.
    let stem = page.path().trim_end_matches(".html").trim_end_matches('/');
    let index = if stem.is_empty() || page.path().ends_with('/') { "/index" } else { "" };
    let twins = [stem, &format!("{stem}{index}"), &format!("{stem}{index}.html")];
    let mut documents = Vec::from_iter(twins.map(|stem| format!("{stem}.md")));
    documents.dedup();
    documents.retain(|address| address != ".md");
    documents.extend([page.path(), "/llms.txt", "/llms-full.txt"].map(String::from));
    for address in documents {
        if let Some(text) = file(page, &address, "text/markdown").await {
            let name = if address == page.path() { "the page as Markdown".into() } else { address };
            channels.push((name, in_words(&text)));
        }
    }
    channels
}

pub async fn check(page: &Url, raw: &Fetched, kind: Kind) -> Vec<Outcome> {
    let channels = gather(page, raw).await;
    let list = |wanted: &[Says]| {
        let names = channels.iter().filter(|(_, says)| wanted.contains(says));
        let names: Vec<_> = names.map(|(name, _)| name.as_str()).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let mut outcomes = Vec::new();
    if let Some(names) = list(&[Says::Terms, Says::NoTraining, Says::Training]) {
        outcomes.push(Status::Ok.because(format!("Terms are stated in: {names}.")));
    }
    if let Some(names) = list(&[Says::Nothing]) {
        let step = match kind {
            Kind::Rewritten { .. } => WHY_NONE.into(),
            _ => kind.step(""),
        };
        outcomes.push(Status::Note.because(format!("Terms are missing from: {names}. {step}")));
    }
    if let Some((yes, no)) = list(&[Says::Training]).zip(list(&[Says::NoTraining])) {
        outcomes.push(Status::Problem.because(format!(
            "They contradict each other. AI training is permitted by {yes}, and forbidden by {no}. \
             Change the first, or take bulk-copying out of `purposes`."
        )));
    }
    outcomes
}
