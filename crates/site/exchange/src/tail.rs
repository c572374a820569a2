//! Puts the last notice of a streamed page ahead of its end tags.

const END: &[u8] = b"</body></html>";
/// End tags that more white space than this follows are let go.
const MAX_HELD: usize = 256;

/// Holds back only what may be the start of the end tags, with nothing after it.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    /// Returns what can be sent now.
    pub fn pass(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut ready = [&self.0, bytes].concat();
        let may_be_end = |at: &usize| {
            let mut expected = END.iter();
            let mut rest = ready[*at..].iter().filter(|byte| !byte.is_ascii_whitespace());
            ready[*at] == b'<'
                && rest.all(|byte| expected.next() == Some(&byte.to_ascii_lowercase()))
        };
        let start = (ready.len().saturating_sub(MAX_HELD)..ready.len()).find(may_be_end);
        self.0 = ready.split_off(start.unwrap_or(ready.len()));
        ready
    }

    pub fn end(&self, closing: &[u8]) -> Vec<u8> {
        [closing, &self.0].concat()
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]
    #[test]
    fn the_notice_goes_before_the_end_tags_however_the_page_is_cut(
        content in "(<p>|a|<|</b>|</body>x| ){0,12}z",
        end in "</(body|BODY)>\\r?\\n?(</html>\\n?)?",
        size in 1..20usize,
    ) {
        let (mut tail, page) = (Tail::default(), format!("{content}{end}"));
        let chunks = page.as_bytes().chunks(size);
        let mut sent: Vec<u8> = chunks.flat_map(|chunk| tail.pass(chunk)).collect();
        proptest::prop_assert_eq!(&sent, content.as_bytes());
        sent.extend(tail.end(b"!"));
        proptest::prop_assert_eq!(sent, format!("{content}!{end}").into_bytes());
    }
}
