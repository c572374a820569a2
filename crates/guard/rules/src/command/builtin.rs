//! Commands that the table cannot describe: they change the shell, or make the text that others take.

use std::rc::Rc;

use super::Shell;
use super::arguments::Arguments;
use super::table::{Effect, Role};
use super::text::{DECODED, GLOB, Text, UNSURE};
use crate::file::Access;
use crate::shell::{is_name, unescape};
use crate::{RuleId, UNKNOWN, path};

fn is_flag(word: &Text) -> bool {
    word.text.len() > 1 && word.text.starts_with('-')
}

fn after_dashes(words: &[Text]) -> &[Text] {
    &words[usize::from(words.first().is_some_and(|it| it.text == "--"))..]
}

fn unescaped(text: &Text) -> Text {
    let (plain, numeric) = unescape(&text.text);
    text.with(plain).marked(if numeric { DECODED } else { 0 })
}

impl Shell<'_, '_> {
    pub(super) fn builtin(&mut self, name: &str, words: &[Text], input: &Text) -> Option<Text> {
        let rest = &words[1..];
        let operands = &rest[rest.iter().take_while(|word| is_flag(word)).count()..];
        match name {
            "echo" => {
                let is_option = |word: &&Text| {
                    is_flag(word) && word.text[1..].bytes().all(|b| b"neE".contains(&b))
                };
                let options = rest.iter().take_while(is_option).count();
                let mut text = Text::join(&rest[options..]);
                // Some shells read escapes unasked, and some print the options.
                if text.text.contains('\\') {
                    text = unescaped(&text).marked(UNSURE);
                }
                text.text +=
                    if rest[..options].iter().any(|it| it.text.contains('n')) { "" } else { "\n" };
                return Some(text);
            }
            "printf" => return Some(self.printf(words)),
            "pwd" => return self.variable("PWD").pop(),
            "whoami" => return self.variable("USER").pop(),
            "find" => return Some(self.find(words, input)),
            "eval" => return Some(self.line(&Text::join(after_dashes(rest)), input)),
            "which" if let [only] = rest => return Some(only.clone().marked(UNSURE)),
            "test" | "[" => self.test(rest, false),
            "cd" | "pushd" => match operands {
                [] if name == "cd" => self.enter(&Text::new("~", 0)),
                [folder]
                    if folder.text != "-" && !folder.text.starts_with('+') && rest.len() == 1 =>
                {
                    self.enter(folder)
                }
                _ => self.enter(
                    &operands
                        .last()
                        .filter(|it| it.text != "-")
                        .map_or(Text::unknown(0), |it| it.clone().marked(UNSURE)),
                ),
            },
            "popd" => self.enter(&Text::unknown(0)),
            "read" | "unset" => {
                if rest.iter().any(|word| word.text != "-r" && !is_name(&word.text))
                    || !self.state.functions.is_empty() && name == "unset"
                {
                    self.flag_command(RuleId::UnknownCommand, words);
                }
                let value = if name == "read" { self.load(input) } else { Text::default() };
                let value = value.with(value.text.lines().next().unwrap_or("")).marked(UNSURE);
                operands
                    .iter()
                    .filter(|it| is_name(&it.text))
                    .for_each(|it| self.assign(&it.text, vec![value.clone()], false));
            }
            "set" if rest.is_empty() => self.flag_command(RuleId::Environment, words),
            "set"
                if rest.iter().all(|it| {
                    it.text == "pipefail"
                        || is_flag(it) && it.text[1..].bytes().all(|b| b"euxo".contains(&b))
                }) => {}
            "set" | "shift" => {
                let kept = if name == "set" {
                    operands
                } else {
                    self.state.arguments.get(1..).unwrap_or_default()
                };
                self.state.arguments = kept
                    .iter()
                    .map(|it| it.clone().marked(UNSURE))
                    .chain([Text::new("", UNSURE)])
                    .collect();
                if name == "set" {
                    self.flag_command(RuleId::UnknownCommand, words);
                }
            }
            "alias" => {
                for (name, text) in operands
                    .iter()
                    .filter_map(|it| it.text.split_once('=').map(|pair| (pair.0, it.with(pair.1))))
                {
                    let (mut list, _) =
                        crate::shell::parse(&format!("{{ {} \"$@\"\n}}", text.text), self.depth);
                    if let Some(body) = list.pop().and_then(|mut it| it.pipelines.pop()?.pop()) {
                        self.compound(
                            &crate::shell::Body::Function(name.into(), Rc::new(body)),
                            input,
                        );
                    }
                }
                self.flag_command(RuleId::UnknownCommand, words);
            }
            _ => return None,
        }
        Some(Text::default())
    }

