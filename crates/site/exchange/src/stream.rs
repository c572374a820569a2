//! The rest of a body whose start has been changed and sent.

use std::io::{self, Write};
use std::mem::{replace, take};

use bytes::Bytes;
use flate2::write::GzEncoder;
use hedgerow_html::Sequel;

use crate::coding::Decoder;
use crate::exchange::Exchange;
use crate::tail::Tail;

/// What a gzip encoder holds.
const ENCODER: usize = 200 << 10;

pub struct Stream {
    pub decoder: Decoder,
    pub tail: Tail,
    pub closing: Vec<u8>,
    pub sequel: Option<Sequel>,
    /// Contacts are withheld from each line.
    pub withholds: bool,
    pub encoder: Option<GzEncoder<Vec<u8>>>,
    /// How much has been decoded and passed on.
    pub passed: usize,
    /// How much of what the decoder holds is known to end no line.
    pub unended: usize,
}

impl Stream {
    /// In bytes.
    pub fn held(&mut self) -> usize {
        let seen = self.sequel.as_ref().map_or(0, |sequel| sequel.seen().len());
        let coders =
            self.decoder.window().min(self.passed) + self.encoder.as_ref().map_or(0, |_| ENCODER);
        self.decoder.output().len() + seen + coders
    }

    /// What can be sent of `first`, and of what has been decoded.
    pub fn pass(&mut self, exchange: &Exchange, first: &[u8]) -> io::Result<Bytes> {
        let mut decoded =
            if self.withholds { self.whole_lines(exchange) } else { take(self.decoder.output()) };
        self.passed += decoded.len();
        if let Some(mut sequel) = self.sequel.take().filter(|sequel| !sequel.is_over()) {
            decoded = exchange.site.rewriter.resume(&mut sequel, &decoded);
            self.sequel = Some(sequel);
        }
        let ready = self.tail.pass(&[first, &decoded].concat());
        let Some(encoder) = &mut self.encoder else { return Ok(ready.into()) };
        encoder.write_all(&ready)?;
        encoder.flush()?;
        Ok(take(encoder.get_mut()).into())
    }

    fn whole_lines(&mut self, exchange: &Exchange) -> Vec<u8> {
        let output = self.decoder.output();
        let end = memchr::memrchr(b'\n', &output[self.unended..]).map(|at| self.unended + at + 1);
        let rest = end.map(|end| output.split_off(end));
        let lines = rest.map(|rest| exchange.withhold_lines(replace(output, rest)));
        self.unended = output.len();
        lines.unwrap_or_default()
    }

    pub fn end(mut self, exchange: &Exchange) -> io::Result<Bytes> {
        self.decoder.finish()?;
        let rest = take(self.decoder.output());
        let rest = if self.withholds { exchange.withhold_lines(rest) } else { rest };
        let mut last = self.tail.pass(&rest);
        last.extend(self.tail.end(&self.closing));
        let Some(mut encoder) = self.encoder else { return Ok(last.into()) };
        encoder.write_all(&last)?;
        Ok(encoder.finish()?.into())
    }
}
