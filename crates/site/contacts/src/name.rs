//! What the name of a key, a column or an attribute says of its values.

use crate::words::{LABELS, LINKS, VALUES, stands_apart};

const MAX_NAME: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    /// It has a word that means nothing else, as in `phones` and `Phone 1 - Value`.
    Phone,
    /// It ends in a label that may mean something else, such as `mobile`.
    Label,
    /// Of an amount or a code.
    Value,
    Other,
}

/// The words of a key, a column or an attribute, such as `workPhoneNumber` or `tel_2`.
fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for (letter, last) in name.chars().zip(" ".chars().chain(name.chars())).take(MAX_NAME) {
        if last.is_lowercase() && letter.is_uppercase() || !last.is_alphabetic() {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
    }
    words.iter_mut().for_each(|word| word.retain(char::is_alphabetic));
    words.retain(|word| !word.is_empty());
    words
}

impl Name {
    pub fn of(name: &str) -> Self {
        let words = words_of(name);
        let last = words.iter().rfind(|word| !LINKS.contains(&word.as_str()));
        let is_label = |word: &str| {
            LABELS.iter().any(|it| word == *it || !stands_apart(it) && word.contains(it))
        };
        let is_phone = |word: &String| {
            let word = word.strip_suffix("number").unwrap_or(word).trim_end_matches('s');
            is_label(word)
                && (word.contains("phone") || word.starts_with("tel") || !word.is_ascii())
        };
        match last {
            Some(last) if VALUES.contains(&last.as_str()) => Self::Value,
            _ if words.iter().any(is_phone) => Self::Phone,
            Some(last) if is_label(last) => Self::Label,
            _ => Self::Other,
        }
    }

    /// For [`Finder::find_after`](crate::Finder::find_after).
    pub fn as_label(self) -> &'static str {
        if matches!(self, Self::Phone | Self::Label) { "tel" } else { "" }
    }
}
