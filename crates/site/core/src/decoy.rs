//! Decoys: text with the script and shape of the real thing, which tells nothing and harms nobody.

use alloc::string::String;

use fastrand::Rng;

use crate::text::{append, around, join};

/// First and last characters of runs whose members can stand in for each other.
const RUNS: &str = "ÀÖØÞàöøÿΑΡΣΩαωАЯаяאתاغفيकहกฮぁんァン一龥가힣ＡＺａｚ";
/// The zero of each script's digits.
const ZEROS: &str = "0٠۰०০๐０";
/// Vowels stand in for vowels, so that a decoy can be pronounced.
const VOWELS: &[u8] = b"aeiou";
const CONSONANTS: &[u8] = b"bcdfghklmnprstvw";
/// Reserved by RFC 2606.
const DOMAINS: [&str; 3] = ["example.com", "example.net", "example.org"];
/// A run of this many digits could be dialled.
const PHONE_DIGITS: usize = 7;
/// What may stand between the digits of a number, besides dashes.
const GAPS: &str = " -./()\u{a0}\u{2009}\u{202f}\u{3000}−ー－．／（）";
/// Ofcom keeps 01632 960000 to 960999 for drama. Only the international form means the same
/// everywhere: in Germany, 01632 960123 is somebody's mobile.
const DRAMA_RANGE: &str = "+441632960";

/// A random source that depends on `key` and `text`. With one key, equal texts get equal decoys, so
/// a link agrees with its label, and a scraper learns nothing from seeing a text again.
pub fn source(key: u64, text: &str) -> Rng {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Rng::with_seed(text.trim_ascii().bytes().fold(key, mix))
}

fn domain(rng: &mut Rng) -> &'static str {
    DOMAINS[rng.u32(..3) as usize]
}

/// Equals `real` only if that has no letter and no digit.
pub fn text(real: &str, rng: &mut Rng) -> String {
    let (mut decoy, mut rest, mut previous) = (String::new(), real, ' ');
    while let Some(first) = rest.chars().next() {
        let mut taken = 0;
        if !in_host(previous) {
            taken = host_length(rest, false);
            if taken == 0 && matches!(previous, '@' | '＠') {
                taken = host_length(rest, true);
            }
            if taken > 0 {
                append(&mut decoy, &[domain(rng)]);
            }
        }
        if taken == 0 && zero_of(first).is_some() {
            taken = phone(rest, &mut decoy, rng);
        }
        if taken == 0 {
            decoy.push(stand_in(first, rng));
            taken = first.len_utf8();
        }
        previous = first;
        rest = rest.get(taken..).unwrap_or("");
    }
    decoy
}

/// The decoy for a `mailto:`, `tel:` or `sms:` URL, with none of its subject, body or further
/// recipients.
pub fn link(real: &str, key: u64) -> String {
    let (scheme, rest) = around(real, b':');
    let target = around(rest, b'?').0;
    let (mut decoy, rng) = (join(&[scheme, ":"]), &mut source(key, target));
    if scheme.len() == "mailto".len() {
        // Whatever was written, the model is a whole address, so the decoy is a reserved one.
        let model = join(&[if target.is_empty() { "x" } else { around(target, b'@').0 }, "@a.bc"]);
        append(&mut decoy, &[&text(&model, rng)]);
    } else {
        let last = target.bytes().last().unwrap_or(0);
        drama_number(u32::from(last & 0xf), &mut decoy, rng);
    }
    decoy
}

/// Letters of alphabets and syllabaries count, for internationalized names.
fn in_host(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '.' | 'À'..='\u{1fff}')
}

