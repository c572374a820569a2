//! `ps` and `kill`, whose flags follow no rule that the table could give.

use super::text::{PLAIN, Text};
use super::walker::Shell;
use crate::RuleId;

impl Shell<'_, '_> {
    /// It only lists, unless it is asked for each process's environment.
    pub(super) fn ps(&mut self, words: &[Text]) -> Text {
        let takes_value = |flag: &str| {
            flag.starts_with('-') && flag.ends_with(['o', 'O', 'p', 'u', 'U', 'C', 'g', 'G', 't'])
                || matches!(flag, "--sort" | "--format")
        };
        let shows_environment = |pair: &[Text]| {
            let (before, word) = (pair[0].text.as_str(), pair[1].text.as_str());
            let is_bsd = !word.starts_with('-') && !takes_value(before)
                || !word.starts_with("--") && word.starts_with('-') && word.contains('x');
            !pair[1].is_sure()
                || word.contains("env")
                || is_bsd && word.contains('e')
                || word.starts_with('-') && word.contains('E')
        };
        if words.windows(2).any(shows_environment) {
            self.flag_command(RuleId::Environment, words);
        }
        Text::unknown(PLAIN)
    }

    /// The process -1 is every process that the user has. As a first word it is a signal.
    pub(super) fn kill(&mut self, words: &[Text]) {
        let is_all = |word: &Text| word.text.parse() == Ok(-1);
        if words.iter().skip(2).any(is_all) {
            self.flag_command(RuleId::Power, words);
        }
    }
}
