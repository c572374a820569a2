//! One program, with its arguments and its input.

use super::arguments::Arguments;
use super::script::Language;
use super::table::{self, Program, Role};
use super::text::{DECODED, DOWNLOADED, GLOB, ORIGIN, SHELL, Text, UNSURE};
use super::{STEP, Shell};
use crate::{UNKNOWN, Verdict, path, rule};

const SYSTEM_PROGRAMS: [&str; 6] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

fn texts(words: &[Text]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// Whether `tr` puts other letters in the place of letters, as ROT13 does. A change of case is none.
fn is_cipher(arguments: &Arguments) -> bool {
    let is_letters = |set: &&Text| {
        !set.text.contains("[:") && set.text.bytes().filter(u8::is_ascii_alphabetic).count() > 1
    };
    let mut sets = arguments.with(Role::Text).filter(is_letters);
    sets.next().zip(sets.next()).is_some_and(|(from, to)| !from.text.eq_ignore_ascii_case(&to.text))
}

impl Shell<'_, '_> {
    pub(super) fn is_allowed(&self, words: &[Text]) -> bool {
        self.check
            .allows()
            .any(|rules| !rules.commands.is_empty() && rules.has_command(&texts(words)))
    }

    /// An allowed command needs no question about itself. Its paths and URLs still may.
    pub(super) fn flag_command(&mut self, rule: &str, words: &[Text]) {
        if rule::named(rule).verdict == Verdict::Deny || !self.is_allowed(words) {
            self.check.flag(rule, &Text::join(words).text);
        }
    }

    pub(super) fn run(&mut self, words: &[Text], input: &Text) -> Text {
        self.check.spend(words.iter().map(|word| STEP + word.text.len()).sum());
        self.nested(|shell| shell.named(words, input))
    }

    fn named(&mut self, words: &[Text], input: &Text) -> Text {
        let [first, rest @ ..] = words else { return Text::default() };
        if first.has(DOWNLOADED | DECODED) {
            self.runnable(first);
        } else if !first.is_sure() || first.has(GLOB) {
            self.check.flag("unknown-value", &Text::join(words).text);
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
            self.check.flag("obfuscated", &spelled);
        }
        let called = || [&[name], &texts(rest)[..]].concat();
        if self
            .check
            .denies()
            .any(|rules| !rules.commands.is_empty() && rules.covers_command(&called()))
        {
            self.check.flag("denied-by-rule", &Text::join(words).text);
        }
        let is_local = spelled.rsplit_once('/').is_some_and(|it| !SYSTEM_PROGRAMS.contains(&it.0));
        if is_local {
            self.child(|it| it.script(first, Language::Declared, rest, input));
        }
        if let Some(output) = self.builtin(name, words, input) {
            return output;
        }
        let Some(program) = table::find(name) else {
            if !is_local {
                self.flag_command("unknown-command", words);
            }
            rest.iter().for_each(|word| self.guess(word));
            return Text::unknown(input.marks);
        };
        let is_fact = |fact: &String| fact.split(' ').eq(words.iter().map(|word| &word.text));
        let describes = matches!(rest, [only] if matches!(&*only.text, "--version" | "--help"))
            || table::TABLE.facts.iter().any(is_fact);
        let is_denied =
            |effect: &String| rule::find(effect).is_some_and(|it| it.verdict == Verdict::Deny);
        if describes
            && rest.iter().all(Text::is_sure)
            && !program.does.effects.iter().any(is_denied)
        {
            return Text::unknown(0);
        }
        if program.has("builtin") {
            self.listed(program, words, input)
        } else {
            self.subshell(|it| it.listed(program, words, input))
        }
    }

    fn listed(&mut self, program: &'static Program, words: &[Text], input: &Text) -> Text {
        let mut arguments = Arguments::sort(program, &words[1..]);
        if arguments.has("describes") && !arguments.has("changes") {
            return Text::unknown(0);
        }
        // What is not known could be a flag.
        let own = &words[1..words.len() - arguments.rest.len()];
        if !arguments.has("inert") && own.iter().any(|word| !word.is_sure()) {
            self.check.flag("unknown-value", &Text::join(words).text);
        }
        arguments.effects.sort_unstable();
        for effect in arguments.effects.iter().filter(|effect| rule::find(effect).is_some()) {
            self.flag_command(effect, words);
        }
        if arguments.has("connects") && input.has(SHELL) {
            self.check.flag("reverse-shell", &Text::join(words).text);
        }
        let mut output = self.values(&arguments, words, input);
        let language = if arguments.has("shell") { Language::Shell } else { Language::Other };
        match arguments.rest {
            [line, rest @ ..] if arguments.has("inline") => {
                return self.child(|shell| {
                    shell.state.arguments = rest.get(1..).unwrap_or_default().into();
                    shell.set("0", vec![rest.first().cloned().unwrap_or(Text::new("sh", 0))]);
                    shell.line(line, input)
                });
            }
            rest @ [_, ..] if arguments.has("joins") => {
                return self.child(|it| it.line(&Text::join(rest), input));
            }
            rest @ [_, ..] if arguments.has("xargs") => return self.xargs(&arguments, rest, input),
            [file, rest @ ..] if arguments.rest_is_script && !arguments.has("reads-input") => {
                rest.iter().for_each(|word| self.guess(word));
                let walk = |shell: &mut Self| shell.script(file, language, rest, input);
                return if arguments.has("builtin") { walk(self) } else { self.child(walk) };
            }
            rest @ [_, ..] if !arguments.rest_is_script => return self.run(rest, input),
            _ if arguments.has("reads-input") && !arguments.has("instead") => {
                return self.run_input(language, input);
            }
            _ => {}
        }
        if arguments.has("decodes") || arguments.has("maps") && is_cipher(&arguments) {
            output = Text::unknown(output.marks | DECODED);
        } else if arguments.has("connects") || arguments.has("downloads") {
            output = Text::unknown(DOWNLOADED);
        } else if !arguments.has("copies") {
            output = if arguments.has("filters") {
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
        let urls = arguments.with(Role::Url).filter(|_| arguments.has("keeps-name"));
        let name = |url: &Text| {
            path::file_name(url.text.split(['?', '#']).next().unwrap_or("")).to_owned()
        };
        let folder = arguments.with(Role::Into).next_back().map_or(".", |it| &it.text);
        let named: Vec<_> = urls.map(|url| url.with(format!("{folder}/{}", name(url)))).collect();
        if arguments.with(Role::Save).next().is_none() {
            named.iter().for_each(|file| self.file(file, crate::file::Access::Write));
        }
        for file in arguments.with(Role::Save).chain(arguments.with(Role::Into)).chain(&named) {
            self.store(file, output);
        }
    }
}
