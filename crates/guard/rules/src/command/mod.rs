//! Rules for commands. A command line is walked as a shell would run it, with what is known in place of
//! real values, and every program, path and URL that it reaches goes through the other rules.
//!
//! Where the walk cannot know something, it goes on with its best guess and asks. So a guess can turn an ask
//! into a deny, but never into an allow.

mod arguments;
mod builtin;
mod code;
mod expand;
mod program;
mod role;
mod script;
mod table;
mod text;
mod variable;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::text::{FILE, Text, UNSURE};
use crate::file::Access;
use crate::shell::{self, Body, Chain, Command, List, MAX_DEPTH, Redirect, Word};
use crate::{Check, RuleId, path};

/// Folders that a command may be in at once, after changes that may have failed.
const MAX_FOLDERS: usize = 8;
/// What one command or word costs, beside a byte of text.
const STEP: usize = 32;

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
struct State {
    folders: Rc<Vec<String>>,
    /// Where the shell still is if a `cd` of this chain failed.
    left: Rc<Vec<String>>,
    variables: Rc<BTreeMap<Rc<str>, Rc<[Text]>>>,
    functions: Rc<BTreeMap<Rc<str>, Rc<Command>>>,
    arguments: Rc<[Text]>,
}

struct Shell<'c, 'a> {
    check: &'c mut Check<'a>,
    state: State,
    depth: usize,
    /// What is being walked may not run.
    conditional: bool,
    in_loop: bool,
    forks: usize,
    /// Functions and scripts being walked, each with `forks` at its start.
    calling: Vec<(String, usize)>,
    /// What this command line has put in files so far.
    files: BTreeMap<String, Text>,
    writes: bool,
}

