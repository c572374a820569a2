//! Stand-ins for `format!`, `to_string`, `str::split` and `str::contains`, each of which would add
//! a kilobyte or more to the page module.

use alloc::string::String;

/// Concatenates strings.
#[inline(always)]
pub fn join(pieces: &[&str]) -> String {
    #[inline(never)]
    fn three(first: &str, second: &str, third: &str) -> String {
        let mut joined = String::new();
        append(&mut joined, &[first, second, third]);
        joined
    }
    #[inline(never)]
    fn one(only: &str) -> String {
        three(only, "", "")
    }
    match pieces {
        [only] => one(only),
        [first, second] => three(first, second, ""),
        [first, second, third] => three(first, second, third),
        _ => {
            let mut joined = String::new();
            append(&mut joined, pieces);
            joined
        }
    }
}

/// Inlined, so that the pieces travel as arguments, which takes less code than a list in memory.
#[inline(always)]
pub fn append(text: &mut String, pieces: &[&str]) {
    #[inline(never)]
    fn push(text: &mut String, piece: &str) {
        text.push_str(piece);
    }
    match pieces {
        [only] => push(text, only),
        [first, second] => {
            push(text, first);
            push(text, second);
        }
        _ => pieces.iter().for_each(|piece| push(text, piece)),
    }
}

/// Splits at an ASCII byte. An empty last part is left out.
pub fn parts(text: &str, separator: u8) -> Parts<'_> {
    Parts { rest: text, separator }
}

pub struct Parts<'a> {
    rest: &'a str,
    separator: u8,
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    #[inline(never)]
    fn next(&mut self) -> Option<&'a str> {
        let rest = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let end = rest.bytes().position(|byte| byte == self.separator).unwrap_or(rest.len());
        self.rest = rest.get(end + 1..).unwrap_or("");
        rest.get(..end)
    }
}

/// What stands before and after the first `separator`, which is ASCII. With none, all is before.
#[inline(never)]
pub fn around(text: &str, separator: u8) -> (&str, &str) {
    let mut parts = parts(text, separator);
    (parts.next().unwrap_or(""), parts.rest)
}

/// The position of `word` in a list separated by spaces.
#[inline(never)]
pub fn position(list: &str, word: &str) -> Option<usize> {
    parts(list, b' ').position(|entry| entry == word)
}

pub fn is_in(list: &str, word: &str) -> bool {
    position(list, word).is_some()
}

/// Takes time in proportion to both lengths, so `part` should be short.
#[inline(never)]
pub fn contains(text: &str, part: &str) -> bool {
    text.as_bytes().windows(part.len()).any(|window| window == part.as_bytes())
}
