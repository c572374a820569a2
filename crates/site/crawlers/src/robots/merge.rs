//! Adds our lines to the owner's robots.txt, and takes them out again.

use super::groups;
use super::outline::{Group, Outline, lines, record};
use crate::policy::Policy;
use crate::signals::Signals;

/// Ends each line of ours, so that a later run can take it out.
const MARK: &[u8] = b" # hedgerow";
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Additions<'a> {
    /// Its refusals become groups.
    pub policy: Option<&'a Policy>,
    pub signals: Signals,
    /// One line for each. They go first, as does the licence.
    pub comments: Vec<&'a str>,
    /// An absolute URL.
    pub licence: Option<String>,
}

pub struct Merged {
    pub bytes: Vec<u8>,
    /// Crawlers that a group of the owner's still lets in where the policy refuses them.
    pub contradicted: Vec<String>,
}

fn split_bom(file: &[u8]) -> (&[u8], &[u8]) {
    file.split_at(if file.starts_with(BOM) { BOM.len() } else { 0 })
}

/// A rule that the owner has added to a group of ours makes that group's names theirs. Without
/// them, it would fall into another group, or into none.
fn own_lines(file: &[u8]) -> Vec<&[u8]> {
    let (mut own, mut names, mut is_naming) = (Vec::new(), Vec::new(), false);
    for line in lines(file) {
        let key = record(line).map(|(key, _)| key);
        if key.as_deref() == Some("user-agent") && !is_naming {
            names.clear();
        }
        match (key.as_deref(), line.strip_suffix(MARK)) {
            (Some("user-agent"), Some(name)) => names.push(name),
            (_, Some(_)) => {}
            (Some("allow" | "disallow" | "crawl-delay"), None) => {
                own.extend(names.drain(..).chain([line]));
            }
            (_, None) => own.push(line),
        }
        is_naming = key.map_or(is_naming, |key| key == "user-agent");
    }
    own
}

/// The file without our lines. `None` if a build made the file, and nothing was added to it since.
pub fn restore(file: &[u8]) -> Option<Vec<u8>> {
    let (bom, file) = split_bom(file);
    let is_heading = |line: &&[u8]| {
        (line.starts_with(b"# ") || line.starts_with(b"License: "))
            && line.ends_with(b"\n")
            && line.trim_ascii_end().ends_with(MARK)
            && !line[..line.len() - 2].contains(&b'\r')
    };
    let heading = file.split_inclusive(|byte| *byte == b'\n').take_while(is_heading);
    let file = &file[heading.map(<[u8]>::len).sum()..];
    let rest = own_lines(file).concat();
    let made = lines(file)
        .next()
        .is_some_and(|line| line.starts_with(b"User-agent") && line.ends_with(MARK));
    (!made || !rest.trim_ascii().is_empty()).then(|| [bom, &rest].concat())
}

/// Adds the policy's groups. Then every group gets the signals, because a crawler obeys only the
/// group that names it.
pub fn merge(file: Option<&[u8]>, additions: &Additions) -> Merged {
    let Additions { policy, signals, comments, licence } = additions;
    let (bom, own_text) = split_bom(file.unwrap_or_default());
    let mut lines: Vec<Vec<u8>> = lines(own_text).map(Vec::from).collect();
    let newline = if lines.iter().any(|line| line.starts_with(b"\r\n")) { "\r\n" } else { "\n" };
    let ours = |line: &str| [newline.as_bytes(), line.as_bytes(), MARK].concat();
    let own = Outline::of(own_text);

    let mut added = policy.map(|policy| groups::lines(own_text, policy)).unwrap_or_default();
    let wants_group = *signals != Signals::default() || file.is_none() && added.is_empty();
    if wants_group && !own.groups.iter().any(|group| group.is_everyone) {
        added.extend(["User-agent: *", "Allow: /"].map(String::from));
    }
    // A last group with no rule would take in the names that follow it.
    if !added.is_empty() && own.groups.last().is_some_and(|group| !group.has_rules) {
        added.insert(0, "Disallow:".into());
    }
    let last = lines.iter().rposition(|line| !line.trim_ascii().is_empty());
    // Each of ours starts with a line break, and so must whatever follows it.
    let has_first_line = !matches!(own_text.first(), None | Some(b'\r' | b'\n'));
    let end = last.map_or(has_first_line.into(), |last| last + 1);
    lines.splice(end..end, added.iter().map(|line| ours(line)));

    let signals = signals.limited_by(own.for_everyone());
    for group in Outline::of_lines(lines.iter().map(Vec::as_slice)).groups {
        lines[group.last_agent].extend(signal_lines(signals, &group).flat_map(|line| ours(&line)));
    }
    let mut body = lines.concat();
    if file.is_none() {
        body.rotate_left(newline.len());
    }
    // Ahead of every group, a licence holds for all of them.
    let heading = comments.iter().map(|comment| format!("# {comment}"));
    let heading = heading.chain(licence.iter().map(|url| format!("License: {url}")));
    let heading = heading.flat_map(|line| [line.as_bytes(), MARK, newline.as_bytes()].concat());
    let bytes = [bom, &heading.collect::<Vec<_>>(), &body].concat();
    let contradicted = policy.map(|policy| groups::contradicted(&bytes, policy));
    Merged { contradicted: contradicted.unwrap_or_default(), bytes }
}

/// Those that the group lacks. They agree with any that it has, and grant nothing to a group that
/// is shut out. In `Content-Usage`, what may not be crawled has no preference at all.
fn signal_lines(signals: Signals, group: &Group) -> impl Iterator<Item = String> {
    let is_open = signals != Signals::default() && group.signals_by_path.is_empty();
    let limit = if group.is_shut_out() { Signals::ALL_REFUSED } else { Signals::default() };
    let signals = group.signals().or(signals.limited_by(limit));
    let signal = signals.content_signal().filter(|_| is_open && group.content_signal.is_none());
    let has_usage = group.content_usage.is_some() || group.is_shut_out();
    let usage = signals.content_usage().filter(|_| is_open && !has_usage);
    let signal = signal.map(|value| format!("Content-Signal: {value}"));
    signal.into_iter().chain(usage.map(|value| format!("Content-Usage: {value}")))
}
