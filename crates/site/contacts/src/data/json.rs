//! JSON, alone or a line at a time.

use std::collections::HashMap;

use hedgerow_core::veil::WITHHELD;

use super::text::in_text;
use super::{Swap, in_value, moved};
use crate::find::Finder;
use crate::name::Name;

/// Where the string ends that opens at `start`.
fn string_end(json: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(next) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if json[at + next] == b'"' {
            return at + next;
        }
        at += next + 2;
    }
    json.len()
}

pub fn in_json(json: &str, finder: Finder) -> Vec<Swap> {
    if !json.trim_start().starts_with(['{', '[', '"']) {
        return in_text(json, finder);
    }
    let (mut swaps, mut at) = (Vec::new(), 0);
    // The key of the value that comes next, and those of the objects and lists around it.
    let (mut key, mut outer, mut numbered) = ("", Vec::new(), HashMap::new());
    while let Some(quote) = json.get(at..).and_then(|rest| rest.find('"')) {
        for byte in json[at..at + quote].bytes() {
            match byte {
                b'{' | b'[' => outer.push(key),
                b'}' | b']' => key = outer.pop().unwrap_or_default(),
                _ => {}
            }
        }
        let (start, end) = (at + quote + 1, string_end(json.as_bytes(), at + quote));
        let (string, rest) = (&json[start..end], json.get(end + 1..).unwrap_or_default());
        at = end + 1;
        let Some(value) = rest.trim_start().strip_prefix(':').map(str::trim_start) else {
            let name = || match (Name::of(key), outer.last().map(|it| Name::of(it))) {
                (Name::Other, Some(Name::Phone)) => Name::Phone,
                (own, _) => own,
            };
            swaps.extend(moved(in_value(name, string, finder), start));
            continue;
        };
        key = string;
        // Equal keys would cost the object all but one of their values.
        for mut swap in in_value(|| Name::Other, string, finder) {
            let next = numbered.len() + 1;
            swap.stand_in += &format!(" {}", numbered.entry(swap.contact.clone()).or_insert(next));
            swaps.push(swap.at(start));
        }
        swaps.extend(as_number(key, value).map(|swap| swap.at(json.len() - value.len())));
    }
    swaps
}

/// A phone number that JSON holds as a number. Under a key such as `mobile`, that may be a count.
fn as_number(key: &str, rest: &str) -> Option<Swap> {
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let is_whole = (7..=15).contains(&digits) && !rest[digits..].starts_with(['.', 'e', 'E']);
    (is_whole && Name::of(key) == Name::Phone).then(|| Swap {
        span: 0..digits,
        contact: rest[..digits].into(),
        stand_in: format!("\"{WITHHELD}\""),
    })
}

pub fn in_lines(source: &str, finder: Finder) -> Vec<Swap> {
    let (mut swaps, mut at) = (Vec::new(), 0);
    for line in source.split_inclusive('\n') {
        let data = line.strip_prefix("data:").unwrap_or(line);
        swaps.extend(moved(in_json(data, finder), at + line.len() - data.len()));
        at += line.len();
    }
    swaps
}
