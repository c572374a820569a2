//! Reads a sed script far enough to know that it touches nothing but its input.
//!
//! The commands `r`, `w` and `e`, and those flags of `s`, read, write or run. Where GNU's sed and
//! BSD's would cut a script in different places, it does not pass.

/// Skips to just past `end`. In a pattern, a bracket expression that holds `end` is ambiguous.
fn field(text: &str, end: char, is_pattern: bool) -> Option<&str> {
    let mut letters = text.chars();
    loop {
        match letters.next()? {
            letter if letter == end => return Some(letters.as_str()),
            '\\' if letters.next()? == '\n' && is_pattern => return None,
            '\n' => return None,
            '[' if is_pattern => {
                let rest = letters.as_str();
                let body = rest.strip_prefix('^').unwrap_or(rest);
                let mut body = body.strip_prefix(']').unwrap_or(body);
                while let Some(class) = body.find("[:").filter(|at| Some(*at) < body.find(']')) {
                    body = body[class..].split_once(":]")?.1;
                }
                let after = body.split_once(']')?.1;
                let inside = &rest[..rest.len() - after.len()];
                if inside.contains([end, '\n']) || inside.contains("[.") || inside.contains("[=") {
                    return None;
                }
                letters = after.chars();
            }
            _ => {}
        }
    }
}

fn address(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([' ', '\t']);
    let rest = match text.strip_prefix('/') {
        Some(pattern) => field(pattern, '/', true)?.trim_start_matches(['I', 'M']),
        None => text.trim_start_matches(|c: char| c.is_ascii_digit() || "$~+".contains(c)),
    };
    Some(rest.trim_start_matches([' ', '\t']))
}

/// The text of `a`, `i` or `c` runs to the first line break with no backslash before it.
fn after_text(text: &str) -> &str {
    let mut letters = text.chars();
    while let Some(letter) = letters.next().filter(|letter| *letter != '\n') {
        if letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}

/// Gives what follows one command.
fn command<'s>(text: &'s str, script: &str) -> Option<&'s str> {
    let mut rest = address(text)?;
    if let Some(second) = rest.strip_prefix(',') {
        rest = address(second)?;
    }
    let mut letters = rest.trim_start_matches(['!', ' ']).chars();
    let (name, rest) = (letters.next()?, letters.as_str());
    let rest = match name {
        '{' => return Some(rest),
        'a' | 'i' | 'c' => return Some(after_text(rest)),
        '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'l' | 'n' | 'N' | 'p' | 'P' | 'x' => rest,
        'q' | 'Q' => rest.trim_start_matches(|c: char| c.is_ascii_digit()),
        // BSD's label runs to the end of its line, and GNU's to a semicolon.
        ':' | 'b' | 't' if !script.contains('\n') => {
            rest.trim_start().trim_start_matches(|c: char| c.is_ascii_alphanumeric())
        }
        's' | 'y' => {
            let end = rest.chars().next().filter(|end| "/|#,@:!%_~;+=".contains(*end))?;
            let flags = field(field(&rest[1..], end, name == 's')?, end, false)?;
            flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c))
        }
        _ => return None,
    };
    let rest = rest.trim_start_matches([' ', '\t']);
    (rest.is_empty() || rest.starts_with([';', '\n', '}'])).then_some(rest)
}

pub fn only_edits(script: &str) -> bool {
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', ';']);
        if rest.is_empty() {
            return true;
        }
        let Some(after) = command(rest, script) else { return false };
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use proptest::prelude::*;

    use super::only_edits;

    #[test]
    fn edits_pass_and_all_that_reaches_further_does_not() {
        for script in [
            "3a x = 1; w notes",
            "/a\\/b/,+2c\\\n  one\\\n  w two",
            "s|[[:space:]]*$||;$!d",
            ":a;N;$!ba;s/\\n/ /g",
            "/a/{n;y/ab/cd/;p}",
        ] {
            assert!(only_edits(script), "{script}");
        }
        for script in
            ["w a", "3a x\nw a", "s/a/b/w a", "s/a/b/ e", "s/[/]/a/", "1{r a\n}", "a \\\\\ne"]
        {
            assert!(!only_edits(script), "{script}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]
        /// With `--sandbox`, GNU's sed names any such command, and runs none.
        #[test]
        #[cfg(target_os = "linux")]
        fn gnu_sed_finds_no_more(
            script in r"(s/a/|s/|a |a\\|/|\\|\n|;|\[|\]|\[:|:\]|w x|e|p|\{|\}|b|1){1,7}",
        ) {
            if only_edits(&script) && script.contains(['w', 'e']) {
                let mut sed = Command::new("sed");
                sed.args(["--sandbox", "-e", &script]).env("LC_ALL", "C").stdin(Stdio::null());
                let said = String::from_utf8(sed.output().unwrap().stderr).unwrap();
                prop_assert!(!said.contains("sandbox"), "{}", said);
            }
        }
    }
}
