//! What the search for addresses and that for numbers share.

/// How many characters at the start of `text` are of a kind, up to `limit`.
pub fn count(text: &[char], limit: usize, is_of_kind: impl Fn(char) -> bool) -> usize {
    text.iter().take(limit).take_while(|letter| is_of_kind(**letter)).count()
}

/// `\w` in a regular expression.
pub fn is_ascii_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
