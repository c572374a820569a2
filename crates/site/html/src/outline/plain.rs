//! Matches the selectors of `core`, each of which looks at one element alone.
//!
//! lol_html compiles its selectors anew for each page, which took a sixth of a build. These are
//! read once. They may have a tag, `#id`, `.class`, `[name]` with `=`, `$=` or `*=`, and `:not()`
//! around one of the bracketed.

use super::tree::Tree;

enum Test {
    Present,
    Is,
    EndsWith,
    Holds,
    HasWord,
}

struct Condition {
    attribute: &'static str,
    test: Test,
    value: &'static str,
    ignores_case: bool,
    is_negated: bool,
}

impl Condition {
    /// `written` is one of `#id`, `.class`, `[…]` and `:not([…])`.
    fn read(written: &'static str) -> Self {
        let inner = written.trim_start_matches(":not(").trim_matches(['[', ']', ')']);
        let (attribute, test, value) = match (inner.split_at(1), inner.split_once('=')) {
            (("#", id), _) => ("id", Test::Is, id),
            ((".", class), _) => ("class", Test::HasWord, class),
            (_, None) => (inner, Test::Present, ""),
            (_, Some((name, value))) => match name.split_at(name.len() - 1) {
                (name, "$") => (name, Test::EndsWith, value),
                (name, "*") => (name, Test::Holds, value),
                _ => (name, Test::Is, value),
            },
        };
        // HTML compares `type` without regard to case.
        let ignores_case = value.ends_with(" i") || attribute == "type";
        let (value, is_negated) = (value.trim_end_matches(" i"), written.starts_with(':'));
        Self { attribute, test, value, ignores_case, is_negated }
    }

    fn holds(&self, tree: &Tree, element: usize) -> bool {
        let passes = |found: &str| match self.test {
            Test::Present => true,
            Test::Is => found == self.value,
            Test::EndsWith => found.ends_with(self.value),
            Test::Holds => found.contains(self.value),
            Test::HasWord => found.split_ascii_whitespace().any(|word| word == self.value),
        };
        let found = tree.value(element, self.attribute).map(|span| &tree.source[span]);
        let is_met = found.is_some_and(|found| {
            if self.ignores_case { passes(&found.to_ascii_lowercase()) } else { passes(found) }
        });
        is_met != self.is_negated
    }
}

struct Compound {
    bit: u16,
    conditions: Vec<Condition>,
}

/// Selectors, each with its bit. An element is held only against those that name its tag or one of
/// its attributes.
#[derive(Default)]
pub struct PlainSelectors {
    by_tag: Vec<(&'static str, Compound)>,
    by_attribute: Vec<(&'static str, Compound)>,
}

impl PlainSelectors {
    pub fn new(lists: &[(u16, &'static str)]) -> Self {
        let mut selectors = Self::default();
        for &(bit, list) in lists {
            for written in list.split(',') {
                let tag_end = written.find(['#', '.', '[', ':']).unwrap_or(written.len());
                let (tag, rest) = written.split_at(tag_end);
                let parts = rest.split_inclusive(']').map(|part| part.trim_start_matches(')'));
                let conditions: Vec<_> =
                    parts.filter(|part| !part.is_empty()).map(Condition::read).collect();
                let (index, key) = match tag {
                    "" => (&mut selectors.by_attribute, conditions[0].attribute),
                    tag => (&mut selectors.by_tag, tag),
                };
                index.push((key, Compound { bit, conditions }));
            }
        }
        selectors
    }

    /// The bits of those that an element matches.
    pub(super) fn bits(&self, tree: &Tree, element: usize) -> u16 {
        let name = &*tree.elements[element].name;
        let tagged = self.by_tag.iter().filter(|(tag, _)| *tag == name);
        let attributed = tree.attribute_names(element).flat_map(|given| {
            self.by_attribute.iter().filter(move |(name, _)| given.eq_ignore_ascii_case(name))
        });
        tagged
            .chain(attributed)
            .filter(|(_, found)| found.conditions.iter().all(|one| one.holds(tree, element)))
            .fold(0, |bits, (_, found)| bits | found.bit)
    }
}
