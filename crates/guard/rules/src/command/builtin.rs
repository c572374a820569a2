//! Commands that the table cannot describe: they change the shell, or make the text that others take.

use std::rc::Rc;

use super::text::{DECODED, Text, UNSURE};
use super::walker::Shell;
use crate::shell::{is_name, unescape};
use crate::{RuleId, UNKNOWN};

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
        let operands = &rest[rest.iter().take_while(|word| word.is_flag()).count()..];
        match name {
            "echo" => {
                let is_option = |word: &&Text| {
                    word.is_flag() && word.text[1..].bytes().all(|b| b"neE".contains(&b))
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
                        || it.is_flag() && it.text[1..].bytes().all(|b| b"euxo".contains(&b))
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

    fn printf(&mut self, words: &[Text]) -> Text {
        let [format, values @ ..] = after_dashes(&words[1..]) else { return Text::default() };
        if format.is_flag() || !format.is_sure() || format.text.contains("%n") {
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
}
