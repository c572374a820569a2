//! The notices: how each does, and changing them.

use std::collections::BTreeMap;

use askama::Template;
use hedgerow_core::builtin::retired;
use hedgerow_core::interval::Interval;
use hedgerow_core::snapshot::CONTROL;

use super::frame::{Asked, Frame, Place};
use super::text::{grouped, percent, points};
use super::verdict::{ENOUGH, Outcomes, verdict};
use crate::collector::Collector;
use crate::error::Error;
use crate::learner::{Entry, Status};
use crate::store::Kind;

const NOTHING: &str = "–";

#[derive(Template)]
#[template(path = "notices.html")]
pub struct Notices {
    frame: Frame,
    verdict: String,
    rows: Vec<Row>,
    has_control: bool,
    /// Only the proxy knows what a page held.
    sees_contacts: bool,
    /// Visits got contacts, and the proxy would start with the veil on.
    advises_veil: bool,
    draft: Draft,
}

/// A change that was not made, to show again with the reason.
#[derive(Default)]
pub struct Draft {
    pub problem: String,
    pub id: String,
    pub text: String,
}

struct Row {
    id: String,
    text: String,
    /// `None` for a row that is no notice.
    status: Option<Status>,
    share: String,
    outcomes: Outcomes,
    rate: String,
    /// The figure, or why there is none, and its interval.
    lift: (String, String),
}

impl Row {
    fn plain(id: &str, text: &str, share: String, outcomes: Outcomes) -> Self {
        let rate = outcomes.counted.rate().map_or(NOTHING.into(), |rate| percent(rate.value));
        let lift = (NOTHING.into(), String::new());
        Self { id: id.into(), text: text.into(), status: None, share, outcomes, rate, lift }
    }
}

fn lift(own: Outcomes, control: Outcomes) -> (String, String) {
    match own
        .counted
        .sound_rate()
        .zip(control.counted.sound_rate())
        .map(|(own, none)| own.minus(none))
    {
        None => ("Too few visits".into(), String::new()),
        Some(Interval { value, low, high }) => {
            (format!("{} points", points(value)), format!("{} to {}", points(low), points(high)))
        }
    }
}

/// By the notice's id. Visits to any other than these are under an empty one.
async fn outcomes(
    collector: &Collector,
    asked: &Asked,
    entries: &[Entry],
) -> Result<BTreeMap<String, Outcomes>, Error> {
    let (mut all, since) = (BTreeMap::<_, Outcomes>::new(), asked.since(collector));
    for kind in Kind::BY_NOTICE {
        for (id, total) in collector.store.tallies(&asked.site, kind, since, i64::MAX).await? {
            let is_ours = id == CONTROL || entries.iter().any(|entry| entry.id == id);
            *all.entry(if is_ours { id } else { String::new() }).or_default().of(kind) += total;
        }
    }
    Ok(all)
}

impl Notices {
    pub async fn gather(collector: &Collector, asked: Asked, draft: Draft) -> Result<Self, Error> {
        let learner = collector.store.learner(&asked.site).await?;
        let snapshot = &collector.published(&asked.site).snapshot;
        let all = outcomes(collector, &asked, learner.entries()).await?;
        let of = |id: &str| all.get(id).copied().unwrap_or_default();
        let has_control = snapshot.control() > 0.0 || of(CONTROL).counted.visits > 0;
        let plan = &collector.settings.of(&asked.site).plan;
        let purposes = plan.purposes;
        let prior = retired::narrow(plan.snapshot().clone(), purposes);

        let mut rows = Vec::new();
        for Entry { id, text, status, .. } in learner.entries() {
            let share = snapshot.notice(id).map_or(0.0, |notice| snapshot.share(notice));
            // A built-in notice names only the owner's purposes.
            let given = plan.snapshot().notice(id).filter(|given| given.text() == text);
            let shown = given.and(prior.notice(id));
            let words =
                shown.map_or(text.clone(), |shown| purposes.word(shown, &|_| None).together());
            let mut row =
                Row::plain(id, &words, percent(share * (1.0 - snapshot.control())), of(id));
            row.status = Some(*status);
            if has_control {
                row.lift = lift(of(id), of(CONTROL));
            }
            rows.push(row);
        }
        rows.sort_by_key(|row| row.status == Some(Status::Retired));
        let label = |row: &Row| match row.status {
            Some(Status::Active) => Some(format!("“{}”", row.id)),
            _ if row.outcomes.counted.visits == 0 => None,
            Some(Status::Paused) => Some(format!("“{}” (paused)", row.id)),
            _ => Some(format!("“{}” (retired)", row.id)),
        };
        let judged: Vec<_> =
            rows.iter().filter_map(|row| Some((label(row)?, row.outcomes))).collect();
        let verdict = verdict(&judged, of(CONTROL));
        if has_control {
            rows.push(Row::plain(CONTROL, "No notice.", percent(snapshot.control()), of(CONTROL)));
        }
        if all.contains_key("") {
            let text = "Earlier wordings, the terms in Markdown, and notices from elsewhere.";
            rows.push(Row::plain("All others", text, NOTHING.into(), of("")));
        }
        let frame = Frame::new(collector, asked, &Place::Notices);
        let is_proxy = frame.proxy.is_some();
        let has_contacts = all.values().any(|own| own.got_contacts > 0);
        let advises_veil = has_contacts && is_proxy && plan.script && !plan.veil_contacts;
        let sees_contacts = is_proxy || has_contacts;
        Ok(Self { frame, verdict, rows, has_control, sees_contacts, advises_veil, draft })
    }
}
