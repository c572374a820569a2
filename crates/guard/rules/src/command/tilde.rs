//! Tilde expansion.
//!
//! In a command's word a tilde stays, so that a reason quotes what the agent wrote and the user's
//! lists match it. The rules for files expand it when it starts a path. But a stored value may land
//! anywhere in a later word, as in `d=~; cat /$d/.netrc`, so there the home takes its place.

use super::text::{Marks, PLAIN, TILDE, Text, UNSURE};
use super::walker::Shell;
use crate::shell::is_name;

/// Whether `text` starts with a tilde that stands for the user's own home. A quote or a variable
/// right after the tilde turns it off, so it matters whether the word ends with this text.
fn is_own_home(text: &str, ends_word: bool) -> bool {
    text.strip_prefix('~')
        .is_some_and(|rest| rest.starts_with(['/', ':']) || rest.is_empty() && ends_word)
}

/// Marks for the unquoted text that starts a command's word.
pub fn marks(text: &str, ends_word: bool) -> Marks {
    let Some(rest) = text.strip_prefix('~') else {
        // Bash expands the tildes of an argument that looks like an assignment.
        let assigns = text.split_once('=').is_some_and(|(name, _)| is_name(name));
        return TILDE.when(assigns);
    };
    let prefix = rest.split(['/', ':']).next().unwrap_or(rest);
    if prefix.len() == rest.len() && !ends_word {
        return PLAIN;
    }
    // `~-` and `~1` name folders from before this command line.
    let is_earlier = !matches!(prefix, "" | "+")
        && prefix.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
    // After `~:`, Bash leaves the variables before the next slash unexpanded.
    let runs_on = !ends_word && !rest.contains('/');
    TILDE | UNSURE.when(is_earlier || runs_on)
}

impl Shell<'_, '_> {
    /// Expands the tilde of a word that was stored, as an argument, a loop's item or output.
    pub(super) fn settled(&mut self, mut value: Text) -> Text {
        if !value.has(TILDE) {
            return value;
        }
        value.marks = value.marks.difference(TILDE);
        if is_own_home(&value.text, true) {
            let mut home = Text::join(&self.variable("HOME"));
            home.push(&value.with(&value.text[1..]));
            value = home;
        }
        value.marks |= UNSURE.when(value.text.contains('~'));
        value
    }

    /// Unquoted text of an assignment, where a tilde counts after the first `=` and after each `:`.
    pub(super) fn assigned_text(&mut self, text: &str, starts_word: bool, ends_word: bool) -> Text {
        let start = if starts_word { text.find('=').map_or(0, |at| at + 1) } else { 0 };
        let mut all = Text::plain(&text[..start]);
        for (index, entry) in text[start..].split_inclusive(':').enumerate() {
            let counts = (starts_word || index > 0) && entry.starts_with('~');
            if counts && is_own_home(entry, ends_word) {
                all.push(&Text::join(&self.variable("HOME")));
                all.text += &entry[1..];
                if !self.check.spend(self.check.setup.home.len()) {
                    break;
                }
            } else {
                all.push(&Text::new(entry, UNSURE.when(counts)));
            }
        }
        all
    }
}
