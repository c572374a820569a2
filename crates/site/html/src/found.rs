//! All that the veil covers in one page.

use std::collections::HashSet;

use hedgerow_contacts::data::{self, Swap};
use hedgerow_contacts::{Finder, Format, Span, may_spell_one};

use crate::facts::{self, EXCLUDED, NOTICE, PLAIN, VEILED};
use crate::head::MARK;
use crate::held::{self, Held};
use crate::outline::{self, Marks, Tree};
use crate::pieces::{self, Kind, Piece};
use crate::report::Secret;

/// What to look for.
#[derive(Clone, Copy)]
pub struct Search {
    pub finder: Finder,
    /// Contacts anywhere, and not only in the selector's regions.
    pub everywhere: bool,
    /// The page is valid in its encoding.
    pub is_exact: bool,
}

#[derive(Default)]
pub struct Found {
    pub pieces: Vec<Piece>,
    pub held: Vec<Held>,
    /// In comments, and in whatever else a browser drops.
    pub loose: Vec<Swap>,
}

impl Found {
    pub fn of(tree: &Tree, marks: &Marks, search: Search) -> Self {
        let mut found = Self { pieces: pieces::find(tree, marks, search), ..Self::default() };
        let links = found.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Link { .. }));
        let links: HashSet<_> = links.map(|piece| piece.span.start).collect();
        let parents = tree.texts.iter().map(|text| text.parent);
        let plain: HashSet<_> = parents.filter(|parent| marks.within(*parent, PLAIN)).collect();
        let has_own_text =
            |it| tree.raw_text(it).is_some() || !plain.is_empty() && plain.contains(&it);
        let tag = |element: usize| &tree.source[tree.elements[element].start.clone()];
        let is_covered = |&element: &usize| {
            tree.elements[element].is_written()
                && (has_own_text(element) || may_spell_one(tag(element)))
                && (search.everywhere || marks.within(element, VEILED))
                && !marks.within(element, EXCLUDED | NOTICE)
                && tree.value(element, MARK).is_none()
        };
        for element in (0..tree.elements.len()).filter(is_covered) {
            let is_link = |name: &str| {
                name == "href"
                    && tree.value(element, name).is_some_and(|it| links.contains(&it.start))
            };
            found.held.extend(held::find(tree, marks, element, search.finder, is_link));
            if tree.elements[element].name == "noscript" {
                found.add_markup(tree, tree.raw_text(element).unwrap_or_default(), search);
            }
        }
        for gap in search.everywhere.then(|| tree.gaps()).into_iter().flatten() {
            found.add_loose(tree, gap, search.finder);
        }
        found
    }

    /// How many places have one.
    pub fn contacts(&self) -> usize {
        let is_one = |piece: &&Piece| matches!(piece.kind, Kind::Contact(_) | Kind::Link { .. });
        self.pieces.iter().filter(is_one).count() + self.held.len()
    }

    fn add_loose(&mut self, tree: &Tree, span: Span, finder: Finder) {
        let swaps = data::swaps(&tree.source[span.clone()], Format::Text, finder);
        self.loose.extend(swaps.into_iter().map(|swap| swap.at(span.start)));
    }

    /// For what is text with JavaScript on, and markup with it off.
    fn add_markup(&mut self, tree: &Tree, span: Span, search: Search) {
        let Ok(inner) = outline::read_as(&tree.source[span.clone()], tree.is_xml, true) else {
            return self.add_loose(tree, span, search.finder);
        };
        let search = Search { everywhere: true, ..search };
        let Self { pieces, held, loose } =
            Self::of(&inner, &facts::marks(&inner, Vec::new()), search);
        let moved = |swaps: Vec<Swap>| {
            swaps.into_iter().map(|swap| swap.at(span.start)).collect::<Vec<_>>()
        };
        self.pieces.extend(pieces.into_iter().map(|piece| piece.at(span.start)));
        self.held.extend(held.into_iter().map(|held| Held {
            mark_at: span.start + held.mark_at,
            shown_at: held.shown_at.map(|at| span.start + at),
            in_head: None,
            swaps: moved(held.swaps),
            ..held
        }));
        self.loose.extend(moved(loose));
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.held.is_empty() && self.loose.is_empty()
    }

    /// Leaves out what is spelled in escapes already, which is all that a veil does to code.
    pub fn drop_escaped(&mut self, source: &str) {
        for held in self.held.iter_mut().filter(|held| held.is_code()) {
            held.swaps.retain(|swap| !source[swap.span.clone()].starts_with('\\'));
        }
        self.held.retain(|held| !held.swaps.is_empty());
    }

    pub fn secrets(&self) -> Vec<Secret> {
        let swaps = self.held.iter().flat_map(|held| &held.swaps).chain(&self.loose);
        let in_places = swaps.map(|swap| Secret(swap.contact.clone()));
        self.pieces.iter().filter_map(Piece::secret).chain(in_places).collect()
    }
}
