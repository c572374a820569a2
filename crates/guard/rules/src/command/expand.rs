//! Turns words into fields, in Bash's order: braces, then tildes, parameters and substitutions,
//! then splitting. `against_bash` tests the result against Bash itself.

use std::borrow::Borrow;

use super::fields::{BLANKS, Fields};
use super::text::{DECODED, GLOB, PLAIN, Text, UNSURE};
use super::walker::{STEP, Shell};
use super::{brace, tilde};
use crate::shell::{Part, Word};
use crate::{RuleId, UNKNOWN, path};

/// Where a word stands, which decides what is done to it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Among a command's words: values are split, and wildcards count.
    Command,
    Assignment,
    /// A here-document, a sum, or the operand of a parameter.
    Other,
}

/// Marks every field as unsure. With none, an empty one carries the doubt.
fn doubted(mut fields: Vec<Text>) -> Vec<Text> {
    if fields.is_empty() {
        fields.push(Text::default());
    }
    fields.iter_mut().for_each(|field| field.marks |= UNSURE);
    fields
}

impl Shell<'_, '_> {
    pub(super) fn all_fields(&mut self, words: &[Word]) -> Vec<Text> {
        words.iter().flat_map(|word| self.fields(word)).collect()
    }

    pub(super) fn fields(&mut self, word: &[Part]) -> Vec<Text> {
        let Some(words) = brace::expand(self.check, word) else {
            return self.expand(word, Place::Command);
        };
        let mut all = Vec::new();
        for word in words {
            let fields = self.expand(&word.parts, Place::Command);
            all.extend(if word.is_doubted { doubted(fields) } else { fields });
        }
        all
    }

    /// With no splitting.
    pub(super) fn whole(&mut self, word: &[Part]) -> Text {
        Text::join(&self.expand(word, Place::Other))
    }

    /// All of `name=value`.
    pub(super) fn assigned(&mut self, word: &[Part]) -> Text {
        Text::join(&self.expand(word, Place::Assignment))
    }

    fn expand(&mut self, word: &[impl Borrow<Part>], place: Place) -> Vec<Text> {
        let mut fields = Fields::default();
        for (index, part) in word.iter().enumerate() {
            let (starts_word, ends_word) = (index == 0, index + 1 == word.len());
            match part.borrow() {
                Part::Bare(text) | Part::Quoted(text) if !self.check.spend(STEP + text.len()) => {
                    break;
                }
                Part::Bare(text) if place == Place::Command => {
                    let is_glob = text.contains(['*', '?']) || text.contains('[') && text != "[";
                    let marks = if starts_word { tilde::marks(text, ends_word) } else { PLAIN };
                    fields.push(text, marks | GLOB.when(is_glob));
                }
                Part::Bare(text) if place == Place::Assignment => {
                    let value = self.assigned_text(text, starts_word, ends_word);
                    fields.push(&value.text, value.marks);
                }
                Part::Bare(text) | Part::Quoted(text) => fields.push(text, PLAIN),
                part => self.substitute(part, place, &mut fields),
            }
        }
        // A `$` that starts nothing, as in `$x$/`, can keep Bash from splitting the word at all.
        let has_lone_dollar = |part: &Part| matches!(part, Part::Bare(text) if text.contains('$'));
        let is_doubted = fields.has_split() && word.iter().map(Borrow::borrow).any(has_lone_dollar);
        if is_doubted { doubted(fields.finish()) } else { fields.finish() }
    }

    fn substitute(&mut self, part: &Part, place: Place, fields: &mut Fields) {
        let is_bare = matches!(
            part,
            Part::Parameter { quoted: false, .. } | Part::Output { quoted: false, .. }
        );
        let doubt = UNSURE.when(brace::operand_holds(part, &['{']));
        for (index, value) in self.values_of(part).into_iter().enumerate() {
            if !self.check.spend(STEP + value.text.len() * 4) {
                return;
            }
            if index > 0 {
                fields.end();
            }
            let value = self.settled(value).marked(doubt);
            if !is_bare || place != Place::Command {
                fields.push(&value.text, value.marks);
            } else if let Some(separators) = self.separators() {
                fields.split(&value, separators);
            } else {
                fields.split(&value.marked(UNSURE), BLANKS);
            }
        }
    }

