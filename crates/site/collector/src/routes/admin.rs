//! Stats, metrics and the dashboard.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Form, Json};
use hedgerow_core::notice::Notice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::auth;
use super::error::HttpError;
use super::extract::{Scope, Shared};
use crate::collector::Collector;
use crate::dashboard::{Dashboard, RejectedChange};
use crate::error::Error;
use crate::learner::Status;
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
}

/// Over every site and all that is retained, unless the query narrows that.
pub async fn stats(State(collector): Shared, scope: Scope) -> Result<Json<Stats>, HttpError> {
    let since = scope.days.map_or(0, |days| collector.now() / DAY + 1 - i64::from(days));
    let mut stats = Stats::default();
    collector.store.empty_inbox().await?;
    for site in collector.settings.sites.iter().filter(|site| !scope.named || **site == scope.site)
    {
        let (Totals { visits, open, views }, sum) =
            (collector.store.totals(site, since).await?, stats.totals);
        stats.totals =
            Totals { visits: sum.visits + visits, open: sum.open + open, views: sum.views + views };
        for (name, total) in collector.store.tallies(site, Kind::Refusal, since, 1000).await? {
            *stats.refusals.entry(name).or_default() += total;
        }
        stats.recent.extend(collector.store.recent(site, RECENT as i64).await?);
    }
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

async fn render(
    collector: &Collector,
    scope: &Scope,
    headers: &HeaderMap,
    draft: RejectedChange,
) -> Result<Html<String>, HttpError> {
    let scheme = if auth::is_https(headers) { "https" } else { "http" };
    let seen =
        format!("{scheme}://{}/", auth::text(headers, "host").unwrap_or("collector.example"));
    let endpoint = collector.settings.page.get("endpoint").and_then(Value::as_str);
    let address = endpoint.or(collector.settings.public_root.as_deref()).unwrap_or(&seen);
    let has_session = !headers.contains_key(header::AUTHORIZATION);
    let dashboard =
        Dashboard::gather(collector, &scope.site, scope.days, address, draft, has_session).await?;
    Ok(Html(dashboard.to_string()))
}

pub async fn dashboard(
    State(collector): Shared,
    scope: Scope,
    headers: HeaderMap,
) -> Result<Html<String>, HttpError> {
    render(&collector, &scope, &headers, RejectedChange::default()).await
}

/// With a `status`, sets that. Otherwise adds a notice.
#[derive(Deserialize)]
pub struct Change {
    id: String,
    #[serde(default)]
    text: String,
    status: Option<Status>,
}

pub async fn change(
    State(collector): Shared,
    scope: Scope,
    headers: HeaderMap,
    Form(change): Form<Change>,
) -> Result<Response, HttpError> {
    let (id, text) = (change.id.trim(), change.text.trim().replace("\r\n", "\n"));
    let apply = async {
        let mut turn = collector.store.take_turn(&scope.site).await?;
        match change.status {
            Some(status) => turn.learner.set_status(id, status)?,
            None => {
                let notice = serde_json::from_value::<Notice>(json!({"id": id, "text": text}));
                turn.learner.add(&notice.map_err(|error| {
                    Error::Refused(error.to_string().replacen("notice.", "the ", 1))
                })?)?;
            }
        }
        turn.finish(true, collector.now()).await?;
        let status = change.status.unwrap_or(Status::Active);
        tracing::info!(site = scope.site.origin, id, ?status, "a notice changed");
        collector.refresh().await
    };
    match apply.await {
        Ok(()) => {
            let query = crate::dashboard::query(&scope.site, scope.days);
            Ok(Redirect::to(&format!("admin?{query}#notices")).into_response())
        }
        // What was typed comes back with the reason.
        Err(Error::Refused(problem)) => {
            let id = if change.status.is_none() { id.into() } else { String::new() };
            let page =
                render(&collector, &scope, &headers, RejectedChange { problem, id, text }).await?;
            Ok((StatusCode::BAD_REQUEST, page).into_response())
        }
        Err(error) => Err(error.into()),
    }
}
