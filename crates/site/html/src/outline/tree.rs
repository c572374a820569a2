//! The finished outline.

use std::borrow::Cow;
use std::ops::Range;

pub use hedgerow_contacts::Span;

use super::tags::{FOREIGN, RAW};

/// The index of `<html>`, which is its own parent.
pub const ROOT: usize = 0;
pub const HEAD: usize = 1;

/// Enough for most pages, so that the lists are not moved as they grow.
pub(super) fn expected_elements(source: &str) -> usize {
    match source.len() / 64 {
        few @ ..4096 => few,
        // Moving a long list would hold it twice.
        _ => start_tags(source.as_bytes()) + 4096,
    }
}

/// About how many there are. It counts in runs whose sum fits a byte, which the compiler makes
/// vector instructions of.
pub fn start_tags(source: &[u8]) -> usize {
    let runs = source.chunks(255).zip(source.get(1..).unwrap_or_default().chunks(255));
    let count = |(run, next): (&[u8], &[u8])| {
        let starts =
            run.iter().zip(next).map(|(at, next)| u8::from(*at == b'<') & u8::from(*next != b'/'));
        usize::from(starts.fold(0, u8::wrapping_add))
    };
    runs.map(count).sum()
}

/// For tags' names, which are too short to be worth the call to `memcmp` that `==` makes.
pub(super) fn is_same(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one == other)
}

pub struct Element<'a> {
    /// In lower case.
    pub name: Cow<'a, str>,
    pub(super) traits: u16,
    pub parent: usize,
    /// Empty where the source leaves the tag out.
    pub start: Span,
    pub end: Span,
    /// As `start`, but for a copy of a formatting element the start tag of the original.
    pub(super) tag: Span,
    /// Takes no end tag.
    pub(super) void: bool,
    /// A browser has ended it, though something inside it is still open.
    pub(super) is_spent: bool,
    /// A child was still open at its end, and would swallow anything added there.
    pub ragged: bool,
    pub in_link: bool,
    /// Indexes into [`Tree::attributes`].
    pub(super) attributes: Range<usize>,
}

impl<'a> Element<'a> {
    pub(super) fn new(name: Cow<'a, str>, traits: u16, start: Span) -> Self {
        Self {
            name,
            traits,
            parent: ROOT,
            end: start.end..start.end,
            tag: start.clone(),
            start,
            void: false,
            is_spent: false,
            ragged: false,
            in_link: false,
            attributes: 0..0,
        }
    }

    /// Whether it has any of these traits.
    pub(super) fn is(&self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        is_same(self.name.as_bytes(), name.as_bytes())
    }

    /// Whether the source has its start tag.
    pub fn is_written(&self) -> bool {
        !self.start.is_empty()
    }
}

#[derive(Clone)]
pub struct Attribute {
    pub name: Span,
    pub value: Span,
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
    pub(super) attributes: Vec<Attribute>,
    pub has_doctype: bool,
    pub is_xml: bool,
    /// It lacks some copies of elements that only style text.
    pub is_abridged: bool,
    pub body: usize,
    /// Where something can be added to the end of `<head>`.
    pub head_end: usize,
    /// And to the start and the end of `<body>`.
    pub body_start: usize,
    pub body_end: usize,
    /// The end tags that the source still owes at `body_end`.
    pub unclosed: Vec<Cow<'a, str>>,
}

impl<'a> Tree<'a> {
    pub(super) fn with_room_for(source: &'a str) -> Self {
        let count = expected_elements(source);
        let attributes = if count < 4096 {
            2 * count
        } else {
            memchr::memchr_iter(b'=', source.as_bytes()).count() + 4096
        };
        let (texts, attributes) = (Vec::with_capacity(count), Vec::with_capacity(attributes));
        Self { source, texts, attributes, ..Self::default() }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.elements.len()).filter(move |&index| self.elements[index].is_named(name))
    }

    pub fn attribute_names(&self, element: usize) -> impl Iterator<Item = &str> {
        self.attributes_of(element).map(|(name, _)| name)
    }

    /// Each attribute's name, and where its value is.
    pub fn attributes_of(&self, element: usize) -> impl Iterator<Item = (&str, Span)> {
        let given = &self.attributes[self.elements[element].attributes.clone()];
        given
            .iter()
            .map(|attribute| (&self.source[attribute.name.clone()], attribute.value.clone()))
    }

    /// Where an attribute's value is in the source.
    pub fn value(&self, element: usize, name: &str) -> Option<Span> {
        let is_it = |given: &&Attribute| self.source[given.name.clone()].eq_ignore_ascii_case(name);
        let found = self.attributes[self.elements[element].attributes.clone()].iter().find(is_it);
        found.map(|attribute| attribute.value.clone())
    }

    pub fn attribute(&self, element: usize, name: &str) -> Option<Cow<'a, str>> {
        Some(htmlize::unescape_attribute(&self.source[self.value(element, name)?]))
    }

    /// As `<html lang>` gives it, or empty.
    pub fn language(&self) -> Cow<'a, str> {
        self.attribute(ROOT, "lang").unwrap_or_default()
    }

    /// Whether the source has come as far as `<body>`, or as anything that belongs in it.
    pub fn has_body(&self) -> bool {
        self.elements[self.body..].iter().any(Element::is_written) || !self.texts.is_empty()
    }

    /// An element with its tags.
    pub fn outer(&self, element: usize) -> Span {
        self.elements[element].start.start..self.elements[element].end.end
    }

    /// The content of an element that holds text which is not markup.
    pub fn raw_text(&self, element: usize) -> Option<Span> {
        let element = &self.elements[element];
        element.is(RAW).then_some(element.start.end..element.end.start)
    }

    /// Whether it is of SVG or MathML.
    pub fn is_drawn(&self, element: usize) -> bool {
        self.elements[element].is(FOREIGN)
    }

    /// What is neither a text nor an element's start tag: comments, end tags and dropped tags.
    pub fn gaps(&self) -> impl Iterator<Item = Span> {
        let tags = self.elements.iter().map(|element| {
            element.start.start..if element.is(RAW) { element.end.start } else { element.start.end }
        });
        let mut spans: Vec<_> = tags.chain(self.texts.iter().map(|it| it.span.clone())).collect();
        spans.sort_by_key(|span| span.start);
        let (mut done, end) = (0, self.source.len());
        spans.into_iter().chain(Some(end..end)).filter_map(move |span| {
            let gap = done..span.start;
            done = done.max(span.end);
            (!gap.is_empty()).then_some(gap)
        })
    }

    /// An attribute that needs no value, except in XHTML.
    pub fn flag(&self, name: &str) -> String {
        [name, if self.is_xml { r#"="""# } else { "" }].concat()
    }

    /// How the tag of an element with no content ends.
    pub fn void_end(&self) -> &'static str {
        if self.is_xml { "/>" } else { ">" }
    }

    /// The texts inside an element, at any depth.
    pub fn texts_in(&self, element: usize) -> &[Text] {
        let outer = self.outer(element);
        let at = |offset| self.texts.partition_point(|text| text.span.start < offset);
        &self.texts[at(outer.start)..at(outer.end).max(at(outer.start))]
    }
}
