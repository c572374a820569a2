//! Builds a page's [`Tree`] from lol_html's tokens.
//!
//! lol_html tokenizes as a browser does, but builds no tree. This follows as much of HTML's tree
//! construction as decides where an element ends, since real pages leave many end tags out.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use lol_html::html_content::{Comment, Doctype, Element as Tag};
use lol_html::{DocumentContentHandlers, ElementContentHandlers, HtmlRewriter, Selector, Settings};

use super::tags::{
    self, ENDS_P, FORMATTING, HEADING, IN_HEAD, RAW, READ, SCOPE, SPECIAL, TABLE_PART,
};
use super::tree::{Element, ROOT, Span, Text, Tree};
use super::{Refusal, ends};

/// Chromium stops nesting at 512.
pub const MAX_DEPTH: usize = 2000;

static ANY: LazyLock<Selector> = LazyLock::new(|| "*".parse().expect("a valid selector"));

/// Keeps the attributes of every element if `all_attributes`, or else of those that are [`READ`].
pub fn scan(source: &str, all_attributes: bool) -> Result<Tree<'_>, Refusal> {
    let builder = RefCell::new(Builder::new(source, all_attributes));
    let on_tag = ElementContentHandlers::default()
        .element(|tag: &mut Tag| Ok(builder.borrow_mut().start_tag(tag)?));
    let on_rest = DocumentContentHandlers::default()
        .doctype(|doctype: &mut Doctype| {
            Ok(builder.borrow_mut().doctype(doctype.source_location().bytes())?)
        })
        .comments(|comment: &mut Comment| {
            builder.borrow_mut().comment(comment.source_location().bytes());
            Ok(())
        });
    let settings = Settings::new()
        .append_element_content_handler((Cow::Borrowed(&*ANY), on_tag))
        .append_document_content_handler(on_rest);
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    rewriter.write(source.as_bytes())?;
    rewriter.end()?;
    builder.into_inner().finish()
}

struct Builder<'a> {
    tree: Tree<'a>,
    all_attributes: bool,
    /// `<html>`, then `<head>` or `<body>`, then what is open inside.
    open: Vec<usize>,
    /// The end of the last token.
    at: usize,
    /// The end of the last token that is more than white space, `</body>` or `</html>`.
    content_end: usize,
    head_end: Option<usize>,
    body_end: Option<usize>,
    /// Formatting elements that a block cut short. A browser wraps later content in copies of them.
    dangling: Vec<usize>,
}

/// The name in a tag, after `<` or `</`.
fn name_of(tag: &str) -> Cow<'_, str> {
    let end =
        tag.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b'/' || byte == b'>');
    let name = &tag[..end.unwrap_or(tag.len())];
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

impl<'a> Builder<'a> {
    fn new(source: &'a str, all_attributes: bool) -> Self {
        let mut builder = Self {
            tree: Tree { source, ..Tree::default() },
            all_attributes,
            open: Vec::new(),
            at: 0,
            content_end: 0,
            head_end: None,
            body_end: None,
            dangling: Vec::new(),
        };
        builder.imply("html", 0);
        builder.imply("head", 0);
        builder
    }

    fn current(&self) -> usize {
        self.open.last().copied().unwrap_or(ROOT)
    }

    fn imply(&mut self, name: &'static str, at: usize) {
        self.push(name.into(), tags::traits(name), at..at, false);
    }

    fn push(&mut self, name: Cow<'a, str>, traits: u16, start: Span, void: bool) {
        let parent = self.current();
        let in_link = name == "a" || self.tree.elements.get(parent).is_some_and(|it| it.in_link);
        self.open.extend((!void).then_some(self.tree.elements.len()));
        let end = start.end..start.end;
        self.tree.elements.push(Element {
            name,
            traits,
            parent,
            start,
            end,
            void,
            ragged: false,
            in_link,
            has_app_comments: false,
            attributes: 0..0,
        });
    }

    /// The depth of the innermost open element that is `wanted`, unless a `barrier` is further in.
    fn find(
        &self,
        wanted: impl Fn(&Element) -> bool,
        barrier: impl Fn(&Element) -> bool,
    ) -> Option<usize> {
        let elements = &self.tree.elements;
        let depth =
            self.open.iter().rposition(|&it| wanted(&elements[it]) || barrier(&elements[it]))?;
        (depth > 1 && wanted(&elements[self.open[depth]])).then_some(depth)
    }

