//! `find` and `xargs`, which run a command on names that are not in the command line.

use super::arguments::Arguments;
use super::table::{Effect, Role};
use super::text::{GLOB, Text, UNSURE};
use super::walker::Shell;
use crate::RuleId;
use crate::file::Access;

impl Shell<'_, '_> {
    /// What it finds is written as a glob, so that the file rules can judge it.
    pub(super) fn find(&mut self, words: &[Text], input: &Text) -> Text {
        let rest = &words[1..];
        let rest = &rest
            [rest.iter().take_while(|it| matches!(&*it.text, "-H" | "-L" | "-P" | "--")).count()..];
        let (starts, mut tests) = rest.split_at(
            rest.iter().take_while(|it| !it.is_flag() && !matches!(&*it.text, "(" | "!")).count(),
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
