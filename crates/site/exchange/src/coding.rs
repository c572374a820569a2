//! Content codings: which a site may use, and decoding them as they arrive.

use std::io::{self, Write};

use brotli_decompressor::DecompressorWriter;
use flate2::write::{GzEncoder, MultiGzDecoder, ZlibDecoder};
use http::{HeaderMap, header};

use crate::headers::{listed, set};

/// Of a page that is held whole, decoded or not, and of what one chunk may decode to.
pub const MAX_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "is over the limit of 16 MiB";

fn name(item: &str) -> String {
    item.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn takes_gzip(request: &HeaderMap) -> bool {
    let is_wanted = |item: &str| {
        item.split_once(';').is_none_or(|(_, quality)| quality.contains(|c| matches!(c, '1'..='9')))
    };
    listed(request, header::ACCEPT_ENCODING).any(|item| name(item) == "gzip" && is_wanted(item))
}

/// A client could otherwise ask for a coding in which pages cannot be rewritten.
pub fn offer_only_known(request: &mut HeaderMap) {
    let is_known = |item: &&str| match name(item).as_str() {
        "zstd" => cfg!(not(target_arch = "wasm32")),
        name => matches!(name, "identity" | "gzip" | "deflate" | "br"),
    };
    if !listed(request, header::ACCEPT_ENCODING).all(|item| is_known(&item)) {
        let known: Vec<_> = listed(request, header::ACCEPT_ENCODING).filter(is_known).collect();
        let offer = if known.is_empty() { "identity".into() } else { known.join(", ") };
        set(request, header::ACCEPT_ENCODING, offer);
    }
}

pub fn gzip(level: u32) -> GzEncoder<Vec<u8>> {
    GzEncoder::new(Vec::new(), flate2::Compression::new(level))
}

pub fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > MAX_BYTES { Err(io::Error::other(TOO_LARGE)) } else { Ok(()) }
}

/// Stops a small body from decoding to a huge one.
pub struct Sink {
    bytes: Vec<u8>,
    room: usize,
    /// It has refused bytes that more room would take.
    is_cramped: bool,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = self.bytes.len() + bytes.len();
        if size > self.room {
            self.is_cramped = self.room < MAX_BYTES;
            return Err(io::Error::other(TOO_LARGE));
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub enum Decoder {
    Identity(Sink),
    Gzip(Box<MultiGzDecoder<Sink>>),
    Deflate(Box<ZlibDecoder<Sink>>),
    Brotli(Box<DecompressorWriter<Sink>>),
    #[cfg(not(target_arch = "wasm32"))]
    Zstd(Box<zstd::stream::zio::Writer<Sink, zstd::stream::raw::Decoder<'static>>>),
}

impl Decoder {
    pub fn for_response(response: &HeaderMap) -> io::Result<Self> {
        let codings: Vec<_> = listed(response, header::CONTENT_ENCODING).map(name).collect();
        let sink = Sink { bytes: Vec::new(), room: MAX_BYTES, is_cramped: false };
        Ok(match codings.join(", ").as_str() {
            "" | "identity" => Self::Identity(sink),
            "gzip" | "x-gzip" => Self::Gzip(MultiGzDecoder::new(sink).into()),
            "deflate" => Self::Deflate(ZlibDecoder::new(sink).into()),
            "br" => Self::Brotli(DecompressorWriter::new(sink, 16 << 10).into()),
            #[cfg(not(target_arch = "wasm32"))]
            "zstd" => {
                let mut decoder = zstd::stream::raw::Decoder::new()?;
                // RFC 9659 holds the window to 8 MB.
                decoder.set_parameter(zstd::stream::raw::DParameter::WindowLogMax(23))?;
                Self::Zstd(zstd::stream::zio::Writer::new(sink, decoder).into())
            }
            other => return Err(io::Error::other(format!("has the unknown coding {other:?}"))),
        })
    }

    pub fn is_identity(&self) -> bool {
        matches!(self, Self::Identity(_))
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        let writer: &mut dyn Write = match self {
            Self::Identity(sink) => sink,
            Self::Gzip(decoder) => decoder,
            Self::Deflate(decoder) => decoder,
            Self::Brotli(decoder) => decoder,
            #[cfg(not(target_arch = "wasm32"))]
            Self::Zstd(decoder) => decoder,
        };
        writer.write_all(chunk).and_then(|()| writer.flush()).map_err(undecodable)
    }

    /// Fails if the body was cut short.
    pub fn finish(&mut self) -> io::Result<()> {
        let finished = match self {
            Self::Identity(_) => Ok(()),
            Self::Gzip(decoder) => decoder.try_finish(),
            Self::Deflate(decoder) => decoder.try_finish(),
            Self::Brotli(decoder) => decoder.close(),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Zstd(decoder) => decoder.finish(),
        };
        finished.map_err(undecodable)
    }

    /// The most that it keeps of what it has decoded, to decode the rest by.
    pub fn window(&self) -> usize {
        match self {
            Self::Identity(_) => 0,
            Self::Gzip(_) | Self::Deflate(_) => 32 << 10,
            Self::Brotli(_) => 16 << 20,
            #[cfg(not(target_arch = "wasm32"))]
            Self::Zstd(_) => 8 << 20,
        }
    }

    /// Whether it takes little time over a chunk if it has little room. Brotli fills its whole
    /// window before it gives any of it.
    pub fn is_gradual(&self) -> bool {
        !matches!(self, Self::Brotli(_))
    }

    /// It fails rather than hold more than this. Plain bytes cannot grow, so they are taken.
    pub fn limit(&mut self, room: usize) {
        self.sink().room = if self.is_identity() { MAX_BYTES } else { room };
    }

    /// Whether it has failed only for want of room.
    pub fn is_cramped(&mut self) -> bool {
        self.sink().is_cramped
    }

    /// What has been decoded, and not been taken from here.
    pub fn output(&mut self) -> &mut Vec<u8> {
        &mut self.sink().bytes
    }

    fn sink(&mut self) -> &mut Sink {
        match self {
            Self::Identity(sink) => sink,
            Self::Gzip(decoder) => decoder.get_mut(),
            Self::Deflate(decoder) => decoder.get_mut(),
            Self::Brotli(decoder) => decoder.get_mut(),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Zstd(decoder) => decoder.writer_mut(),
        }
    }
}

fn undecodable(error: io::Error) -> io::Error {
    if error.to_string() == TOO_LARGE {
        return error;
    }
    io::Error::other(format!("cannot be decompressed: {error}"))
}