    /// Ends the element at `depth` with `tag`, and all inside it before that.
    fn close(&mut self, depth: Option<usize>, tag: Span) {
        let Some(depth) = depth else { return };
        let (innermost, mut in_scope) = (self.current(), false);
        for (inward, index) in self.open.drain(depth..).enumerate() {
            let element = &mut self.tree.elements[index];
            element.end = if inward == 0 { tag.clone() } else { tag.start..tag.start };
            element.ragged = index != innermost;
            in_scope |= element.traits & SCOPE != 0;
            if element.traits & FORMATTING != 0 && !in_scope && element.end.is_empty() {
                self.dangling.push(index);
            }
        }
    }

    /// Moves past a token. What lies before it is text and end tags, which lol_html is not asked to report:
    /// it would drop stray end tags, and decoding the text costs an eighth of a build.
    fn advance(&mut self, token: &Span) {
        let gap = &self.tree.source.as_bytes()[..token.start.max(self.at)];
        let current = &self.tree.elements[self.current()];
        if current.traits & RAW != 0 {
            self.at += ends::raw_text(&gap[self.at..], &current.name);
        }
        while self.at < gap.len() {
            let starts_tag =
                |at: &usize| matches!(gap[at + 1..], [b'/', ..] | [b'a'..=b'z' | b'A'..=b'Z', ..]);
            let start = memchr::memchr_iter(b'<', &gap[self.at..])
                .map(|at| self.at + at)
                .find(starts_tag)
                .unwrap_or(gap.len());
            self.text(self.at..start);
            // Only the end of the file can cut a tag short, or leave a start tag unreported.
            let Some(length) = ends::end_tag(&gap[start..]).filter(|_| gap[start + 1] == b'/')
            else {
                break;
            };
            self.at = start + length + 1;
            self.end_tag(&name_of(&self.tree.source[start + 2..]), start..self.at);
        }
        self.at = token.end;
    }

    fn enter_body(&mut self, at: usize) {
        if self.tree.body == ROOT && self.open.len() == 2 {
            self.head_end.get_or_insert(at);
            self.close(Some(1), at..at);
            self.tree.body = self.tree.elements.len();
            self.imply("body", at);
        }
    }

    fn start_tag(&mut self, tag: &Tag) -> Result<(), Refusal> {
        let span = tag.source_location().bytes();
        self.advance(&span);
        self.content_end = span.end;
        let name = name_of(&self.tree.source[span.start + 1..]);
        let is_html = tag.namespace_uri().ends_with("xhtml");
        let traits = if is_html || name == "foreignobject" {
            tags::traits(&name)
        } else {
            tags::traits(&name) & READ
        };
        if traits & IN_HEAD == 0 && name != "html" && name != "head" {
            self.enter_body(span.start);
        }
        let index = match &*name {
            "html" => ROOT,
            "head" if self.tree.body == ROOT => 1,
            "body" if self.tree.body != ROOT => self.tree.body,
            "head" | "body" => return Ok(()),
            _ if !self.make_room(&name, traits, span.start) => return Ok(()),
            _ => {
                self.push(name, traits, span.clone(), !tag.can_have_content());
                self.tree.elements.len() - 1
            }
        };
        let element = &mut self.tree.elements[index];
        if element.start.is_empty() {
            element.start = span;
        }
        if self.all_attributes || traits & READ != 0 || index == ROOT {
            let first = self.tree.attributes.len();
            self.tree.attributes.extend(tag.attributes().iter().filter_map(|attribute| {
                let name = attribute.name_source_location()?.bytes();
                Some((
                    name.clone(),
                    attribute.value_source_location().map_or(name.end..name.end, |it| it.bytes()),
                ))
            }));
            element.attributes = first..self.tree.attributes.len();
        }
        if self.open.len() > MAX_DEPTH { Err(Refusal::TooDeep) } else { Ok(()) }
    }

