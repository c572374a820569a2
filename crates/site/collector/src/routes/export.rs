//! Downloads.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use hedgerow_core::sign::Signs;

use super::error::Refusal;
use super::extract::{Scope, Shared};
use crate::error::Error;
use crate::store::{self, in_time};
use crate::time::DAY;

const COLUMNS: &str = "time,path,notice,snapshot,outcome,counted,views,signs\r\n";

/// A spreadsheet runs a cell that starts with one of these. Some also split cells at a semicolon.
fn as_text(cell: &str) -> String {
    let guard = if cell.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", cell.replace(';', "%3B"))
}

/// Streams the settled visits a page at a time. A failure midway breaks the download off.
pub async fn visits(State(collector): Shared, scope: Scope) -> Result<impl IntoResponse, Refusal> {
    let since = scope.days.map_or(0, |days| (collector.now() / DAY + 1 - i64::from(days)) * DAY);
    let first = in_time(collector.store.visits_after(&scope.site, (since, String::new()))).await?;
    let pages =
        stream::try_unfold((first, collector, scope.site), |(rows, collector, site)| async move {
            let Some(last) = rows.last().map(|row| (row.0, row.1.clone())) else { return Ok(None) };
            let mut page =
                csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
            for (began, _, snapshot, notice, path, signs, views, continued, counted) in rows {
                let time =
                    jiff::Timestamp::from_second(began / 1000).unwrap_or_default().to_string();
                let signs = Signs(signs as u32).names().collect::<Vec<_>>().join(" ");
                let (outcome, counted) =
                    (store::outcome(continued != 0), if counted != 0 { "yes" } else { "no" });
                let cells = [
                    &time,
                    &path,
                    &notice,
                    &snapshot,
                    outcome,
                    counted,
                    &views.to_string(),
                    &signs,
                ];
                page.write_record(cells.map(as_text)).expect("memory takes any write");
            }
            let next = in_time(collector.store.visits_after(&site, last)).await?;
            Ok::<_, Error>(Some((
                page.into_inner().expect("memory takes any write"),
                (next, collector, site),
            )))
        });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=visits.csv"),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(COLUMNS.into())]).chain(pages))))
}

/// The current snapshot, for `hedgerow build --snapshot`. From now on it never expires.
pub async fn snapshot(
    State(collector): Shared,
    scope: Scope,
) -> Result<impl IntoResponse, Refusal> {
    let published = collector.published(&scope.site);
    collector.store.keep_snapshots(&[&published.snapshot]).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CONTENT_DISPOSITION, "attachment; filename=snapshot.json"),
    ];
    Ok((headers, published.json.plain.clone()))
}
