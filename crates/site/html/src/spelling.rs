//! A text beside its source, in which characters may be spelled as references.

pub struct Spelling {
    pub text: String,
    /// For each offset in the text, the same place in the source.
    offsets: Vec<Option<usize>>,
}

impl Spelling {
    pub fn of(source: &str) -> Self {
        let (mut text, mut offsets, mut start) = (String::new(), vec![Some(0)], 0);
        for run in source.as_bytes().chunk_by(|_, next| *next != b'&') {
            let run = &source[start..start + run.len()];
            let plain = htmlize::unescape(run);
            let first = plain.chars().next().map_or(0, char::len_utf8);
            let literal = plain[first..]
                .bytes()
                .rev()
                .zip(run.bytes().rev())
                .take_while(|(a, b)| a == b)
                .count();
            start += run.len();
            let lefts = (0..plain.len()).rev();
            offsets.extend(lefts.map(|left| (left <= literal).then(|| start - left)));
            text += &plain;
        }
        Self { text, offsets }
    }

    /// `None` between the two characters that one reference stands for.
    pub fn in_source(&self, offset: usize) -> Option<usize> {
        self.offsets[offset]
    }
}
