//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

use crate::UNKNOWN;

pub struct Unescaped {
    pub plain: String,
    /// A letter or a slash was spelled as a number, which serves only to keep it from a reader.
    pub hides_letters: bool,
}

pub fn unescape(text: &str) -> Unescaped {
    // `\x` and octal escapes give bytes, and several may spell one character.
    let mut bytes = Vec::new();
    let mut hides_letters = false;
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let mut chars = after.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let (digits, radix, most) = match letter {
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            '0'..='7' => (after, 8, 3),
            _ => ("", 8, 0),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        if let Ok(code) = u32::from_str_radix(&digits[..length], radix) {
            if matches!(letter, 'u' | 'U') {
                push(&mut bytes, char::from_u32(code).unwrap_or(UNKNOWN));
            } else {
                bytes.push(code.to_le_bytes()[0]);
            }
            hides_letters |=
                bytes.last().is_some_and(|last| last.is_ascii_alphabetic() || *last == b'/');
            rest = &digits[length..];
            continue;
        }
        let meant = match letter {
            'a' => '\x07',
            'b' => '\x08',
            't' => '\t',
            'n' => '\n',
            'v' => '\x0b',
            'f' => '\x0c',
            'r' => '\r',
            'e' | 'E' => '\x1b',
            // A control character, or the end of all output. Either way the text is not known.
            'c' => UNKNOWN,
            // Only some versions of Bash read `\x{41}` as a letter.
            'x' if rest.starts_with('{') => UNKNOWN,
            '\\' | '\'' | '"' | '?' => letter,
            _ => {
                bytes.push(b'\\');
                letter
            }
        };
        push(&mut bytes, meant);
    }
    bytes.extend(rest.bytes());
    let mut plain = String::new();
    for chunk in bytes.utf8_chunks() {
        plain += chunk.valid();
        // A file's name may hold such bytes, but a string cannot.
        plain.extend((!chunk.invalid().is_empty()).then_some(UNKNOWN));
    }
    Unescaped { plain, hides_letters }
}

fn push(bytes: &mut Vec<u8>, c: char) {
    bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
}
