//! An outline of a page: its elements and texts, as ranges of its source.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use lol_html::{ElementContentHandlers, HtmlRewriter, Selector, Settings};

use super::Refusal;

pub type Span = Range<usize>;

/// The index of `<html>`, which is its own parent.
pub const ROOT: usize = 0;

pub struct Element<'a> {
    /// In lower case.
    pub name: Cow<'a, str>,
    pub traits: u16,
    pub parent: usize,
    /// Empty where the source leaves the tag out.
    pub start: Span,
    pub end: Span,
    /// Takes no end tag.
    pub void: bool,
    /// A child was still open at its end, and would swallow anything added there.
    pub ragged: bool,
    pub in_link: bool,
    /// Holds the comments that React and Vue leave for hydration.
    pub has_app_comments: bool,
    /// Indexes into [`Tree::attributes`].
    pub attributes: Range<usize>,
}

pub struct Text {
    pub span: Span,
    pub parent: usize,
}

#[derive(Default)]
pub struct Tree<'a> {
    pub source: &'a str,
    /// In document order.
    pub elements: Vec<Element<'a>>,
    /// Without those that are only white space, or raw.
    pub texts: Vec<Text>,
    /// Names and values.
    pub attributes: Vec<(Span, Span)>,
    pub has_doctype: bool,
    pub body: usize,
    /// Where something can be added to the end of `<head>`.
    pub head_end: usize,
    pub body_end: usize,
    /// The end tags that the source still owes at `body_end`.
    pub unclosed: Vec<Cow<'a, str>>,
}

/// For each element, the selectors that it matches and those that it or an ancestor does, as bits.
pub struct Marks(Vec<(u16, u16)>);

impl Marks {
    pub fn is(&self, element: usize, selectors: u16) -> bool {
        self.0[element].0 & selectors != 0
    }

    pub fn within(&self, element: usize, selectors: u16) -> bool {
        self.0[element].1 & selectors != 0
    }
}

impl<'a> Tree<'a> {
    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.elements.len()).filter(move |&index| self.elements[index].name == name)
    }

    /// Where an attribute's value is in the source.
    pub fn value(&self, element: usize, name: &str) -> Option<Span> {
        let attributes = &self.attributes[self.elements[element].attributes.clone()];
        let found =
            attributes.iter().find(|(key, _)| self.source[key.clone()].eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.clone())
    }

    pub fn attribute(&self, element: usize, name: &str) -> Option<Cow<'a, str>> {
        Some(htmlize::unescape_attribute(&self.source[self.value(element, name)?]))
    }

    /// As `<html lang>` gives it, or empty.
    pub fn language(&self) -> Cow<'a, str> {
        self.attribute(ROOT, "lang").unwrap_or_default()
    }

    /// An element with its tags.
    pub fn outer(&self, element: usize) -> Span {
        self.elements[element].start.start..self.elements[element].end.end
    }

    /// The texts inside an element, at any depth.
    pub fn texts_in(&self, element: usize) -> &[Text] {
        let outer = self.outer(element);
        let at = |offset| self.texts.partition_point(|text| text.span.start < offset);
        &self.texts[at(outer.start)..at(outer.end)]
    }

    /// Matches selectors, each with its bit, against the `wanted` elements and their ancestors.
    ///
    /// lol_html takes an element with no end tag for the parent of all that follows. So it gets the outline
    /// again, with every tag spelled out. Leaving out the unwanted also saves most of the matching.
    pub fn select(
        &self,
        selectors: &[(u16, &Selector)],
        wanted: impl Fn(&Element) -> bool,
    ) -> Result<Marks, Refusal> {
        let mut needed: Vec<bool> = self.elements.iter().map(wanted).collect();
        for (index, element) in self.elements.iter().enumerate().rev() {
            needed[element.parent] |= needed[index];
        }
        let (mut outline, mut starts, mut open) = (String::new(), Vec::new(), Vec::<usize>::new());
        for (index, element) in self.elements.iter().enumerate().filter(|(index, _)| needed[*index])
        {
            while let Some(closed) = open.pop_if(|last| *last != element.parent) {
                outline.extend(["</", &self.elements[closed].name, ">"]);
            }
            starts.push((outline.len(), index));
            match &self.source[element.start.clone()] {
                "" => outline.extend(["<", &element.name, ">"]),
                tag => outline += tag,
            }
            open.extend((!element.void).then_some(index));
        }

        let marks = RefCell::new(vec![(0, 0); self.elements.len()]);
        let mut settings = Settings::new().with_strict(false);
        for &(bit, selector) in selectors {
            let (marks, starts) = (&marks, &starts);
            let handlers = ElementContentHandlers::default().element(
                move |found: &mut lol_html::html_content::Element| {
                    if let Ok(at) = starts
                        .binary_search_by_key(&found.source_location().bytes().start, |it| it.0)
                    {
                        marks.borrow_mut()[starts[at].1].0 |= bit;
                    }
                    Ok(())
                },
            );
            settings = settings.append_element_content_handler((Cow::Borrowed(selector), handlers));
        }
        HtmlRewriter::new(settings, |_: &[u8]| {}).write(outline.as_bytes())?;
        let mut marks = marks.into_inner();
        for (index, element) in self.elements.iter().enumerate() {
            marks[index].1 = marks[index].0 | marks[element.parent].1;
        }
        Ok(Marks(marks))
    }
}