/// The length of the host name that `text` starts with, or 0. Where a host is `expected`, it may
/// also be in full-width forms, or in a script that has no spaces to show where it ends.
fn host_length(text: &str, expected: bool) -> usize {
    let (mut length, mut letters) = (0, None);
    for (at, c) in text.char_indices() {
        match c {
            '@' | '＠' if expected => break,
            '@' | '＠' => return 0,
            '.' | '．' if at > 0 && (expected || c == '.') => letters = Some(0),
            _ if !(in_host(c) || expected && c >= 'ぁ') => break,
            // Only a label of letters can be the last.
            ..'A' => letters = None,
            _ => letters = letters.map(|count| count + 1),
        }
        if letters > Some(1) {
            length = at + c.len_utf8();
        }
    }
    length
}

pub(crate) fn zero_of(c: char) -> Option<u32> {
    ZEROS.chars().map(u32::from).find(|zero| u32::from(c).wrapping_sub(*zero) < 10)
}

/// If `text` starts with a number that could be dialled, writes one that cannot, and returns the
/// length that it replaces. Otherwise returns 0.
fn phone(text: &str, decoy: &mut String, rng: &mut Rng) -> usize {
    let (mut length, mut digits, mut gap, mut last) = (0, 0, 0, 0);
    let (mut closed, mut has_bracket) = (false, false);
    for (at, c) in text.char_indices() {
        if let Some(zero) = zero_of(c) {
            (length, digits, gap, last) = (at + c.len_utf8(), digits + 1, 0, u32::from(c) - zero);
            has_bracket = closed;
        } else if gap < 3 && (matches!(c, '‐'..='–') || GAPS.chars().any(|other| other == c)) {
            gap += 1;
            closed |= matches!(c, ')' | '）');
        } else {
            break;
        }
    }
    if digits < PHONE_DIGITS {
        return 0;
    }
    // The number's own plus sign and opening bracket have been written already.
    if matches!(decoy.chars().next_back(), Some('+' | '＋')) {
        decoy.pop();
    }
    if has_bracket && matches!(decoy.chars().next_back(), Some('(' | '（')) {
        decoy.pop();
    }
    drama_number(last, decoy, rng);
    length
}

/// Never ends in the real number's `last` digit, since that number may be in the range too.
fn drama_number(last: u32, decoy: &mut String, rng: &mut Rng) {
    append(decoy, &[DRAMA_RANGE]);
    for digit in [rng.u32(..10), rng.u32(..10), (last + rng.u32(1..10)) % 10] {
        decoy.push(char::from(b'0' + digit as u8));
    }
}

/// Another character of the same kind. Marks, punctuation and emoji stay.
fn stand_in(c: char, rng: &mut Rng) -> char {
    let code = u32::from(c);
    let mut other_in = |first: u32, count: u32| {
        char::from_u32(first + (code.wrapping_sub(first) + 1 + rng.u32(..count - 1)) % count)
            .unwrap_or(c)
    };
    if let Some(zero) = zero_of(c) {
        return other_in(zero, 10);
    }
    if c.is_ascii_alphabetic() {
        let lower = code as u8 | 0x20;
        let kind =
            if matches!(lower, b'a' | b'e' | b'i' | b'o' | b'u') { VOWELS } else { CONSONANTS };
        let mut others = kind.iter().filter(|other| **other != lower);
        let other = others.nth(rng.u32(..kind.len() as u32 - 1) as usize).unwrap_or(&lower);
        return char::from(other & (code as u8 | !0x20));
    }
    let (mut ends, mut known_script) = (RUNS.chars().map(u32::from), false);
    while let (Some(first), Some(last)) = (ends.next(), ends.next()) {
        if (first..=last).contains(&code) {
            return other_in(first, last - first + 1);
        }
        known_script |= first >> 7 == code >> 7;
    }
    match code {
        // Any other script: a near neighbour. Many alphabets alternate their cases, hence the even
        // step.
        0x100..0x2b0
        | 0x400..0x2000
        | 0x2c00..0x2e00
        | 0x3100..0xd7ff
        | 0x10000..0x1f000
        | 0x20000..0x40000
            if !known_script || code >> 7 == 8 =>
        {
            char::from_u32(code ^ (2 + 2 * rng.u32(..3))).unwrap_or(c)
        }
        _ => c,
    }
}
