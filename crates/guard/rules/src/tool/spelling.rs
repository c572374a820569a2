//! Tools that give what they act on under a key that does not say so.

use super::argument::Argument;
use crate::vocabulary::{Key, Kind};

pub fn is_glob_key(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("include")
        || name.contains("glob")
        || name.ends_with("_pattern") && !name.starts_with("exclude")
}

/// Gives those arguments the key that they stand for.
pub fn find_main_argument(kind: Kind, all: &mut Vec<Argument>) {
    let has_main =
        all.iter().any(|argument| argument.key.is_some() && argument.key == kind.main_key());
    match kind {
        // A tool that takes free text.
        Kind::Command | Kind::Code if !has_main => {
            let input = all.iter_mut().filter(|argument| argument.root == "input");
            input.for_each(|argument| argument.key = kind.main_key());
        }
        Kind::ReadFile => {
            let globs = all.iter_mut().filter(|argument| is_glob_key(argument.name));
            globs.for_each(|argument| argument.key = Some(Key::Path));
        }
        // Gemini's fetches every word of its prompt that looks like a URL.
        Kind::Fetch if !has_main => {
            let urls = |prompt: &Argument<'_>| -> Vec<String> {
                let words = prompt.text.split_whitespace().filter(|word| word.contains("://"));
                words
                    .map(|word| word.trim_matches(|c: char| "<>()\"'`,.".contains(c)).into())
                    .collect()
            };
            for prompt in all.clone().into_iter().filter(|argument| argument.root == "prompt") {
                let url = |text| Argument { key: Some(Key::Url), text, ..prompt.clone() };
                all.extend(urls(&prompt).into_iter().map(url));
            }
        }
        _ => {}
    }
}
