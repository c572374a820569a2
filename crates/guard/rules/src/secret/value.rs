//! Tells an assigned secret from the code, labels and placeholders that stand in the same place.

use serde::Deserialize;

/// Ends each token that stands for a secret.
pub const ENDING: &str = "_REDACTED";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// Its place says that it is a password.
    Placed,
    Password,
    Token,
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = |name: &str| name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
    value.split('&').next().is_some_and(|first| first.ends_with(ENDING))
        || ["${", "$(", "{{", "#{", "%("].iter().any(|opener| value.contains(opener))
        || value.starts_with(['<', '{']) && value.ends_with(['>', '}'])
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')))
        || lower.chars().all(|c| "x*.•-_".contains(c))
        || ["your_", "your-", "[redacted"].iter().any(|start| lower.starts_with(start))
}

impl Value {
    /// `before` runs from the hint to the value.
    pub fn is_secret(self, before: &[u8], value: &[u8], after: &[u8]) -> bool {
        let value = String::from_utf8_lossy(value);
        let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
        if is_placeholder(&value) {
            return false;
        }
        if self == Self::Placed {
            return true;
        }
        if self == Self::Token && !(has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)) {
            return false;
        }
        if matches!(before.last(), Some(b'"' | b'\'')) {
            // A label, or the name of a field.
            let is_prose = value.contains(' ') && value.starts_with(|c: char| !c.is_lowercase());
            return has(u8::is_ascii_digit)
                || !is_prose
                    && !value.to_ascii_lowercase().contains("password")
                    && value.trim() == value;
        }
        // `NAME=value` is a line of an environment file, whatever the value.
        if before.ends_with(b"=") && !before.iter().any(|b| b.is_ascii_lowercase() || *b == b' ') {
            return !value.contains(['(', '[']) && !matches!(after.first(), Some(b',' | b'('));
        }
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let is_short =
            |part: &str| is_name(part) && part.bytes().filter(u8::is_ascii_digit).count() < 4;
        let is_code = value.contains(['(', '[', '<', '{'])
            || value.ends_with([')', '}', ':'])
            || value.starts_with(['&', '*', '/', '~']) && self == Self::Password
            || value.contains("::")
            || value.contains('.') && value.split('.').all(is_short)
            || is_short(&value)
                && (after.starts_with(b"(")
                    || before.ends_with(b" ") && matches!(after.first(), Some(b',' | b';')));
        !is_code
            && (has(u8::is_ascii_digit)
                || value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^']))
    }
}
