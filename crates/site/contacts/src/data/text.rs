//! Plain text, Markdown and CSV.

use std::collections::HashMap;

use hedgerow_core::veil::WITHHELD;

use super::{Swap, before, in_value, moved};
use crate::find::{Finder, may_spell_one};
use crate::name::Name;

/// A table's header may follow a title, blank lines or Excel's `sep=`.
const HEAD_ROWS: usize = 10;

/// Markdown has tables and `_emphasis_`, and TOML has numbers with no quotes.
pub fn in_text(source: &str, finder: Finder) -> Vec<Swap> {
    // Every end tag of a page comes by here.
    if !may_spell_one(source) {
        return Vec::new();
    }
    let is_inside = |at: usize| {
        let is_word = |letter: char| letter.is_alphanumeric() || "\\@".contains(letter);
        source[..at].ends_with(is_word) && source[at + 1..].starts_with(is_word)
    };
    let mut plain = source.to_owned();
    for at in memchr::memchr_iter(b'_', source.as_bytes()).filter(|at| !is_inside(*at)) {
        plain.replace_range(at..=at, "*");
    }
    let (mut swaps, mut at) = (Vec::new(), 0);
    let lines: Vec<_> = plain.split_inclusive('\n').collect();
    for block in lines.chunk_by(|line, next| line.starts_with('|') == next.starts_with('|')) {
        let text = &plain[at..at + block.iter().map(|line| line.len()).sum::<usize>()];
        let found = match text.starts_with('|') {
            true => in_rows(text, '|', finder),
            false => in_value(|| Name::Other, text, finder),
        };
        swaps.extend(moved(found, at));
        at += text.len();
    }
    for swap in swaps.iter_mut().filter(|swap| swap.contact.bytes().all(|it| it.is_ascii_digit())) {
        if before(source, swap.span.start).trim_end().ends_with('=') && swap.stand_in == WITHHELD {
            swap.stand_in = format!("\"{WITHHELD}\"");
        }
    }
    swaps
}

pub fn in_table(source: &str, finder: Finder) -> Vec<Swap> {
    // The one that most lines have, since a cell may have another many times.
    let count = |it: &char| {
        let counts = source.lines().take(HEAD_ROWS).map(|line| line.matches(*it).count());
        counts.fold((0, 0), |(lines, all), count| (lines + count.min(1), all + count))
    };
    in_rows(source, ['\t', ';', ','].into_iter().max_by_key(count).unwrap_or(','), finder)
}

/// A column's header names its cells. Any row ahead of the first with data may be a header.
fn in_rows(source: &str, separator: char, finder: Finder) -> Vec<Swap> {
    let (mut swaps, mut names, mut has_data) = (Vec::new(), HashMap::new(), false);
    let (mut start, mut row, mut column, mut is_quoted) = (0, 0, 0, false);
    for (at, letter) in source.char_indices().chain([(source.len(), '\n')]) {
        is_quoted = (is_quoted ^ (letter == '"' && separator != '|')) && at < source.len();
        let ends_row = letter == '\n' || letter == '\r' && !source[at..].starts_with("\r\n");
        if is_quoted || !ends_row && letter != separator {
            continue;
        }
        let cell = &source[start..at];
        let name = || names.get(&column).copied().unwrap_or(Name::Other);
        swaps.extend(moved(in_value(name, cell, finder), start));
        // A title stands in the first column, and may have a date.
        has_data = has_data || row >= HEAD_ROWS || column > 0 && may_spell_one(cell);
        let name = (!has_data).then(|| Name::of(cell)).filter(|name| *name != Name::Other);
        names.extend(name.map(|name| (column, name)));
        start = at + 1;
        (row, column) = if ends_row { (row + 1, 0) } else { (row, column + 1) };
    }
    swaps
}
