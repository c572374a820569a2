//! The database: SQLite or PostgreSQL, through one set of statements. No SQL is outside it.

mod batch;
mod database;
mod expiry;
mod lines;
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
pub use reports::Totals;
pub use rows::{Recent, VisitRow};
pub use sites::Current;
pub use tallies::{Key, Kind, tally};
pub use traffic::{Named, Slice};
pub use views::Arrival;
