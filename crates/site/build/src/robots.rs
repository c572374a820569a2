//! Content signals in robots.txt: the owner's policy, for crawlers that ask before they read.

use std::str::FromStr;

/// Ends each line of ours, so that a later run can take it out.
const MARK: &[u8] = b" # hedgerow";

/// The value of a `Content-Signal` line.
#[derive(Clone)]
pub struct Signals(String);

impl FromStr for Signals {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (text, mut names, mut signals) = (text.to_ascii_lowercase(), Vec::new(), Vec::new());
        for signal in text.split(',') {
            match signal.split_once('=').map(|(name, answer)| (name.trim(), answer.trim())) {
                Some((name @ ("search" | "ai-input" | "ai-train"), answer @ ("yes" | "no")))
                    if !names.contains(&name) =>
                {
                    names.push(name);
                    signals.push(format!("{name}={answer}"));
                }
                _ => {
                    return Err(
                        "must say yes or no to search, ai-input or ai-train, as in search=yes,\
                         ai-train=no",
                    );
                }
            }
        }
        Ok(Self(signals.join(", ")))
    }
}

impl Signals {
    /// With no for each name that `is_refused` picks.
    fn less(&self, is_refused: impl Fn(&str) -> bool) -> String {
        let signals = self.0.split(", ").map(|signal| match signal.split_once('=') {
            Some((name, _)) if is_refused(name) => format!("{name}=no"),
            _ => signal.into(),
        });
        signals.collect::<Vec<_>>().join(", ")
    }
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

/// Adds the signals to every group that has none, because a crawler obeys only the group that names
/// it. They never grant what the owner has refused that group, or everyone. Also says
/// whether some group has the owner's own.
pub fn merge(file: Option<&[u8]>, signals: &Signals) -> (Vec<u8>, bool) {
    #[derive(Default)]
    struct Group {
        last_agent: usize,
        is_everyone: bool,
        is_shut_out: bool,
        has_exception: bool,
        has_rules: bool,
        has_signals: bool,
    }
    let mut lines: Vec<Vec<u8>> = lines(file.unwrap_or_default()).map(Vec::from).collect();
    let newline = if lines.iter().any(|line| line.starts_with(b"\r\n")) { "\r\n" } else { "\n" };
    let ours = |line: &str| [newline.as_bytes(), line.as_bytes(), MARK].concat();

    // `everyones` is the owner's own signals for `*`.
    let (mut groups, mut everyones) = (Vec::<Group>::new(), String::new());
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
            "content-signal" => group.has_signals = true,
            _ => {}
        }
        group.has_rules |= key == "allow" || key == "disallow";
        if key == "content-signal" && group.is_everyone {
            everyones += &value.to_ascii_lowercase().replace(' ', "");
        }
    }
    let signal = |is_shut_out: bool| {
        let is_refused = |name: &str| is_shut_out || everyones.contains(&format!("{name}=no"));
        ours(&format!("Content-Signal: {}", signals.less(is_refused)))
    };
    for group in groups.iter().filter(|group| !group.has_signals) {
        lines[group.last_agent].extend(signal(group.is_shut_out && !group.has_exception));
    }
    let has_everyone = groups.iter().any(|group| group.is_everyone);
    if !has_everyone {
        let end = lines
            .iter()
            .rposition(|line| !line.trim_ascii().is_empty())
            .map_or(lines.len(), |last| last + 1);
        lines.insert(end, [ours("User-agent: *"), signal(false), ours("Allow: /")].concat());
    }
    let mut merged = lines.concat();
    if file.is_none() {
        merged.rotate_left(newline.len());
    }
    (merged, groups.iter().any(|group| group.has_signals))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merged(file: Option<&str>) -> String {
        let (bytes, _) = merge(file.map(str::as_bytes), &"AI-Train = No".parse().unwrap());
        String::from_utf8(bytes).unwrap().replace(" # hedgerow", "!")
    }

    #[test]
    fn every_group_gets_the_signals_once() {
        assert_eq!(
            merged(Some(
                "\u{feff}USER-AGENT: a\r\nuser-agent: *\r\nDisallow: /x\r\n\r\nUser-agent: b\r\n\
                 Allow: /"
            )),
            "\u{feff}USER-AGENT: a\r\nuser-agent: *\r\nContent-Signal: ai-train=no!\r\nDisallow: \
             /x\r\n\r\nUser-agent: b\r\nContent-Signal: ai-train=no!\r\nAllow: /"
        );
        let own = "User-agent: *\nContent-Signal: search=no\n";
        assert_eq!(merged(Some(own)), own);
    }

    #[test]
    fn nothing_is_granted_that_the_owner_has_refused() {
        let file = "User-agent: GPTBot\nDisallow: /\nUser-agent: b\nDisallow: /\nAllow: /news\n\
                    User-agent: *\nContent-Signal: AI-Input = no\nAllow: /\n";
        let (bytes, _) = merge(Some(file.as_bytes()), &"search=yes,ai-input=yes".parse().unwrap());
        let merged = String::from_utf8(bytes).unwrap();
        assert!(merged.contains("GPTBot\nContent-Signal: search=no, ai-input=no #"), "{merged}");
        assert!(merged.contains("b\nContent-Signal: search=yes, ai-input=no #"), "{merged}");
    }

    #[test]
    fn a_group_for_everyone_is_added_if_missing() {
        let group = "User-agent: *!\nContent-Signal: ai-train=no!\nAllow: /!\n";
        assert_eq!(merged(None), group);
        assert_eq!(merged(Some("Sitemap: /map.xml\n")), format!("Sitemap: /map.xml\n{group}"));
        assert_eq!(restore(group.replace('!', " # hedgerow").as_bytes()), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn restoring_undoes_merging(
            file in "((User-agent: [*a]|Disallow: /|Content-Signal: x|# é| |)(\n|\r\n|)){0,8}",
        ) {
            let (bytes, _) = merge(Some(file.as_bytes()), &"search=yes".parse().unwrap());
            prop_assert_eq!(restore(&bytes), Some(file.into_bytes()));
        }
    }
}
