//! What a build did, in words.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use hedgerow_html::Outcome;

/// How many files a warning names, unless they hold veiled text.
const NAMED: usize = 10;

/// In the order in which they are printed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Warning {
    /// The only one that fails the build.
    Leak,
    LeftInCode,
    Unveiled,
    Phrase,
    NoUnveil,
    FormNeedsScript,
    NotSearched,
    VeilUnused,
    /// With what to do about it.
    Blocked(String),
    Compressed,
    SecondTag,
    Setting(String),
    Link,
    NoTerms,
    PermitsMining,
    LetIn,
    RobotsBelowRoot,
}

impl From<hedgerow_html::Warning> for Warning {
    fn from(warning: hedgerow_html::Warning) -> Self {
        match warning {
            hedgerow_html::Warning::Blocked(remedy) => Self::Blocked(remedy),
            hedgerow_html::Warning::SecondTag => Self::SecondTag,
            hedgerow_html::Warning::Setting(problem) => Self::Setting(problem),
            hedgerow_html::Warning::NoUnveil => Self::NoUnveil,
            hedgerow_html::Warning::FormNeedsScript => Self::FormNeedsScript,
            hedgerow_html::Warning::LeftInCode => Self::LeftInCode,
        }
    }
}

#[derive(Default)]
pub struct Summary {
    pub(crate) dry_run: bool,
    pub(crate) outcomes: BTreeMap<Outcome, usize>,
    pub(crate) veiled: usize,
    /// Whether the veil's selector matched text on any page.
    pub(crate) selected: bool,
    /// Whether `--out` or `--scrub` would mend a leak.
    pub(crate) could_withhold: bool,
    /// The files that have lost their contacts.
    pub(crate) withheld: Vec<PathBuf>,
    pub(crate) changed: Vec<PathBuf>,
    /// The files that each warning is about.
    pub(crate) warnings: BTreeMap<Warning, Vec<String>>,
    /// Warnings that are about no file.
    pub(crate) remarks: Vec<String>,
    /// How many Markdown files have the terms.
    pub(crate) documents: usize,
    /// What the host should send with each file.
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) failures: Vec<String>,
}

impl Summary {
    pub fn failed(&self) -> bool {
        !self.failures.is_empty() || self.warnings.contains_key(&Warning::Leak)
    }

    pub(crate) fn has_warned(&self, warning: &Warning, file: impl fmt::Display) -> bool {
        self.warnings.get(warning).is_some_and(|files| files.contains(&file.to_string()))
    }

    pub(crate) fn warn(&mut self, warning: Warning, file: impl fmt::Display) {
        self.warnings.entry(warning).or_default().push(file.to_string());
    }

    /// Warnings and errors, for standard error.
    pub fn problems(&self) -> String {
        let mut text = String::new();
        for (warning, files) in &self.warnings {
            let mut files: Vec<_> = files.iter().collect();
            files.sort();
            let is_leak = *warning == Warning::Leak;
            let (level, named) = if is_leak { ("error", files.len()) } else { ("warning", NAMED) };
            text += &format!("{level}: {warning}\n");
            text.extend(files.iter().take(named).map(|file| format!("  {}\n", printable(file))));
            if files.len() > named {
                text += &format!("  and {} more\n", files.len() - named);
            }
            if is_leak && self.could_withhold {
                text += "--out writes a copy whose data files have no contacts, and --scrub does \
                         that in place.\n";
            }
            text.extend(is_leak.then_some("To publish a file as it is, name it with --exclude.\n"));
        }
        text.extend(self.remarks.iter().map(|remark| format!("warning: {}\n", printable(remark))));
        text.extend(self.failures.iter().map(|failure| format!("error: {}\n", printable(failure))));
        text
    }
}

