//! A log's lines, whether it is gzipped or not.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// nginx and Apache allow a header 8 kB, and escaping makes it four times that at most.
pub const MAX_LINE_BYTES: usize = 256 * 1024;
const BUFFER: usize = 128 * 1024;
const GZIP: [u8; 2] = [0x1f, 0x8b];

pub struct Lines {
    reader: Box<dyn BufRead>,
    line: Vec<u8>,
}

impl Lines {
    pub fn open(file: &Path) -> io::Result<Self> {
        let source: Box<dyn Read> =
            if file == "-" { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
        let mut source = BufReader::with_capacity(BUFFER, source);
        let plain: Box<dyn Read> = if source.fill_buf()?.starts_with(&GZIP) {
            Box::new(MultiGzDecoder::new(source))
        } else {
            Box::new(source)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
        Ok(Self { reader: Box::new(BufReader::with_capacity(BUFFER, text)), line: Vec::new() })
    }

    /// A line that is over the limit is cut just past it.
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        let mut limited = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if self.line.len() > MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            return Ok(Some(&self.line));
        }
        Ok(Some(self.line.trim_ascii()))
    }
}
