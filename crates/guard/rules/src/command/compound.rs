//! Groups, branches, loops and the definitions of functions.

use std::rc::Rc;

use super::text::{GLOB, Text};
use super::walker::{STEP, Shell};
use crate::RuleId;
use crate::shell::Body;

impl Shell<'_, '_> {
    pub(super) fn compound(&mut self, body: &Body, input: &Text) -> Text {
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
                    for _ in
                        0..if item.has(GLOB) || !item.is_sure() || name.is_empty() { 2 } else { 1 }
                    {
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
}
