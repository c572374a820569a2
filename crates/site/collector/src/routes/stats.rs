//! Figures for programs.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use hedgerow_crawlers::Visitor;
use serde::Serialize;

use super::error::HttpError;
use super::extract::{Scope, Shared};
use crate::dashboard::Figures;
use crate::store::{Kind, Recent, Totals};
use crate::time::DAY;

const RECENT: usize = 50;

#[derive(Default, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    totals: Totals,
    recent: Vec<Recent>,
    /// By `TOOL: RULE`.
    refusals: BTreeMap<String, i64>,
    crawlers: Vec<Visitor>,
}

/// Over every site and all that is retained, unless the query narrows that.
pub async fn stats(State(collector): Shared, scope: Scope) -> Result<Json<Stats>, HttpError> {
    let since = scope.days.map_or(0, |days| collector.now() / DAY + 1 - i64::from(days));
    let (mut stats, mut named) = (Stats::default(), Vec::new());
    for site in collector.settings.sites.iter().filter(|site| !scope.named || **site == scope.site)
    {
        named.extend(Figures::read(&collector, site, since).await?.by_name().await?);
        let (Totals { visits, open, views }, sum) =
            (collector.store.totals(site, since).await?, stats.totals);
        stats.totals =
            Totals { visits: sum.visits + visits, open: sum.open + open, views: sum.views + views };
        for (name, total) in collector.store.tallies(site, Kind::Refusal, since, 1000).await? {
            *stats.refusals.entry(name).or_default() += total;
        }
        stats.recent.extend(collector.store.recent(site, since, RECENT as i64).await?);
    }
    stats.crawlers = collector.visitors(&scope.site, named);
    stats.recent.sort_by_key(|view| -view.time);
    stats.recent.truncate(RECENT);
    Ok(Json(stats))
}

pub async fn metrics(State(collector): Shared) -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        collector.metrics.text(),
    )
}
