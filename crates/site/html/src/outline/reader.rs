//! Feeds the tokenizer, in longer pieces than it asks for.
//!
//! It would stop at each `&`, NUL and carriage return in a text or a quoted value, to decode them.
//! None can end either, and the outline keeps no decoded text.

use std::convert::Infallible;

pub struct Reader<'a>(pub &'a [u8]);

impl html5gum::Reader for Reader<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.0.split_off_first().copied())
    }

    #[inline(always)]
    fn try_read_string(&mut self, text: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let is_it =
            |next: &[u8]| next == text || !case_sensitive && next.eq_ignore_ascii_case(text);
        let is_next = self.0.get(..text.len()).is_some_and(is_it);
        Ok(is_next && self.0.split_off(..text.len()).is_some())
    }

    /// Inlined, so that each state's `stops` are known as it is compiled.
    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        stops: &[u8],
        _: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Infallible> {
        let Some(first) = self.0.first() else { return Ok(None) };
        let length = match stops {
            [b'&', end @ b'<', 0, b'\r']
            | [end @ b'<', 0, b'\r']
            | [end @ (b'"' | b'\''), b'&', 0, b'\r'] => {
                if first == end {
                    Some(1)
                } else {
                    memchr::memchr(*end, self.0)
                }
            }
            _ => self.0.iter().position(|byte| stops.contains(byte)),
        };
        Ok(self.0.split_off(..length.unwrap_or(self.0.len()).max(1)))
    }
}
