//! One visitor: its pages, and the setting that would refuse it.

use std::cmp::Reverse;
use std::sync::Arc;

use askama::Template;
use hedgerow_crawlers::{Counts, Crawler, Kind, Policy};

use super::chart::Chart;
use super::figures::Figures;
use super::frame::{Asked, Frame, Place};
use super::text::{grouped, readable, size};
use crate::collector::Collector;
use crate::error::Error;

const LISTED: usize = 100;

#[derive(Template)]
#[template(path = "visitor.html")]
pub struct VisitorPage {
    frame: Frame,
    name: String,
    kind: Option<Kind>,
    /// `None` for a driver, which only the page's script can tell from a person.
    crawler: Option<Arc<Crawler>>,
    rules: Rules,
    has_lookups: bool,
    counts: Counts,
    chart: Chart,
    pages: Vec<Row>,
}

/// What the owner's settings say of it. Each word is whether it is refused.
#[derive(Default)]
struct Rules {
    by_name: Option<bool>,
    by_kind: Option<bool>,
    /// The paths that have a word of their own, each with the name or kind that it is for.
    paths: Vec<(String, String, bool)>,
}

impl Rules {
    fn of(policy: &Policy, crawler: &Crawler) -> Self {
        let mut rules = Self::default();
        for ruling in policy.rulings(crawler) {
            if ruling.path == "/" {
                let word = if ruling.is_by_name { &mut rules.by_name } else { &mut rules.by_kind };
                word.get_or_insert(ruling.refuses);
            } else if rules.paths.iter().all(|(path, ..)| path != ruling.path) {
                let who = if ruling.is_by_name { &crawler.name } else { crawler.kind().name() };
                rules.paths.push((ruling.path.into(), who.into(), ruling.refuses));
            }
        }
        rules
    }

    fn is_refused(&self) -> bool {
        self.by_name.or(self.by_kind) == Some(true)
    }
}

struct Row {
    path: String,
    counts: Counts,
    size: i64,
}

impl VisitorPage {
    pub async fn gather(collector: &Collector, asked: Asked, name: String) -> Result<Self, Error> {
        let settings = collector.settings.of(&asked.site);
        let policy = &settings.policy;
        let crawler = policy.catalogue.named(&name).cloned();
        let name = crawler.as_ref().map_or(name, |crawler| crawler.name.clone());
        let figures = Figures::read(collector, &asked.site, asked.since(collector)).await?;
        let visitors = collector.visitors(&asked.site, figures.by_name().await?);
        let visitor = visitors.into_iter().find(|visitor| visitor.name == name);

        let mut pages = Vec::from_iter(figures.by_path(&name, LISTED).await?);
        pages.sort_by_key(|(_, counts)| Reverse((counts.disobedient > 0, counts.requests)));
        let most = pages.iter().map(|(_, counts)| counts.requests).max().unwrap_or(0);
        let row = |(path, counts): &(String, Counts)| Row {
            path: readable(path),
            counts: *counts,
            size: size(counts.requests, most),
        };
        Ok(Self {
            kind: crawler.as_deref().map(Crawler::kind).or(visitor.as_ref().map(|seen| seen.kind)),
            rules: crawler.as_deref().map(|crawler| Rules::of(policy, crawler)).unwrap_or_default(),
            has_lookups: settings.verifier.is_on(),
            crawler,
            counts: visitor.map(|visitor| visitor.counts).unwrap_or_default(),
            chart: Chart::gather(&figures, asked.days, &name).await?,
            pages: pages.iter().take(LISTED).map(row).collect(),
            frame: Frame::new(collector, asked.clone(), &Place::Visitor(name.clone())),
            name,
        })
    }

    /// As a string in TOML.
    fn quoted_name(&self) -> String {
        serde_json::Value::from(&*self.name).to_string()
    }
}