    /// Ends what a start tag ends. False if a browser drops the tag.
    fn make_room(&mut self, name: &str, traits: u16, at: usize) -> bool {
        let in_scope = |it: &Element| it.traits & SCOPE != 0;
        if traits & TABLE_PART != 0 {
            let holds = |it: &Element| match &*it.name {
                "table" | "template" => true,
                "tbody" | "thead" | "tfoot" => matches!(name, "tr" | "td" | "th"),
                "tr" => matches!(name, "td" | "th"),
                _ => false,
            };
            let Some(depth) = self.find(holds, |_| false) else { return false };
            self.close(Some(depth + 1).filter(|depth| *depth < self.open.len()), at..at);
            if matches!(name, "tr" | "td" | "th")
                && self.tree.elements[self.current()].name == "table"
            {
                self.imply("tbody", at);
            }
            if matches!(name, "td" | "th") && self.tree.elements[self.current()].name != "tr" {
                self.imply("tr", at);
            }
            return true;
        }
        let in_list = |it: &Element| {
            it.traits & SPECIAL != 0 && !matches!(&*it.name, "address" | "div" | "p")
        };
        let sibling = match name {
            "li" => self.find(|it| it.name == "li", in_list),
            "dd" | "dt" => self.find(|it| it.name == "dd" || it.name == "dt", in_list),
            "option" => self.find(|it| it.name == "option", |_| true),
            "rt" | "rp" => self.find(|it| it.name == "rt" || it.name == "rp", |_| true),
            "a" => self.find(|it| it.name == "a", |it| it.traits & SPECIAL != 0),
            "button" => self.find(|it| it.name == "button", in_scope),
            "table" => self.find(|it| it.name == "table", in_scope),
            "form" if self.find(|it| it.name == "form", |_| false).is_some() => return false,
            _ => None,
        };
        self.close(sibling, at..at);
        // In quirks mode a table stays inside its paragraph.
        if traits & ENDS_P != 0 && (name != "table" || self.tree.has_doctype) {
            self.close(
                self.find(|it| it.name == "p", |it| in_scope(it) || it.name == "button"),
                at..at,
            );
        }
        if traits & HEADING != 0 {
            self.close(self.find(|it| it.traits & HEADING != 0, |_| true), at..at);
        }
        true
    }

    fn end_tag(&mut self, name: &str, tag: Span) {
        let traits = tags::traits(name);
        let named = |it: &Element| it.name == name || it.traits & traits & HEADING != 0;
        let in_scope = |it: &Element| it.traits & SCOPE != 0;
        let depth = match name {
            "head" if self.open.len() == 2 => {
                return self.head_end = self.head_end.or(Some(tag.start));
            }
            // A browser puts what follows these into the body all the same.
            "body" | "html" => {
                self.enter_body(tag.start);
                return self.body_end =
                    self.body_end.filter(|it| *it >= self.content_end).or(Some(tag.start));
            }
            "template" => self.find(named, |_| false),
            "p" => self.find(named, |it| in_scope(it) || it.name == "button"),
            "li" => self.find(named, |it| in_scope(it) || it.name == "ul" || it.name == "ol"),
            _ if name == "table" || traits & TABLE_PART != 0 => {
                self.find(named, |it| it.name == "table" || it.name == "template")
            }
            _ if traits & SPECIAL != 0 => self.find(named, in_scope),
            _ => self.find(named, |it| it.traits & SPECIAL != 0),
        };
        self.content_end = tag.end;
        self.close(depth, tag);
    }

    fn text(&mut self, span: Span) {
        let rest = self.tree.source[span.clone()].trim_ascii_start().len();
        if rest > 0 {
            // White space ahead of the body is not part of it.
            let start = if self.tree.body == ROOT { span.end - rest } else { span.start };
            self.enter_body(start);
            self.tree.texts.push(Text { span: start..span.end, parent: self.current() });
            self.content_end = span.end;
        }
    }

    fn doctype(&mut self, span: Span) -> Result<(), Refusal> {
        self.advance(&span);
        (self.tree.has_doctype, self.content_end) = (true, span.end);
        if self.tree.source[span].ends_with('>') {
            Ok(())
        } else {
            Err(Refusal::CutShort("!doctype".into()))
        }
    }

    fn comment(&mut self, span: Span) {
        self.advance(&span);
        let (current, comment) = (self.current(), &self.tree.source[span.clone()]);
        // React ends a Suspense boundary with a comment, and nothing may go ahead of that.
        if self.body_end.is_none() && comment.ends_with("-->") {
            self.content_end = span.end;
        }
        self.tree.elements[current].has_app_comments |= matches!(comment, "<!--$-->" | "<!--[-->");
    }

    fn finish(mut self) -> Result<Tree<'a>, Refusal> {
        let length = self.tree.source.len();
        self.advance(&(length..length));
        let innermost = &self.tree.elements[self.current()];
        if innermost.traits & RAW != 0 || self.tree.body == ROOT && self.open.len() > 2 {
            return Err(Refusal::CutShort(innermost.name.to_string()));
        }
        let end = self.body_end.unwrap_or(0).max(self.content_end);
        self.enter_body(end);
        let owed = self.open[2..].iter().rev().chain(self.dangling.iter().rev());
        self.tree.unclosed = owed.map(|&it| self.tree.elements[it].name.clone()).collect();
        self.close(Some(0), end..end);
        (self.tree.head_end, self.tree.body_end) = (self.head_end.unwrap_or(end), end);
        Ok(self.tree)
    }
}