/// File names and page text could otherwise steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for file in self.changed.iter().filter(|_| self.dry_run) {
            writeln!(f, "would change {}", printable(&file.display().to_string()))?;
        }
        for (outcome, pages) in &self.outcomes {
            let words = match outcome {
                Outcome::InText => "protected, with the notice in the main text and under <body>",
                Outcome::Unsettled => {
                    "got only the last copy, which agents miss on a long page, because Hedgerow's \
                     scripts cannot run there. Allow them, or pass --static if no framework \
                     hydrates the page"
                }
                Outcome::Hydrates => {
                    "got only the last copy, which agents miss on a long page, because a \
                     framework hydrates it and Hedgerow's scripts cannot run there. Allow them, \
                     or render notice() from the npm package"
                }
                Outcome::NoHost => {
                    "protected under <body> alone, with no text that could hold a copy"
                }
                Outcome::OwnNotice => "protected, with the app's own notice and one under <body>",
                Outcome::Removed => "restored",
                Outcome::Untouched => "had nothing to remove",
                Outcome::Excluded => "excluded",
                Outcome::NotAPage => "left alone: fragment, feed, frameset or AMP",
                Outcome::Built => "left alone: protected already",
                Outcome::Redirect => "left alone: redirect",
            };
            writeln!(f, "{} {words}.", count(*pages, "page"))?;
        }
        if self.veiled > 0 {
            writeln!(f, "{} veiled.", count(self.veiled, "page"))?;
        }
        if !self.withheld.is_empty() {
            let files = count(self.withheld.len(), "file");
            writeln!(
                f,
                "Contacts are withheld from {files}, for people and your own scripts too:"
            )?;
        }
        for file in &self.withheld {
            writeln!(f, "  {}", printable(&file.display().to_string()))?;
        }
        if self.documents > 0 {
            writeln!(f, "{} given the terms.", count(self.documents, "Markdown file"))?;
        }
        if !self.headers.is_empty() {
            writeln!(
                f,
                "A folder cannot send headers. Have your web server add these to each response:"
            )?;
        }
        for (name, value) in &self.headers {
            writeln!(f, "  {name}: {value}")?;
        }
        if !self.failures.is_empty() {
            writeln!(f, "{} failed, and left whole.", count(self.failures.len(), "file"))?;
        }
        let changed = if self.dry_run { "would change. Nothing was written" } else { "changed" };
        writeln!(f, "{} {changed}.", count(self.changed.len(), "file"))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Leak => "veiled text remains in the clear in:",
            Self::Unveiled => "a run replaces the last one, and these are no longer veiled:",
            Self::Phrase => "a short veiled text also stands in the clear, perhaps by chance, in:",
            Self::NoUnveil => {
                "a CSP <meta> blocks the veil's script. People can read the contacts, but contact \
                 links, fields and options lack them in:"
            }
            Self::LeftInCode => {
                "inline code that a CSP <meta> knows by its hash, or that uses String.raw, is not \
                 veiled in:"
            }
            Self::FormNeedsScript => {
                "with JavaScript off, a form sends the withheld line for a contact. Give the field \
                 data-hedgerow-ignore if it must work so, in:"
            }
            Self::NotSearched => {
                "too large, unreadable or in Brotli or Zstandard, so not searched for veiled text:"
            }
            Self::VeilUnused => {
                "text that scripts render is veiled later, and stays readable in those scripts. \
                 The veil's selector matched no text in the HTML of:"
            }
            Self::Blocked(remedy) => {
                return write!(f, "a CSP <meta> may block the module. {remedy} in:");
            }
            Self::Setting(problem) => return write!(f, "{} in:", printable(problem)),
            Self::Compressed => {
                "these compressed copies are stale. Compress after this step, \
                                 not before:"
            }
            Self::SecondTag => {
                "these load Hedgerow with a tag of their own, whose settings may win. Remove \
                 the tag, and move its settings to hedgerow.toml:"
            }
            Self::Link => "links are not followed:",
            Self::NoTerms => "these are left as they are, and so lack the terms:",
            Self::PermitsMining => {
                "your own <meta> permits text and data mining, against your terms. It stands, in:"
            }
            Self::LetIn => "your own lines in robots.txt still let in these refused crawlers:",
            Self::RobotsBelowRoot => {
                "crawlers read robots.txt only at the root of a host, so merge this one there:"
            }
        })
    }
}