    /// A test shows whether a file exists. A subscript in a name or a number can run a command.
    pub(super) fn test(&mut self, values: &[Text], evaluates: bool) {
        let is_operator = |it: &Text| {
            it.text == "-v"
                || evaluates && matches!(&*it.text, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
        };
        let is_risky = |it: &Text| {
            it.text.contains(['[', UNKNOWN])
                || evaluates && is_name(&it.text)
                || it.has(UNSURE) && it.text != "0"
        };
        if values.iter().any(is_operator) && values.iter().any(is_risky) {
            self.check.flag(RuleId::UnknownValue, &Text::join(values).text);
        }
    }

    pub(super) fn enter(&mut self, folder: &Text) {
        self.file(folder, Access::Look);
        let home = &self.check.guard.home;
        let reach = |from: &String| {
            path::resolve(&path::absolute(&folder.text, from, home), None).unwrap_or_default()
        };
        let mut reached: Vec<_> = self.state.folders.iter().map(reach).collect();
        reached.dedup();
        let exists = |path: &String| self.check.disk.is_some_and(|disk| disk.is_folder(path));
        let is_certain = !self.conditional && reached.iter().all(exists);
        if folder.has(GLOB) {
            self.check.flag(RuleId::UnknownValue, &folder.text);
        }
        let before = std::mem::replace(&mut self.state.folders, Rc::new(reached));
        if !is_certain {
            self.check.spend(self.state.left.len() * 64);
            Rc::make_mut(&mut self.state.left).extend(before.iter().cloned());
        }
    }

    fn printf(&mut self, words: &[Text]) -> Text {
        let [format, values @ ..] = after_dashes(&words[1..]) else { return Text::default() };
        if is_flag(format) || !format.is_sure() || format.text.contains("%n") {
            self.flag_command(RuleId::UnknownCommand, words);
        }
        let (format, mut values, mut output) = (unescaped(format), values.iter(), Text::default());
        while self.check.spend(format.text.len() + 1) {
            let mut pieces = format.text.split('%');
            output.push(&format.with(pieces.next().unwrap_or("")));
            for piece in pieces {
                let value = values.next().cloned().unwrap_or_default();
                output.push(&if piece.starts_with('b') { unescaped(&value) } else { value });
                let after = piece
                    .trim_start_matches(|c: char| !c.is_ascii_alphabetic())
                    .get(1..)
                    .unwrap_or("");
                output.push(&Text::new(after, if piece.starts_with('s') { 0 } else { UNSURE }));
            }
            if values.len() == 0 || !format.text.contains('%') {
                break;
            }
        }
        output
    }

    /// What it finds is written as a glob, so that the file rules can judge it.
    fn find(&mut self, words: &[Text], input: &Text) -> Text {
        let rest = &words[1..];
        let rest = &rest
            [rest.iter().take_while(|it| matches!(&*it.text, "-H" | "-L" | "-P" | "--")).count()..];
        let (starts, mut tests) = rest.split_at(
            rest.iter().take_while(|it| !is_flag(it) && !matches!(&*it.text, "(" | "!")).count(),
        );
        let starts = if starts.is_empty() { &[Text::new(".", 0)][..] } else { starts };
        starts.iter().for_each(|start| self.file(start, Access::Look));
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.text.as_str()));
        if words.iter().any(|word| !word.is_sure()) || has(&["-files0-from", "-L", "-follow"]) {
            self.check.flag(RuleId::UnknownValue, &Text::join(words).text);
        }
        let before_action = || {
            tests.windows(2).take_while(|it| {
                !it[0].text.starts_with("-exec")
                    && !it[0].text.starts_with("-print")
                    && it[0].text != "-delete"
            })
        };
        let name = before_action()
            .find(|it| it[0].text == "-name")
            .filter(|_| !has(&["-o", "-or", "!", "-not", ","]));
        let name = name.map_or("*", |pair| &pair[1].text);
        let found: Vec<_> = starts
            .iter()
            .map(|start| start.with(format!("{}/**/{name}", start.text)).marked(GLOB))
            .collect();
        let mut output = Text::join(&found);
        while let [test, after @ ..] = tests {
            tests = after;
            match test.text.as_str() {
                "-delete" => found.iter().for_each(|it| self.file(it, Access::DeleteTree)),
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    after.iter().take(1).for_each(|it| self.file(it, Access::Write))
                }
                "-printf" | "-ls" => output = Text::unknown(0),
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let ends = |at: &usize| {
                        after[*at].text == ";"
                            || after[*at].text == "+" && *at > 0 && after[at - 1].text == "{}"
                    };
                    let command;
                    (command, tests) =
                        after.split_at((0..after.len()).find(ends).unwrap_or(after.len()));
                    output = Text::unknown(0);
                    if test.text.ends_with("dir") {
                        self.check.flag(RuleId::UnknownValue, "the current folder");
                    }
                    for item in &found {
                        self.run_with(command, "{}", item, input);
                    }
                }
                _ => {}
            }
        }
        output
    }

    fn run_with(&mut self, command: &[Text], placeholder: &str, item: &Text, input: &Text) -> Text {
        let cost = command
            .iter()
            .map(|word| word.text.len() + word.text.matches(placeholder).count() * item.text.len());
        if !self.check.spend(cost.sum()) {
            return Text::default();
        }
        let fill = |word: &Text| match word.text.contains(placeholder) {
            true => word.with(word.text.replace(placeholder, &item.text)).marked(item.marks),
            false => word.clone(),
        };
        let words: Vec<_> = command.iter().map(fill).collect();
        self.child(|it| it.run(&words, input))
    }

    pub(super) fn xargs(&mut self, arguments: &Arguments, command: &[Text], input: &Text) -> Text {
        let file = arguments.with(Role::Read).next().map(|file| self.contents(file));
        let input = self.load(file.as_ref().unwrap_or(input));
        // xargs has quoting of its own, and flags that change how it splits.
        let is_plain = input.has(GLOB)
            || !input.text.contains(['\'', '"', '\\']) && !arguments.has(Effect::Splits);
        let input = input
            .with(input.text.replace(['\'', '"'], ""))
            .marked(if is_plain && !input.text.is_empty() { 0 } else { UNSURE });
        if arguments.has(Effect::Replaces) {
            let placeholder = arguments.with(Role::Guess).last().map_or("{}", |it| &it.text);
            let items: Vec<_> = if input.has(GLOB) {
                input.text.split(' ').collect()
            } else {
                input.text.split('\n').collect()
            };
            for item in items.iter().enumerate().filter(|it| it.0 == 0 || !it.1.is_empty()) {
                self.run_with(
                    command,
                    placeholder,
                    &input.with(item.1.trim_start()),
                    &Text::default(),
                );
            }
            return Text::unknown(input.marks);
        }
        let items = input.text.split_whitespace().map(|item| input.with(item));
        let words: Vec<_> = command
            .iter()
            .cloned()
            .chain(items)
            .chain(input.text.is_empty().then(|| Text::unknown(0)))
            .collect();
        self.child(|it| it.run(&words, &Text::default())).marked(UNSURE)
    }
}
