//! The user's own words among all that a host sends in the user's role.

use std::ops::Range;
use std::sync::LazyLock;

use hedgerow_session::{Passage, Source};
use regex::Regex;

/// A text that starts so is wholly the host's.
const PREFACES: [&str; 4] = [
    "# AGENTS.md instructions",
    "This is the Gemini CLI. We are setting up",
    "This is the Qwen Code. We are setting up",
    "This session is being continued from a previous conversation",
];
/// Gemini CLI puts the files that a prompt names after this.
const ATTACHED: &str = "--- Content from referenced files ---";
/// What hosts put in the model's mouth after their own opening.
const CANNED: [&str; 2] = ["Got it. Thanks for the context!", "Understood."];
/// Stands for words that a paraphrase has taken in. Providers refuse an empty text.
const MOVED: &str = "(See below.)";

/// Hosts' tags have a dash or an underscore in their names, which HTML's own never do.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(/?)([A-Za-z]+(?:[-_][A-Za-z]+)+|INSTRUCTIONS|context|memory|rules|skills?)[\s>]")
        .expect("a valid pattern")
});

/// A block runs to the last closing tag of its name, since what it quotes may hold one too.
fn typed_ranges(text: &str) -> Vec<Range<usize>> {
    if PREFACES.iter().any(|preface| text.trim_start().starts_with(preface)) {
        return Vec::new();
    }
    let text = text.split_once(ATTACHED).map_or(text, |(typed, _)| typed);
    if !text.contains('<') {
        return Vec::from_iter((!text.trim().is_empty()).then_some(0..text.len()));
    }
    let tags = || TAG.captures_iter(text).map(|tag| (tag.get_match().range(), tag.extract().1));
    let closing = tags().filter(|(_, [slash, _])| !slash.is_empty());
    let ends: std::collections::HashMap<_, _> =
        closing.map(|(at, [_, name])| (name, at.end)).collect();
    let (mut ranges, mut from) = (Vec::new(), 0);
    for (at, [slash, name]) in tags() {
        let holds_words = matches!(name, "user_query" | "user_message" | "user_request");
        let end = ends.get(name).copied().filter(|end| *end > at.start);
        let end = end.or((name == "system-reminder").then_some(text.len()));
        if let Some(end) = end.filter(|_| slash.is_empty() && !holds_words) {
            ranges.push(from..at.start.max(from));
            from = from.max(end);
        }
    }
    ranges.push(from..text.len());
    ranges.retain(|range| !text[range.clone()].trim().is_empty());
    ranges
}

/// One text, less the host's blocks.
pub fn typed_pieces(text: &str) -> Vec<&str> {
    typed_ranges(text).into_iter().map(|range| &text[range]).collect()
}

fn typed<'a>(passages: impl IntoIterator<Item = &'a Passage<'a>>) -> String {
    let users = passages.into_iter().filter(|passage| passage.source == Source::User);
    let pieces = users.flat_map(|passage| &passage.texts).flat_map(|text| typed_pieces(text));
    pieces.collect::<Vec<_>>().join("\n")
}

/// Where the user spoke before the model first answered them. Later messages in the user's role do
/// not count, because some runtimes put tool results there.
fn opening_range(passages: &[Passage]) -> Range<usize> {
    let (mut start, mut has_user) = (0, false);
    for (at, Passage { source, texts }) in passages.iter().enumerate() {
        let is_canned = || texts.len() == 1 && CANNED.contains(&texts[0].trim());
        match source {
            Source::System | Source::Attachment => {}
            Source::User => has_user = true,
            // A greeting, or the host's own exchange with itself.
            Source::Model if !has_user || is_canned() && typed(&passages[start..at]).is_empty() => {
                (start, has_user) = (at + 1, false);
            }
            _ => return start..at,
        }
    }
    start..passages.len()
}

pub fn opening(passages: &[Passage]) -> String {
    typed(&passages[opening_range(passages)])
}

/// All else in the user's role. It is the user's only if the host says so.
pub fn later(passages: &[Passage]) -> String {
    typed(&passages[opening_range(passages).end..])
}

pub fn system_prompt(passages: &[Passage]) -> String {
    let system = passages.iter().take_while(|passage| passage.source == Source::System);
    let texts = system.flat_map(|passage| &passage.texts).map(|text| text.as_str());
    texts.collect::<Vec<_>>().join("\n")
}

/// Puts `words` in the place of the opening's last piece. Images and the host's blocks stay.
pub fn replace_opening(passages: &mut [Passage], words: String) {
    let (range, mut words) = (opening_range(passages), Some(words));
    let users = passages[range].iter_mut().filter(|passage| passage.source == Source::User);
    for text in users.flat_map(|passage| &mut passage.texts).rev() {
        for range in typed_ranges(text).into_iter().rev() {
            text.replace_range(range, &words.take().unwrap_or_else(|| MOVED.into()));
        }
    }
}
