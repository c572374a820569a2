//! Phone numbers, in folded text. Each form takes the text from a possible start, and returns what
//! follows the number.

use std::ops::RangeInclusive;

use crate::find::Sign;
use crate::letters::{Text, count, is_ascii_word, is_letter, is_word, strip_end, strip_start};
use crate::region::Region;
use crate::words::{CODES, JOINS, LABELS, LINKS, UNITS, stands_apart};

/// What may stand between a label and its number, in text, Markdown, markup or a URL.
const LABEL_GAP: (&str, usize) = (" \t\r\n.:*\"=|>-", 24);

/// What may stand ahead of a digit, and how many characters of it.
#[derive(Clone, Copy)]
struct Gap(&'static str, usize);

/// Wide gaps come only early in a number, so that two numbers stay apart.
const EARLY: Gap = Gap(" ()/-", 3);
const LATE: Gap = Gap(" -", 1);
const ANNOUNCED_EARLY: Gap = Gap(" ()./-", 3);
const ANNOUNCED_LATE: Gap = Gap(" .-", 1);

/// Where the number that starts at `start` ends, if one does.
pub fn end(text: Text, start: usize) -> Option<(usize, Sign)> {
    let (before, rest) = text.split_at(start);
    if !matches!(rest[0], '0'..='9' | '+' | '(') || continues_a_code(before) {
        return None;
    }
    if let Some(after) = labelled(rest).filter(|_| ends_in(before, &LABELS, &JOINS, 2)) {
        return Some((text.len() - after.len(), Sign::Label));
    }
    let after = international(rest).or_else(|| match before {
        [.., '0'..='9', ' '] => None,
        _ => with_trunk(rest)
            .or_else(|| bracketed(rest))
            .or_else(|| grouped(rest))
            .filter(|_| !ends_in(before, &CODES, &LINKS, 2)),
    })?;
    Some((text.len() - after.len(), Sign::Shape))
}

/// As `end`, for groups of digits that are a number in this region, and no date, amount or code.
pub fn national(text: Text, start: usize, region: Region) -> Option<usize> {
    let (before, rest) = text.split_at(start);
    rest.first().filter(|first| first.is_ascii_digit())?;
    let is_currency = |sign: &char| "€$£".contains(*sign);
    let goes_on = matches!(before, [.., '0'..='9', ' ']) || continues_a_code(before);
    if goes_on || before.iter().rev().take(2).any(is_currency) {
        return None;
    }
    let (mut after, mut groups) = (rest, Vec::new());
    while groups.len() < 6 {
        let group = after.split_off(..count(after, 7, |letter| letter.is_ascii_digit()))?;
        groups.push(String::from_iter(group));
        let [' ' | '-', '0'..='9', ..] = after else { break };
        after = &after[1..];
    }
    let (digits, unit) = (groups.concat(), optional(after, " "));
    let is_year = |group: &String| group.len() == 4 && matches!(&group[..2], "19" | "20");
    let years = groups.iter().filter(|group| is_year(group)).count();
    let is_date = digits.len() == 8 && years + groups.len() == 4 && years > 0;
    let is_unit =
        |word: &&str| strip_start(unit, word).is_some_and(|it| count(it, 1, is_word) == 0);
    let is_number = groups.len() > 1
        && digits.len() > 6
        && groups[1..].iter().all(|group| group.len() > 1)
        && is_end(&after)
        && !is_date
        && !unit.first().is_some_and(|sign| is_currency(sign) || *sign == '%')
        && !UNITS.iter().any(is_unit)
        && !ends_in(before, &CODES, &LINKS, 2)
        && region.has(&digits);
    is_number.then_some(text.len() - after.len())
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

/// After a country code or a label, nearly any punctuation will do.
fn international<'a>(text: Text<'a>) -> Option<Text<'a>> {
    let rest = shape(optional(text, "("), "+0")?;
    let past_digits = |text: Text<'a>| &text[count(text, 20, |letter| letter.is_ascii_digit())..];
    // As in `+1250000.00` and `+37.7749295`.
    let is_decimal =
        shape(past_digits(rest), ".0").is_some_and(|it| shape(past_digits(it), "_0").is_none());
    announced(rest).filter(|_| !is_decimal)
}

fn labelled(text: Text<'_>) -> Option<Text<'_>> {
    let date = shape(text, "0000-00-00").or_else(|| shape(text, "00/00/0000"));
    if date.is_some_and(|after| count(after, 1, is_ascii_word) == 0) {
        return None;
    }
    let rest = shape(optional(optional(text, "("), "+"), "0")?;
    announced(rest).or_else(|| digits(rest, ANNOUNCED_EARLY, 5).filter(is_end))
}

fn announced(text: Text<'_>) -> Option<Text<'_>> {
    longest(digits(text, ANNOUNCED_EARLY, 6)?, ANNOUNCED_LATE, 0..=8)
}

/// Whether one of `words` comes last, but for at `most` so many `links` such as `No.`, or remarks
/// such as `(office)`.
fn ends_in(text: Text, words: &[&str], links: &[&str], most: usize) -> bool {
    let (allowed, width) = LABEL_GAP;
    let gap = text.iter().rev().take(width).take_while(|last| allowed.contains(**last)).count();
    let text = &text[..text.len() - gap];
    let is_whole = |word: &&str| {
        let goes_on = |ahead: Text| ahead.last().is_some_and(|last| is_word(*last));
        strip_end(text, word).is_some_and(|ahead| !(stands_apart(word) && goes_on(ahead)))
    };
    let remark = strip_end(text, ")").and_then(|inner| {
        let length = inner.iter().rev().take(12).take_while(|last| is_letter(**last)).count();
        strip_end(&inner[..inner.len() - length], "(")
    });
    let mut linked = links.iter().filter_map(|link| strip_end(text, link)).chain(remark);
    words.iter().any(is_whole)
        || most > 0 && linked.any(|ahead| ends_in(ahead, words, links, most - 1))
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

/// Passes over `model`, in which `0` is any digit, `_` is a space, a dot or a dash, and `/` is a
/// slash, a dot or a dash.
fn shape<'a>(text: Text<'a>, model: &str) -> Option<Text<'a>> {
    let (start, rest) = text.split_at_checked(model.len())?;
    let fits = |(wanted, given): (char, &char)| match wanted {
        '0' => given.is_ascii_digit(),
        '_' => matches!(given, ' ' | '.' | '-'),
        '/' => matches!(given, '/' | '.' | '-'),
        _ => wanted == *given,
    };
    model.chars().zip(start).all(fits).then_some(rest)
}

/// `choices` is ASCII, and too short for `str::contains` to pay.
fn is_among(choices: &str, letter: char) -> bool {
    choices.bytes().any(|choice| char::from(choice) == letter)
}

/// Passes over one of `choices`, if it is there.
fn optional<'a>(text: Text<'a>, choices: &str) -> Text<'a> {
    &text[count(text, 1, |letter| is_among(choices, letter))..]
}

fn digits(text: Text<'_>, Gap(allowed, width): Gap, number: usize) -> Option<Text<'_>> {
    (0..number).try_fold(text, |rest, _| {
        shape(&rest[count(rest, width, |letter| is_among(allowed, letter))..], "0")
    })
}

/// Passes over as many digits as leave the number at an end.
fn longest(text: Text<'_>, gap: Gap, numbers: RangeInclusive<usize>) -> Option<Text<'_>> {
    numbers.rev().filter_map(|number| digits(text, gap, number)).find(is_end)
}
