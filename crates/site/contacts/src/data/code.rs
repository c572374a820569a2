//! JavaScript.

use super::{Swap, before};
use crate::find::{Contact, Finder, Sign};
use crate::spelling::Spelling;

fn is_whole_string(code: &str, find: &Contact) -> bool {
    let ahead = before(code, find.span.start).trim_end_matches("tel:").trim_end_matches("sms:");
    let quote = ahead.chars().next_back().filter(|last| "\"'`".contains(*last));
    quote.is_some_and(|quote| code[find.span.end..].trim_start_matches('\\').starts_with(quote))
}

/// Those that cannot be code: an address, and a number that has a gap or is a whole string.
fn as_text(code: &str, finder: Finder) -> impl Iterator<Item = Contact> {
    finder.find_spelled("", &Spelling::nested(code)).into_iter().filter(move |find| {
        let mut triples = find.text.as_bytes().windows(3);
        let has_gap = triples.any(|it| matches!(it, [b'0'..=b'9' | b')', b' ', b'0'..=b'9']));
        find.sign == Sign::Address || has_gap || is_whole_string(code, find)
    })
}

/// For a page's inline code.
pub fn in_code(code: &str, finder: Finder) -> Vec<Swap> {
    as_text(code, finder).map(|find| Swap::new(code, find)).collect()
}

/// A bundle also has packed data and lists of digits, which must not change, and comments that name
/// its libraries' authors.
pub fn in_script(code: &str, finder: Finder) -> Vec<Swap> {
    let is_the_sites = |find: &Contact| {
        let ahead = before(code, find.span.start).rsplit("*/").next().unwrap_or_default();
        let line = ahead.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_remark =
            ahead.contains("/*!") || ["* ", "/*", "// "].iter().any(|it| line.starts_with(it));
        let stands_apart = (ahead.is_empty()
            || ahead.ends_with([' ', '"', '\'', '`', '>', ':', '(']))
            && code[find.span.end..]
                .starts_with([' ', '"', '\'', '`', '<', '?', '.', ',', ')', '\\']);
        let is_as_written = match find.text.split_once('@') {
            Some((_, host)) => {
                host.len() > 4 && [host.to_lowercase(), host.to_uppercase()].contains(&host.into())
            }
            None => {
                find.sign == Sign::Label
                    || !code[find.span.end..].starts_with(' ')
                    || !find.text.starts_with('0')
            }
        };
        !is_remark && stands_apart && is_as_written
    };
    as_text(code, finder).filter(is_the_sites).map(|find| Swap::new(code, find)).collect()
}
