//! What the walk knows of the shell, and the ways in which it enters and leaves nested code.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::text::{FILE, Text, UNSURE};
use crate::RuleId;
use crate::check::Check;
use crate::shell::{Command, MAX_DEPTH};

/// What one command or word costs, beside a byte of text.
pub const STEP: usize = 32;

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
pub struct State {
    pub folders: Rc<Vec<String>>,
    /// Where the shell still is if a `cd` of this chain failed.
    pub left: Rc<Vec<String>>,
    pub variables: Rc<BTreeMap<Rc<str>, Rc<[Text]>>>,
    pub functions: Rc<BTreeMap<Rc<str>, Rc<Command>>>,
    pub arguments: Rc<[Text]>,
}

pub struct Shell<'c, 'a> {
    pub check: &'c mut Check<'a>,
    pub state: State,
    pub depth: usize,
    /// What is being walked may not run.
    pub conditional: bool,
    pub in_loop: bool,
    pub forks: usize,
    /// Functions and scripts being walked, each with `forks` at its start.
    pub calling: Vec<(String, usize)>,
    /// What this command line has put in files so far.
    pub files: BTreeMap<String, Text>,
    pub writes: bool,
}

impl<'c, 'a> Shell<'c, 'a> {
    pub fn new(check: &'c mut Check<'a>, folder: &str) -> Self {
        let state = State {
            folders: Rc::new(vec![folder.into()]),
            arguments: [Text::new("", UNSURE)].into(),
            ..State::default()
        };
        let (calling, files) = Default::default();
        Self {
            check,
            state,
            depth: 0,
            conditional: false,
            in_loop: false,
            forks: 0,
            calling,
            files,
            writes: false,
        }
    }

    pub fn too_deep(&mut self) {
        self.check.flag(RuleId::Limit, "it nests over 40 levels deep");
        self.check.spend(usize::MAX);
    }

    pub fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        if self.depth >= MAX_DEPTH {
            self.too_deep();
        }
        if !self.check.spend(STEP) {
            return Text::default();
        }
        self.depth += 1;
        let output = walk(self);
        self.depth -= 1;
        output
    }

    pub fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        let saved = (self.state.clone(), std::mem::take(&mut self.conditional));
        let output = walk(self);
        (self.state, self.conditional) = saved;
        output
    }

    pub fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        let before = std::mem::replace(&mut self.conditional, true);
        let output = walk(self);
        self.conditional = before;
        if output.text.is_empty() { output } else { output.marked(UNSURE) }
    }

    pub fn fork(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        self.forks += 1;
        let output = self.subshell(walk);
        self.forks -= 1;
        output
    }

    /// Walks a function or a script, unless it is calling itself.
    pub fn call(
        &mut self,
        name: &str,
        arguments: &[Text],
        walk: impl FnOnce(&mut Self) -> Text,
    ) -> Text {
        if let Some((_, forks)) = self.calling.iter().find(|it| it.0 == name) {
            self.check.flag(
                if self.forks > *forks { RuleId::ForkBomb } else { RuleId::UnknownValue },
                name,
            );
            return Text::unknown(0);
        }
        self.calling.push((name.into(), self.forks));
        let outer = std::mem::replace(&mut self.state.arguments, arguments.into());
        let output = self.nested(walk);
        self.state.arguments = outer;
        self.calling.pop();
        output
    }

    pub fn append(&mut self, output: &mut Text, more: Text) {
        if output.text.is_empty() {
            *output = more.marked(output.marks);
        } else if !more.text.is_empty() && self.check.spend(more.text.len()) {
            if output.has(FILE) {
                *output = self.load(output);
            }
            output.push(&self.load(&more));
        }
    }
}
