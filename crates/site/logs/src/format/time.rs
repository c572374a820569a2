//! The ways in which servers write a time. Each gives Unix milliseconds.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
pub const COMMON_BYTES: usize = "10/Oct/2026:13:55:36 -0700".len();

pub fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// That of the common log format.
pub fn common(stamp: &[u8; COMMON_BYTES]) -> Option<i64> {
    let month =
        MONTHS.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(&stamp[3..6]))?;
    let pair = |at: usize| number::<i8>(&stamp[at..at + 2]);
    let (year, month) = (number(&stamp[7..11])?, month as i8 + 1);
    let local = DateTime::new(year, month, pair(0)?, pair(12)?, pair(15)?, pair(18)?, 0).ok()?;
    let zone: i32 = number(&stamp[21..])?;
    let offset = Offset::from_seconds(zone / 100 * 3600 + zone % 100 * 60).ok()?;
    Some(offset.to_timestamp(local).ok()?.as_millisecond())
}

/// A count since 1970, in any unit from seconds to nanoseconds.
pub fn count(count: f64) -> Option<i64> {
    let milliseconds = match count {
        ..1e8 => return None,
        ..1e11 => count * 1e3,
        ..1e14 => count,
        ..1e17 => count / 1e3,
        _ => count / 1e6,
    };
    Timestamp::from_millisecond(milliseconds as i64).ok().map(Timestamp::as_millisecond)
}

/// By a format of strftime's. With no zone, it is taken for UTC.
pub fn formatted(format: &str, text: &str) -> Option<i64> {
    let mut time = BrokenDownTime::parse(format, text).ok()?;
    time.set_offset(time.offset().or(Some(Offset::UTC)));
    time.to_timestamp().ok().map(Timestamp::as_millisecond)
}

pub fn any(text: &str) -> Option<i64> {
    let text = text.trim_matches(['[', ']']);
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>()?);
    (text.as_bytes().try_into().ok().and_then(common))
        .or_else(|| text.parse().ok().and_then(count))
        .or_else(|| {
            text.parse::<Timestamp>().or_else(|_| in_utc()).ok().map(Timestamp::as_millisecond)
        })
        .or_else(|| formatted("%Y/%m/%d %H:%M:%S%.f", text))
}
