//! What the search for addresses and that for numbers share.

/// Folded, with one character for each of the original's.
pub type Text<'a> = &'a [char];

/// How many characters at the start of `text` are of a kind, up to `limit`.
pub fn count(text: Text, limit: usize, is_of_kind: impl Fn(char) -> bool) -> usize {
    text.iter().take(limit).take_while(|letter| is_of_kind(**letter)).count()
}

/// `\w` in a regular expression.
pub fn is_ascii_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Of a script that puts spaces between words.
pub fn is_letter(letter: char) -> bool {
    matches!(letter, 'a'..='z' | 'À'..='\u{dff}' | 'Ḁ'..='\u{1fff}')
}

pub fn is_word(letter: char) -> bool {
    is_ascii_word(letter) || is_letter(letter)
}

pub fn strip_start<'a>(text: Text<'a>, word: &str) -> Option<Text<'a>> {
    word.chars().try_fold(text, |rest, letter| rest.strip_prefix(&[letter]))
}

pub fn strip_end<'a>(text: Text<'a>, word: &str) -> Option<Text<'a>> {
    word.chars().try_rfold(text, |rest, letter| rest.strip_suffix(&[letter]))
}

/// A character in its plainest form: narrow, in lower case, and with any script's digits as ASCII.
fn plainest(letter: char) -> char {
    let code = u32::from(letter);
    match letter {
        ..='\x7f' => letter.to_ascii_lowercase(),
        '！'..='～' => char::from((code - 0xfee0) as u8).to_ascii_lowercase(),
        '\u{a0}' | '\u{2009}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202f}' => ' ',
        '\u{3000}' => ' ',
        '٠'..='٩' | '۰'..='۹' | '๐'..='๙' => char::from(b'0' + (code & 15) as u8),
        '०'..='९' | '০'..='৯' => char::from(b'0' + ((code - 6) & 15) as u8),
        'À'..='į' | 'Ά'..='Я' | 'Ạ'..='ỹ' => letter.to_lowercase().next().unwrap_or(letter),
        _ => letter,
    }
}

pub fn fold(text: &str) -> Vec<char> {
    let mut plain: Vec<_> = text.chars().map(plainest).collect();
    for at in 1..plain.len() {
        if matches!(plain[at - 1..=at], ['‐'..='–' | '−' | 'ー', ' ' | '0'..='9']) {
            plain[at - 1] = '-';
        }
    }
    plain
}
