//! The elements that are open, and the formatting elements that a browser will open again.

use super::tags::{FORMATTING, MARKER, SCOPE, SPECIAL};
use super::tree::{Attribute, Element, ROOT, Span, expected_elements};

/// Of equal formatting elements, a browser opens only this many again.
const EQUAL_FORMATTING: usize = 3;
/// A browser copies each unclosed `<font>` into each later paragraph, which grows with the square
/// of the page. Past these bounds the outline forgets those that only style text.
const MANY_DANGLING: usize = 64;
const MANY_COPIES: usize = 16_384;
const STYLING: [&str; 5] = ["color", "face", "size", "style", "lang"];

pub struct Stack<'a> {
    source: &'a str,
    /// Every element so far, in document order.
    pub elements: Vec<Element<'a>>,
    /// `<html>`, then `<head>` or `<body>`, then what is open inside.
    open: Vec<usize>,
    /// Formatting elements that a block cut short. A browser wraps later content in copies.
    dangling: Vec<usize>,
    /// For each open [`MARKER`], what was dangling outside it.
    set_aside: Vec<Vec<usize>>,
    /// How many of `open` are a `<p>`, which most tags would otherwise search them all for.
    pub paragraphs: usize,
    /// How many of `elements` are copies.
    copies: usize,
    /// It lacks some copies that a browser makes.
    pub is_abridged: bool,
    /// Even the copies that matter are too many, so the outline is of no use.
    pub is_tangled: bool,
}

