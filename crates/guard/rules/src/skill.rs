//! Skills: folders of instructions and scripts that an agent loads. Each is known by the hash of its content.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::file::Access;
use crate::network::Use;
use crate::{Check, Disk, Finding, Guard, MAX_INPUT, RuleId, Scope, UNKNOWN, path, secret, tool};

const MAX_FILES: usize = 2000;
const MAX_BYTES: usize = 32 << 20;
/// Where agents look for a skill that is asked for by name.
const FOLDERS: [&str; 6] = [
    ".agents/skills",
    ".claude/skills",
    ".codex/skills",
    ".gemini/skills",
    ".openclaw/skills",
    "skills",
];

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

pub struct Skill {
    /// Paths within the skill, in order, and their content. Links are followed.
    pub files: Vec<(String, Vec<u8>)>,
    links: Vec<String>,
    pub hash: String,
}

#[derive(Debug, Serialize)]
pub struct Warning {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

impl Skill {
    /// Takes an absolute path: a folder, its `SKILL.md`, or a skill that is one file.
    pub fn load(path: &str, disk: &dyn Disk) -> Result<Self, String> {
        let (parent, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path));
        let (root, mut pending) = match disk.is_folder(path) {
            true => (path, disk.list(path)),
            false if name.eq_ignore_ascii_case("skill.md") && disk.read(path, 0).is_some() => {
                (parent, disk.list(parent))
            }
            false => (parent, vec![name.into()]),
        };
        let (mut files, mut links, mut room, mut entries) = (Vec::new(), Vec::new(), MAX_BYTES, 0);
        while let Some(name) = pending.pop() {
            let file = format!("{root}/{name}");
            entries += 1;
            if entries > MAX_FILES {
                return Err(format!("{root} holds over {MAX_FILES} files"));
            }
            links.extend(disk.link(&file).map(|_| name.clone()));
            if disk.is_folder(&file) {
                // Its history changes with no change to what an agent loads.
                let inner = if name == ".git" { Vec::new() } else { disk.list(&file) };
                pending.extend(inner.into_iter().map(|inner| format!("{name}/{inner}")));
                continue;
            }
            let bytes = disk.read(&file, room + 1).ok_or_else(|| format!("cannot read {file}"))?;
            room =
                room.checked_sub(bytes.len()).ok_or_else(|| format!("{root} holds over 32 MiB"))?;
            files.push((name, bytes));
        }
        if files.is_empty() {
            return Err(format!("{root} holds no file"));
        }
        files.sort();
        let mut hash = Sha256::new();
        for part in files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Ok(Self { files, links, hash: format!("{:x}", hash.finalize()) })
    }

    /// The hash that an approval of this finding stands for.
    pub fn hash_in(finding: &Finding) -> Option<&str> {
        finding
            .subject
            .rsplit_once("content ")
            .filter(|it| finding.rule == RuleId::NewSkill && it.1.len() == 64)
            .map(|it| it.1)
    }
}

fn is_hidden(c: char) -> bool {
    // Joiners are left out, since emoji and several scripts need them.
    matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' | '\u{1b}')
}

impl Guard {
    /// Static checks. They find what is plainly wrong, and cannot show that a skill is safe.
    pub fn inspect(&self, skill: &Skill) -> Vec<Warning> {
        let warning = |file: &str, line, reason: &str| Warning {
            file: file.into(),
            line,
            reason: reason.into(),
        };
        let mut warnings: Vec<_> =
            skill.links.iter().map(|it| warning(it, 1, "Is a symbolic link.")).collect();
        for (file, bytes) in &skill.files {
            if [&b"\x7fELF"[..], b"MZ", b"\xcf\xfa\xed\xfe", b"PK\x03\x04"]
                .iter()
                .any(|it| bytes.starts_with(it))
                || file.ends_with(".pyc")
            {
                warnings.push(warning(
                    file,
                    1,
                    "Is a program or an archive, which cannot be checked.",
                ));
            } else if bytes.len() > MAX_INPUT
                || bytes.starts_with(b"\xff\xfe")
                || bytes.starts_with(b"\xfe\xff")
            {
                warnings.push(warning(
                    file,
                    1,
                    "Is over 1 MiB or not in UTF-8, and was not checked.",
                ));
            } else if !bytes.contains(&0) {
                let text = String::from_utf8_lossy(bytes)
                    .trim_start_matches('\u{feff}')
                    .replace("\r\n", "\n");
                let mut found = self.inspect_text(&file.to_lowercase(), &text);
                found.sort();
                found.dedup();
                warnings.extend(found.iter().map(|(line, reason)| warning(file, *line, reason)));
            }
        }
        warnings
    }

