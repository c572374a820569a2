//! A robots.txt as lines and groups, with what it states besides its rules.

use crate::signals::Signals;

#[derive(Default)]
pub struct Group {
    /// The index of its last `User-agent` line.
    pub(super) last_agent: usize,
    pub is_everyone: bool,
    shuts_root: bool,
    has_exception: bool,
    pub(super) has_rules: bool,
    /// What its lines that name no path state, if it has a line of that kind at all.
    pub content_signal: Option<Signals>,
    pub content_usage: Option<Signals>,
    pub signals_by_path: Vec<(String, Signals)>,
}

#[derive(Default)]
pub struct Outline {
    pub groups: Vec<Group>,
    /// The address in each `License` line.
    pub licences: Vec<String>,
}

/// Each line with the line break before it. Adding or dropping one then leaves the file's end as it
/// was.
pub(super) fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    file.chunk_by(|before, byte| !(*byte == b'\r' || *byte == b'\n' && *before != b'\r'))
}

/// The lower-case key and the value of a line.
pub(super) fn record(line: &[u8]) -> Option<(String, String)> {
    let line = String::from_utf8_lossy(line);
    let (key, value) = line.split('#').next()?.split_once(':')?;
    Some((key.trim_start_matches('\u{feff}').trim().to_ascii_lowercase(), value.trim().into()))
}

impl Group {
    pub(super) fn is_shut_out(&self) -> bool {
        self.shuts_root && !self.has_exception
    }

    pub fn signals(&self) -> Signals {
        self.content_usage.unwrap_or_default().or(self.content_signal.unwrap_or_default())
    }

    fn take_signals(&mut self, key: &str, value: &str) {
        let line =
            if key == "content-usage" { &mut self.content_usage } else { &mut self.content_signal };
        let line = line.get_or_insert_default();
        match value
            .split_once([' ', '\t'])
            .filter(|_| value.starts_with('/'))
            .unwrap_or(("/", value))
        {
            ("/", rest) => *line = line.or(Signals::read(rest)),
            (path, rest) => self.signals_by_path.push((path.into(), Signals::read(rest))),
        }
    }
}

impl Outline {
    pub fn of(file: &[u8]) -> Self {
        Self::of_lines(lines(file))
    }

    pub(super) fn of_lines<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut outline = Self::default();
        for (index, line) in lines.enumerate() {
            let Some((key, value)) = record(line) else { continue };
            if key == "license" {
                outline.licences.push(value);
                continue;
            }
            if key == "user-agent" && outline.groups.last().is_none_or(|group| group.has_rules) {
                outline.groups.push(Group::default());
            }
            let Some(group) = outline.groups.last_mut() else { continue };
            match key.as_str() {
                "user-agent" => {
                    group.last_agent = index;
                    group.is_everyone |= value == "*";
                }
                "allow" => group.has_exception |= !value.is_empty(),
                "disallow" => group.shuts_root |= value == "/" || value == "/*",
                "content-signal" | "content-usage" => group.take_signals(&key, &value),
                _ => {}
            }
            group.has_rules |= key == "allow" || key == "disallow";
        }
        outline
    }

    /// What it states for crawlers that no group names.
    pub fn for_everyone(&self) -> Signals {
        let groups = self.groups.iter().filter(|group| group.is_everyone);
        groups.fold(Signals::default(), |signals, group| signals.or(group.signals()))
    }
}
