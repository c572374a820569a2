//! Which of a line's quoted fields is the user agent. Owners add hosts, addresses and times among
//! them, and may leave the referrer out.

use memchr::memchr3;

use crate::entry::is_blank;

/// So many lines must disagree before a file is taken to have changed its layout.
const MAX_LEAD: u8 = 8;

/// What a file's browsers have shown: for each number of fields, a column and its lead in votes.
#[derive(Default)]
pub struct Columns([(usize, u8); 16]);

impl Columns {
    /// Each field comes with the length of what follows it.
    pub fn agent_among(&mut self, fields: &[(&[u8], usize)]) -> Option<usize> {
        let (column, lead) = &mut self.0[fields.len().min(15)];
        let mut browsers = (0..fields.len()).filter(|at| fields[*at].0.starts_with(b"Mozilla/"));
        let Some(shown) = browsers.next().filter(|_| browsers.next().is_none()) else {
            return Some(*column)
                .filter(|at| *lead > 0 && *at < fields.len())
                .or_else(|| by_look(fields));
        };
        if *column == shown || *lead == 0 {
            (*column, *lead) = (shown, MAX_LEAD.min(*lead + 1));
        } else {
            *lead -= 1;
        }
        Some(shown)
    }
}

fn is_referrer(field: &[u8]) -> bool {
    let scheme = field.split(|byte| !byte.is_ascii_lowercase() && *byte != b'-').next();
    is_blank(field) || field[scheme.unwrap_or_default().len()..].starts_with(b"://")
}

/// For a file in which no line has shown it.
fn by_look(fields: &[(&[u8], usize)]) -> Option<usize> {
    let likeness = |at: usize| {
        let field = fields[at].0;
        let follows_referrer = at > 0 && is_referrer(fields[at - 1].0);
        let is_other = ["HTTP/", "text/", "application/", "/", "unix:"]
            .iter()
            .any(|it| field.starts_with(it.as_bytes()));
        let is_machine = || {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b".:,-@ ".contains(byte);
            field.iter().all(is_plain)
                && memchr3(b'.', b':', b'@', field).is_some()
                && !field.windows(2).any(|pair| pair[0].is_ascii_alphabetic() && pair[1] == b' ')
        };
        let is_product =
            || field.windows(2).any(|pair| matches!(pair, [b'/', b'0'..=b'9'] | b" ("));
        match () {
            _ if is_blank(field) => 0,
            _ if follows_referrer && fields.len() == 2 => u8::MAX,
            _ if is_referrer(field) || is_other || is_machine() => 0,
            _ => {
                1 + u8::from(at == 1) + 2 * u8::from(follows_referrer) + 4 * u8::from(is_product())
            }
        }
    };
    // Of equals, the first.
    (0..fields.len())
        .map(|at| (likeness(at), at))
        .rev()
        .max_by_key(|(likeness, _)| *likeness)
        .filter(|(likeness, _)| *likeness > 0)
        .map(|(_, at)| at)
}