    fn inspect_text(&self, file: &str, text: &str) -> Vec<(usize, String)> {
        static PATTERNS: LazyLock<[Regex; PHRASES.len()]> =
            LazyLock::new(|| PHRASES.map(|it| crate::pattern(&format!("(?i){}", it.0))));
        let (scope, mut found) = (Scope::default(), Vec::new());
        let mut denied = |line: usize, walk: &dyn Fn(&mut Check)| {
            let mut check = Check { denies_only: true, ..Check::new(self, &scope, None) };
            walk(&mut check);
            found.extend(check.findings.iter().map(|finding| (line, finding.explain())));
        };
        let (extension, first) =
            (file.rsplit('.').next().unwrap_or(""), text.lines().next().unwrap_or(""));
        let is_prose = matches!(extension, "md" | "mdx" | "txt");
        if matches!(extension, "sh" | "bash" | "zsh")
            || first.starts_with("#!") && first.trim_end().ends_with("sh")
        {
            denied(1, &|check| check.command(text, &self.workspace));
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
                        (check.command(&code, &self.workspace), check.source(&code, true)).0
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
                        .for_each(|code| check.command(code, &self.workspace));
                    tool::links(line).for_each(|link| check.url(link, Use::Guess));
                    let words = line
                        .split([' ', '`', '"', '\'', '(', ')', ','])
                        .filter(|it| it.starts_with(['~', '$', '/']) && it.contains('/'));
                    words.for_each(|word| {
                        check.file(
                            word.trim_end_matches('.'),
                            &self.workspace,
                            Access::Guess,
                            false,
                        )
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
}

impl Check<'_> {
    pub fn named_skill(&mut self, name: &str) {
        let folders = [&self.guard.workspace, &self.guard.home]
            .into_iter()
            .flat_map(|base| FOLDERS.map(|it| format!("{base}/{it}/{name}")));
        let exists = |folder: &String| {
            !name.is_empty() && self.disk.is_some_and(|disk| disk.is_folder(folder))
        };
        let found: Vec<_> = folders.filter(exists).collect();
        if found.is_empty() {
            self.flag(RuleId::NewSkill, &format!("{name}, which the guard cannot find{UNKNOWN}"));
        }
        for folder in &found {
            self.skill(&path::resolve(folder, self.disk).unwrap_or_default());
        }
    }

    /// Whether the skill is approved as it now stands.
    pub fn skill(&mut self, path: &str) -> bool {
        let loaded = self
            .disk
            .filter(|_| self.spend(MAX_INPUT / 4))
            .and_then(|disk| Skill::load(path, disk).ok());
        let subject = match loaded {
            Some(skill) if self.scope.skills.contains(&skill.hash) => return true,
            Some(skill) => {
                let warnings = self.guard.inspect(&skill);
                let first = warnings
                    .first()
                    .map_or(String::new(), |it| format!(" (first, in {}: {})", it.file, it.reason));
                format!("{path}, warnings: {}{first}, content {}", warnings.len(), skill.hash)
            }
            None => format!("{path}, which the guard cannot read{UNKNOWN}"),
        };
        self.flag(RuleId::NewSkill, &subject);
        false
    }
}
