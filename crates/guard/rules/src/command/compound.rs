//! Groups, branches, loops and the definitions of functions.

use std::rc::Rc;

use super::text::{GLOB, PLAIN, Text};
use super::walker::{STEP, Shell};
use crate::RuleId;
use crate::shell::{Body, List, Word};

impl Shell<'_, '_> {
    pub(super) fn compound(&mut self, body: &Body, input: &Text) -> Text {
        let mut output = Text::default();
        match body {
            Body::Simple(words) => output = self.simple(words, input),
            Body::Group(list) => output = self.list(list, input),
            Body::Subshell(list) => output = self.subshell(|shell| shell.list(list, input)),
            Body::Branches { words, lists } => {
                self.all_fields(words);
                for list in lists {
                    let more = self.maybe(|shell| shell.list(list, input));
                    self.append(&mut output, more);
                }
            }
            Body::While(list) => output = self.while_loop(list, input),
            Body::For { name, words, list } => {
                output = self.for_loop(name, words.as_deref(), list, input)
            }
            Body::Function { name, body } => {
                if self.conditional {
                    self.check.flag(RuleId::UnknownValue, name);
                }
                self.check.spend(STEP * self.state.functions.len());
                Rc::make_mut(&mut self.state.functions).insert(name.as_str().into(), body.clone());
                // The shell may outlive this line, and a later one call the function.
                self.subshell(|shell| {
                    shell.call(name, &[Text::unknown(PLAIN)], |shell| shell.command(body, input))
                });
            }
            Body::Test(words) => {
                let values = self.all_fields(words);
                self.test(&values, true);
            }
        }
        output
    }

    fn while_loop(&mut self, list: &List, input: &Text) -> Text {
        let outer = std::mem::replace(&mut self.in_loop, true);
        // The second round sees what the first may have changed.
        self.maybe(|shell| shell.list(list, input));
        let folders = self.state.folders.clone();
        let output = self.maybe(|shell| shell.list(list, input));
        self.expect_folders(&folders);
        self.in_loop = outer;
        output
    }

    fn for_loop(&mut self, name: &str, words: Option<&[Word]>, list: &List, input: &Text) -> Text {
        let mut items = match words {
            Some(words) => self.all_fields(words),
            None => self.state.arguments.to_vec(),
        };
        if items.is_empty() {
            items.push(Text::unknown(PLAIN));
        }
        let folders = self.state.folders.clone();
        let mut output = Text::default();
        for item in items {
            // A glob, an unknown value or a `for ((…))` stands for any number of rounds.
            let repeats = item.has(GLOB) || !item.is_sure() || name.is_empty();
            for _ in 0..=usize::from(repeats) {
                // `assign` judges the value, but doubts it in a branch. Inside the loop it is
                // certain.
                self.assign(name, vec![item.clone()], false);
                self.set(name, vec![item.clone()]);
                let more = self.maybe(|shell| shell.list(list, input));
                self.append(&mut output, more);
            }
        }
        self.expect_folders(&folders);
        self.doubt(name);
        output
    }

    /// A loop that changes folder could end up anywhere.
    fn expect_folders(&mut self, before: &Rc<Vec<String>>) {
        if *before != self.state.folders {
            self.check.flag(RuleId::UnknownValue, "the current folder");
        }
    }
}
