//! What it takes to work on a body, told from a quick look at it.

/// Bytes of working memory for each of these, as measured on pages that have little else.
const ELEMENT: usize = 130;
const SEARCHED_ELEMENT: usize = 165;
const ATTRIBUTE: usize = 35;
const ADDRESS: usize = 2000;
/// Up to these, the work takes a few milliseconds at most.
pub const LIGHT_BYTES: usize = 256 * 1024;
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
        let is_light = body.len() <= LIGHT_BYTES && tags + 4 * addresses <= LIGHT_TAGS;
        // A rough figure does for what is small.
        let (elements, attributes) = if is_light {
            (tags / 2, tags)
        } else {
            (hedgerow_html::start_tags(body), count(b'='))
        };
        let outline = elements * if is_searched { SEARCHED_ELEMENT } else { ELEMENT }
            + ATTRIBUTE * attributes;
        Self { bytes: body.len() / 4 * 5 + outline + ADDRESS * addresses, is_light }
    }
}
