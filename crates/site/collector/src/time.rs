//! Spans of time, in milliseconds. Days and hours count from 1970, UTC.

pub const HOUR: i64 = 3_600_000;
pub const DAY: i64 = 24 * HOUR;
