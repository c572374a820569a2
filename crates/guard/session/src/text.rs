//! Text from an agent, made safe to show to a person.

/// Spells out what could move a terminal's cursor, reorder a line or hide in it.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        let hides = matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}');
        if hides || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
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
