//! Email addresses, in folded text.

use crate::letters::{Text, count, is_ascii_word, is_letter, is_word, strip_end};
use crate::words::ENDINGS;

const MAX_LOCAL: usize = 64;
/// With no spaces to go by, a longer run is more likely the sentence than the name.
const MAX_HAN_LOCAL: usize = 8;
const MAX_THAI_LOCAL: usize = 16;
const MAX_LABEL: usize = 63;
const MAX_LABELS: usize = 8;

fn is_thai(letter: char) -> bool {
    matches!(letter, '\u{e01}'..='\u{e4e}')
}

fn is_han(letter: char) -> bool {
    matches!(letter, '一'..='龥')
}

/// Where the address that starts at `start` ends, if one does.
pub fn end(text: Text, start: usize) -> Option<usize> {
    let (before, rest) = text.split_at(start);
    // After an `@`, it is the middle of `@name@server`.
    if before.last().is_some_and(|&last| last == '@' || is_word(last)) {
        return None;
    }
    let local = if is_word(rest[0]) {
        count(rest, MAX_LOCAL, |letter| is_word(letter) || matches!(letter, '.' | '+' | '\'' | '-'))
    } else {
        count(rest, MAX_HAN_LOCAL, is_han) + count(rest, MAX_THAI_LOCAL, is_thai)
    };
    let host = rest[local..].strip_prefix(&['@'])?;
    if local == 0 || is_handle(before) || is_in_authority(before) || is_version_or_scale(host) {
        return None;
    }
    Some(start + local + 1 + host_length(host, MAX_LABELS)?)
}

/// As in Lemmy's `!name@host` and WebFinger's `acct:name@host`.
fn is_handle(before: Text) -> bool {
    match *before {
        [.., last, '!'] => !is_word(last),
        ['!'] => true,
        _ => strip_end(before, "acct:").is_some(),
    }
}

/// As in `https://user:pass@host`.
fn is_in_authority(before: Text) -> bool {
    let user = before.iter().rev().take(MAX_LOCAL).take_while(|last| !matches!(last, ' ' | '/'));
    before[..before.len() - user.count()].ends_with(&['/', '/'])
}

/// As in `pkg@1.2.x` and `logo@2x.png`.
fn is_version_or_scale(host: Text) -> bool {
    let digits = count(host, MAX_LABEL, |letter| letter.is_ascii_digit());
    digits > 0 && matches!(host[digits..], ['x', '.', ..] | ['.', '0'..='9' | 'x', ..])
}

/// Takes as many labels as leave a top-level domain after them.
fn host_length(host: Text, labels: usize) -> Option<usize> {
    let in_label = |letter: char| {
        let is_mark = matches!(letter, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}');
        letter.is_alphanumeric() || letter == '-' || is_mark
    };
    let label = count(host, MAX_LABEL, in_label);
    let rest = host[label..].strip_prefix(&['.']).filter(|_| label > 0 && labels > 0)?;
    Some(label + 1 + host_length(rest, labels - 1).or_else(|| top_length(rest))?)
}

fn top_length(top: Text) -> Option<usize> {
    let length = match top {
        ['x', 'n', '-', '-', rest @ ..] => 4 + count(rest, MAX_LABEL, is_ascii_word),
        [first, ..] if is_han(*first) => count(top, 2, is_han),
        ['ไ', 'ท', 'ย', ..] => 3,
        _ => count(top, MAX_LABEL, is_letter),
    };
    let is_one_of =
        |list: &str| list.split('|').any(|it| it.chars().eq(top[..length].iter().copied()));
    let goes_on = match top[length..] {
        // As in `git@host:path`.
        [':', next, ..] => is_ascii_word(next) || matches!(next, '~' | '/'),
        // As in `W@x.reshape(2)`.
        ['(', ' '..='~', ..] => length > 2 && !is_one_of("com|org|net|edu|gov"),
        ['.', next, ..] | [next, ..] => is_word(next),
        [] => false,
    };
    (length > 1 && !goes_on && !is_one_of(ENDINGS)).then_some(length)
}
