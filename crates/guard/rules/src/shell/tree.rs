//! A parsed command line.

use std::cell::OnceCell;
use std::rc::Rc;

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
    Branches {
        words: Vec<Word>,
        lists: Vec<List>,
    },
    While(List),
    For {
        /// Empty in `for ((…))`.
        name: String,
        /// With none, it goes over the arguments.
        words: Option<Vec<Word>>,
        list: List,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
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
    /// Unquoted, so that braces, tildes and wildcards count.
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
        /// False for `$name`, whose name can grow by brace expansion.
        braced: bool,
    },
    /// `$(…)`, or backticks.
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

impl Part {
    /// `$name`
    pub fn variable(name: String, quoted: bool) -> Self {
        Self::Parameter {
            name,
            operator: String::new(),
            operand: Word::new(),
            quoted,
            braced: false,
        }
    }
}
