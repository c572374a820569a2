//! HTML's tree construction, as far as it decides where an element ends. Real pages leave many end
//! tags out, and a veil that ends too early leaks.
//!
//! <https://html.spec.whatwg.org/multipage/parsing.html#tree-construction>

use std::borrow::Cow;

use super::quirks::Doctype;
use super::stack::Stack;
use super::tags::{
    self, ENDS_ITSELF, ENDS_P, FOREIGN, FORMATTING, HEADING, IN_HEAD, RAW, SCOPE, SPECIAL,
    TABLE_PART, VOID,
};
use super::tree::{Attribute, Element, HEAD, ROOT, Span, Text, Tree};
use crate::error::{Error, MAX_DEPTH};

pub struct StartTag<'a, 'b> {
    pub name: Cow<'a, str>,
    pub span: Span,
    pub closes_itself: bool,
    pub attributes: &'b [Attribute],
}

pub struct Builder<'a> {
    tree: Tree<'a>,
    stack: Stack<'a>,
    is_quirky: bool,
    is_fragment: bool,
    /// Until `</form>`, another `<form>` is dropped.
    in_form: bool,
    /// The end of the last token that is more than white space, `</body>` or `</html>`.
    content_end: usize,
    /// A tag or text has come, after which a doctype counts for nothing.
    has_begun: bool,
    head_end: Option<usize>,
    body_end: Option<usize>,
}

fn is_scope(element: &Element) -> bool {
    element.is(SCOPE)
}

