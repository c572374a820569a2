//! Phone numbers, in folded text. Each form takes the text from a possible start, and returns what
//! follows the number.

use std::ops::RangeInclusive;

use hedgerow_core::veil::{PHONE_LABELS, UNSPACED_PHONE_LABELS};

use super::letters::{count, is_ascii_word};

type Text<'a> = &'a [char];

/// What may stand ahead of a digit, and how many characters of it.
#[derive(Clone, Copy)]
struct Gap(&'static str, usize);

/// Wide gaps come only early in a number, so that two numbers stay apart.
const EARLY: Gap = Gap(" ()/-", 3);
const LATE: Gap = Gap(" -", 1);
const ANNOUNCED_EARLY: Gap = Gap(" ()./-", 3);
const ANNOUNCED_LATE: Gap = Gap(" .-", 1);

/// Where the number that starts at `start` ends, if one does.
pub fn end(text: Text, start: usize) -> Option<usize> {
    let (before, rest) = text.split_at(start);
    if !matches!(rest[0], '0'..='9' | '+' | '(') || continues_a_code(before) {
        return None;
    }
    let after = announced(before, rest).or_else(|| match before {
        [.., '0'..='9', ' '] => None,
        _ => with_trunk(rest).or_else(|| bracketed(rest)).or_else(|| grouped(rest)),
    })?;
    Some(text.len() - after.len())
}

fn continues_a_code(before: Text) -> bool {
    match *before {
        [.., '0'..='9', '.' | ',' | '/'] | [.., '#' | '+'] => true,
        [.., last, '-'] | [.., last] => is_ascii_word(last),
        [] => false,
    }
}

/// Not in the middle of a longer code, amount or time.
fn is_end(after: &Text) -> bool {
    match **after {
        ['.' | ',' | ':' | '-', next, ..] => !next.is_ascii_digit(),
        [next, ..] => !is_ascii_word(next),
        [] => true,
    }
}

/// After a label or a country code, nearly any punctuation will do.
fn announced<'a>(before: Text, text: Text<'a>) -> Option<Text<'a>> {
    let text = optional(text, "(");
    let text = shape(text, "+0").or_else(|| shape(text, "0").filter(|_| ends_in_label(before)))?;
    longest(digits(text, ANNOUNCED_EARLY, 6)?, ANNOUNCED_LATE, 0..=8)
}

fn ends_in_label(before: Text) -> bool {
    let gap = before.iter().rev().take(4).take_while(|last| matches!(last, ' ' | '.' | ':'));
    let before = &before[..before.len() - gap.count()];
    let in_word = |last: &&char| is_ascii_word(**last) || **last == 'é';
    let length = before.iter().rev().take("telephones".len()).take_while(in_word).count();
    let word: String = before[before.len() - length..].iter().collect();
    let ends_in = |label: &&str| label.chars().rev().eq(before.iter().rev().take(2).copied());
    PHONE_LABELS.contains(&&*word.replace('é', "e")) || UNSPACED_PHONE_LABELS.iter().any(ends_in)
}

/// A national number, with its trunk prefix and a gap.
fn with_trunk(text: Text<'_>) -> Option<Text<'_>> {
    let start = optional(optional(text, "(").strip_prefix(&['0'])?, "0");
    let ['1'..='9', rest @ ..] = start else { return None };
    let is_zip_code =
        shape(text, "00000-0000").is_some_and(|after| count(after, 1, is_ascii_word) == 0);
    if shape(text, "0000000").is_some() || is_zip_code || is_date(text) {
        return None;
    }
    let dotted = || shape(text, "00.00.00.00.00").filter(is_end);
    digits(rest, EARLY, 6).and_then(|rest| longest(rest, LATE, 1..=5)).or_else(dotted)
}

/// With a dash after its third group, it is a French number instead.
fn is_date(text: Text) -> bool {
    let ['0'..='9', '0'..='9', '/' | '-', '0'..='9', '0'..='9', '/' | '-', year @ ..] = text else {
        return false;
    };
    let length = count(year, usize::MAX, |letter| letter.is_ascii_digit());
    length > 0 && count(&year[length..], 1, |next| next == '-' || is_ascii_word(next)) == 0
}

/// With its area code in brackets.
fn bracketed(text: Text<'_>) -> Option<Text<'_>> {
    let text = shape(text, "0").map_or(text, |rest| optional(rest, " -"));
    longest(shape(text, "(00)").or_else(|| shape(text, "(000)"))?, LATE, 7..=9)
}

/// The groups of North America and China.
fn grouped(text: Text<'_>) -> Option<Text<'_>> {
    let text = shape(text, "1_").unwrap_or(text);
    shape(text, "000_000_0000").or_else(|| shape(text, "000_0000_0000")).filter(is_end)
}

/// Passes over `model`, in which `0` is any digit and `_` is a space, a dot or a dash.
fn shape<'a>(text: Text<'a>, model: &str) -> Option<Text<'a>> {
    let (start, rest) = text.split_at_checked(model.len())?;
    let fits = |(wanted, given): (char, &char)| match wanted {
        '0' => given.is_ascii_digit(),
        '_' => matches!(given, ' ' | '.' | '-'),
        _ => wanted == *given,
    };
    model.chars().zip(start).all(fits).then_some(rest)
}

/// Passes over one of `choices`, if it is there.
fn optional<'a>(text: Text<'a>, choices: &str) -> Text<'a> {
    &text[count(text, 1, |letter| choices.contains(letter))..]
}

fn digits(text: Text<'_>, Gap(allowed, width): Gap, number: usize) -> Option<Text<'_>> {
    (0..number).try_fold(text, |rest, _| {
        shape(&rest[count(rest, width, |letter| allowed.contains(letter))..], "0")
    })
}

/// Passes over as many digits as leave the number at an end.
fn longest(text: Text<'_>, gap: Gap, numbers: RangeInclusive<usize>) -> Option<Text<'_>> {
    numbers.rev().filter_map(|number| digits(text, gap, number)).find(is_end)
}
