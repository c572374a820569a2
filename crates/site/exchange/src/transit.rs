//! A page on its way through, or another body that gets the terms.
//!
//! It is gathered, and rewritten whole. If it has no length and is slow to end, it is a stream:
//! what has come is rewritten and sent, and the rest follows as it arrives. Whatever turns out to
//! be no page, or cannot be rewritten, goes on as the site sent it, unless it holds contacts that a
//! stranger must not get.

use std::fmt::Display;
use std::io::{self, Write};
use std::mem::{replace, take};

use bytes::Bytes;
use flate2::write::GzEncoder;
use hedgerow_contacts::Format;
use hedgerow_html::{Sequel, Stated};
use hedgerow_terms::markdown;
use http::response::Parts;
use http::{HeaderValue, header};

use crate::amend::{Amended, Change};
use crate::coding::{self, Decoder};
use crate::exchange::Exchange;
use crate::headers::listed;
use crate::kind::Kind;
use crate::tail::Tail;

/// How often to call [`Transit::pause`] until the head has gone out.
pub const PAUSE_MILLISECONDS: u64 = 50;
/// Every page is compressed anew, so speed counts for more than the last few percent of size.
const GZIP_LEVEL: u32 = 3;

/// What to send next.
#[derive(Default)]
pub struct Step {
    /// Comes once, ahead of any of the body.
    pub head: Option<Parts>,
    pub body: Bytes,
    /// Nothing follows, and no more of the site's body is needed.
    pub is_last: bool,
}

struct Gathered {
    head: Parts,
    decoder: Decoder,
    /// As the site sent it, if that is not what the decoder holds.
    coded: Vec<u8>,
    /// How much had been decoded at the last pause.
    tried: Option<usize>,
}

struct Stream {
    decoder: Decoder,
    tail: Tail,
    closing: Vec<u8>,
    sequel: Option<Sequel>,
    /// Contacts are withheld from each line.
    withholds: bool,
    encoder: Option<GzEncoder<Vec<u8>>>,
}

enum State {
    Gathering(Gathered),
    Streaming(Stream),
    Passing,
}

pub struct Transit {
    exchange: Exchange,
    kind: Kind,
    /// The body's, if it is guarded.
    format: Option<Format>,
    state: State,
}

impl Transit {
    pub(crate) fn new(
        exchange: Exchange,
        kind: Kind,
        format: Option<Format>,
        head: Parts,
        decoder: Decoder,
    ) -> Self {
        let gathered = Gathered { head, decoder, coded: Vec::new(), tried: None };
        Self { exchange, kind, format, state: State::Gathering(gathered) }
    }

    /// How many decoded bytes wait to be rewritten.
    pub fn gathered(&mut self) -> usize {
        match &mut self.state {
            State::Gathering(gathered) => gathered.decoder.output().len(),
            _ => 0,
        }
    }

    /// Takes more of the site's body. After an error, the response must be broken off.
    pub fn push(&mut self, chunk: Bytes) -> io::Result<Step> {
        match replace(&mut self.state, State::Passing) {
            State::Passing => Ok(Step { body: chunk, ..Step::default() }),
            State::Streaming(mut stream) => {
                stream.decoder.push(&chunk)?;
                let body = stream.pass(&self.exchange, &[])?;
                self.state = State::Streaming(stream);
                Ok(Step { body, ..Step::default() })
            }
            State::Gathering(mut gathered) => {
                let pushed = gathered.decoder.push(&chunk);
                if !gathered.decoder.is_identity() || pushed.is_err() {
                    gathered.coded.extend_from_slice(&chunk);
                }
                // A server with no table of types calls every file text.
                let is_plain = gathered.decoder.is_identity();
                let output = gathered.decoder.output();
                let start = if output.is_empty() && is_plain { &chunk[..] } else { output };
                if self.kind == Kind::Data && hedgerow_html::is_binary(start) {
                    return Ok(self.pass(gathered));
                }
                if let Err(error) = pushed.and_then(|()| coding::check_size(gathered.coded.len())) {
                    return Ok(self.give_up(gathered, &error));
                }
                self.state = State::Gathering(gathered);
                // Only its start changes, so a document of any size goes through.
                let is_ready =
                    self.kind == Kind::Markdown && self.gathered() >= markdown::MAX_HEAD_BYTES;
                if is_ready { self.pause() } else { Ok(Step::default()) }
            }
        }
    }