    /// `IFS`, if it is known. A long one would make splitting slow, and how one beyond ASCII splits
    /// depends on the locale.
    fn separators(&self) -> Option<&str> {
        match self.state.variables.get("IFS").map(|values| &values[..]) {
            None => Some(BLANKS),
            Some([only]) if only.text.len() <= 16 && only.text.is_ascii() && only.is_sure() => {
                Some(&only.text)
            }
            Some(_) => None,
        }
    }

    /// One value, or for an array or `$@` any number.
    fn values_of(&mut self, part: &Part) -> Vec<Text> {
        match part {
            Part::Bare(text) | Part::Quoted(text) => vec![Text::plain(text)],
            Part::Escaped(text) => vec![Text::new(text, DECODED)],
            Part::Parameter { name, operator, operand, quoted, .. } => {
                let values = self.parameter(name, operator, operand);
                if name != "*" || !quoted {
                    return values;
                }
                // `"$*"` is one field, joined by the first character of `IFS`.
                vec![Text::join(&values).marked(UNSURE.when(self.separators() != Some(BLANKS)))]
            }
            Part::Output { list, .. } => {
                let output = self.nested(|shell| {
                    shell.subshell(|shell| shell.list(list, &Text::unknown(PLAIN)))
                });
                let mut output = self.load(&output);
                output.text.truncate(output.text.trim_end_matches('\n').len());
                vec![output]
            }
            Part::Process { list, .. } => {
                let output = self
                    .nested(|shell| shell.fork(|shell| shell.list(list, &Text::unknown(PLAIN))));
                let name = format!("/dev/fd/{}", 10 + self.files.len() % 240);
                self.files.insert(name.clone(), output);
                vec![Text::plain(name)]
            }
            Part::Arithmetic(sum) => vec![self.sum(sum)],
            Part::Array(items) => self.all_fields(items),
        }
    }

    /// Bash evaluates a variable in a sum as a sum, and a subscript in that can run a command.
    fn sum(&mut self, sum: &Word) -> Text {
        let sum = self.whole(sum);
        let names = sum
            .text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| crate::shell::is_name(word));
        let is_number = |value: &Text| value.text.parse::<i64>().is_ok();
        for name in names {
            if !self.state.variables.get(name).is_some_and(|values| values.iter().all(is_number))
                && !sum.text.contains(&format!("{name}="))
            {
                self.check.flag(RuleId::UnknownValue, name);
            }
            self.check.spend(sum.text.len());
            self.assign(name, vec![Text::new("0", UNSURE)], false);
        }
        if sum.text.contains([UNKNOWN, '[']) {
            self.check.flag(RuleId::UnknownValue, &sum.text);
        }
        Text::new("0", UNSURE)
    }

    fn parameter(&mut self, name: &str, operator: &str, operand: &Word) -> Vec<Text> {
        let values = self.variable(name);
        if operator.is_empty() {
            return values;
        }
        let (operand, value) = (self.whole(operand), Text::join(&values));
        match operator.trim_start_matches(':') {
            "?" => values,
            "-" | "=" if value.is_sure() && !value.text.is_empty() => values,
            "-" | "=" | "+" => {
                let is_known = operator.ends_with(['-', '='])
                    && !value.text.is_empty()
                    && !value.text.contains(UNKNOWN);
                let likely = vec![if is_known { value } else { operand }.marked(UNSURE)];
                if operator.ends_with('=') {
                    self.assign(name, likely.clone(), false);
                }
                likely
            }
            "#" | "##" | "%" | "%%" if value.text.len() < 256 && operand.text.len() < 256 => {
                let (text, from_start) = (&value.text, operator.starts_with('#'));
                self.check.spend(text.len() * text.len() * operand.text.len() / 8);
                let split =
                    |at| if from_start { text.split_at(at) } else { (&text[at..], &text[..at]) };
                let cuts = (0..=text.len()).filter(|at| text.is_char_boundary(*at)).map(split);
                let kept = cuts
                    .filter(|(cut, _)| path::wildcard(&operand.text, cut))
                    .map(|(_, kept)| kept);
                let kept = if operator.len() == 2 {
                    kept.min_by_key(|kept| kept.len())
                } else {
                    kept.max_by_key(|kept| kept.len())
                };
                // Quoting in the pattern, and what a glob finds, can change the cut.
                vec![value.with(kept.unwrap_or(text)).marked(UNSURE)]
            }
            // `${!x}` and `${x@P}` can run commands.
            _ => {
                self.check.flag(RuleId::UnknownValue, &format!("${{{name}…}}"));
                vec![Text::unknown(value.marks)]
            }
        }
    }
}
