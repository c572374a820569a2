//! What an owner most likely meant by a mistyped name.

use alloc::string::String;

use crate::text::{join, parts};

/// A hint that names, after `prefix`, the entry of `list` that `typed` is most likely a slip for.
/// Empty if none is near. `list` is separated by spaces.
///
/// Only letters count, and their order only at the start. So swapped letters, letter case, hyphens
/// and a forgotten dot cost nothing.
#[inline(never)]
pub fn did_you_mean(prefix: &str, list: &str, typed: &str) -> String {
    /// One wrong letter, or two that are added or left out.
    const NEAR: u32 = 2;
    /// Two words that agree until one ends are near, if that is after this many letters.
    const STEM: usize = 4;
    let typed = letters(typed);
    let (mut hint, mut least) = (String::new(), u32::MAX);
    for entry in parts(list, b' ') {
        let known = letters(entry);
        let mut surplus = [0i32; 32];
        for (word, step) in [(&known, 1), (&typed, -1)] {
            word.bytes().for_each(|letter| surplus[usize::from(letter % 32)] += step);
        }
        let distance = surplus.iter().map(|count| count.unsigned_abs()).sum();
        let agreed =
            known.bytes().zip(typed.bytes()).take_while(|(one, other)| one == other).count();
        let is_stem = agreed >= STEM && agreed == known.len().min(typed.len());
        if distance < least && (is_stem || agreed > 0 && distance <= NEAR) {
            (hint, least) = (join(&[" (did you mean ", prefix, entry, "?)"]), distance);
        }
    }
    hint
}

#[inline(never)]
fn letters(text: &str) -> String {
    let mut letters = String::new();
    for byte in text.bytes().filter(u8::is_ascii_alphabetic) {
        letters.push(char::from(byte | 0x20));
    }
    letters
}

#[test]
fn a_slip_gets_the_nearest_name_and_another_word_gets_none() {
    for (typed, meant) in [
        ("viel", "veil"),
        ("Veil_Mode", "veil-mode"),
        ("veil-contact", "veil-contacts"),
        ("veil-selector", "veil"),
        ("cfasync", ""),
        ("", ""),
    ] {
        let hint = did_you_mean("data-", "static veil veil-mode veil-contacts", typed);
        let named = hint.trim_start_matches(" (did you mean data-").trim_end_matches("?)");
        assert_eq!(named, meant, "{typed}");
    }
}
