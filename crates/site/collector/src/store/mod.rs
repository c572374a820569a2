//! The database: SQLite or PostgreSQL, through one set of statements. No SQL is outside it.

mod batch;
mod database;
mod expiry;
mod reports;
mod rows;
mod salt;
mod schema;
mod sessions;
mod sites;
mod tallies;
mod traffic;
mod views;

pub use database::{Store, in_time, is_url};
pub use rows::{Current, Named, PathCounts, Recent, Slice, Totals, VisitRow};
pub use tallies::{Key, Kind, Tallies, outcome};
pub use views::Arrival;