impl<'a> Check<'a> {
    fn shell(&mut self, folder: &str) -> Shell<'_, 'a> {
        let state = State {
            folders: Rc::new(vec![folder.into()]),
            arguments: [Text::new("", UNSURE)].into(),
            ..State::default()
        };
        let (calling, files) = Default::default();
        Shell {
            check: self,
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

    pub fn command(&mut self, input: &str, folder: &str) {
        let mut shell = self.shell(folder);
        shell.line(&Text::new(input, 0), &Text::default());
        if shell.writes {
            self.written(input);
        }
    }

    /// A program and its arguments, which no shell reads.
    pub fn program(&mut self, words: &[&str], folder: &str) {
        let words: Vec<_> = words.iter().map(|word| Text::new(*word, 0)).collect();
        self.shell(folder).run(&words, &Text::default());
    }

    /// Source in a language other than shell.
    pub fn source(&mut self, source: &str, is_file: bool) {
        self.shell(&self.guard.workspace).code(source, is_file, &Text::default());
    }
}

impl Shell<'_, '_> {
    /// Walks text as shell commands, and gives their output.
    fn line(&mut self, line: &Text, input: &Text) -> Text {
        let line = self.runnable(line);
        if !self.check.spend(line.text.len() * 2 + STEP) {
            return Text::default();
        }
        // A shell takes a carriage return for part of a word, but an editor or a terminal may not.
        if line.text.contains('\r') {
            let plain = line.with(line.text.replace("\r\n", "\n").replace('\r', "\n"));
            let output = self.line(&plain, input);
            if !line.text.replace("\r\n", "").contains('\r')
                && !["\\\r", "<<"].iter().any(|it| line.text.contains(it))
            {
                return output;
            }
        }
        let (list, error) = shell::parse(line.text.trim_start_matches('\u{feff}'), self.depth);
        let output = self.list(&list, input);
        match error {
            Some(shell::Error::TooDeep) => self.too_deep(),
            Some(shell::Error::Syntax(problem)) => self.check.flag(RuleId::Unreadable, problem),
            None => {}
        }
        output
    }

    fn too_deep(&mut self) {
        self.check.flag(RuleId::Limit, "it nests over 40 levels deep");
        self.check.spend(usize::MAX);
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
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

    fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        let saved = (self.state.clone(), std::mem::take(&mut self.conditional));
        let output = walk(self);
        (self.state, self.conditional) = saved;
        output
    }

    fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        let before = std::mem::replace(&mut self.conditional, true);
        let output = walk(self);
        self.conditional = before;
        if output.text.is_empty() { output } else { output.marked(UNSURE) }
    }

    fn fork(&mut self, walk: impl FnOnce(&mut Self) -> Text) -> Text {
        self.forks += 1;
        let output = self.subshell(walk);
        self.forks -= 1;
        output
    }

    /// Walks a function or a script, unless it is calling itself.
    fn call(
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

    fn append(&mut self, output: &mut Text, more: Text) {
        if output.text.is_empty() {
            *output = more.marked(output.marks);
        } else if !more.text.is_empty() && self.check.spend(more.text.len()) {
            if output.has(FILE) {
                *output = self.load(output);
            }
            output.push(&self.load(&more));
        }
    }

    fn list(&mut self, list: &List, input: &Text) -> Text {
        let mut output = Text::default();
        for chain in list {
            if chain.background && self.in_loop {
                self.check.flag(RuleId::UnknownCommand, "a loop that starts background jobs");
            }
            let more = if chain.background {
                self.fork(|it| it.chain(chain, input))
            } else {
                self.chain(chain, input)
            };
            self.append(&mut output, more);
        }
        output
    }

    fn chain(&mut self, chain: &Chain, input: &Text) -> Text {
        let (mut output, outer) = (Text::default(), std::mem::take(&mut self.state.left));
        for (index, pipeline) in chain.pipelines.iter().enumerate() {
            let walk = |shell: &mut Self| shell.pipeline(pipeline, input);
            let more = if index == 0 { walk(self) } else { self.maybe(walk) };
            self.append(&mut output, more);
            if !self.state.left.is_empty() && (!chain.all_and || index + 1 == chain.pipelines.len())
            {
                let left = std::mem::take(&mut self.state.left);
                self.add_folders(&left);
            }
        }
        self.state.left = outer;
        output
    }

    fn add_folders(&mut self, more: &[String]) {
        let folders = Rc::make_mut(&mut self.state.folders);
        for folder in more {
            if folders.len() == MAX_FOLDERS {
                return self.check.flag(RuleId::UnknownValue, "the current folder");
            } else if !folders.contains(folder) {
                folders.push(folder.clone());
            }
        }
    }

    fn pipeline(&mut self, commands: &[Command], input: &Text) -> Text {
        let [first, rest @ ..] = commands else { return Text::default() };
        if rest.is_empty() {
            return self.command(first, input);
        }
        let mut stream = self.fork(|it| it.command(first, input));
        for command in rest {
            stream = self.fork(|it| it.command(command, &stream));
        }
        stream
    }

    fn command(&mut self, command: &Command, input: &Text) -> Text {
        if !self.check.spend(STEP + input.text.len() / 8) {
            return Text::default();
        }
        let (mut given, mut targets, mut fed) = (None, Vec::new(), Vec::new());
        for redirect in &command.redirects {
            match redirect {
                Redirect::Text(text) => given = text.get().map(|word| self.whole(word)),
                Redirect::Write(word)
                    if let [shell::Part::Process { list, fed: true }] = &word[..] =>
                {
                    fed.push(list)
                }
                Redirect::Read(word) => {
                    for file in self.fields(word) {
                        self.file(&file, Access::Read);
                        given = Some(self.contents(&file));
                    }
                }
                Redirect::Write(word) | Redirect::Duplicate(word) => {
                    let is_descriptor = |it: &Text| {
                        it.is_sure() && it.text.bytes().all(|b| b.is_ascii_digit() || b == b'-')
                    };
                    let duplicates = matches!(redirect, Redirect::Duplicate(_));
                    for file in self
                        .fields(word)
                        .into_iter()
                        .filter(|it| !(duplicates && is_descriptor(it)))
                    {
                        self.file(&file, Access::Write);
                        targets.push(file);
                    }
                }
            }
        }
        let input = given.as_ref().unwrap_or(input);
        let output = match &command.body {
            Body::Simple(words) => self.simple(words, input),
            body => self.nested(|it| it.compound(body, input)),
        };
        for list in fed {
            self.nested(|it| it.fork(|it| it.list(list, &output)));
        }
        targets.iter().for_each(|file| self.store(file, &output));
        // The tree does not say which descriptor was redirected.
        if command.redirects.iter().any(|it| matches!(it, Redirect::Write(_))) {
            output.marked(UNSURE)
        } else {
            output
        }
    }

    fn compound(&mut self, body: &Body, input: &Text) -> Text {
        let mut output = Text::default();
        match body {
            Body::Simple(words) => output = self.simple(words, input),
            Body::Group(list) => output = self.list(list, input),
            Body::Subshell(list) => output = self.subshell(|it| it.list(list, input)),
            Body::Branches(words, lists) => {
                self.all_fields(words);
                for list in lists {
                    let more = self.maybe(|it| it.list(list, input));
                    self.append(&mut output, more);
                }
            }
            Body::While(list) => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                // The second round sees what the first may have changed.
                self.maybe(|it| it.list(list, input));
                let folders = self.state.folders.clone();
                output = self.maybe(|it| it.list(list, input));
                if folders != self.state.folders {
                    self.check.flag(RuleId::UnknownValue, "the current folder");
                }
                self.in_loop = outer;
            }
            Body::For(name, words, list) => {
                let items = words
                    .as_ref()
                    .map(|it| self.all_fields(it))
                    .unwrap_or_else(|| self.state.arguments.to_vec());
                let items = if items.is_empty() { vec![Text::unknown(0)] } else { items };
                let folders = self.state.folders.clone();
                for item in items {
                    // A glob or an unknown value stands for any number of rounds.
                    for _ in 0..if item.has(text::GLOB) || !item.is_sure() || name.is_empty() {
                        2
                    } else {
                        1
                    } {
                        self.assign(name, vec![item.clone()], false);
                        self.set(name, vec![item.clone()]);
                        let more = self.maybe(|it| it.list(list, input));
                        self.append(&mut output, more);
                    }
                }
                if folders != self.state.folders {
                    self.check.flag(RuleId::UnknownValue, "the current folder");
                }
                self.doubt(name);
            }
            Body::Function(name, body) => {
                if self.conditional {
                    self.check.flag(RuleId::UnknownValue, name);
                }
                self.check.spend(STEP * self.state.functions.len());
                Rc::make_mut(&mut self.state.functions).insert(name.as_str().into(), body.clone());
                // The shell may outlive this line, and a later one call the function.
                self.subshell(|it| {
                    it.call(name, &[Text::unknown(0)], |it| it.command(body, input))
                });
            }
            Body::Test(words) => {
                let values = self.all_fields(words);
                self.test(&values, true);
            }
        }
        output
    }

    fn simple(&mut self, words: &[Word], input: &Text) -> Text {
        let count = words.iter().take_while(|word| variable::assigned_name(word).is_some()).count();
        let (assignments, words) = words.split_at(count);
        if self.declare(words) {
            assignments.iter().for_each(|word| self.assignment(word, true));
            return Text::default();
        }
        let fed = |word: &&Word| matches!(word[..], [shell::Part::Process { fed: true, .. }]);
        let mut fields = Vec::new();
        for word in words {
            fields.extend(if fed(&word) {
                vec![Text::new("/dev/fd/63", 0)]
            } else {
                self.fields(word)
            });
        }
        let reads = fields.first().is_some_and(|it| it.text == "read");
        for word in assignments.iter().filter(|word| !(reads && variable::is_plain_separator(word)))
        {
            self.assignment(word, !fields.is_empty());
        }
        let Some(name) = fields.first() else { return input.clone() };
        let function = self.state.functions.get(name.text.as_str()).cloned();
        let mut output = Text::default();
        if let Some(body) = &function {
            output =
                self.call(&name.text, &fields[1..], |it| it.maybe(|it| it.command(body, input)));
        }
        // A child shell does not see the function, and runs the program.
        if function.is_none() || table::find(&name.text).is_some() {
            let more = self.run(&fields, input);
            self.append(&mut output, more);
        }
        for word in words.iter().filter(fed) {
            if let [shell::Part::Process { list, .. }] = &word[..] {
                self.nested(|it| it.fork(|it| it.list(list, &output.clone().marked(UNSURE))));
            }
        }
        assignments.iter().filter_map(variable::assigned_name).for_each(|name| self.doubt(name));
        output
    }

    fn file(&mut self, file: &Text, access: Access) {
        if !file.is_sure() && access != Access::Guess {
            self.check.flag(RuleId::UnknownValue, &file.text);
        }
        self.writes |= access == Access::Write && !file.text.starts_with("/dev/");
        for folder in self.state.folders.clone().iter() {
            self.check.file(&file.text, folder, access, file.has(text::GLOB));
        }
    }

    /// Where a path leads from the likeliest folder.
    fn locate(&self, file: &str) -> String {
        let spelled = path::absolute(file, &self.state.folders[0], &self.check.guard.home);
        path::resolve(&spelled, None).unwrap_or(spelled)
    }
}
