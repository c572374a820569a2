//! Tools that type into a program that is running.

use super::argument::Argument;
use crate::check::Check;
use crate::focus::Focus;
use crate::vocabulary::Key;
use crate::{MAX_INPUT, RuleId};

impl Check<'_> {
    /// It cannot be known what program reads these keys, or what was typed before them.
    pub(super) fn typed(&mut self, argument: &Argument, folder: &str) {
        let text = argument.text.as_str();
        let is_handle =
            argument.name.to_ascii_lowercase().ends_with("id") || argument.value.is_number();
        if is_handle || argument.key == Some(Key::Job) || text == "\u{3}" {
            return;
        }
        self.flag(RuleId::UnknownValue, "what is typed into a running program");
        if text.len() <= MAX_INPUT {
            let before = std::mem::replace(&mut self.focus, Focus::Denials);
            self.command(text, folder);
            self.focus = before;
        }
    }
}
