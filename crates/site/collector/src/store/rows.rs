//! What queries return. `FromRow` is written by hand, because sqlx's macros are left out.

use hedgerow_core::sign::Signs;
use hedgerow_crawlers::{Counts, Kind, Standing};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use crate::caller::{Caller, Witness};
use crate::visit::View;

/// The schema that both databases share has one type of number, for bits and flags too.
fn number(row: &AnyRow, column: &str) -> sqlx::Result<i64> {
    row.try_get(column)
}

fn signs(row: &AnyRow, column: &str) -> sqlx::Result<Signs> {
    Ok(Signs(number(row, column)? as u32))
}

impl FromRow<'_, AnyRow> for View {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            visitor: row.try_get("visitor")?,
            source: row.try_get("source")?,
            first_seen: row.try_get("first_seen")?,
            last_seen: row.try_get("last_seen")?,
            began: row.try_get("began")?,
            snapshot: row.try_get("snapshot")?,
            notice: row.try_get("notice")?,
            path: row.try_get("path")?,
            signs: signs(row, "signs")?,
            signs_at_load: signs(row, "signs_at_load")?,
            actions: row.try_get("actions")?,
            caller: Caller::from_row(row)?,
        })
    }
}

/// One that a later release has added counts as `Other`.
fn kind(row: &AnyRow) -> sqlx::Result<Kind> {
    Ok(Kind::named(&row.try_get::<String, _>("kind")?).unwrap_or_default())
}

impl FromRow<'_, AnyRow> for Caller {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let text = |column| row.try_get::<String, _>(column);
        let (name, standing, witness) = (text("crawler")?, text("standing")?, text("witness")?);
        let standing = Standing::ALL.into_iter().find(|known| known.name() == standing);
        let witness = Witness::ALL.into_iter().find(|known| known.name() == witness);
        Ok(Self {
            named: Some((name, kind(row)?)).filter(|(name, _)| !name.is_empty()),
            standing: standing.unwrap_or_default(),
            witness: witness.unwrap_or_default(),
        })
    }
}

fn counts(row: &AnyRow) -> sqlx::Result<Counts> {
    Ok(Counts {
        requests: number(row, "requests")?,
        verified: number(row, "verified")?,
        forged: number(row, "forged")?,
        refused: number(row, "refused")?,
        disobedient: number(row, "disobedient")?,
    })
}

/// One crawler's traffic.
pub struct Named {
    pub name: String,
    pub kind: Kind,
    pub counts: Counts,
}

impl FromRow<'_, AnyRow> for Named {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { name: row.try_get("name")?, kind: kind(row)?, counts: counts(row)? })
    }
}

/// One kind's requests in an hour or a day.
pub struct Slice {
    /// Counted from 1970.
    pub number: i64,
    pub kind: Kind,
    pub requests: i64,
}

impl FromRow<'_, AnyRow> for Slice {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let requests = number(row, "requests")?;
        Ok(Self { number: number(row, "slice")?, kind: kind(row)?, requests })
    }
}

pub struct PathCounts {
    pub path: String,
    pub counts: Counts,
}

impl FromRow<'_, AnyRow> for PathCounts {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { path: row.try_get("path")?, counts: counts(row)? })
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    /// Settled and open.
    pub visits: i64,
    pub open: i64,
    pub views: i64,
}

impl FromRow<'_, AnyRow> for Totals {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let open = number(row, "open_visits")?;
        Ok(Self {
            visits: number(row, "settled_visits")? + open,
            open,
            views: number(row, "settled_views")? + number(row, "open_views")?,
        })
    }
}

/// A view, as `/v1/stats` lists it.
#[derive(Serialize)]
pub struct Recent {
    /// Unix seconds.
    pub time: i64,
    path: String,
    notice: String,
    signs: Signs,
    actions: i64,
}

impl FromRow<'_, AnyRow> for Recent {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            time: number(row, "first_seen")? / 1000,
            path: row.try_get("path")?,
            notice: row.try_get("notice")?,
            signs: signs(row, "signs")?,
            actions: row.try_get("actions")?,
        })
    }
}

/// A settled visit, under the id of its first view.
pub struct VisitRow {
    pub began: i64,
    pub id: String,
    pub snapshot: String,
    pub notice: String,
    pub path: String,
    pub signs: Signs,
    pub views: i64,
    pub continued: bool,
    pub counted: bool,
}

impl FromRow<'_, AnyRow> for VisitRow {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            began: row.try_get("began")?,
            id: row.try_get("id")?,
            snapshot: row.try_get("snapshot")?,
            notice: row.try_get("notice")?,
            path: row.try_get("path")?,
            signs: signs(row, "signs")?,
            views: row.try_get("views")?,
            continued: number(row, "continued")? != 0,
            counted: number(row, "counted")? != 0,
        })
    }
}

/// One name's tallies, added up over days.
pub(super) struct Sum {
    pub name: String,
    pub total: i64,
}

impl FromRow<'_, AnyRow> for Sum {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { name: row.try_get("name")?, total: row.try_get("total")? })
    }
}

/// A site, with the id of the snapshot that it serves.
pub struct Current {
    pub site: i64,
    pub snapshot: String,
}

impl FromRow<'_, AnyRow> for Current {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { site: row.try_get("id")?, snapshot: row.try_get("snapshot")? })
    }
}
