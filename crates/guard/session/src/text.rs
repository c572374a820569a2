//! Text from an agent, made safe to show to a person.

/// Spells out what could move a terminal's cursor, reorder a line or hide in it.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if hides_or_reorders(letter) || letter.is_control() && !matches!(letter, '\n' | '\t') {
            shown.extend(letter.escape_unicode());
        } else {
            shown.push(letter);
        }
    }
    shown
}

fn hides_or_reorders(letter: char) -> bool {
    matches!(
        letter,
        '\u{ad}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e0fff}'
    )
}

/// At most `limit` bytes, and a note of what is missing.
pub fn shorten(text: &str, limit: usize) -> String {
    let end = text.floor_char_boundary(limit);
    if end == text.len() {
        text.into()
    } else {
        format!("{}… ({} more bytes are not shown)", &text[..end], text.len() - end)
    }
}
