//! Which selectors an element matches, worked out when that is first asked.

use std::cell::Cell;

use super::plain::PlainSelectors;
use super::tree::{ROOT, Tree};

/// Selectors, as bits.
#[derive(Clone, Copy)]
struct Matches {
    own: u16,
    /// With those of its ancestors.
    inherited: u16,
}

pub struct Marks<'a> {
    tree: &'a Tree<'a>,
    selectors: &'a PlainSelectors,
    /// What each element matches besides, or nothing at all.
    selected: Vec<u16>,
    known: Vec<Cell<Option<Matches>>>,
}

impl<'a> Marks<'a> {
    pub fn new(tree: &'a Tree<'a>, selectors: &'a PlainSelectors, selected: Vec<u16>) -> Self {
        Self { tree, selectors, selected, known: vec![Cell::new(None); tree.elements.len()] }
    }

    pub fn is(&self, element: usize, selectors: u16) -> bool {
        self.of(element).own & selectors != 0
    }

    /// Whether it or an ancestor matches.
    pub fn within(&self, element: usize, selectors: u16) -> bool {
        self.of(element).inherited & selectors != 0
    }

    /// Recurses no deeper than an outline may nest.
    fn of(&self, element: usize) -> Matches {
        self.known[element].get().unwrap_or_else(|| {
            let parent = self.tree.elements[element].parent;
            let above = if element == ROOT { 0 } else { self.of(parent).inherited };
            let selected = self.selected.get(element).unwrap_or(&0);
            let own = self.selectors.bits(self.tree, element) | selected;
            let matches = Matches { own, inherited: own | above };
            self.known[element].set(Some(matches));
            matches
        })
    }
}
