//! Where HTML's tokenizer ends the two things that lol_html is not asked to report.

/// The length of the text in a `<script>`, a `<style>` or the like. In a script, `<!-- <script>` hides the
/// next end tag.
pub fn raw_text(rest: &[u8], name: &str) -> usize {
    if name == "plaintext" {
        return rest.len();
    }
    let names_it = |tag: &[u8]| {
        tag.split_at_checked(name.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(name.as_bytes())
                && after.first().is_some_and(|it| it.is_ascii_whitespace() || b"/>".contains(it))
        })
    };
    let (mut in_comment, mut is_hidden) = (false, false);
    for at in memchr::memchr2_iter(b'<', b'>', rest) {
        match &rest[at..] {
            [b'<', b'/', tag @ ..] if names_it(tag) && !std::mem::take(&mut is_hidden) => {
                return at;
            }
            [b'<', b'!', b'-', b'-', ..] => in_comment = name == "script",
            [b'<', tag @ ..] if in_comment && names_it(tag) => is_hidden = true,
            [b'>', ..] if rest[..at].ends_with(b"--") => (in_comment, is_hidden) = (false, false),
            _ => {}
        }
    }
    rest.len()
}

/// Where the `>` of an end tag is. Even that can have attributes, whose quotes may hold another.
pub fn end_tag(tag: &[u8]) -> Option<usize> {
    #[derive(Clone, Copy)]
    enum In {
        Name,
        Gap,
        Key,
        AfterEquals,
        Unquoted,
        Quoted(u8),
    }
    let mut state = In::Name;
    for (at, &byte) in tag.iter().enumerate().skip(2) {
        let is_space = byte.is_ascii_whitespace();
        state = match (state, byte) {
            (In::Quoted(quote), _) if byte == quote => In::Gap,
            (In::Quoted(_), _) => state,
            (_, b'>') => return Some(at),
            (In::Name | In::Gap | In::Key, b'/') => In::Gap,
            (In::Name | In::Gap | In::Unquoted, _) if is_space => In::Gap,
            (In::Gap, _) => In::Key,
            (In::Key, b'=') => In::AfterEquals,
            (In::AfterEquals, b'"' | b'\'') => In::Quoted(byte),
            (In::AfterEquals, _) if !is_space => In::Unquoted,
            _ => state,
        };
    }
    None
}
