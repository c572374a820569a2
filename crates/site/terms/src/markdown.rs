//! Puts the terms near the top of a Markdown document, and takes them out again.
//!
//! Front matter has to stay first, and tools take the first heading for the title. `llms.txt` also
//! keeps its summary next: <https://llmstxt.org>. So the terms are a paragraph after those.
//!
//! Agents keep only the start of a long document. Where the terms would end past [`REACH`], they go
//! ahead of a long summary as a quotation, or into long front matter as a comment too.
//!
//! It works on bytes, so any encoding that agrees with ASCII stays as it is.

/// In characters.
pub const REACH: usize = 1000;
/// Front matter that has not ended within this many bytes is taken for text.
pub const MAX_HEAD_BYTES: usize = 64 << 10;
/// Every release must start and end its lines so, for a later one to take them out.
const START: &[u8] = b"Terms of use of this site";
const MARK: &[u8] = b" <!-- hedgerow 1 -->";
const BOM: &[u8] = "\u{feff}".as_bytes();

/// Whether a file of this name is a site's guide for models.
pub fn is_guide(name: &str) -> bool {
    matches!(name, "llms.txt" | "llms-full.txt")
}

/// A line without its line break, and the offset of its end.
type Line<'a> = (&'a [u8], usize);

fn lines(document: &[u8]) -> Vec<Line<'_>> {
    let mut at = if document.starts_with(BOM) { BOM.len() } else { 0 };
    let lines = document[at..].split_inclusive(|byte| *byte == b'\n').map_while(|whole| {
        let line = whole.strip_suffix(b"\r\n").or(whole.strip_suffix(b"\n")).unwrap_or(whole);
        let start = at;
        at += whole.len();
        (start < MAX_HEAD_BYTES).then_some((line, start + line.len()))
    });
    lines.collect()
}

/// The one that `rest` starts with.
fn line_break(rest: &[u8]) -> &'static [u8] {
    if rest.starts_with(b"\r\n") { b"\r\n" } else { b"\n" }
}

/// Where each part that stays ahead of the terms ends.
#[derive(Default)]
struct Head {
    /// The line that opens front matter in which `#` starts a comment.
    fence: Option<usize>,
    front_matter: Option<usize>,
    title: Option<usize>,
    summary: Option<usize>,
    /// More of the document could change none of these.
    is_settled: bool,
}

fn after_blanks<'a, 'b>(lines: &'a [Line<'b>]) -> &'a [Line<'b>] {
    &lines[lines.iter().take_while(|(line, _)| line.trim_ascii().is_empty()).count()..]
}

/// For a line that opens front matter: the line that ends it, and whether `#` starts a comment.
fn closing_fence(line: &[u8]) -> Option<(&[u8], bool)> {
    match line.split_at_checked(3) {
        None if line == b"{" => Some((b"}", false)),
        Some((fence @ (b"---" | b"+++"), b"" | b"yaml" | b"toml")) => Some((fence, true)),
        Some((fence @ b"---", b"js" | b"json")) => Some((fence, false)),
        _ => None,
    }
}

impl Head {
    fn of(document: &[u8], is_guide: bool) -> Self {
        let (all, mut head) = (lines(document), Self::default());
        let mut rest = after_blanks(&all);
        if let [(first, end), others @ ..] = rest
            && let Some((fence, takes_comments)) = closing_fence(first.trim_ascii_end())
        {
            let closes = |(line, _): &Line| [fence, b"..."].contains(&line.trim_ascii_end());
            let Some(last) = others.iter().position(closes) else { return head };
            head.fence = takes_comments.then_some(*end);
            (head.front_matter, rest) = (Some(others[last].1), &others[last + 1..]);
        }
        // A generator's remark may stand ahead of the title.
        while after_blanks(rest).first().is_some_and(|(line, _)| line.starts_with(b"<!--")) {
            let closes = |(line, _): &Line| line.windows(3).any(|part| part == b"-->");
            let Some(last) = rest.iter().position(closes) else { return head };
            rest = &rest[last + 1..];
        }
        let is_underline = |line: &[u8]| {
            line.starts_with(b"=") && line.trim_ascii_end().iter().all(|byte| *byte == b'=')
        };
        (head.title, rest) = match after_blanks(rest) {
            [(line, end), rest @ ..] if line.starts_with(b"# ") => (Some(*end), rest),
            [_, (line, end), rest @ ..] if is_underline(line) => (Some(*end), rest),
            rest => (None, rest),
        };
        rest = after_blanks(rest);
        let is_quoted = rest.first().is_some_and(|(line, _)| line.starts_with(b">"));
        if is_guide && head.title.is_some() && is_quoted {
            // A quotation runs on, with or without `>`, until another block starts.
            let runs_on = |(line, _): &&Line| {
                line.trim_ascii().first().is_some_and(|byte| !b"#-*+`~<".contains(byte))
            };
            let length = rest.iter().take_while(runs_on).count();
            (head.summary, rest) = (Some(rest[length - 1].1), &rest[length..]);
        }
        head.is_settled = rest.len() > 1;
        head
    }
}

