//! The first page: who came.

use askama::Template;
use hedgerow_crawlers::{Counts, Visitor};

use super::chart::Chart;
use super::figures::Figures;
use super::frame::{Asked, Frame, Place};
use super::text::{Bar, busiest, grouped, readable, size};
use crate::collector::Collector;
use crate::error::Error;
use crate::store::{Kind, Totals};

const LISTED: usize = 12;

#[derive(Template)]
#[template(path = "visitors.html")]
pub struct Visitors {
    frame: Frame,
    /// Nothing has ever arrived.
    is_new: bool,
    /// The database's sites that are not shown here.
    other_origins: Vec<String>,
    counts: Counts,
    chart: Chart,
    rows: Vec<Row>,
    paths: Vec<Bar>,
    visits: Totals,
    left: i64,
    continued: i64,
    got_contacts: i64,
    gap: String,
    signs: Vec<Bar>,
    refusals: Vec<Bar>,
}

struct Row {
    visitor: Visitor,
    link: String,
    /// Out of 100, against the busiest.
    size: i64,
}

impl Visitors {
    pub async fn gather(collector: &Collector, asked: Asked) -> Result<Self, Error> {
        let (store, site) = (&collector.store, &asked.site);
        let figures = Figures::read(collector, site, asked.since(collector)).await?;
        let (visitors, mut counts) =
            (collector.visitors(site, figures.by_name().await?), Counts::default());
        visitors.iter().for_each(|visitor| counts += visitor.counts);
        let most = visitors.first().map_or(0, |visitor| visitor.counts.requests);
        let row = |visitor: Visitor| Row {
            link: asked.link(&Place::Visitor(visitor.name.clone())),
            size: size(visitor.counts.requests, most),
            visitor,
        };
        let paths = figures.by_path("", 10 * LISTED).await?;
        let paths = paths.iter().map(|(path, counts)| (readable(path), counts.requests));
        Ok(Self {
            is_new: !store.has_traffic(site).await? && store.recent(site, 0, 1).await?.is_empty(),
            other_origins: collector.other_origins().await?,
            counts,
            chart: Chart::gather(&figures, asked.days, "").await?,
            rows: visitors.into_iter().map(row).collect(),
            paths: busiest(paths, LISTED),
            visits: store.totals(site, figures.since).await?,
            left: figures.tallies(Kind::Left).await?.values().sum(),
            continued: figures.tallies(Kind::Continued).await?.values().sum(),
            got_contacts: figures.tallies(Kind::GotContacts).await?.values().sum(),
            gap: format!("{:#}", jiff::SignedDuration::from_millis(collector.settings.gap)),
            signs: busiest(figures.tallies(Kind::Sign).await?, LISTED),
            refusals: busiest(figures.tallies(Kind::Refusal).await?, LISTED),
            frame: Frame::new(collector, asked.clone(), &Place::Visitors),
        })
    }
}
