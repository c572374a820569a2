//! A log's lines, however it is compressed, and however they end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use bzip2::bufread::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;

/// nginx and Apache allow a header 8 kB, and escaping makes it four times that at most.
pub const MAX_LINE_BYTES: usize = 256 * 1024;
const BUFFER: usize = 128 * 1024;

pub struct Lines {
    reader: Box<dyn BufRead>,
    /// Comes once all before it has been read.
    early_error: Option<io::Error>,
    line: Vec<u8>,
    /// What ended the last line, unless the file did.
    end: Option<u8>,
}

impl Lines {
    /// Shows `preview` the file's start.
    pub fn open(file: &Path, preview: impl FnOnce(&[u8])) -> io::Result<Self> {
        let source: Box<dyn Read> =
            if file == "-" { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
        let mut source = BufReader::with_capacity(BUFFER, source);
        let plain: Box<dyn Read> = match source.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(source)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(source)?),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(XzReader::new(source, true)),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(MultiBzDecoder::new(source)),
            _ => Box::new(source),
        };
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
        let mut start = Vec::new();
        let early_error = text.by_ref().take(BUFFER as u64).read_to_end(&mut start).err();
        preview(&start);
        let rest = text.take(if early_error.is_some() { 0 } else { u64::MAX });
        let reader = Box::new(BufReader::with_capacity(BUFFER, Cursor::new(start).chain(rest)));
        Ok(Self { reader, early_error, line: Vec::new(), end: None })
    }

    /// Gives a line, and whether it was ended. One that is over the limit is cut just past it.
    pub fn next(&mut self) -> io::Result<Option<(&[u8], bool)>> {
        self.line.clear();
        if self.end.take() == Some(b'\r') && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        while self.end.is_none() {
            let waiting = self.reader.fill_buf()?;
            if waiting.is_empty() {
                self.early_error.take().map_or(Ok(()), Err)?;
                break;
            }
            let length = memchr::memchr2(b'\n', b'\r', waiting).unwrap_or(waiting.len());
            let room = MAX_LINE_BYTES + 1 - self.line.len();
            self.line.extend(&waiting[..length.min(room)]);
            self.end = waiting.get(length).copied();
            self.reader.consume(length + usize::from(self.end.is_some()));
        }
        let line =
            if self.line.len() > MAX_LINE_BYTES { &self.line } else { self.line.trim_ascii() };
        Ok((self.end.is_some() || !line.is_empty()).then_some((line, self.end.is_some())))
    }
}
