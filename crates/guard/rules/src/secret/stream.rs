//! Redaction of text that arrives in pieces.

use super::replace;
use super::table::WINDOW;

/// Bytes kept from what has been written out, to tell whether a word starts after them.
const CONTEXT: usize = 4;

/// Gives the same bytes as [`super::redact`], however the text is cut. A line is written out when
/// it ends, except in the 16 KiB after the start of a PEM block.
#[derive(Default)]
pub struct Redactor {
    held: Vec<u8>,
    /// How much of `held` has been written out.
    done: usize,
}

fn last(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).rposition(|window| window == part)
}

impl Redactor {
    pub fn push(&mut self, piece: &[u8], output: &mut Vec<u8>) {
        self.held.extend_from_slice(piece);
        if !piece.contains(&b'\n') && self.held.len() < 2 * WINDOW {
            return;
        }
        // What starts before this has its whole window.
        let settled = self.held.len().saturating_sub(WINDOW).max(self.done);
        let line_start =
            |end: usize| settled + last(&self.held[settled..end], b"\n").map_or(0, |at| at + 1);
        let mut end = line_start(self.held.len());
        if let Some(open) =
            self.held[settled..end].windows(10).position(|window| window == b"-----BEGIN")
        {
            end = line_start(settled + open);
        }
        let done = replace(&self.held, self.done..end, output);
        self.done = done.min(CONTEXT);
        self.held.drain(..done - self.done);
    }

    pub fn finish(self, output: &mut Vec<u8>) {
        replace(&self.held, self.done..self.held.len(), output);
    }
}
