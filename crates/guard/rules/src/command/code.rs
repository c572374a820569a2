//! Code in other languages. It always asks, and is searched for what a shell command would be denied.

use crate::RuleId;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::literal::{Call, calls};
use super::text::{DOWNLOADED, Text};
use super::walker::Shell;
use crate::address;
use crate::file::Access;

pub fn any_case(text: &str) -> Regex {
    crate::pattern(&format!("(?i){text}"))
}

macro_rules! matches_pattern {
    ($text:expr, $pattern:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| any_case($pattern));
        PATTERN.is_match($text.as_bytes())
    }};
}
pub(super) use matches_pattern;

impl Shell<'_, '_> {
    pub(super) fn code(&mut self, source: &str, is_file: bool, input: &Text) {
        if !self.check.spend(source.len() * 4) {
            return;
        }
        let (calls, bare) = calls(source);
        let connects = matches_pattern!(
            bare,
            r"\bconnect\w*\s*\(|fsockopen|TCPSocket|Socket::INET|create_connection"
        );
        if connects
            && matches_pattern!(
                source,
                r#"dup2|pty\.spawn|\b(ba|z|da)?sh -i|['"](/bin/)?(ba)?sh['"]|>&|IO\.popen|fdopen"#
            )
        {
            self.check.flag(RuleId::ReverseShell, "");
        }
        if matches_pattern!(
            bare,
            r"(^|[^.\w])(exec|eval|Function)\b[^;\n]{0,80}(b64decode|decode_?base64|decode64|base64_decode|atob|fromhex|unhexlify|decompress|marshal|fromCharCode|Buffer\.from|\bpack\b|codecs\.decode)"
        ) {
            self.check.flag(RuleId::Obfuscated, "");
        }
        let runs_input =
            input.has(DOWNLOADED) && matches_pattern!(bare, r"(^|[^.\w])(exec|eval)\b");
        if runs_input
            || matches_pattern!(
                bare,
                r"(^|[^.\w])(exec|eval)\b[^;\n]{0,80}(urlopen|requests\.get|\bfetch\b|Net::HTTP|LWP)|\bfetch\b[^;\n]{0,120}\beval\b"
            )
        {
            self.check.flag(RuleId::DownloadAndRun, "");
        }
        if matches_pattern!(
            bare,
            r"fork\s+while\s+(fork|1)|(while\s*\(?\s*(true|1)\s*\)?\s*[:{]|loop\s*\{)\s*(os\.)?fork\b"
        ) {
            self.check.flag(RuleId::ForkBomb, "");
        }
        // The code has been asked about already.
        let denies_only = std::mem::replace(&mut self.check.denies_only, true);
        for Call { name, literals } in calls.into_iter().filter(|call| !call.literals.is_empty()) {
            let literals: Vec<_> = literals.into_iter().map(|it| Text::new(it, 0)).collect();
            match (name, &literals[..]) {
                ("print" | "log" | "puts" | "say" | "echo" | "error" | "warn" | "info", _) => {}
                ("qx", _) if is_file => {}
                (
                    "system" | "popen" | "Popen" | "run" | "call" | "check_call" | "check_output"
                    | "getoutput" | "exec" | "execSync" | "execFile" | "execFileSync" | "spawn"
                    | "spawnSync" | "shell_exec" | "passthru" | "qx",
                    all,
                ) => {
                    self.nested(|it| {
                        it.child(|it| {
                            if all[0].text.contains(' ') {
                                it.line(&all[0], input)
                            } else {
                                it.run(all, input)
                            }
                        })
                    });
                }
                ("rmtree" | "rmSync" | "rmdirSync" | "rm_rf" | "rm_r" | "remove_tree", [only]) => {
                    self.file(only, Access::DeleteTree)
                }
                ("open", [file, mode]) if mode.text.starts_with(['w', 'a']) => {
                    self.file(file, Access::Write)
                }
                (
                    "writeFile" | "writeFileSync" | "appendFile" | "appendFileSync"
                    | "file_put_contents",
                    [file, ..],
                ) => {
                    self.file(file, Access::Write);
                }
                // A project's own source names its development server, and paths that it never opens.
                (_, all) => {
                    let is_local = |text: &str| {
                        address::host_of(text).is_some_and(|it| {
                            matches!(&*it, "localhost" | "127.0.0.1" | "0.0.0.0" | "[::1]")
                                || !it.contains('.')
                        })
                    };
                    let counts = |it: &&Text| {
                        !(is_file
                            && (name.is_empty() || it.text.contains("://") && is_local(&it.text)))
                    };
                    all.iter().filter(counts).for_each(|it| self.guess(it));
                }
            }
        }
        self.check.denies_only = denies_only;
    }
}
