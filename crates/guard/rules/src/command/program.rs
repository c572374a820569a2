//! One program, with its arguments and its input.

use super::allowance::{Allowance, SYSTEM_PROGRAMS};
use super::arguments::Arguments;
use super::script::Language;
use super::table::{self, Effect, Program, Role};
use super::text::{DECODED, DOWNLOADED, GLOB, ORIGIN, PLAIN, SHELL, Text, UNSURE};
use super::walker::{STEP, Shell};
use crate::file::Access;
use crate::focus::Focus;
use crate::lists::any_covers;
use crate::{List, RuleId, UNKNOWN, path};

fn texts(words: &[Text]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// Whether `tr` puts other letters in the place of letters, as ROT13 does. A change of case is
/// none.
fn is_cipher(arguments: &Arguments) -> bool {
    let is_letters = |set: &&Text| {
        !set.text.contains("[:") && set.text.bytes().filter(u8::is_ascii_alphabetic).count() > 1
    };
    let mut sets = arguments.with(Role::Text).filter(is_letters);
    sets.next().zip(sets.next()).is_some_and(|(from, to)| !from.text.eq_ignore_ascii_case(&to.text))
}

impl Shell<'_, '_> {
    pub(super) fn run(&mut self, words: &[Text], input: &Text) -> Text {
        self.check.spend(words.iter().map(|word| STEP + word.text.len()).sum());
        let before = (self.is_confined, std::mem::take(&mut self.check.deletes_freely));
        let output = self.nested(|shell| shell.named(words, input));
        (self.is_confined, self.check.deletes_freely) = before;
        output
    }

    /// Finds out what the first word names: a script, a builtin, or a program of the table.
    fn named(&mut self, words: &[Text], input: &Text) -> Text {
        let [first, rest @ ..] = words else { return Text::default() };
        if first.has(DOWNLOADED | DECODED) {
            self.runnable(first);
        } else if !first.is_sure() || first.has(GLOB) {
            self.check.flag(RuleId::UnknownValue, &Text::join(words).text);
        }
        // An unset variable is empty, which is a way to hide a name.
        let spelled = first.text.replace(UNKNOWN, "");
        if spelled.is_empty() {
            rest.iter().for_each(|word| self.guess(word));
            return if first.text.is_empty() {
                self.run(rest, input)
            } else {
                Text::unknown(input.marks)
            };
        }
        let name = spelled.rsplit('/').next().unwrap_or(&spelled);
        if first.has(GLOB) && spelled.starts_with('/') && path::has_wildcard(&spelled) {
            self.check.flag(RuleId::Obfuscated, &spelled);
        }
        let called = || [&[name], &texts(rest)[..]].concat();
        let covers = |entries: &[String]| !entries.is_empty() && any_covers(entries, &called());
        if self.check.denies().any(|rules| covers(&rules.commands)) {
            self.check.flag(RuleId::DeniedByRule, &Text::join(words).text);
        }
        self.check.heed_void(List::Commands);
        let allowance = self.allowance(words);
        self.is_confined = allowance == Some(Allowance::Confined);
        let is_local =
            spelled.rsplit_once('/').is_some_and(|(folder, _)| !SYSTEM_PROGRAMS.contains(&folder));
        if is_local {
            self.child(|shell| shell.script(first, Language::Declared, rest, input));
        }
        if let Some(output) = self.builtin(name, words, input) {
            return output;
        }
        let Some(program) = table::find(name) else {
            if !is_local {
                self.flag_command(RuleId::UnknownCommand, words);
            }
            rest.iter().for_each(|word| self.guess(word));
            return Text::unknown(input.marks);
        };
        let is_fact = |fact: &String| fact.split(' ').eq(words.iter().map(|word| &word.text));
        let describes = matches!(rest, [only] if matches!(&*only.text, "--version" | "--help"))
            || table::TABLE.facts.iter().any(is_fact);
        let is_guard = program.does.rules.contains(&RuleId::OwnControl);
        if describes && rest.iter().all(Text::is_sure) && !is_guard {
            return Text::unknown(PLAIN);
        }
        if program.has(Effect::Builtin) {
            self.listed(program, allowance, words, input)
        } else {
            self.subshell(|shell| shell.listed(program, allowance, words, input))
        }
    }

    /// Runs a program of the table.
    fn listed(
        &mut self,
        program: &'static Program,
        allowance: Option<Allowance>,
        words: &[Text],
        input: &Text,
    ) -> Text {
        let arguments = Arguments::sort(program, &words[1..]);
        if arguments.has(Effect::Describes) && !arguments.meets(RuleId::Changes) {
            return Text::unknown(PLAIN);
        }
        // What is not known could be a flag.
        let own = &words[1..words.len() - arguments.rest.len()];
        if !arguments.has(Effect::Inert) && own.iter().any(|word| !word.is_sure()) {
            self.check.flag(RuleId::UnknownValue, &Text::join(words).text);
        }
        for rule in arguments.rules() {
            self.flag_command(rule, words);
        }
        if arguments.has(Effect::Connects) && input.has(SHELL) {
            self.check.flag(RuleId::ReverseShell, &Text::join(words).text);
        }
        self.check.deletes_freely = allowance.is_some();
        let mut output = self.values(&arguments, words, input);
        self.check.deletes_freely = false;
        // `npx tsc` allows tsc, and `npx` alone allows nothing that it starts.
        let names_rest =
            matches!(allowance, Some(Allowance::Named(count)) if count > 1 + own.len());
        let language = if arguments.has(Effect::Shell) { Language::Shell } else { Language::Other };
        match arguments.rest {
            [line, rest @ ..] if arguments.has(Effect::Inline) => {
                return self.child(|shell| {
                    shell.state.arguments = rest.get(1..).unwrap_or_default().into();
                    shell.set("0", vec![rest.first().cloned().unwrap_or(Text::plain("sh"))]);
                    shell.line(line, input)
                });
            }
            rest @ [_, ..] if arguments.has(Effect::Joins) => {
                return self.child(|shell| shell.line(&Text::join(rest), input));
            }
            rest @ [_, ..] if arguments.has(Effect::Abroad) => {
                let walk = |shell: &mut Self| shell.line(&Text::join(rest), &Text::default());
                self.narrowed(Focus::Destruction, |shell| drop(shell.child(walk)));
            }
            rest @ [_, ..] if arguments.has(Effect::Xargs) => {
                return self.xargs(&arguments, rest, input);
            }
            [file, rest @ ..] if arguments.rest_is_script && !arguments.has(Effect::ReadsInput) => {
                rest.iter().for_each(|word| self.guess(word));
                let is_named = matches!(allowance, Some(Allowance::Named(_)));
                let walk = |shell: &mut Self| {
                    let script = |shell: &mut Self| shell.script(file, language, rest, input);
                    shell.vouch(arguments.rest, is_named, script)
                };
                return if arguments.has(Effect::Builtin) { walk(self) } else { self.child(walk) };
            }
            rest @ [_, ..] if !arguments.rest_is_script => {
                return self.vouch(rest, names_rest, |shell| shell.run(rest, input));
            }
            _ if arguments.has(Effect::ReadsInput) && !arguments.has(Effect::Instead) => {
                return self.run_input(language, input);
            }
            _ => {}
        }
        if arguments.has(Effect::Decodes) || arguments.has(Effect::Maps) && is_cipher(&arguments) {
            output = Text::unknown(output.marks | DECODED);
        } else if arguments.has(Effect::Connects) || arguments.has(Effect::Downloads) {
            output = Text::unknown(DOWNLOADED);
        } else if arguments.has(Effect::Lists) {
            output = self.tracked(&arguments);
        } else if !arguments.has(Effect::Copies) {
            output = if arguments.has(Effect::Filters) {
                output.marked(UNSURE)
            } else {
                Text::unknown(output.marks & ORIGIN)
            };
        }
        self.keep(&arguments, &output);
        output
    }

    /// Remembers what goes into files, in case a later command runs one.
    fn keep(&mut self, arguments: &Arguments, output: &Text) {
        let urls = arguments.with(Role::Url).filter(|_| arguments.has(Effect::KeepsName));
        let name = |url: &Text| {
            path::file_name(url.text.split(['?', '#']).next().unwrap_or("")).to_owned()
        };
        let folder = arguments.with(Role::Into).next_back().map_or(".", |folder| &folder.text);
        let named: Vec<_> = urls.map(|url| url.with(format!("{folder}/{}", name(url)))).collect();
        if arguments.with(Role::Save).next().is_none() {
            named.iter().for_each(|file| self.file(file, Access::Write));
        }
        for file in arguments.with(Role::Save).chain(arguments.with(Role::Into)).chain(&named) {
            self.store(file, output);
        }
    }
}
