//! A path in a tool's argument. Runtimes tidy one before they use it, each in its own way, so every
//! reading is judged, and the strictest stands.

use super::{Access, MAX_PATH};
use crate::check::Check;
use crate::{RuleId, path};

const MAX_READINGS: usize = 64;
/// A glob that finds these is no narrower than a search of the whole folder.
const ORDINARY: [&str; 6] = ["a.json", "a.txt", "a.yml", "a.yaml", "a.toml", ".a"];

/// What one step of tidying can make of a path.
fn tidied(text: &str) -> Vec<String> {
    let is_blank =
        |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}');
    let mut readings = vec![
        text.trim_matches(is_blank).into(),
        text.strip_prefix('@').unwrap_or(text).into(),
        text.trim_matches(['"', '\'', '`']).into(),
        percent_encoding::percent_decode_str(text).decode_utf8_lossy().into(),
        text.replace('\\', "/"),
        text.replace('\\', ""),
        text.replace(char::is_whitespace, " "),
        text.replace('\0', ""),
        // A line's number.
        text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
            .trim_end_matches(':')
            .into(),
    ];
    if !text.contains(':') {
        readings.pop();
    }
    // A glob's first choice of several.
    if let Some((before, rest)) = text.split_once('{').filter(|(before, _)| !before.ends_with('$'))
        && let Some((choices, after)) = rest.split_once('}')
    {
        let choices = choices.split(',').take(MAX_READINGS + 1);
        readings.extend(choices.map(|choice| [before, choice, after].concat()));
    }
    readings
}

impl Check<'_> {
    /// The path as it stands comes first.
    fn readings(&mut self, text: &str) -> Vec<String> {
        let (mut all, mut next) = (vec![text.to_owned()], 0);
        while next < all.len() && text.len() <= MAX_PATH && self.spend(8 * text.len()) {
            for reading in tidied(&all[next]) {
                if !reading.is_empty() && !all.contains(&reading) {
                    all.push(reading);
                }
            }
            if all.len() > MAX_READINGS {
                self.flag(RuleId::UnknownValue, text);
                break;
            }
            next += 1;
        }
        all
    }

    pub fn path_argument(&mut self, text: &str, folder: &str, access: Access) {
        for reading in self.readings(text) {
            self.file(&reading, folder, access, false);
        }
    }

    /// For a tool that may take it as a pattern.
    pub fn glob_argument(&mut self, text: &str, folder: &str, access: Access) {
        for reading in self.readings(text) {
            self.file(&reading, folder, access, path::has_wildcard(&reading));
        }
    }

    /// A pattern that narrows a search, perhaps down to the files that look secret.
    pub fn filter_argument(&mut self, text: &str, folder: &str) {
        for glob in self.readings(text).iter().filter(|glob| !glob.starts_with('!')) {
            let leaves = glob.starts_with(['/', '~']) || glob.contains("..");
            self.file(glob, folder, if leaves { Access::ReadTree } else { Access::Guess }, false);
            let name = path::file_name(glob).to_lowercase();
            let finds = |sample: &str| path::wildcard(&name, sample);
            let secrets = RuleId::SecretFile.rule().paths.iter().map(path::Pattern::sample);
            if !ORDINARY.into_iter().any(finds) && secrets.into_iter().any(|sample| finds(&sample))
            {
                self.flag(RuleId::SecretFile, glob);
            }
        }
    }
}
