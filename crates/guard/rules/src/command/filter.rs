//! The small languages of sed, awk and jq. A script passes unless it can reach past its input.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::code::{any_case, matches_pattern};
use super::sed;
use super::text::Text;
use super::walker::Shell;
use crate::RuleId;
use crate::file::Access;

impl Shell<'_, '_> {
    pub(super) fn sed(&mut self, script: &Text, words: &[Text]) {
        if !sed::only_edits(&script.text) {
            self.flag_command(RuleId::RunsCode, words);
            let (head, tail) = script.text.split_once(' ').unwrap_or_default();
            match head.chars().last() {
                Some('e') if !head.starts_with('s') => {
                    drop(self.child(|shell| shell.line(&script.with(tail), &Text::default())))
                }
                Some('w' | 'W') => self.file(&script.with(tail), Access::Write),
                _ => self.guess(&script.with(tail)),
            }
        }
    }

    pub(super) fn awk(&mut self, script: &Text, words: &[Text]) {
        // A slash may open a pattern that holds a quote, so literals are not left out here.
        if matches_pattern!(
            script.text,
            r"system|getline|ENVIRON|ARGV|SYMTAB|@|(^|[^|])\|([^|]|$)|print[^>]*>"
        ) {
            self.flag_command(RuleId::RunsCode, words);
            if script.text.contains("/inet") {
                self.flag_command(RuleId::ReverseShell, words);
            }
            self.code(&script.text, false, &Text::default());
        }
    }

    pub(super) fn jq(&mut self, filter: &Text, words: &[Text]) {
        if matches_pattern!(
            filter.text,
            r#"(^|[^.\w"])(env|strenv|envsubst|load\w*|eval|import|include)\b|\$ENV"#
        ) {
            self.flag_command(RuleId::Environment, words);
        }
    }
}