    /// The site has not finished in time, so this may be a stream.
    pub fn pause(&mut self) -> io::Result<Step> {
        let Some((change, length)) = self.open() else { return Ok(Step::default()) };
        let State::Gathering(mut gathered) = replace(&mut self.state, State::Passing) else {
            unreachable!("only what is being gathered is opened")
        };
        let Change::To(amended) = change else { return Ok(self.pass(gathered)) };
        let Amended { bytes, stated, closing, sequel } = *amended;
        let encoder = self.adapt(&mut gathered, &stated);
        let Gathered { head, mut decoder, .. } = gathered;
        decoder.output().drain(..length);
        let (tail, withholds) = (Tail::default(), self.format == Some(Format::Lines));
        let mut stream = Stream { decoder, tail, closing, sequel, withholds, encoder };
        let body = stream.pass(&self.exchange, &bytes)?;
        self.state = State::Streaming(stream);
        Ok(Step { head: Some(head), body, is_last: false })
    }

    fn open(&mut self) -> Option<(Change, usize)> {
        let State::Gathering(gathered) = &mut self.state else { return None };
        let decoded = gathered.decoder.output();
        let is_fresh = gathered.tried.replace(decoded.len()) != Some(decoded.len());
        is_fresh
            .then(|| self.exchange.open(self.kind, self.format, &mut gathered.head, decoded))
            .flatten()
    }

    /// The site's body has ended.
    pub fn end(&mut self) -> io::Result<Step> {
        let step = match replace(&mut self.state, State::Passing) {
            State::Passing => Step::default(),
            State::Streaming(stream) => {
                Step { body: stream.end(&self.exchange)?, ..Step::default() }
            }
            State::Gathering(gathered) => self.rewrite(gathered)?,
        };
        Ok(Step { is_last: true, ..step })
    }

    fn rewrite(&self, mut gathered: Gathered) -> io::Result<Step> {
        if let Err(error) = gathered.decoder.finish() {
            return Ok(self.give_up(gathered, &error));
        }
        let (head, body) = (&mut gathered.head, gathered.decoder.output());
        let amended = match self.exchange.amend(self.kind, self.format, head, body) {
            Change::None => return Ok(self.pass(gathered)),
            Change::Answer(answer) => return Ok((*answer).into()),
            Change::To(amended) => amended,
        };
        let Amended { mut bytes, stated, .. } = *amended;
        if let Some(mut encoder) = self.adapt(&mut gathered, &stated) {
            encoder.write_all(&bytes)?;
            bytes = encoder.finish()?;
        }
        gathered.head.headers.insert(header::CONTENT_LENGTH, bytes.len().into());
        Ok(Step { head: Some(gathered.head), body: bytes.into(), is_last: true })
    }

    /// What the site compressed is compressed again, as gzip, which is the quickest that all take.
    fn adapt(&self, gathered: &mut Gathered, stated: &Stated) -> Option<GzEncoder<Vec<u8>>> {
        self.exchange.sign(&mut gathered.head, stated);
        let headers = &mut gathered.head.headers;
        self.exchange.adapt(headers, self.kind);
        if gathered.decoder.is_identity() || !self.exchange.takes_gzip {
            return None;
        }
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        if !listed(headers, header::VARY).any(|name| name.eq_ignore_ascii_case("accept-encoding")) {
            headers.append(header::VARY, HeaderValue::from_static("Accept-Encoding"));
        }
        Some(coding::gzip(GZIP_LEVEL))
    }

    fn give_up(&self, mut gathered: Gathered, reason: &dyn Display) -> Step {
        let answer =
            self.exchange.give_up_unread(&mut gathered.head, self.kind, self.format, reason);
        answer.map_or_else(|| self.pass(gathered), Step::from)
    }

    /// All that has come, as it came.
    fn pass(&self, gathered: Gathered) -> Step {
        let Gathered { mut head, mut decoder, mut coded, .. } = gathered;
        self.exchange.sign(&mut head, &Stated::default());
        let mut body = if decoder.is_identity() { take(decoder.output()) } else { Vec::new() };
        body.append(&mut coded);
        Step { head: Some(head), body: body.into(), is_last: false }
    }
}

impl From<http::Response<Bytes>> for Step {
    fn from(answer: http::Response<Bytes>) -> Self {
        let (head, body) = answer.into_parts();
        Self { head: Some(head), body, is_last: true }
    }
}

impl Stream {
    /// What can be sent of `first`, and of what has been decoded.
    fn pass(&mut self, exchange: &Exchange, first: &[u8]) -> io::Result<Bytes> {
        let mut decoded = take(self.decoder.output());
        if self.withholds {
            let lines = decoded.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
            *self.decoder.output() = decoded.split_off(lines);
            decoded = exchange.withhold_lines(decoded);
        }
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

    fn end(mut self, exchange: &Exchange) -> io::Result<Bytes> {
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
