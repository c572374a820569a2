//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

pub struct Unescaped {
    pub plain: String,
    /// A letter or a slash was spelled as a number, which serves only to keep it from a reader.
    pub hides_letters: bool,
}

pub fn unescape(text: &str) -> Unescaped {
    let mut plain = String::new();
    let mut hides_letters = false;
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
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
            plain.push(char::from_u32(if radix == 8 { code & 0xff } else { code }).unwrap_or('\0'));
            hides_letters |= plain.ends_with(|c: char| c.is_ascii_alphabetic() || c == '/');
            rest = &digits[length..];
            continue;
        }
        match letter {
            'n' => plain.push('\n'),
            't' => plain.push('\t'),
            'r' => plain.push('\r'),
            'a' | 'b' | 'e' | 'E' | 'f' | 'v' => plain.push('\x1b'),
            // A control character, or the end of all output. Either way the text is not known.
            'c' => plain.push('\0'),
            '\\' | '\'' | '"' | '?' => plain.push(letter),
            _ => plain.extend(['\\', letter]),
        }
    }
    Unescaped { plain: plain + rest, hides_letters }
}
