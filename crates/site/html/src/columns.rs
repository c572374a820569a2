//! The cells of a table whose column's header says that they hold phone numbers.

use std::collections::{HashMap, HashSet};

use hedgerow_contacts::Name;

use crate::outline::Tree;

/// How far below its cell a number may stand.
const MAX_DEPTH: usize = 4;

pub fn cell_of(tree: &Tree, element: usize) -> Option<usize> {
    let ancestors = std::iter::successors(Some(element), |it| Some(tree.elements[*it].parent));
    ancestors.take(MAX_DEPTH).find(|it| tree.elements[*it].name == "td")
}

pub fn labelled(tree: &Tree) -> HashSet<usize> {
    // For each row its next column, and for each table its first row.
    let (mut next, mut first) = (HashMap::new(), HashMap::new());
    let (mut columns, mut cells) = (HashSet::new(), HashSet::new());
    for (index, cell) in tree.elements.iter().enumerate() {
        if !matches!(&*cell.name, "td" | "th") {
            continue;
        }
        let table = tree.elements[tree.elements[cell.parent].parent].parent;
        let width = tree.attribute(index, "colspan").and_then(|it| it.trim().parse::<u16>().ok());
        let next = next.entry(cell.parent).or_insert(0);
        let column = std::mem::replace(next, *next + usize::from(width.unwrap_or(1)));
        if *first.entry(table).or_insert(cell.parent) == cell.parent || cell.name == "th" {
            let text = tree.texts_in(index).first().map(|it| &tree.source[it.span.clone()]);
            let name = Name::of(&htmlize::unescape(text.unwrap_or_default().trim()));
            if !name.as_label().is_empty() {
                columns.insert((table, column));
            }
        } else if columns.contains(&(table, column)) {
            cells.insert(index);
        }
    }
    cells
}