impl<'a> Stack<'a> {
    pub fn new(source: &'a str) -> Self {
        let (open, dangling, set_aside) = Default::default();
        let elements = Vec::with_capacity(expected_elements(source));
        Self {
            source,
            elements,
            open,
            dangling,
            set_aside,
            paragraphs: 0,
            copies: 0,
            is_abridged: false,
            is_tangled: false,
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn current_index(&self) -> usize {
        self.open.last().copied().unwrap_or(ROOT)
    }

    pub fn current(&self) -> &Element<'a> {
        &self.elements[self.current_index()]
    }

    /// Adds a child of the current element, and unless it is void opens it.
    pub fn push(&mut self, mut element: Element<'a>) -> usize {
        let index = self.elements.len();
        element.parent = self.current_index();
        element.in_link = element.name == "a" || index > ROOT && self.current().in_link;
        if !element.void {
            self.open.push(index);
            self.paragraphs += usize::from(element.name == "p");
            if element.is(MARKER) {
                self.set_aside.push(std::mem::take(&mut self.dangling));
            }
        }
        self.elements.push(element);
        index
    }

    /// The depth of the innermost open element that is `wanted`, unless a `barrier` is further in.
    pub fn find(
        &self,
        wanted: impl Fn(&Element) -> bool,
        barrier: impl Fn(&Element) -> bool,
    ) -> Option<usize> {
        let ends_search = |&index: &usize| {
            let element = &self.elements[index];
            !element.is_spent && (wanted(element) || barrier(element))
        };
        let depth = self.open.iter().rposition(ends_search)?;
        (depth > 1 && wanted(&self.elements[self.open[depth]])).then_some(depth)
    }

    /// Ends the element at `depth` with `tag`, and all inside it before that. `tag` is empty where
    /// the source has none.
    pub fn close(&mut self, depth: Option<usize>, tag: Span) {
        let Some(depth) = depth else { return };
        let innermost = self.current_index();
        while self.open.len() > depth {
            let is_last = self.open.len() == depth + 1;
            self.pop(if is_last { tag.clone() } else { tag.start..tag.start }, innermost);
        }
        while self.depth() > 0 && self.current().is_spent {
            self.pop(tag.end..tag.end, innermost);
        }
    }

    fn pop(&mut self, end: Span, innermost: usize) {
        let Some(index) = self.open.pop() else { return };
        let element = &mut self.elements[index];
        self.paragraphs -= usize::from(element.name == "p");
        let dangles = element.is(FORMATTING) && end.is_empty() && !element.is_spent;
        (element.end, element.ragged) = (end, index != innermost);
        if element.is(MARKER) {
            self.dangling = self.set_aside.pop().unwrap_or_default();
        } else if dangles {
            let tag = |index: usize| &self.source[self.elements[index].tag.clone()];
            let equal = self.dangling.iter().filter(|&&other| tag(other) == tag(index));
            if equal.count() < EQUAL_FORMATTING {
                self.dangling.insert(0, index);
            }
        }
    }

    /// Opens a copy of each dangling element, as a browser does ahead of text and inline elements.
    pub fn reopen_formatting(&mut self, at: usize, attributes: &[Attribute]) {
        if self.dangling.is_empty() {
            return;
        }
        if self.is_abridged || self.exceeds(1) {
            self.is_abridged = true;
            let is_styling = |given: &Attribute| {
                STYLING
                    .iter()
                    .any(|name| self.source[given.name.clone()].eq_ignore_ascii_case(name))
            };
            self.dangling.retain(|&index| {
                let element = &self.elements[index];
                matches!(&*element.name, "a" | "code")
                    || !attributes[element.attributes.clone()].iter().all(is_styling)
            });
        }
        self.is_tangled |= self.exceeds(4);
        if self.is_tangled {
            return self.dangling.clear();
        }
        self.copies += self.dangling.len();
        for original in std::mem::take(&mut self.dangling) {
            let Element { name, traits, tag, attributes, .. } = &self.elements[original];
            let (tag, attributes) = (tag.clone(), attributes.clone());
            self.push(Element { tag, attributes, ..Element::new(name.clone(), *traits, at..at) });
        }
    }

    /// Whether there are over so many times too many.
    fn exceeds(&self, times: usize) -> bool {
        let written = self.elements.len() - self.copies;
        self.dangling.len() > times * MANY_DANGLING
            || self.copies > times * (MANY_COPIES + written / 2)
    }

    /// The end tag of a formatting element, which may cross other elements.
    pub fn end_formatting(&mut self, name: &str, tag: Span) {
        if let Some(last) =
            self.dangling.iter().rposition(|&index| self.elements[index].is_named(name))
        {
            self.dangling.remove(last);
            return;
        }
        let Some(depth) = self.find(|open| open.is_named(name), |open| open.is(SCOPE)) else {
            return;
        };
        let is_block =
            |&index: &usize| self.elements[index].is(SPECIAL) && !self.elements[index].is_spent;
        match self.open.iter().rposition(is_block).filter(|block| *block > depth) {
            None => {
                self.elements[self.open[depth]].is_spent = tag.is_empty();
                self.close(Some(depth), tag);
            }
            // A browser lifts the blocks out of it. Here they stay inside, since an outline cannot
            // move what it has read. So it holds too much until they end, and never too little.
            Some(block) => {
                for (inward, &index) in self.open[depth..block].iter().enumerate() {
                    let element = &mut self.elements[index];
                    element.is_spent |= inward == 0 || !element.is(SPECIAL | FORMATTING);
                }
                self.close(Some(block + 1), tag.start..tag.start);
            }
        }
    }

    /// Ends an element and leaves what is open inside it open, as `</form>` does.
    pub fn end_alone(&mut self, depth: usize, tag: Span) {
        if depth + 1 == self.open.len() {
            self.close(Some(depth), tag);
        } else {
            self.elements[self.open[depth]].is_spent = true;
        }
    }

    /// The end tags that would leave the next element directly in `<body>`, in order.
    pub fn owed(&self) -> impl Iterator<Item = &Element<'a>> {
        let outside = self.set_aside.iter().flatten();
        let all = outside.chain(&self.open[2..]).chain(&self.dangling);
        all.rev().map(|&index| &self.elements[index])
    }
}
