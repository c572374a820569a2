//! The parser's place in the text, and how deep it is. The other modules add its grammar.

use std::cell::OnceCell;
use std::rc::Rc;

use super::tree::Word;

/// Levels of nesting, counted across substitutions, wrappers and scripts.
pub const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    Syntax(&'static str),
    TooDeep,
}

pub type Parsed<T> = Result<T, Error>;

pub struct HereDocument {
    pub delimiter: String,
    pub expands: bool,
    pub strips_tabs: bool,
    pub text: Rc<OnceCell<Word>>,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    pub depth: usize,
    pub pending: Vec<HereDocument>,
}

impl<'a> Parser<'a> {
    pub fn new(rest: &'a str, depth: usize) -> Self {
        Self { rest, depth, pending: Vec::new() }
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, token: &str, problem: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(Error::Syntax(problem)) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}

pub fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
