//! What the dashboard shows, worked out from the tallies. `templates/dashboard.html` lays it out.

use std::collections::BTreeMap;

use askama::Template;
use hedgerow_core::interval::Interval;
use hedgerow_core::snapshot::CONTROL;

use crate::collector::Collector;
use crate::error::Error;
use crate::learner::Status;
use crate::site::Site;
use crate::store::{Key, Kind, Tallies, Totals};
use crate::time::{DAY, HOUR};
use crate::visit;

/// Counted visits that a notice and the control arm each need before a lift is shown.
const ENOUGH: i64 = 30;
/// Open visits join the chart and the lists up to this many views. The rest do once they settle.
const OPEN_VIEWS: i64 = 5000;
const LISTED: usize = 15;
const PERIODS: [(u16, &str); 4] = [(1, "Today"), (7, "7 days"), (30, "30 days"), (90, "90 days")];

#[derive(Template)]
#[template(path = "dashboard.html")]
pub struct Dashboard {
    site: String,
    query: String,
    sites: Vec<Link>,
    periods: Vec<Link>,
    /// No view has ever arrived.
    is_new: bool,
    totals: Totals,
    left: i64,
    continued: i64,
    gap: String,
    by_hour: bool,
    chart: Vec<Bar>,
    paths: Vec<Bar>,
    signs: Vec<Bar>,
    refusals: Vec<Bar>,
    notices: Vec<Row>,
    has_control: bool,
    tag: String,
    draft: RejectedChange,
    has_session: bool,
}

/// A change to the notices that was not made, to show again with the reason.
#[derive(Default)]
pub struct RejectedChange {
    pub problem: String,
    pub id: String,
    pub text: String,
}

struct Link {
    label: String,
    query: String,
    current: bool,
}

struct Bar {
    label: String,
    count: i64,
    /// Out of 100, against the largest.
    size: i64,
}

struct Row {
    id: String,
    text: String,
    /// `None` for the control arm.
    status: Option<Status>,
    share: String,
    left: i64,
    continued: i64,
    counted: i64,
    rate: String,
    /// The figure, or why there is none, and its interval.
    lift: (String, String),
}

pub fn query(site: &Site, days: Option<u16>) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query
        .append_pair("site", &site.origin)
        .extend_pairs(days.map(|days| ("days", days.to_string())))
        .finish()
}

/// With a comma between thousands.
fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn bars(counts: Vec<(String, i64)>) -> Vec<Bar> {
    let largest = counts.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    counts
        .into_iter()
        .map(|(label, count)| Bar { label, count, size: (100 * count + largest - 1) / largest })
        .collect()
}

fn busiest(counts: &BTreeMap<String, i64>) -> Vec<Bar> {
    let mut counts = Vec::from_iter(counts.clone());
    counts.sort_by_key(|(_, count)| -count);
    counts.truncate(LISTED);
    bars(counts)
}

