//! Downloads.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};

use super::error::HttpError;
use super::extract::{Scope, Shared};
use crate::error::Error;
use crate::site::Site;
use crate::store::{VisitRow, in_time};
use crate::time::DAY;

const COLUMNS: &str = "time,path,notice,snapshot,outcome,counted,views,signs,verified\r\n";

/// A spreadsheet runs a cell that starts with one of these. Some also split cells at a semicolon.
fn as_text(cell: &str) -> String {
    let guard = if cell.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", cell.replace(';', "%3B"))
}

/// The file is named for its site, as in `www.example.com-visits.csv`.
fn attachment(site: &Site, name: &str) -> String {
    let host = site.origin.rsplit('/').next().unwrap_or_default();
    let host = host.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    format!("attachment; filename={host}-{name}")
}

fn as_csv(visits: &[VisitRow]) -> Vec<u8> {
    let mut page =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    let answer = |is_so| if is_so { "yes" } else { "no" };
    for visit in visits {
        let time = jiff::Timestamp::from_second(visit.began / 1000).unwrap_or_default();
        let cells: [&str; 9] = [
            &time.to_string(),
            &visit.path,
            &visit.notice,
            &visit.snapshot,
            visit.outcome.into_str(),
            answer(visit.counted),
            &visit.views.to_string(),
            &visit.signs.names().collect::<Vec<_>>().join(" "),
            answer(visit.verified),
        ];
        page.write_record(cells.map(as_text)).expect("memory takes any write");
    }
    page.into_inner().expect("memory takes any write")
}

/// Streams the settled visits a page at a time. A failure midway breaks the download off.
pub async fn visits(
    State(collector): Shared,
    scope: Scope,
) -> Result<impl IntoResponse, HttpError> {
    let since = scope.days.map_or(0, |days| (collector.now() / DAY + 1 - i64::from(days)) * DAY);
    let first = in_time(collector.store.visits_after(&scope.site, since, "")).await?;
    let disposition = attachment(&scope.site, "visits.csv");
    let pages =
        stream::try_unfold((first, collector, scope.site), |(rows, collector, site)| async move {
            let Some(last) = rows.last() else { return Ok(None) };
            let next = in_time(collector.store.visits_after(&site, last.began, &last.id)).await?;
            Ok::<_, Error>(Some((as_csv(&rows), (next, collector, site))))
        });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".into()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(COLUMNS.into())]).chain(pages))))
}

/// The current snapshot, for `hedgerow build --snapshot`. From now on it never expires.
pub async fn snapshot(
    State(collector): Shared,
    scope: Scope,
) -> Result<impl IntoResponse, HttpError> {
    let published = collector.published(&scope.site);
    collector.store.keep_snapshots(&[&published.snapshot]).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/json".into()),
        (header::CONTENT_DISPOSITION, attachment(&scope.site, "snapshot.json")),
    ];
    Ok((headers, published.json.plain.clone()))
}
