//! The files that a patch writes or removes.

use super::argument::Argument;
use crate::RuleId;
use crate::check::Check;
use crate::file::Access;
use crate::vocabulary::Key;

impl Check<'_> {
    pub(super) fn patch(&mut self, argument: &Argument, folder: &str) {
        let mut names_file = argument.key == Some(Key::Path);
        if names_file {
            self.file(&argument.text, folder, Access::Write, false);
        }
        for line in argument.text.lines() {
            let header =
                line.trim_start().strip_prefix("*** ").and_then(|rest| rest.split_once(": "));
            let unified = line
                .strip_prefix("+++ ")
                .map(|file| ("Update File", file.strip_prefix("b/").unwrap_or(file)));
            let moved =
                line.split_once(" to ").filter(|(verb, _)| matches!(*verb, "rename" | "copy"));
            let source =
                line.split_once(" from ").filter(|(verb, _)| matches!(*verb, "rename" | "copy"));
            if let Some((action, file)) = header.or(unified).or(moved).or(source) {
                let removes = action.starts_with("Delete") || file == "/dev/null";
                self.file(
                    file.trim().trim_matches('"'),
                    folder,
                    if removes { Access::Delete } else { Access::Write },
                    false,
                );
                names_file = true;
            }
        }
        if !names_file {
            self.flag(RuleId::Unreadable, "a patch that names no file");
        }
        self.written(&argument.text);
    }
}
