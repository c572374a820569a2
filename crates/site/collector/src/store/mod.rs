//! The database: SQLite or PostgreSQL, through one set of statements. No SQL is outside it.

mod batch;
mod database;
mod expiry;
mod reports;
mod rows;
mod salt;
mod sites;
mod tallies;
mod views;

pub use database::{Store, in_time, is_url};
pub use rows::{Current, Recent, Totals, VisitRow};
pub use tallies::{Key, Kind, Tallies, outcome};
pub use views::Arrival;