impl Dashboard {
    /// `address` is the collector's, and ends with a slash.
    pub async fn gather(
        collector: &Collector,
        site: &Site,
        days: Option<u16>,
        address: &str,
        draft: RejectedChange,
        has_session: bool,
    ) -> Result<Self, Error> {
        let (store, settings, days) =
            (&collector.store, &collector.settings, days.unwrap_or(7).min(366));
        let since = collector.now() / DAY + 1 - i64::from(days);

        store.empty_inbox().await?;
        let mut sums = BTreeMap::<Kind, BTreeMap<String, i64>>::new();
        for kind in [
            Kind::Hour,
            Kind::Path,
            Kind::Sign,
            Kind::Refusal,
            Kind::Left,
            Kind::Continued,
            Kind::Counted,
            Kind::CountedLeft,
        ] {
            let limit = if kind == Kind::Path { 10 * LISTED as i64 } else { i64::MAX };
            sums.insert(kind, store.tallies(site, kind, since, limit).await?);
        }
        let mut open = Tallies::default();
        visit::join(&store.some_open_views(site, OPEN_VIEWS).await?, settings.gap)
            .for_each(|visit| open.add(&visit, false));
        for (Key { kind, name, .. }, total) in open.into_totals() {
            *sums.entry(kind).or_default().entry(name).or_default() += total;
        }
        let sum = |kind, name: &str| sums[&kind].get(name).copied().unwrap_or(0);

        let (step, format) = if days == 1 { (1, "%H:00") } else { (24, "%-d %b") };
        let chart = (since * 24..(since + i64::from(days)) * 24).step_by(step).map(|hour| {
            let start = jiff::Timestamp::from_millisecond(hour * HOUR).unwrap_or_default();
            (
                start.strftime(format).to_string(),
                (hour..hour + step as i64).map(|hour| sum(Kind::Hour, &hour.to_string())).sum(),
            )
        });

        let snapshot = &collector.published(site).snapshot;
        let has_control = snapshot.control() > 0.0 || sum(Kind::Counted, CONTROL) > 0;
        let rate = |id: &str| {
            Interval::of_rate(sum(Kind::CountedLeft, id) as u64, sum(Kind::Counted, id) as u64)
        };
        let enough = |id: &str| rate(id).filter(|_| sum(Kind::Counted, id) >= ENOUGH);
        let row = |id: &str, text: &str, status, share| Row {
            id: id.into(),
            text: text.into(),
            status,
            share: percent(share),
            left: sum(Kind::Left, id),
            continued: sum(Kind::Continued, id),
            counted: sum(Kind::Counted, id),
            rate: rate(id).map_or("–".into(), |rate| percent(rate.value)),
            lift: match enough(id).zip(enough(CONTROL)).map(|(own, control)| own.minus(control)) {
                _ if id == CONTROL || !has_control => ("–".into(), String::new()),
                None => ("Too few visits".into(), String::new()),
                Some(lift) => (
                    format!("{:+.0} points", 100.0 * lift.value),
                    format!("{:+.0} to {:+.0}", 100.0 * lift.low, 100.0 * lift.high),
                ),
            },
        };
        let learner = store.learner(site).await?;
        let share = |id| {
            snapshot
                .notice(id)
                .map_or(0.0, |notice| snapshot.share(notice) * (1.0 - snapshot.control()))
        };
        let mut entries = Vec::from_iter(learner.entries());
        entries.sort_by_key(|entry| entry.status == Status::Retired);
        let mut notices: Vec<_> = entries
            .iter()
            .map(|entry| row(&entry.id, &entry.text, Some(entry.status), share(&entry.id)))
            .collect();
        notices.extend(has_control.then(|| row(CONTROL, "No notice.", None, snapshot.control())));

        let named = if settings.sites.len() > 1 {
            format!("?{}", query(site, None))
        } else {
            String::new()
        };
        let link = |label: &str, to: &Site, period| Link {
            label: label.into(),
            query: query(to, Some(period)),
            current: to == site && period == days,
        };
        Ok(Self {
            site: site.origin.clone(),
            query: query(site, Some(days)),
            sites: settings.sites.iter().map(|other| link(&other.origin, other, days)).collect(),
            periods: PERIODS.iter().map(|(period, label)| link(label, site, *period)).collect(),
            is_new: store.recent(site, 1).await?.is_empty(),
            totals: store.totals(site, since).await?,
            left: sums[&Kind::Left].values().sum(),
            continued: sums[&Kind::Continued].values().sum(),
            gap: format!("{:#}", jiff::SignedDuration::from_millis(settings.gap)),
            by_hour: days == 1,
            chart: bars(chart.collect()),
            paths: busiest(&sums[&Kind::Path]),
            signs: busiest(&sums[&Kind::Sign]),
            refusals: busiest(&sums[&Kind::Refusal]),
            notices,
            has_control,
            tag: format!(r#"<script async src="{address}hedgerow.js{named}"></script>"#),
            draft,
            has_session,
        })
    }

    fn peak(&self) -> i64 {
        self.chart.iter().map(|bar| bar.count).max().unwrap_or(0)
    }
}
