//! What an owner most likely meant by a mistyped name.

use alloc::{format, string::String};

/// The one of `known` that `typed` is most likely a slip for. Only letters count, so letter case,
/// hyphens and a forgotten dot cost nothing.
pub fn nearest<'a>(known: impl IntoIterator<Item = &'a str>, typed: &str) -> Option<&'a str> {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let typed = letters(typed);
    let slips = |name: &str| strsim::damerau_levenshtein(&letters(name), &typed);
    let allowed = if typed.len() < 6 { 1 } else { 2 };
    known.into_iter().min_by_key(|name| slips(name)).filter(|name| slips(name) <= allowed)
}

/// The end of a message. Empty if none is near.
pub fn did_you_mean<'a>(known: impl IntoIterator<Item = &'a str>, typed: &str) -> String {
    nearest(known, typed).map(|name| format!(" (did you mean {name}?)")).unwrap_or_default()
}

#[test]
fn a_slip_gets_the_nearest_name_and_another_word_gets_none() {
    for (typed, meant) in [
        ("viel", Some("veil")),
        ("Veil_Mode", Some("veil-mode")),
        ("veil-contact", Some("veil-contacts")),
        ("veil-emails", None),
        ("cfasync", None),
        ("", None),
    ] {
        assert_eq!(nearest(["static", "veil", "veil-mode", "veil-contacts"], typed), meant);
    }
}
