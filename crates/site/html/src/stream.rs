//! The rest of a page whose start has been sent. It passes as it comes, and takes those of the
//! notice's early copies that had no place in the start.

use crate::encoding::Codec;
use crate::notice::Owed;
use crate::site::Site;
use crate::{facts, outline};

/// Each look reads the page from its start, so all of them together may read only this many bytes.
const MAX_READ: usize = 8 << 20;

pub struct Sequel {
    owed: Owed,
    /// In the page's encoding.
    copy: Vec<u8>,
    /// What has passed, with a letter for each byte that is not ASCII. So an offset in its outline
    /// is an offset in the bytes, wherever a chunk has cut a character.
    seen: String,
    read: usize,
}

fn as_ascii(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { 'x' })
}

impl Sequel {
    pub(crate) fn after(start: &[u8], codec: &Codec, owed: Owed) -> Option<Self> {
        let seen = as_ascii(codec.ascii_compatible(start)?).collect();
        Some(Self { copy: codec.encode_more(&owed.markup), owed, seen, read: 0 })
    }

    /// Whether [`Rewriter::resume`](crate::Rewriter::resume) has nothing more to add.
    pub fn is_over(&self) -> bool {
        self.owed.is_paid() || self.read + self.seen.len() > MAX_READ
    }

    /// What the next chunk may have it read again.
    pub fn seen(&self) -> &str {
        &self.seen
    }

    pub(crate) fn pass(&mut self, site: &Site, chunk: &[u8]) -> Vec<u8> {
        let sent = self.seen.len();
        self.seen.extend(as_ascii(chunk));
        let mut passed = chunk.to_vec();
        for at in self.places(site, sent).unwrap_or_default().into_iter().rev() {
            passed.splice(at - sent..at - sent, self.copy.iter().copied());
        }
        passed
    }

    fn places(&mut self, site: &Site, sent: usize) -> Option<Vec<usize>> {
        let fresh = &self.seen[sent..];
        if !(self.owed.at_top || fresh.contains("</p") || fresh.contains("</P")) {
            return None;
        }
        let whole_tags = &self.seen[..=sent + fresh.rfind('>')?];
        self.read += whole_tags.len();
        let tree = outline::read(whole_tags).ok()?;
        let mut places = self.owed.pay(&tree, &facts::select(&tree, site).ok()?, Some(sent));
        places.retain(|at| *at >= sent);
        Some(places)
    }
}