fn named(name: &str) -> impl Fn(&Element) -> bool {
    move |element| element.is_named(name) && !element.is(FOREIGN)
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a str, is_xml: bool, is_fragment: bool) -> Self {
        let mut builder = Self {
            tree: Tree { is_xml, ..Tree::with_room_for(source) },
            is_fragment,
            stack: Stack::new(source),
            is_quirky: true,
            in_form: false,
            content_end: 0,
            has_begun: false,
            head_end: None,
            body_end: None,
        };
        builder.imply("html", 0);
        builder.imply("head", 0);
        builder
    }

    /// The name of the current element, if it holds text that is not markup.
    pub fn raw_element(&self) -> Option<&str> {
        Some(self.stack.current()).filter(|current| current.is(RAW)).map(|current| &*current.name)
    }

    pub fn is_in_foreign(&self) -> bool {
        self.stack.current().is(FOREIGN)
    }

    /// Inside SVG or MathML, and not in one of their elements that hold HTML.
    fn takes_foreign(&self) -> bool {
        self.is_in_foreign() && !self.stack.current().is(SCOPE)
    }

    fn leave_foreign(&mut self, at: usize) {
        while self.takes_foreign() {
            self.stack.close(Some(self.stack.depth() - 1), at..at);
        }
    }

    fn imply(&mut self, name: &'static str, at: usize) -> usize {
        self.stack.push(Element::new(name.into(), tags::traits(name), at..at))
    }

    fn enter_body(&mut self, at: usize) {
        if self.tree.body == ROOT && self.stack.depth() == 2 {
            self.head_end.get_or_insert(at);
            self.stack.close(Some(1), at..at);
            (self.tree.body, self.tree.body_start) = (self.imply("body", at), at);
        }
    }

    pub fn start_tag(&mut self, tag: StartTag<'a, '_>) -> Result<(), Error> {
        let StartTag { name, span, closes_itself, attributes } = tag;
        (self.content_end, self.has_begun) = (span.end, true);
        let attribute_names = attributes.iter().map(|given| &self.tree.source[given.name.clone()]);
        if self.takes_foreign() && tags::leaves_foreign(&name, attribute_names) {
            self.leave_foreign(span.start);
        }
        let in_foreign = self.takes_foreign();
        let traits = match &*name {
            _ if in_foreign => tags::foreign_traits(&name),
            "svg" | "math" => FOREIGN,
            _ => tags::traits(&name),
        };
        if traits & IN_HEAD == 0 && name != "html" && name != "head" {
            self.enter_body(span.start);
        }
        let index = match &*name {
            "html" if !in_foreign => ROOT,
            "head" if self.tree.body == ROOT => HEAD,
            "body" if self.tree.body != ROOT => self.tree.body,
            "head" | "body" => return Ok(()),
            _ if !in_foreign && !self.make_room(&name, traits, span.start) => return Ok(()),
            _ => {
                let may_close_itself = traits & FOREIGN != 0 || self.tree.is_xml;
                let void = traits & VOID != 0 || closes_itself && may_close_itself;
                self.stack.push(Element { void, ..Element::new(name, traits, span.clone()) })
            }
        };
        if index == self.tree.body && index != ROOT && self.tree.body_start == span.start {
            self.tree.body_start = span.end;
        }
        let element = &mut self.stack.elements[index];
        if element.start.is_empty() {
            (element.start, element.tag) = (span.clone(), span);
        }
        // `<html>` and `<body>` may be written twice.
        if element.attributes.is_empty() {
            let first = self.tree.attributes.len();
            self.tree.attributes.extend_from_slice(attributes);
            element.attributes = first..self.tree.attributes.len();
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Error> {
        if self.stack.depth() > MAX_DEPTH {
            Err(Error::TooDeep)
        } else if self.stack.is_tangled {
            Err(Error::TooTangled)
        } else {
            Ok(())
        }
    }

    /// Ends what a start tag ends, and opens what it implies. False if a browser drops the tag.
    fn make_room(&mut self, name: &str, traits: u16, at: usize) -> bool {
        if traits & TABLE_PART != 0 {
            return self.make_room_in_table(name, at);
        }
        let stack = &self.stack;
        let ends_list =
            |open: &Element| open.is(SPECIAL) && !matches!(&*open.name, "address" | "div" | "p");
        let if_current = |names: &[&str]| stack.find(|open| names.contains(&&*open.name), |_| true);
        let sibling = match name {
            "li" => stack.find(named("li"), ends_list),
            "dd" | "dt" => stack.find(|open| open.name == "dd" || open.name == "dt", ends_list),
            "option" | "optgroup" => if_current(&["option"]),
            "rt" | "rp" if stack.find(named("ruby"), is_scope).is_some() => {
                if_current(&["rb", "rt", "rp"])
            }
            "button" => stack.find(named("button"), is_scope),
            "table" => stack.find(named("table"), |open| open.is(tags::MARKER)),
            "form" if std::mem::replace(&mut self.in_form, true) => return false,
            _ => None,
        };
        self.stack.close(sibling, at..at);
        if name == "a" || name == "nobr" {
            self.stack.end_formatting(name, at..at);
        }
        if traits & ENDS_P != 0 && !(name == "table" && self.is_quirky) {
            self.stack.close(self.open_paragraph(), at..at);
        }
        if traits & HEADING != 0 {
            self.stack.close(self.stack.find(|open| open.is(HEADING), |_| true), at..at);
        }
        if traits & (ENDS_P | IN_HEAD | RAW) == 0 {
            self.stack.reopen_formatting(at, &self.tree.attributes);
        }
        true
    }

    fn open_paragraph(&self) -> Option<usize> {
        let find = || self.stack.find(named("p"), |open| is_scope(open) || open.name == "button");
        (self.stack.paragraphs > 0).then(find).flatten()
    }

    fn make_room_in_table(&mut self, name: &str, at: usize) -> bool {
        let (is_cell, is_row) = (matches!(name, "td" | "th"), name == "tr");
        let holds_it = |open: &Element| match &*open.name {
            "table" | "template" => true,
            "tbody" | "thead" | "tfoot" => is_row || is_cell,
            "tr" => is_cell,
            "colgroup" => name == "col",
            _ => false,
        };
        let Some(depth) = self.stack.find(holds_it, |_| false) else { return self.is_fragment };
        self.stack.close(Some(depth + 1), at..at);
        if (is_row || is_cell) && self.stack.current().name == "table" {
            self.imply("tbody", at);
        }
        if is_cell && self.stack.current().name != "tr" {
            self.imply("tr", at);
        }
        true
    }

    pub fn end_tag(&mut self, name: &str, tag: Span) {
        self.has_begun = true;
        match name {
            "head" if self.stack.depth() == 2 => {
                self.head_end.get_or_insert(tag.start);
            }
            // A browser puts what follows these into the body all the same.
            "body" | "html" => {
                self.enter_body(tag.start);
                let earlier = self.body_end.filter(|end| *end >= self.content_end);
                self.body_end = earlier.or(Some(tag.start));
            }
            _ => {
                self.content_end = tag.end;
                self.end_element(name, tag);
            }
        }
    }

    fn end_element(&mut self, name: &str, tag: Span) {
        if name == "p" || name == "br" {
            self.leave_foreign(tag.start);
        }
        let (stack, traits) = (&self.stack, tags::traits(name));
        let foreign =
            stack.find(|open| open.is(FOREIGN) && open.is_named(name), |open| !open.is(FOREIGN));
        let is_it = |open: &Element| named(name)(open) || open.is(traits & HEADING);
        let depth = match name {
            _ if foreign.is_some() => foreign,
            "template" => stack.find(is_it, |_| false),
            "p" => self.open_paragraph(),
            "li" => {
                stack.find(is_it, |open| is_scope(open) || open.name == "ul" || open.name == "ol")
            }
            "form" => return self.end_form(tag),
            _ if name == "table" || traits & TABLE_PART != 0 => {
                stack.find(is_it, |open| open.name == "table" || open.name == "template")
            }
            _ if traits & FORMATTING != 0 => return self.stack.end_formatting(name, tag),
            _ if traits & SPECIAL != 0 => stack.find(is_it, is_scope),
            _ => stack.find(is_it, |open| open.is(SPECIAL)),
        };
        self.stack.close(depth, tag);
    }

    fn end_form(&mut self, tag: Span) {
        let was_in_form = std::mem::take(&mut self.in_form);
        if let Some(depth) = self.stack.find(named("form"), is_scope).filter(|_| was_in_form) {
            while self.stack.current().is(ENDS_ITSELF) {
                self.stack.close(Some(self.stack.depth() - 1), tag.start..tag.start);
            }
            self.stack.end_alone(depth, tag);
        }
    }

    pub fn text(&mut self, span: Span) {
        if span.is_empty() || self.raw_element().is_some() {
            return;
        }
        let rest = self.tree.source[span.clone()].trim_ascii_start().len();
        // White space ahead of the body is not part of it.
        let start = if self.tree.body == ROOT { span.end - rest } else { span.start };
        if rest > 0 {
            self.enter_body(start);
        }
        let in_table =
            matches!(&*self.stack.current().name, "table" | "tbody" | "thead" | "tfoot" | "tr");
        // Past the last content, the end tags that are owed come before any white space.
        let is_trailing = self.body_end.is_some() || span.end == self.tree.source.len();
        if (rest > 0 || !in_table && !is_trailing) && !self.takes_foreign() {
            self.stack.reopen_formatting(start, &self.tree.attributes);
        }
        if rest > 0 {
            self.tree
                .texts
                .push(Text { span: start..span.end, parent: self.stack.current_index() });
            (self.content_end, self.has_begun) = (span.end, true);
        }
    }

    pub fn doctype(&mut self, doctype: &Doctype, span: Span) -> Result<(), Error> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.is_quirky = doctype.is_quirky();
        }
        (self.tree.has_doctype, self.content_end) = (true, span.end);
        let is_whole = self.tree.source[span].ends_with('>');
        if is_whole { Ok(()) } else { Err(Error::CutShort("!doctype".into())) }
    }

    pub fn comment(&mut self, span: Span) {
        let comment = &self.tree.source[span.clone()];
        // React ends a Suspense boundary with a comment, and nothing may go ahead of that.
        if self.body_end.is_none() && comment.ends_with("-->") {
            self.content_end = span.end;
        }
    }

    pub fn finish(mut self) -> Result<Tree<'a>, Error> {
        self.check_size()?;
        if self.raw_element().is_some() || self.tree.body == ROOT && self.stack.depth() > 2 {
            return Err(Error::CutShort(self.stack.current().name.to_string()));
        }
        let end = self.body_end.unwrap_or(0).max(self.content_end);
        self.enter_body(end);
        let unclosed = self
            .stack
            .owed()
            .filter(|_| !self.tree.is_xml)
            .map(|element| element.name.clone())
            .collect();
        self.stack.close(Some(0), end..end);
        let (elements, head_end) = (self.stack.elements, self.head_end.unwrap_or(end));
        let is_abridged = self.stack.is_abridged;
        Ok(Tree { elements, unclosed, is_abridged, head_end, body_end: end, ..self.tree })
    }
}
