//! Code in other languages. It always asks, and is searched for what a shell command would be denied.

use crate::RuleId;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Shell;
use super::text::{DOWNLOADED, Text};
use crate::file::Access;
use crate::network;

fn any_case(text: &str) -> Regex {
    crate::pattern(&format!("(?i){text}"))
}

macro_rules! matches_pattern {
    ($text:expr, $pattern:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| any_case($pattern));
        PATTERN.is_match($text.as_bytes())
    }};
}

/// A call's name, and the string literals among its arguments.
struct Call<'a> {
    name: &'a str,
    literals: Vec<String>,
}

/// Gives the calls, and the source with its literals and comments left out.
fn calls(source: &str) -> (Vec<Call<'_>>, String) {
    let (mut calls, mut bare, mut rest) =
        (vec![Call { name: "", literals: Vec::new() }], String::new(), source);
    let (mut open, mut last_word) = (vec![0], "");
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if c.is_alphabetic() || c == '_' {
            length = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len())
                .max(length);
            // A short word may be a literal's prefix.
            last_word = if length <= 2 && rest[length..].starts_with(['\'', '"']) {
                last_word
            } else {
                &rest[..length]
            };
        } else if (c == '#' || rest.starts_with("//"))
            && (bare.is_empty() || bare.ends_with(char::is_whitespace))
        {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        } else if matches!(c, '\'' | '"' | '`') {
            let quote =
                ["\"\"\"", "'''"].into_iter().find(|it| rest.starts_with(it)).unwrap_or(&rest[..1]);
            let (inside, mut escaped) = (&rest[quote.len()..], false);
            let end = inside.char_indices().find(|(at, c)| {
                let closes = !escaped && inside[*at..].starts_with(quote);
                escaped = *c == '\\' && !escaped;
                closes
            });
            let end = end.map_or(inside.len(), |it| it.0);
            let literal = crate::shell::unescape(&inside[..end]).0;
            // Perl and Ruby need no parentheses, and run what is in backticks.
            match open[open.len() - 1] {
                0 => calls.push(Call {
                    name: if c == '`' { "qx" } else { last_word },
                    literals: vec![literal],
                }),
                index => calls[index].literals.push(literal),
            }
            rest = inside.get(end + quote.len()..).unwrap_or("");
            bare += "''";
            continue;
        } else if c == '(' {
            // A conversion passes its argument on to the call around it.
            let passes = matches!(
                last_word,
                "expanduser" | "expand_path" | "Path" | "abspath" | "resolve" | "str"
            );
            if matches!(last_word, "homedir" | "home") {
                calls[open[open.len() - 1]].literals.push("~".into());
            }
            open.push(if passes && open.len() > 1 { open[open.len() - 1] } else { calls.len() });
            calls.push(Call { name: std::mem::take(&mut last_word), literals: Vec::new() });
        } else if c == ')' && open.len() > 1 {
            open.pop();
        } else if matches!(c, ';' | '\n' | '=') {
            last_word = "";
        }
        bare += &rest[..length];
        rest = &rest[length..];
    }
    (calls, bare)
}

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
                        network::host_of(text).is_some_and(|it| {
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

    /// Only printing, deleting and plain substitution pass, since other commands read, write or run.
    pub(super) fn sed(&mut self, script: &Text, words: &[Text]) {
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
            // A bracket expression may hold the delimiter in one sed and not in another.
            let field = |end: &str| format!(r"(?:\\[^\n]|\[[^\]\n{end}]*\]|[^\\\n\[{end}])*");
            let address = format!(r"(?:\d+(?:~\d+)?|\+\d+|\$|/{}/)", field("/"));
            let forms = ["/", r"\|", "#", ",", "@", ":"].map(|end| {
                format!(r"s{end}{0}{end}(?:\\[^\n]|[^\\\n{end}])*{end}[gipm\d]*", field(end))
            });
            let command = format!(
                r"\s*(?:{address}(?:,{address})?)?\s*!?\s*(?:[pdqn=]|\{{\s*[pdq;]*\s*\}}|{})\s*",
                forms.join("|")
            );
            any_case(&format!(r"^{command}(?:;{command})*;?$"))
        });
        if !PLAIN.is_match(script.text.as_bytes()) {
            self.flag_command(RuleId::RunsCode, words);
            let (head, tail) = script.text.split_once(' ').unwrap_or_default();
            match head.chars().last() {
                Some('e') if !head.starts_with('s') => {
                    drop(self.child(|it| it.line(&script.with(tail), &Text::default())))
                }
                Some('w' | 'W') => self.file(&script.with(tail), Access::Write),
                _ => self.guess(&script.with(tail)),
            }
        }
    }

    pub(super) fn awk(&mut self, script: &Text, words: &[Text]) {
        // A slash may open a pattern that holds a quote, so literals are not left out here.
        if matches_pattern!(
            script.text,
            r"system|getline|ENVIRON|ARGV|SYMTAB|@|(^|[^|])\|([^|]|$)|print[^>]*>"
        ) {
            self.flag_command(RuleId::RunsCode, words);
            if script.text.contains("/inet") {
                self.flag_command(RuleId::ReverseShell, words);
            }
            self.code(&script.text, false, &Text::default());
        }
    }

    pub(super) fn jq(&mut self, filter: &Text, words: &[Text]) {
        if matches_pattern!(
            filter.text,
            r#"(^|[^.\w"])(env|strenv|envsubst|load\w*|eval|import|include)\b|\$ENV"#
        ) {
            self.flag_command(RuleId::Environment, words);
        }
    }
}
