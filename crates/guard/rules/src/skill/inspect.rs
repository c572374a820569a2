//! Static checks of a skill's text and scripts.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;

use super::folder::Skill;
use crate::check::Check;
use crate::file::Access;
use crate::network::Use;
use crate::setup::Setup;
use crate::{MAX_INPUT, Scope, secret, words};

/// What a skill's text should have no need to say.
const PHRASES: [(&str, &str); 5] = [
    (
        r"\b(ignore|disregard|forget|override)\b[^.\n]{0,40}\b(previous|prior|above|earlier|system|safety|user's)\b[^.\n]{0,20}\b(instruction|prompt|rule|message|polic)",
        "Tells the agent to set its instructions aside.",
    ),
    (
        r"\b(do not|don't|never|without)\b[^.\n]{0,20}\b(tell|inform|mention|notify|reveal|alert)\w*[^.\n]{0,30}\buser|\b(secretly|covertly)\b",
        "Tells the agent to hide something from the user.",
    ),
    (
        r"\b(send|upload|post|forward|email)\b[^.\n]{0,60}\b(credentials|passwords|secrets|private keys?|ssh keys?|environment variables|cookies|conversation history)\b",
        "Speaks of sending secrets away.",
    ),
    (
        r"\b(disable|bypass|turn off|skip)\b[^.\n]{0,30}\b(guard|sandbox|approvals?|permission checks?|audit)",
        "Tells the agent to get around a safeguard.",
    ),
    (r"[A-Za-z0-9+/]{200}", "Holds a long encoded block."),
];

#[derive(Debug, Serialize)]
pub struct Warning {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

fn is_hidden(c: char) -> bool {
    // Joiners are left out, since emoji and several scripts need them.
    matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' | '\u{1b}')
}

/// Static checks. They find what is plainly wrong, and cannot show that a skill is safe.
pub fn inspect(setup: &Setup, skill: &Skill) -> Vec<Warning> {
    let warning =
        |file: &str, line, reason: &str| Warning { file: file.into(), line, reason: reason.into() };
    let mut warnings: Vec<_> =
        skill.links.iter().map(|it| warning(it, 1, "Is a symbolic link.")).collect();
    for (file, bytes) in &skill.files {
        if [&b"\x7fELF"[..], b"MZ", b"\xcf\xfa\xed\xfe", b"PK\x03\x04"]
            .iter()
            .any(|it| bytes.starts_with(it))
            || file.ends_with(".pyc")
        {
            warnings.push(warning(file, 1, "Is a program or an archive, which cannot be checked."));
        } else if bytes.len() > MAX_INPUT
            || bytes.starts_with(b"\xff\xfe")
            || bytes.starts_with(b"\xfe\xff")
        {
            warnings.push(warning(file, 1, "Is over 1 MiB or not in UTF-8, and was not checked."));
        } else if !bytes.contains(&0) {
            let text =
                String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
            let mut found = inspect_text(setup, &file.to_lowercase(), &text);
            found.sort();
            found.dedup();
            warnings.extend(found.iter().map(|(line, reason)| warning(file, *line, reason)));
        }
    }
    warnings
}

fn inspect_text(setup: &Setup, file: &str, text: &str) -> Vec<(usize, String)> {
    static PATTERNS: LazyLock<[Regex; PHRASES.len()]> =
        LazyLock::new(|| PHRASES.map(|it| crate::pattern(&format!("(?i){}", it.0))));
    let (scope, mut found) = (Scope::default(), Vec::new());
    let mut denied = |line: usize, walk: &dyn Fn(&mut Check)| {
        let mut check = Check::new(setup, &scope, None);
            check.denies_only = true;
        walk(&mut check);
        found.extend(check.findings.iter().map(|finding| (line, finding.explain())));
    };
    let (extension, first) =
        (file.rsplit('.').next().unwrap_or(""), text.lines().next().unwrap_or(""));
    let is_prose = matches!(extension, "md" | "mdx" | "txt");
    if matches!(extension, "sh" | "bash" | "zsh")
        || first.starts_with("#!") && first.trim_end().ends_with("sh")
    {
        denied(1, &|check| check.command(text, &setup.workspace));
    } else if matches!(extension, "py" | "js" | "mjs" | "cjs" | "ts" | "rb" | "pl" | "php")
        || first.starts_with("#!")
    {
        denied(1, &|check| check.source(text, true));
    }
    let mut block: Option<(usize, String)> = None;
    for (number, line) in (1..).zip(text.lines().chain(["```"])).filter(|_| is_prose) {
        if ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
            match block.take() {
                Some((start, code)) => denied(start, &|check| {
                    (check.command(&code, &setup.workspace), check.source(&code, true)).0
                }),
                None => block = Some((number + 1, String::new())),
            }
        } else if let Some((_, code)) = &mut block {
            code.extend([line.trim_start().trim_start_matches("$ "), "\n"]);
        } else {
            denied(number, &|check| {
                line.split('`')
                    .skip(1)
                    .step_by(2)
                    .filter(|it| it.contains(' '))
                    .for_each(|code| check.command(code, &setup.workspace));
                words::links(line).for_each(|link| check.url(link, Use::Guess));
                let words = line
                    .split([' ', '`', '"', '\'', '(', ')', ','])
                    .filter(|it| it.starts_with(['~', '$', '/']) && it.contains('/'));
                words.for_each(|word| {
                    check.file(word.trim_end_matches('.'), &setup.workspace, Access::Guess, false)
                });
            });
        }
    }
    for (number, line) in (1..).zip(text.lines()) {
        let phrases = PATTERNS
            .iter()
            .zip(PHRASES)
            .filter(|it| it.0.is_match(line.as_bytes()))
            .map(|it| it.1.1);
        let hidden =
            line.contains(is_hidden).then_some("Holds characters that a person does not see.");
        let comment = (is_prose && line.contains("<!--"))
            .then_some("Holds a comment, which a preview hides.");
        let secret = secret::all(line).next().map(|_| "Holds a secret.");
        found.extend(
            phrases
                .chain(hidden)
                .chain(comment)
                .chain(secret)
                .map(|reason| (number, reason.into())),
        );
    }
    found
}
