//! Wide rows, which are read by their columns' names. Narrow ones are tuples, beside their query.
//!
//! `FromRow` is not derived. sqlx's macros would compile SQLite, the PostgreSQL driver and TLS a
//! second time, and cannot decode the types here that other crates own.

use hedgerow_core::sign::Signs;
use hedgerow_crawlers::{Counts, Kind, Standing};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use crate::caller::Caller;
use crate::visit::{Outcome, View};

/// The schema that both databases share has one type of number, for bits and flags too.
fn number(row: &AnyRow, column: &str) -> sqlx::Result<i64> {
    row.try_get(column)
}

fn flag(row: &AnyRow, column: &str) -> sqlx::Result<bool> {
    Ok(number(row, column)? != 0)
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
            lists_contacts: flag(row, "contacts")?,
            is_undrawn: flag(row, "undrawn")?,
        })
    }
}

/// One that a later release has added counts as `Other`.
pub(super) fn kind(row: &AnyRow) -> sqlx::Result<Kind> {
    Ok(Kind::named(&row.try_get::<String, _>("kind")?).unwrap_or_default())
}

impl FromRow<'_, AnyRow> for Caller {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let text = |column| row.try_get::<String, _>(column);
        let (name, standing, witness) = (text("crawler")?, text("standing")?, text("witness")?);
        let standing = Standing::ALL.into_iter().find(|known| known.name() == standing);
        Ok(Self {
            named: Some((name, kind(row)?)).filter(|(name, _)| !name.is_empty()),
            standing: standing.unwrap_or_default(),
            witness: witness.parse().unwrap_or_default(),
        })
    }
}

pub(super) fn counts(row: &AnyRow) -> sqlx::Result<Counts> {
    Ok(Counts {
        requests: number(row, "requests")?,
        verified: number(row, "verified")?,
        forged: number(row, "forged")?,
        refused: number(row, "refused")?,
        disobedient: number(row, "disobedient")?,
        slowed: number(row, "slowed")?,
        peak: number(row, "peak")?,
    })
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
    pub outcome: Outcome,
    pub counted: bool,
    pub verified: bool,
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
            outcome: Outcome::of(flag(row, "continued")?, flag(row, "contacts")?),
            counted: flag(row, "counted")?,
            verified: flag(row, "verified")?,
        })
    }
}