/// Whether it starts as only Markdown does: with a title, or with YAML or TOML front matter.
pub fn has_head(start: &[u8]) -> bool {
    let head = Head::of(start, false);
    head.fence.or(head.title).is_some()
}

/// Whether the start of a document is enough to place the terms by.
pub fn is_enough(start: &[u8], is_guide: bool) -> bool {
    start.len() >= MAX_HEAD_BYTES || Head::of(start, is_guide).is_settled
}

/// `None` for a document that is empty, has the terms already, or is not in an encoding that
/// agrees with ASCII.
pub fn add(document: &[u8], terms: &str, is_guide: bool) -> Option<Vec<u8>> {
    let is_wide = document.iter().take(REACH).any(|byte| *byte == 0);
    if document.trim_ascii().is_empty() || is_wide || find(document).is_some() {
        return None;
    }
    let head = Head::of(document, is_guide);
    let first_break = document.iter().position(|byte| *byte == b'\n');
    let is_crlf = first_break.is_some_and(|at| document[..at].ends_with(b"\r"));
    let newline: &[u8] = if is_crlf { b"\r\n" } else { b"\n" };
    let line = [terms.as_bytes(), MARK].concat();
    let fits = |at: &usize| {
        let characters = document[..*at].iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count();
        characters + "\r\n\r\n> ".len() + terms.len() <= REACH
    };
    let after =
        |at: usize, prefix: &[u8]| (at, [newline, newline, prefix, &line, newline].concat());
    let insertions = match head {
        Head { summary: Some(at), .. } if fits(&at) => vec![after(at, b"")],
        Head { summary: Some(_), title: Some(at), .. } if fits(&at) => vec![after(at, b"> ")],
        Head { title: Some(at), .. } if fits(&at) => vec![after(at, b"")],
        Head { front_matter: Some(at), title, .. }
            if fits(&at) && !(is_guide && title.is_some()) =>
        {
            vec![after(at, b"")]
        }
        Head { front_matter: Some(at), fence, summary, title, .. } => {
            let comment =
                fence.map(|at| (at, [line_break(&document[at..]), b"# ", &line].concat()));
            comment.into_iter().chain([after(summary.or(title).unwrap_or(at), b"")]).collect()
        }
        Head { title: Some(at), summary, .. } if is_guide => {
            vec![after(summary.unwrap_or(at), b"")]
        }
        Head { .. } => {
            let at = if document.starts_with(BOM) { BOM.len() } else { 0 };
            vec![(at, [&line, newline, newline].concat())]
        }
    };
    let mut written = document.to_vec();
    for (at, insertion) in insertions.into_iter().rev() {
        written.splice(at..at, insertion);
    }
    Some(written)
}

/// The first line of ours, with the line breaks that came with it.
fn find(document: &[u8]) -> Option<std::ops::Range<usize>> {
    lines(document).into_iter().enumerate().find_map(|(index, (line, end))| {
        let (breaks_before, breaks_after) = match line.strip_suffix(MARK)? {
            [b'#', b' ', text @ ..] if text.starts_with(START) => (1, 0),
            [b'>', b' ', text @ ..] if text.starts_with(START) => (2, 1),
            text if text.starts_with(START) && index == 0 => (0, 2),
            text if text.starts_with(START) => (2, 1),
            _ => return None,
        };
        let newline = line_break(&document[end..]);
        let (mut before, mut after) = (&document[..end - line.len()], &document[end..]);
        for _ in 0..breaks_before {
            before = before.strip_suffix(newline).unwrap_or(before);
        }
        for _ in 0..breaks_after {
            after = after.strip_prefix(newline).unwrap_or(after);
        }
        Some(before.len()..document.len() - after.len())
    })
}

/// The document without what [`add`] gave it.
pub fn restore(mut document: Vec<u8>) -> Vec<u8> {
    for _ in ["the comment", "the paragraph"] {
        if let Some(ours) = find(&document) {
            document.drain(ours);
        }
    }
    document
}

/// Whether a text starts with the terms, for `doctor`.
pub fn states_terms(text: &str) -> bool {
    let start: String = text.chars().take(REACH).collect();
    start.as_bytes().windows(START.len()).any(|part| part == START)
}
