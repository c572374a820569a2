//! Adds our lines to the owner's robots.txt, and takes them out again.

use super::groups;
use crate::policy::Policy;
use crate::signals::Signals;

/// Ends each line of ours, so that a later run can take it out.
const MARK: &[u8] = b" # hedgerow";

pub struct Merged {
    pub bytes: Vec<u8>,
    /// Some group has a `Content-Signal` of the owner's, and keeps it.
    pub has_own_signals: bool,
    /// Crawlers that a group of the owner's still lets in where the policy refuses them.
    pub contradicted: Vec<String>,
}

#[derive(Default)]
struct Group {
    last_agent: usize,
    is_everyone: bool,
    is_shut_out: bool,
    has_exception: bool,
    has_rules: bool,
    has_signals: bool,
    /// The owner's, in lower case and with no spaces.
    signals: String,
}

/// Each line with the line break before it. Adding or dropping one then leaves the file's end as it
/// was.
fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    file.chunk_by(|before, byte| !(*byte == b'\r' || *byte == b'\n' && *before != b'\r'))
}

/// The lower-case key and the value of a line.
fn record(line: &[u8]) -> Option<(String, String)> {
    let line = String::from_utf8_lossy(line);
    let (key, value) = line.split('#').next()?.split_once(':')?;
    Some((key.trim_start_matches('\u{feff}').trim().to_ascii_lowercase(), value.trim().into()))
}

/// The file without our lines. `None` if a build made the file, and nothing was added to it since.
pub fn restore(file: &[u8]) -> Option<Vec<u8>> {
    let rest: Vec<u8> =
        lines(file).filter(|line| !line.ends_with(MARK)).flatten().copied().collect();
    let made = lines(file)
        .next()
        .is_some_and(|line| line.starts_with(b"User-agent") && line.ends_with(MARK));
    (!made || !rest.trim_ascii().is_empty()).then_some(rest)
}

fn groups_in(lines: &[Vec<u8>]) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for (index, (key, value)) in
        lines.iter().enumerate().filter_map(|(index, line)| Some((index, record(line)?)))
    {
        if key == "user-agent" && groups.last().is_none_or(|group| group.has_rules) {
            groups.push(Group::default());
        }
        let Some(group) = groups.last_mut() else { continue };
        match key.as_str() {
            "user-agent" => {
                group.last_agent = index;
                group.is_everyone |= value == "*";
            }
            "allow" => group.has_exception |= !value.is_empty(),
            "disallow" => group.is_shut_out |= value == "/" || value == "/*",
            "content-signal" => {
                group.has_signals = true;
                group.signals += &value.to_ascii_lowercase().replace(' ', "");
            }
            _ => {}
        }
        group.has_rules |= key == "allow" || key == "disallow";
    }
    groups
}

/// Adds the policy's groups. Then every group that has no signals gets them, because a crawler
/// obeys only the group that names it. They never grant what that group, or everyone, is refused.
pub fn merge(file: Option<&[u8]>, policy: &Policy) -> Merged {
    let mut lines: Vec<Vec<u8>> = lines(file.unwrap_or_default()).map(Vec::from).collect();
    let newline = if lines.iter().any(|line| line.starts_with(b"\r\n")) { "\r\n" } else { "\n" };
    let ours = |line: &str| [newline.as_bytes(), line.as_bytes(), MARK].concat();
    let (own, signals) = (groups_in(&lines), policy.signals());

    let mut added = groups::lines(file.unwrap_or_default(), policy);
    if signals.is_some() && !own.iter().any(|group| group.is_everyone) {
        added.extend(["User-agent: *", "Allow: /"].map(String::from));
    }
    // A last group with no rule would take in the names that follow it.
    if !added.is_empty() && own.last().is_some_and(|group| !group.has_rules) {
        added.insert(0, "Disallow:".into());
    }
    let last = lines.iter().rposition(|line| !line.trim_ascii().is_empty());
    let end = last.map_or(lines.len(), |last| last + 1);
    lines.splice(end..end, added.iter().map(|line| ours(line)));

    if let Some(signals) = &signals {
        for group in groups_in(&lines).iter().filter(|group| !group.has_signals) {
            lines[group.last_agent].extend(ours(&signal_line(signals, group, &own)));
        }
    }
    let mut bytes = lines.concat();
    if file.is_none() && !bytes.is_empty() {
        bytes.rotate_left(newline.len());
    }
    Merged {
        has_own_signals: signals.is_some() && own.iter().any(|group| group.has_signals),
        contradicted: groups::contradicted(&bytes, policy),
        bytes,
    }
}

fn signal_line(signals: &Signals, group: &Group, own: &[Group]) -> String {
    signals.line(|name| {
        let refuses = |own: &Group| own.is_everyone && own.signals.contains(&format!("{name}=no"));
        group.is_shut_out && !group.has_exception || own.iter().any(refuses)
    })
}
