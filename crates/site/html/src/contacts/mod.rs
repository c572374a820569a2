//! Finds email addresses and phone numbers in text, by the rules of `js/site/veil/contacts.ts`.
//!
//! The script finds anew what a build has veiled, so the two must agree, and
//! `tests/site/rules.test.mjs` holds them together. That rules out the usual crates. `linkify`
//! does not know `＠`, and takes the words around an address for part of it where a script has no
//! spaces. `phonenumber` checks a number of a known country, does not search text, and brings every
//! country's numbering plan with it.

mod address;
mod letters;
mod number;

use std::ops::Range;

/// The shortest phone number.
const MIN_DIGITS: usize = 7;

/// Where each contact is, in bytes and in order. The time is linear in the text's length.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut digits = text.chars().filter(|letter| matches!(letter, '0'..='9' | '０'..='９'));
    let has_at_sign = text.contains('@') || text.contains('＠');
    if !has_at_sign && digits.nth(MIN_DIGITS - 1).is_none() {
        return Vec::new();
    }
    let plain = fold(text);
    let (mut finds, mut at) = (Vec::new(), 0);
    while at < plain.len() {
        let address = if has_at_sign { address::end(&plain, at) } else { None };
        let end = address.or_else(|| number::end(&plain, at));
        finds.extend(end.map(|end| at..end));
        at = end.unwrap_or(at + 1);
    }
    if finds.is_empty() {
        return finds;
    }
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    finds.into_iter().map(|find| offsets[find.start]..offsets[find.end]).collect()
}

/// Each character in its plainest form.
fn fold(text: &str) -> Vec<char> {
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\u{3000}' => ' ',
        'É' => 'é',
        _ => letter,
    };
    let mut plain: Vec<_> =
        text.chars().map(|letter| narrow(letter).to_ascii_lowercase()).collect();
    for at in 1..plain.len() {
        if matches!(plain[at - 1..=at], ['‐'..='–' | '−' | 'ー', ' ' | '0'..='9']) {
            plain[at - 1] = '-';
        }
    }
    plain
}
