//! Searches prose: for links, and for whether the user's words hold a value whole. `bob@example.co`
//! is not in `bob@example.com`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern;

/// Web links in prose.
pub fn links(text: &str) -> impl Iterator<Item = &str> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)\b(?:https?://|www\.)[^\s<>"'`)\]]+"#));
    LINK.find_iter(text.as_bytes())
        .map(|found| text[found.range()].trim_end_matches(['.', ',', ';', ':', '!', '?', '*']))
}

/// Scripts written without spaces give no sign of where a word ends.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}'
}

fn is_whole(words: &str, at: usize, value: &str) -> bool {
    let is_word = |c: char| is_letter(c) || matches!(c, '_' | '@');
    let continues = |next: Option<char>, beyond: Option<char>| {
        next.is_some_and(is_word)
            || matches!(next, Some('.' | '-' | '+')) && beyond.is_some_and(is_word)
    };
    let Some((head, tail)) = words.split_at_checked(at) else { return false };
    let Some(tail) = tail.strip_prefix(value) else { return false };
    let (mut before, mut after) = (head.chars().rev(), tail.chars());
    let is_handle = head == "@" || head.ends_with(" @");
    (is_handle || !continues(before.next(), before.next()))
        && !continues(after.next(), after.next())
}

/// Reads all of `words`, and minds letter case.
pub fn mentions(words: &str, value: &str) -> bool {
    !value.is_empty() && words.match_indices(value).any(|(at, _)| is_whole(words, at, value))
}

/// Each unbroken run of letters.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split(|c| !is_letter(c)).filter(|run| !run.is_empty()).map(move |run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        start..start + run.len()
    })
}

/// Words in lower case, indexed so that a call with many recipients does not read them again for
/// each.
pub struct Words {
    text: String,
    /// Sorted by their letters.
    runs: Vec<Range<usize>>,
}

pub struct Mention {
    pub is_said: bool,
    /// What the search cost, in about bytes.
    pub work: usize,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut runs: Vec<_> = runs(&text).collect();
        runs.sort_unstable_by_key(|run| &text[run.clone()]);
        Self { text, runs }
    }

    pub fn mention(&self, value: &str) -> Mention {
        let value = value.to_lowercase();
        // Every run of a whole value is a run of the text, so only the places of its rarest need a
        // look.
        let rarest = runs(&value)
            .map(|run| (run.start, self.places(&value[run])))
            .min_by_key(|(_, places)| places.len());
        let Some((offset, places)) = rarest else {
            return Mention { is_said: mentions(&self.text, &value), work: self.text.len() / 16 };
        };
        let mut starts = places.iter().filter_map(|place| place.start.checked_sub(offset));
        Mention {
            is_said: starts.any(|at| is_whole(&self.text, at, &value)),
            work: places.len() * (1 + value.len() / 16),
        }
    }

    /// The runs that are just these letters.
    fn places(&self, letters: &str) -> &[Range<usize>] {
        let text_of = |run: &Range<usize>| &self.text[run.clone()];
        let rest = &self.runs[self.runs.partition_point(|run| text_of(run) < letters)..];
        &rest[..rest.partition_point(|run| text_of(run) == letters)]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn the_index_agrees_with_trying_every_place(
            text in "[abÉé垣 .@_]{0,12}",
            value in "[a垣.@]?[abé][b垣.@]?",
        ) {
            let lower = text.to_lowercase();
            let expected = (0..lower.len()).any(|at| is_whole(&lower, at, &value));
            prop_assert_eq!(Words::new(&text).mention(&value).is_said, expected);
        }
    }
}
