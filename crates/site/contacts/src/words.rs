//! The words of `data/`, which a page shares through `js/site/shared.ts`.

use std::sync::LazyLock;

/// Each line of a data file, as its words.
fn rows(file: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split(' ').collect())
}

fn words(is_wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let rows = rows(include_str!("../data/words.txt")).filter(|row| is_wanted(row[0]));
    rows.flat_map(|row| row.into_iter().skip(2)).collect()
}

type List = LazyLock<Vec<&'static str>>;

pub static LABELS: List = LazyLock::new(|| words(|name| name.len() == 2));
pub static LINKS: List = LazyLock::new(|| words(|name| name == "links"));
pub static JOINS: List = LazyLock::new(|| words(|name| matches!(name, "links" | "joins")));
pub static VALUES: List = LazyLock::new(|| words(|name| matches!(name, "codes" | "values")));
pub static CODES: List = LazyLock::new(|| words(|name| name == "codes"));
pub static UNITS: List = LazyLock::new(|| words(|name| name == "units"));

/// Endings of file names and of systemd's units, which follow an `@` but are no top-level domain.
pub const ENDINGS: &str = "service|socket|timer|target|mount|slice|po|png|jpg|jpeg|gif|svg|webp|\
                           js|css|json|html|txt|conf";

/// From Hebrew on, scripts join an article to a word or put no space ahead of it.
pub fn stands_apart(word: &str) -> bool {
    word < "\u{590}"
}

/// Each language that has a usual region, with that region.
pub fn usual_regions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = rows(include_str!("../data/words.txt"));
    rows.map(|row| (row[0], row[1])).filter(|(_, region)| *region != "-")
}

/// For a page: some regions, each with a pattern for its numbers' digits.
pub fn outlines() -> impl Iterator<Item = (&'static str, &'static str)> {
    rows(include_str!("../data/national.txt")).map(|row| (row[0], row[1]))
}
