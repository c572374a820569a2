//! The formats in which servers write a line.

mod caddy;
mod columns;
mod combined;
mod fields;
mod json;
mod template;
mod time;
mod wrapper;

use std::sync::LazyLock;

pub use columns::Columns;
use regex::bytes::Regex;
pub use template::Template;
pub use wrapper::unwrapped;

use crate::entry::{Entry, NO_REQUEST, Problem};

static KNOWN: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let lines = include_str!("../../data/formats.txt").lines();
    let formats = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    formats.map(|format| format.parse().expect("the tests read a line in each")).collect()
});
/// How nginx and Apache mark a line of their error logs.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let level = r"(?-u)^[^\x22]*\[(?:\w*:)?(?:emerg|alert|crit|error|warn|notice|info|debug)\] ";
    Regex::new(level).expect("it is a constant")
});
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)Mozilla/|HTTP/\d|\b(?:GET|HEAD|POST)\b").expect("it is a constant")
});

/// With no `format`, the line's own look tells it.
pub fn parse<'a>(
    line: &'a [u8],
    format: Option<&Template>,
    columns: &mut Columns,
) -> Result<Entry<'a>, Problem> {
    let parsed = match format {
        Some(format) => format.parse(line),
        None if line.starts_with(b"{") => json::parse(line),
        None => combined::parse(line, columns).or_else(|problem| {
            // Caddy's console format has columns ahead of its JSON, and so do many log viewers.
            let known = KNOWN.iter().find_map(|format| format.parse(line).ok()).map(Ok);
            known
                .or_else(|| line.ends_with(b"}").then(|| json::parse(line)))
                .unwrap_or(Err(problem))
        }),
    };
    parsed.map_err(|problem| if MESSAGE.is_match(line) { NO_REQUEST } else { problem })
}

/// For a line that cannot be read, and names no crawler.
pub fn seems_request(line: &[u8]) -> bool {
    REQUEST.is_match(line)
}

/// Whether it starts as a product's name and version do, and so is no referrer, host or status.
pub fn seems_agent(field: &[u8]) -> bool {
    let version = memchr::memchr(b'/', field).and_then(|slash| field.get(slash + 1));
    field.first().is_some_and(u8::is_ascii_alphabetic) && version.is_some_and(u8::is_ascii_digit)
}
