//! Lines, lists, chains and pipelines. Each takes its input, and gives its output.

use super::text::Text;
use super::walker::{STEP, Shell};
use crate::RuleId;
use crate::shell::{self, Chain, Command, List};

impl Shell<'_, '_> {
    /// Walks text as shell commands, and gives their output.
    pub(super) fn line(&mut self, line: &Text, input: &Text) -> Text {
        let line = self.runnable(line);
        if !self.check.spend(line.text.len() * 2 + STEP) {
            return Text::default();
        }
        // A shell takes a carriage return for part of a word, but an editor or a terminal may not.
        if line.text.contains('\r') {
            let plain = line.with(line.text.replace("\r\n", "\n").replace('\r', "\n"));
            let output = self.line(&plain, input);
            if !line.text.replace("\r\n", "").contains('\r')
                && !["\\\r", "<<"].iter().any(|token| line.text.contains(token))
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

    pub(super) fn list(&mut self, list: &List, input: &Text) -> Text {
        let mut output = Text::default();
        for chain in list {
            if chain.background && self.in_loop {
                self.check.flag(RuleId::UnknownCommand, "a loop that starts background jobs");
            }
            let more = if chain.background {
                self.fork(|shell| shell.chain(chain, input))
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

    fn pipeline(&mut self, commands: &[Command], input: &Text) -> Text {
        let [first, rest @ ..] = commands else { return Text::default() };
        if rest.is_empty() {
            return self.command(first, input);
        }
        let mut stream = self.fork(|shell| shell.command(first, input));
        for command in rest {
            stream = self.fork(|shell| shell.command(command, &stream));
        }
        stream
    }
}
