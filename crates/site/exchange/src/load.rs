//! What it takes to work on a body, told from a quick look at it.

/// Bytes of working memory for each `<` and each `=`. An outline's element takes about 130, and
/// most have two tags.
const TAG: usize = 100;
const ATTRIBUTE: usize = 40;
/// A veiled address becomes an element for each letter.
const ADDRESS: usize = 2000;
/// Up to these, the work takes a few milliseconds at most.
const LIGHT_BYTES: usize = 256 * 1024;
const LIGHT_TAGS: usize = 6000;

#[derive(Clone, Copy)]
pub struct Load {
    /// An estimate of the memory, besides the body's own.
    pub bytes: usize,
    /// Whether a thread that serves others can spare the time.
    pub is_light: bool,
}

impl Load {
    pub fn of(body: &[u8], is_searched: bool) -> Self {
        let count = |byte| memchr::memchr_iter(byte, body).count();
        let (tags, addresses) = (count(b'<'), if is_searched { count(b'@') } else { 0 });
        Self {
            bytes: 2 * body.len() + TAG * tags + ATTRIBUTE * count(b'=') + ADDRESS * addresses,
            is_light: body.len() <= LIGHT_BYTES && tags + 4 * addresses <= LIGHT_TAGS,
        }
    }
}
