//! Finds the string literals in source code, and the call that each is given to.
//!
//! One rough scan serves every language. That is safe only because such code asks unless the user
//! has allowed it: what the scan misses never turns a question into an allow.

use crate::shell::unescape;

/// A call's name, and the string literals among its arguments.
pub struct Call<'a> {
    pub name: &'a str,
    pub literals: Vec<String>,
}

pub struct Scan<'a> {
    pub calls: Vec<Call<'a>>,
    /// The source, with its literals and comments left out.
    pub bare: String,
}

/// The literal that starts `text`, and what follows it.
fn literal(text: &str) -> (String, &str) {
    let triple = ["\"\"\"", "'''"].into_iter().find(|quote| text.starts_with(quote));
    let quote = triple.unwrap_or(&text[..1]);
    let inside = &text[quote.len()..];
    let mut escaped = false;
    let end = inside.char_indices().find(|(at, c)| {
        let closes = !escaped && inside[*at..].starts_with(quote);
        escaped = *c == '\\' && !escaped;
        closes
    });
    let end = end.map_or(inside.len(), |(at, _)| at);
    (unescape(&inside[..end]).plain, inside.get(end + quote.len()..).unwrap_or(""))
}

pub fn scan(source: &str) -> Scan<'_> {
    // The first call stands for the top level.
    let mut calls = vec![Call { name: "", literals: Vec::new() }];
    // The indices of the calls whose parentheses are open.
    let mut open = vec![0];
    let mut bare = String::new();
    let mut last_word = "";
    let mut rest = source;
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
            let (literal, after) = literal(rest);
            // Perl and Ruby need no parentheses, and run what is in backticks.
            match open[open.len() - 1] {
                0 => calls.push(Call {
                    name: if c == '`' { "qx" } else { last_word },
                    literals: vec![literal],
                }),
                index => calls[index].literals.push(literal),
            }
            rest = after;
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
    Scan { calls, bare }
}
