//! Hands html5gum's tokens to the builder, as places in the source. Nothing is copied or decoded.

use std::borrow::Cow;

use html5gum::{Emitter, State, Tokenizer};

use super::builder::{Builder, StartTag};
use super::quirks::Doctype;
use super::reader::Reader;
use super::tree::{Attribute, Span, Tree, is_same};
use crate::error::Error;

pub fn read(source: &str) -> Result<Tree<'_>, Error> {
    read_as(source, false, false)
}

/// In XHTML, any element may close itself. A fragment may hold rows and cells with no table.
pub fn read_as(source: &str, is_xml: bool, is_fragment: bool) -> Result<Tree<'_>, Error> {
    let mut builder = Builder::new(source, is_xml, is_fragment);
    let tokens = Tokens {
        builder: &mut builder,
        source,
        position: 0,
        last_end: 0,
        token_start: 0,
        openings: 0,
        tag: None,
        name: Vec::new(),
        attributes: Vec::new(),
        doctype: Doctype::default(),
        error: None,
    };
    // The only token that comes out is an error.
    if let Some(Ok(error)) = Tokenizer::new_with_emitter(Reader(source.as_bytes()), tokens).next() {
        return Err(error);
    }
    builder.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Start { closes_itself: bool },
    End,
}

struct Tokens<'a, 'b> {
    builder: &'b mut Builder<'a>,
    source: &'a str,
    /// How far the tokenizer has read.
    position: usize,
    /// What lies between this and the next token is text.
    last_end: usize,
    token_start: usize,
    /// How often a `<` has been met since the last token.
    openings: usize,
    /// The tag that is being read.
    tag: Option<Tag>,
    name: Vec<u8>,
    attributes: Vec<Attribute>,
    doctype: Doctype,
    error: Option<Error>,
}

impl<'a> Tokens<'a, '_> {
    fn begin(&mut self, tag: Tag) {
        self.tag = Some(tag);
        self.name.clear();
        self.attributes.clear();
    }

    /// Passes on the text ahead of the token that has just ended, and gives that token's place.
    fn end_token(&mut self) -> Span {
        if std::mem::take(&mut self.openings) > 1 {
            self.pass_text(self.token_start);
        } else if self.token_start > self.last_end {
            self.builder.text(self.last_end..self.token_start);
        }
        self.last_end = self.position;
        self.token_start..self.position
    }

    fn pass_text(&mut self, end: usize) {
        // The tokenizer drops `</>` without a word.
        let mut start = self.last_end;
        while let Some(found) = self.source.get(start..end).and_then(find_empty_tag) {
            self.builder.text(start..start + found);
            start += found + "</>".len();
        }
        self.builder.text(start..end.max(start));
    }

    /// In lower case, and borrowed where the source has it so.
    fn name_at(&self, start: usize) -> Cow<'a, str> {
        match self.source.get(start..start + self.name.len()) {
            Some(written) if is_same(written.as_bytes(), &self.name) => written.into(),
            _ => String::from_utf8_lossy(&self.name).into_owned().into(),
        }
    }
}

fn find_empty_tag(text: &str) -> Option<usize> {
    memchr::memchr_iter(b'<', text.as_bytes()).find(|&at| text[at..].starts_with("</>"))
}

impl Emitter for Tokens<'_, '_> {
    type Token = Error;

    fn pop_token(&mut self) -> Option<Error> {
        self.error.take()
    }

    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }

    fn start_open_tag(&mut self) {
        self.token_start = self.position - 1;
        self.openings += 1;
    }

    fn init_start_tag(&mut self) {
        self.begin(Tag::Start { closes_itself: false });
    }

    fn init_end_tag(&mut self) {
        self.begin(Tag::End);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.name.extend(name);
    }

    fn set_self_closing(&mut self) {
        if let Some(Tag::Start { closes_itself }) = &mut self.tag {
            *closes_itself = true;
        }
    }

    fn init_attribute(&mut self) {
        let start = self.position - 1;
        self.attributes.push(Attribute { name: start..start, value: start..start });
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        if let Some(attribute) = self.attributes.last_mut() {
            // A NUL comes as the three bytes of U+FFFD, and was one.
            let is_nul = self.source.as_bytes().get(attribute.name.end) == Some(&0);
            attribute.name.end += if is_nul { 1 } else { name.len() };
            attribute.value = attribute.name.end..attribute.name.end;
        }
    }

    /// The tokenizer gives a value decoded, so where it ends is taken from how it starts.
    fn init_attribute_value(&mut self) {
        let (before, rest) = self.source.as_bytes().split_at(self.position);
        let length = match before.last() {
            Some(&quote @ (b'"' | b'\'')) => memchr::memchr(quote, rest),
            _ => rest.iter().position(|byte| byte.is_ascii_whitespace() || *byte == b'>'),
        };
        if let Some(attribute) = self.attributes.last_mut() {
            attribute.value = self.position..self.position + length.unwrap_or(rest.len());
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let (span, tag) = (self.end_token(), self.tag.take()?);
        let Tag::Start { closes_itself } = tag else {
            self.builder.end_tag(&self.name_at(span.start + 2), span);
            return None;
        };
        let name = self.name_at(span.start + 1);
        let tag = StartTag { name, span, closes_itself, attributes: &self.attributes };
        self.error = self.builder.start_tag(tag).err();
        match self.builder.raw_element()? {
            "textarea" | "title" => Some(State::RcData),
            "script" => Some(State::ScriptData),
            "plaintext" => Some(State::PlainText),
            _ => Some(State::RawText),
        }
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.builder.raw_element().is_some_and(|name| name.as_bytes() == self.name)
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.builder.is_in_foreign()
    }

    fn emit_current_comment(&mut self) {
        let span = self.end_token();
        self.builder.comment(span);
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn init_doctype(&mut self) {
        self.doctype = Doctype::default();
    }

    fn push_doctype_name(&mut self, name: &[u8]) {
        self.doctype.name.extend(name);
    }

    fn push_doctype_public_identifier(&mut self, id: &[u8]) {
        self.doctype.public_id.extend(id);
    }

    fn push_doctype_system_identifier(&mut self, id: &[u8]) {
        self.doctype.system_id.extend(id);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.is_malformed = true;
    }

    fn emit_current_doctype(&mut self) {
        let span = self.end_token();
        self.error = self.builder.doctype(&self.doctype, span).err();
    }

    /// A tag that the file cuts short is no text, and nothing may be added inside it.
    fn emit_eof(&mut self) {
        let rest = &self.source.as_bytes()[self.token_start..];
        let is_cut = self.token_start >= self.last_end
            && (self.tag.is_some() || rest == b"</" || rest.starts_with(b"<?"));
        self.pass_text(if is_cut { self.token_start } else { self.source.len() });
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // What only carries decoded content, or serves errors and fragments.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn emit_string(&mut self, _: &[u8]) {}
    fn init_comment(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_attribute_value(&mut self, _: &[u8]) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}
