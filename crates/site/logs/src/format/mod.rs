//! The formats in which servers write a line.

mod caddy;
mod combined;

use crate::entry::{Entry, Problem};
use crate::lines::MAX_LINE_BYTES;

pub fn parse(line: &[u8]) -> Result<Entry<'_>, Problem> {
    if line.len() > MAX_LINE_BYTES {
        Err("is over the limit of 256 KiB")
    } else if caddy::has_written(line) {
        caddy::parse(line)
    } else {
        combined::parse(line)
    }
}
