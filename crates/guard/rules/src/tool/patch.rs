//! The files that a patch writes or removes, by every reading that a tool may give its headers.

use super::argument::Argument;
use crate::RuleId;
use crate::check::Check;
use crate::file::Access;
use crate::vocabulary::Key;

/// The files that a line names, and whether they are removed.
fn named(line: &str) -> Option<(Vec<&str>, bool)> {
    if let Some(header) = line.trim_start().strip_prefix("***") {
        let (action, file) = header.split_once(':')?;
        // One tool takes all that follows, and another only what lies before a second colon.
        let files = [file, file.split(':').next()?].map(str::trim);
        return Some((files.into(), action.to_ascii_lowercase().contains("delete")));
    }
    if let Some(file) = line.strip_prefix("+++ ").or(line.strip_prefix("+++\t")) {
        // A date may follow a tab, and `-p1` drops the first folder, whatever it is called.
        let file = file.split('\t').next()?.trim().trim_matches('"');
        let below = file.split_once('/').map(|(_, rest)| rest).filter(|_| file != "/dev/null");
        return Some(([Some(file), below].into_iter().flatten().collect(), file == "/dev/null"));
    }
    let (verb, file) = line.split_once(" to ").or(line.split_once(" from "))?;
    matches!(verb, "rename" | "copy").then(|| (vec![file.trim()], false))
}

impl Check<'_> {
    pub(super) fn patch(&mut self, argument: &Argument, folder: &str) {
        let mut names_file = argument.key == Some(Key::Path);
        if names_file {
            self.path_argument(&argument.text, folder, Access::Write);
        }
        let mut before = "";
        for line in argument.text.split(['\n', '\r']).filter(|line| !line.is_empty()) {
            let (mut files, removes) = named(line).unwrap_or_default();
            // The old name is removed, or is what some tools write to.
            let old = before.strip_prefix("--- ").filter(|_| line.starts_with("+++"));
            let old = old.and_then(|old| old.split('\t').next()).map(str::trim);
            if let Some(old) = old.filter(|old| *old != "/dev/null") {
                files.retain(|file| *file != "/dev/null");
                files.push(old.strip_prefix("a/").unwrap_or(old));
            }
            for file in files.into_iter().filter(|file| !file.is_empty()) {
                self.path_argument(
                    file,
                    folder,
                    if removes { Access::Delete } else { Access::Write },
                );
                names_file = true;
            }
            before = line;
        }
        if !names_file {
            self.flag(RuleId::Unreadable, "a patch that names no file");
        }
        self.written(&argument.text);
    }
}
