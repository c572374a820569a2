//! A text beside its source, in which characters may be spelled as references or escapes.

use std::borrow::Cow;

use crate::splice::Span;

/// The longest character reference of HTML has 33 bytes.
const MAX_REFERENCE: usize = 40;

/// One escape: where it is in the decoded text, and where it ends in what was decoded.
type Jump = (Span, usize);

pub struct Spelling<'a> {
    text: Cow<'a, str>,
    /// For each decoding that changed something, in order.
    layers: Vec<Vec<Jump>>,
}

impl<'a> Spelling<'a> {
    pub fn plain(source: &'a str) -> Self {
        Self { text: source.into(), layers: Vec::new() }
    }

    /// Text in HTML or XML.
    pub fn of(source: &'a str) -> Self {
        Self::plain(source).decode(b'&', reference)
    }

    /// For data and code, which may hold JSON, markup and URLs, each inside the others.
    pub fn nested(source: &'a str) -> Self {
        let once = |text: Self| text.decode(b'\\', escape).decode(b'&', reference);
        once(once(Self::plain(source))).decode(b'%', percent)
    }

    /// For iCalendar and vCard, which fold a long line at any byte.
    pub fn unfolded(source: &'a str) -> Self {
        let fold = |rest: &str| {
            let next = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'))?;
            next.starts_with([' ', '\t']).then(|| (String::new(), rest.len() - next.len() + 1))
        };
        let lines = Self::plain(source).decode(b'\r', fold).decode(b'\n', fold);
        lines.decode(b'\\', escape).decode(b'&', reference).decode(b'%', percent)
    }

    /// For vCard 2.1, whose soft line breaks may fall anywhere.
    pub fn quoted_printable(source: &'a str) -> Self {
        Self::plain(source).decode(b'=', |rest| match rest.as_bytes()[1..] {
            [b'\r', b'\n', ..] => Some((String::new(), 3)),
            [b'\n', ..] => Some((String::new(), 2)),
            _ => hexadecimal(rest, 1..3),
        })
    }

    /// Text as a browser shows it, with one space for each run of white space.
    pub fn flowed(source: &'a str) -> Self {
        let run = |rest: &str| {
            let length = rest.len() - rest.trim_ascii_start().len();
            (length > 1 || !rest.starts_with(' ')).then(|| (" ".into(), length))
        };
        let is_plain = !source.contains(['\n', '\t', '\r']) && !source.contains("  ");
        let marks = if is_plain { &b""[..] } else { b"\r\n\t " };
        marks.iter().fold(Self::plain(source), |text, mark| text.decode(*mark, run))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` between the characters that one escape stands for.
    pub fn in_source(&self, offset: usize) -> Option<usize> {
        self.layers.iter().try_rfold(offset, |offset, jumps| {
            match jumps[..jumps.partition_point(|(text, _)| text.start < offset)].last() {
                Some((text, end)) => Some(end + offset.checked_sub(text.end)?),
                None => Some(offset),
            }
        })
    }

    /// `read` is given the text from each `mark` on, and gives what it stands for and its length.
    fn decode(mut self, mark: u8, read: impl Fn(&str) -> Option<(String, usize)>) -> Self {
        let (mut text, mut jumps, mut done) = (String::new(), Vec::new(), 0);
        for at in memchr::memchr_iter(mark, self.text.as_bytes()) {
            let Some((plain, length)) = (at >= done).then(|| read(&self.text[at..])).flatten()
            else {
                continue;
            };
            text.extend([&self.text[done..at], &plain]);
            done = at + length;
            jumps.push((text.len() - plain.len()..text.len(), done));
        }
        if !jumps.is_empty() {
            self.text = (text + &self.text[done..]).into();
            self.layers.push(jumps);
        }
        self
    }
}

fn reference(rest: &str) -> Option<(String, usize)> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'#';
    let name = 1 + rest.bytes().skip(1).take(MAX_REFERENCE).take_while(in_name).count();
    let written = &rest[..name + usize::from(rest[name..].starts_with(';'))];
    let Cow::Owned(mut plain) = htmlize::unescape(written) else { return None };
    // With no semicolon, a reference may end ahead of the name, as in `&#64example`.
    let first = plain.chars().next()?.len_utf8();
    let pairs = plain[first..].bytes().rev().zip(written.bytes().rev());
    let literal = pairs.take_while(|(ours, theirs)| ours == theirs).count();
    plain.truncate(plain.len() - literal);
    (written.len() - literal > 1).then_some((plain, written.len() - literal))
}

fn hexadecimal(rest: &str, digits: Span) -> Option<(String, usize)> {
    let code = rest.get(digits.clone()).filter(|code| !code.starts_with('+'))?;
    let letter = char::from_u32(u32::from_str_radix(code, 16).ok()?);
    // Half of a surrogate pair is part of no contact.
    Some((letter.unwrap_or(char::REPLACEMENT_CHARACTER).into(), digits.end))
}

/// Those of JSON, JavaScript, iCalendar and Markdown.
fn escape(rest: &str) -> Option<(String, usize)> {
    match rest.as_bytes().get(1)? {
        b'u' => hexadecimal(rest, 2..6),
        b'x' => hexadecimal(rest, 2..4),
        b'n' | b'r' | b't' | b'b' | b'f' => Some(("\n".into(), 2)),
        other => other.is_ascii_punctuation().then(|| (char::from(*other).into(), 2)),
    }
}

fn percent(rest: &str) -> Option<(String, usize)> {
    let byte = |at: usize| u8::from_str_radix(rest.get(at..at + 3)?.strip_prefix('%')?, 16).ok();
    let length = byte(0)?.leading_ones().max(1) as usize;
    let bytes = (0..length).map(|index| byte(3 * index)).collect::<Option<_>>()?;
    Some((String::from_utf8(bytes).ok()?, 3 * length))
}
