//! Parses POSIX shell and the common parts of Bash into a tree. It gives the text no meaning.
//!
//! The input is hostile, so the parser never backtracks and counts its depth. It keeps only what a decision
//! needs: an `if` and a `case` are both lists that may or may not run.

mod escape;
mod grammar;
mod word;

use std::cell::OnceCell;
use std::rc::Rc;

pub use escape::unescape;

/// Levels of nesting, counted across substitutions, wrappers and scripts.
pub const MAX_DEPTH: usize = 40;

pub type List = Vec<Chain>;
pub type Word = Vec<Part>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Vec<Command>>,
    /// There is no `||`, so each runs only if all before it succeeded.
    pub all_and: bool,
    pub background: bool,
}

pub struct Command {
    pub body: Body,
    pub redirects: Vec<Redirect>,
}

pub enum Body {
    Simple(Vec<Word>),
    Group(List),
    Subshell(List),
    /// Words that are expanded, then lists of which any may run.
    Branches(Vec<Word>, Vec<List>),
    While(List),
    /// With no words, it goes over the arguments.
    For(String, Option<Vec<Word>>, List),
    Function(String, Rc<Command>),
    /// `[[ … ]]`
    Test(Vec<Word>),
}

pub enum Redirect {
    Read(Word),
    Write(Word),
    /// `>&` or `<&`, whose word is a descriptor or a file.
    Duplicate(Word),
    /// A here-string, or a here-document, whose text comes after the line has ended.
    Text(Rc<OnceCell<Word>>),
}

pub enum Part {
    Bare(String),
    Quoted(String),
    /// `$'…'` that spells letters as numbers.
    Escaped(String),
    /// `${name operator operand}`
    Parameter {
        name: String,
        operator: String,
        operand: Word,
        quoted: bool,
    },
    Output {
        list: List,
        quoted: bool,
    },
    /// `<(…)`, or `>(…)`, which is fed.
    Process {
        list: List,
        fed: bool,
    },
    Arithmetic(Word),
    Array(Vec<Word>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    Syntax(&'static str),
    TooDeep,
}

type Parsed<T> = Result<T, Error>;

/// Gives the commands before an error too, because a shell runs them before it meets the error.
pub fn parse(text: &str, depth: usize) -> (List, Option<Error>) {
    let mut list = List::new();
    let error = Parser::new(text, depth).whole(&mut list).err();
    (list, error)
}

struct HereDocument {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    pending: Vec<HereDocument>,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a str, depth: usize) -> Self {
        Self { rest, depth, pending: Vec::new() }
    }

    fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, problem: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(Error::Syntax(problem)) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
