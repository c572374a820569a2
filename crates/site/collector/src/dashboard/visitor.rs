//! One visitor: its pages, and the setting that would refuse it.

use std::cmp::Reverse;
use std::sync::Arc;

use askama::Template;
use hedgerow_crawlers::{Counts, Crawler, Kind, Standing};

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
    is_refused: bool,
    counts: Counts,
    chart: Chart,
    pages: Vec<Row>,
}

struct Row {
    path: String,
    counts: Counts,
    size: i64,
}

impl VisitorPage {
    pub async fn gather(collector: &Collector, asked: Asked, name: String) -> Result<Self, Error> {
        let policy = &collector.settings.policy;
        let crawler = policy.catalogue.named(&name).cloned();
        let name = crawler.as_ref().map_or(name, |crawler| crawler.name.clone());
        let figures = Figures::read(collector, &asked.site, asked.since(collector)).await?;
        let visitors = collector.visitors(figures.by_name().await?);
        let visitor = visitors.into_iter().find(|visitor| visitor.name == name);

        let mut pages = Vec::from_iter(figures.by_path(&name, LISTED).await?);
        pages.sort_by_key(|(_, counts)| Reverse((counts.disobedient > 0, counts.requests)));
        let most = pages.iter().map(|(_, counts)| counts.requests).max().unwrap_or(0);
        let row = |(path, counts): &(String, Counts)| Row {
            path: readable(path),
            counts: *counts,
            size: size(counts.requests, most),
        };
        let is_refused = |crawler: &Crawler| policy.refuses(crawler, Standing::Unchecked, "/");
        Ok(Self {
            kind: crawler.as_deref().map(Crawler::kind).or(visitor.as_ref().map(|seen| seen.kind)),
            is_refused: crawler.as_deref().is_some_and(is_refused),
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
