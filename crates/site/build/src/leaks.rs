//! Finds veiled values that remain in the site: in scripts, JSON-LD, feeds, search indexes or other
//! pages.
//!
//! Values and files are both cut down to their lower-case letters and digits, so that escapes,
//! markup's line breaks and a number's punctuation hide nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use aho_corasick::AhoCorasick;
use hedgerow_contacts::Finder;

/// Enough of a long text to know it by.
const KEY_CHARACTERS: usize = 48;
/// Shorter texts turn up by chance.
const MIN_CHARACTERS: usize = 7;
const NUMBER_PUNCTUATION: &str = " ()+-./\u{a0}\u{2009}\u{202f}\u{3000}‐‑‒–−ー（）＋－．／";
const MAX_UNPACKED: u64 = 64 << 20;
const MEDIA: [&str; 17] = [
    "avif", "gif", "ico", "jpeg", "jpg", "mov", "mp3", "mp4", "ogg", "otf", "png", "ttf", "wav",
    "webm", "webp", "woff", "woff2",
];

pub struct Search {
    keys: AhoCorasick,
    values: Vec<String>,
}

pub fn may_hold_text(extension: &str) -> bool {
    !MEDIA.contains(&extension)
}

/// What to look for elsewhere, given a veiled text: the addresses and numbers in it, and the whole
/// unless it is a single word such as a column's label.
pub fn values(text: &str) -> impl Iterator<Item = String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let whole =
        (words.len() > 1).then(|| words.join(" ").chars().take(2 * KEY_CHARACTERS).collect());
    let addresses = text
        .split(|c: char| !c.is_alphanumeric() && !"@._+-＠．＿＋－".contains(c))
        .filter(|word| word.contains(['@', '＠']));
    let numbers = text.split(|c: char| !c.is_numeric() && !NUMBER_PUNCTUATION.contains(c));
    let parts = addresses.chain(numbers).map(|part| part.trim_matches([' ', '.', '/']).to_owned());
    // Where a script has no spaces, only the contacts' own rules tell where one ends.
    let contacts = Finder::default().find(text).into_iter().map(|find| find.text);
    parts.chain(contacts).chain(whole).filter(|value| key(value).chars().count() >= MIN_CHARACTERS)
}

/// Whether a value is an address or a number, and not a phrase.
pub fn is_contact(value: &str) -> bool {
    let key = key(value);
    key.contains('@') && !value.contains(' ') || key.chars().all(char::is_numeric)
}

/// Whether a file that holds this value can only have it from the veiled text. A short phrase may
/// be a label, and a script's digits may spell a short number.
pub fn is_no_chance(value: &str) -> bool {
    let length = key(value).chars().count();
    length == KEY_CHARACTERS || is_contact(value) && (length > 8 || value.contains('@'))
}

/// One of the values, an address if there is one, and how many others there are.
pub fn quote(values: &[impl AsRef<str>]) -> Option<String> {
    let values: BTreeSet<_> = values.iter().map(AsRef::as_ref).collect();
    let value = values.iter().min_by_key(|value| (!value.contains('@'), value.contains(' ')))?;
    Some(match values.len() - 1 {
        0 => format!("{value:?}"),
        others => format!("{value:?} and {others} more"),
    })
}

fn key(value: &str) -> String {
    letters(value).take(KEY_CHARACTERS).collect()
}

/// `@` is kept, so that a person's name before the site's host is not taken for their address.
fn letters(text: &str) -> impl Iterator<Item = char> {
    // Full-width forms count as the plain ones.
    let narrow = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    text.chars()
        .map(narrow)
        .filter(|c| c.is_alphanumeric() || *c == '@')
        .flat_map(char::to_lowercase)
}

/// Undoes the escapes of JavaScript and JSON.
fn unescape_script(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let length = match piece.as_bytes().first() {
            Some(b'u') => 5,
            Some(b'x') => 3,
            Some(b'n' | b'r' | b't') => 1,
            _ => 0,
        };
        let (escape, rest) = piece.split_at_checked(length).unwrap_or(("", piece));
        plain.extend(
            escape.get(1..).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)),
        );
        plain += rest;
    }
    plain
}

impl Search {
    pub fn new(values: impl Iterator<Item = String>) -> Result<Self, aho_corasick::BuildError> {
        let by_key: BTreeMap<_, _> = values.map(|value| (key(&value), value)).collect();
        Ok(Self { keys: AhoCorasick::new(by_key.keys())?, values: by_key.into_values().collect() })
    }

    /// Whether `value` is one of the values, however it is punctuated.
    pub fn has(&self, value: &str) -> bool {
        self.values.binary_search_by_key(&key(value), |known| key(known)).is_ok()
    }

    /// The values that are in the file.
    pub fn find(&self, file: &[u8]) -> Vec<&str> {
        if self.values.is_empty() {
            return Vec::new();
        }
        // Pagefind's index is gzipped, as are precompressed copies. Any other file unpacks to
        // nothing.
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(file).take(MAX_UNPACKED).read_to_end(&mut unpacked).ok();
        let text = hedgerow_html::text_of(if unpacked.is_empty() { file } else { &unpacked });
        let text = htmlize::unescape(unescape_script(&text));
        let text: String =
            letters(&percent_encoding::percent_decode_str(&text).decode_utf8_lossy()).collect();
        let mut found: Vec<_> =
            self.keys.find_overlapping_iter(&text).map(|hit| hit.pattern()).collect();
        found.sort_unstable();
        found.dedup();
        found.iter().map(|pattern| self.values[*pattern].as_str()).collect()
    }
}
