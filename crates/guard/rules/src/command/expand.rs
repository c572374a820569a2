//! Turns words into fields: braces, parameters, substitutions and splitting.

use super::text::{DECODED, GLOB, Marks, PLAIN, Text, UNSURE};
use super::walker::{STEP, Shell};
use crate::shell::{Part, Word};
use crate::{RuleId, UNKNOWN, path};

/// Fields that the braces of one word may give.
const MAX_BRACED: usize = 1024;
/// Unquoted braces and commas are respelled with these while a word is put together.
const OPEN: char = '\u{fdd0}';
const COMMA: char = '\u{fdd1}';
const CLOSE: char = '\u{fdd2}';

#[derive(Default)]
struct Fields {
    done: Vec<Text>,
    open: Option<Text>,
}

impl Fields {
    fn push(&mut self, text: &str, marks: Marks) {
        let open = self.open.get_or_insert_default();
        open.text += text;
        open.marks |= marks;
    }

    fn end(&mut self) {
        self.done.extend(self.open.take());
    }

    fn value(&mut self, value: &Text, quoted: bool) {
        if quoted || value.text.is_empty() && value.has(UNSURE) {
            return self.push(&value.text, value.marks);
        }
        for (index, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece, value.marks | GLOB.when(path::has_wildcard(piece)));
            }
        }
    }
}

/// The choices inside one pair of braces, if they are a list or a range.
fn choices(inside: &str) -> Option<Vec<String>> {
    if inside.contains(COMMA) {
        return Some(inside.split(COMMA).map(Into::into).collect());
    }
    let mut ends = inside.split("..");
    let (first, last) = (ends.next()?, ends.next()?);
    match (first.as_bytes(), last.as_bytes()) {
        // Numbers differ in nothing that a rule looks at.
        _ if first.parse::<i64>().is_ok() && last.parse::<i64>().is_ok() => {
            Some(vec![first.into(), last.into()])
        }
        ([a], [b]) => {
            Some((*a.min(b)..=*a.max(b)).map(|letter| char::from(letter).into()).collect())
        }
        _ => None,
    }
}

impl Shell<'_, '_> {
    pub(super) fn all_fields(&mut self, words: &[Word]) -> Vec<Text> {
        words.iter().flat_map(|word| self.fields(word)).collect()
    }

    pub(super) fn fields(&mut self, word: &[Part]) -> Vec<Text> {
        let mut fields = Fields::default();
        self.parts(word, &mut fields, false);
        fields.end();
        if !fields.done.iter().any(|field| field.text.contains([OPEN, COMMA, CLOSE])) {
            return fields.done;
        }
        fields.done.into_iter().flat_map(|field| self.braces(field)).collect()
    }

    /// With no splitting, as in an assignment.
    pub(super) fn whole(&mut self, word: &[Part]) -> Text {
        let mut fields = Fields::default();
        self.parts(word, &mut fields, true);
        fields.end();
        Text::join(&fields.done)
    }

    fn parts(&mut self, word: &[Part], fields: &mut Fields, whole: bool) {
        for part in word {
            let (values, quoted) = match part {
                Part::Bare(text) | Part::Quoted(text) if !self.check.spend(STEP + text.len()) => {
                    return;
                }
                Part::Bare(text) if !whole => {
                    let marks =
                        GLOB.when(text.contains(['*', '?']) || text.contains('[') && text != "[");
                    if text.contains(['{', ',', '}']) {
                        let respell = |c| match c {
                            '{' => OPEN,
                            ',' => COMMA,
                            '}' => CLOSE,
                            other => other,
                        };
                        fields.push(&text.chars().map(respell).collect::<String>(), marks);
                    } else {
                        fields.push(text, marks);
                    }
                    continue;
                }
                Part::Bare(text) | Part::Quoted(text) => {
                    fields.push(text, PLAIN);
                    continue;
                }
                Part::Escaped(text) => (vec![Text::new(text, DECODED)], true),
                Part::Parameter { name, operator, operand, quoted } => {
                    (self.parameter(name, operator, operand), *quoted)
                }
                Part::Output { list, quoted } => {
                    let output = self.nested(|shell| {
                        shell.subshell(|shell| shell.list(list, &Text::unknown(PLAIN)))
                    });
                    let mut output = self.load(&output);
                    output.text.truncate(output.text.trim_end_matches('\n').len());
                    (vec![output], *quoted)
                }
                Part::Process { list, .. } => {
                    let output = self.nested(|shell| {
                        shell.fork(|shell| shell.list(list, &Text::unknown(PLAIN)))
                    });
                    let name = format!("/dev/fd/{}", 10 + self.files.len() % 240);
                    self.files.insert(name.clone(), output);
                    (vec![Text::plain(name)], true)
                }
                Part::Arithmetic(sum) => (vec![self.sum(sum)], true),
                Part::Array(items) => (self.all_fields(items), true),
            };
            for (index, value) in values.iter().enumerate() {
                if !self.check.spend(STEP + value.text.len() * 4) {
                    return;
                }
                if index > 0 {
                    fields.end();
                }
                fields.value(value, quoted || whole);
            }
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

    fn braces(&mut self, field: Text) -> Vec<Text> {
        let (mut pending, mut done) = (vec![field.text.clone()], Vec::new());
        let plain = |text: &str| text.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}");
        while let Some(text) = pending.pop().filter(|text| self.check.spend(STEP + text.len())) {
            if done.len() + pending.len() > MAX_BRACED {
                self.check.flag(RuleId::Limit, "braces give over 1,024 words");
                break;
            }
            let close = text.find(OPEN).and_then(|first| Some(first + text[first..].find(CLOSE)?));
            let Some((open, close)) =
                close.and_then(|close| Some((text[..close].rfind(OPEN)?, close)))
            else {
                done.push(field.with(plain(&text)));
                continue;
            };
            let (before, inside, after) = (
                &text[..open],
                &text[open + OPEN.len_utf8()..close],
                &text[close + CLOSE.len_utf8()..],
            );
            let choices = choices(inside).unwrap_or_else(|| vec![format!("{{{inside}}}")]);
            if self.check.spend(choices.len() * text.len()) {
                pending.extend(choices.iter().rev().map(|choice| [before, choice, after].concat()));
            }
        }
        done
    }
}
