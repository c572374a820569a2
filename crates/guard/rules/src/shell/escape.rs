//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

/// The text, and whether any letter or slash was spelled as a number.
pub fn unescape(text: &str) -> (String, bool) {
    let (mut plain, mut numeric, mut rest) = (String::new(), false, text);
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
            numeric |= plain.ends_with(|c: char| c.is_ascii_alphabetic() || c == '/');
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
    (plain + rest, numeric)
}
