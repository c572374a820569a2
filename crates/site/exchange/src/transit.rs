//! A page on its way through.
//!
//! It is gathered, and rewritten whole. If it has no length and is slow to end, it is a stream:
//! what has come is rewritten and sent, and the rest follows as it arrives. Whatever turns out to
//! be no page, or cannot be rewritten, goes on as the site sent it.

use std::fmt::Display;
use std::io::{self, Write};
use std::mem::{replace, take};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use flate2::write::GzEncoder;
use hedgerow_html::{Opening, Page, Report, Rewriter, Sequel};
use http::response::Parts;
use http::{HeaderValue, header};

use crate::coding::{self, Decoder};
use crate::event::Event;
use crate::exchange::Exchange;
use crate::headers::listed;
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

/// Among a response's extensions: the id of the notice in its page.
#[derive(Clone)]
pub struct Shown(pub String);

struct Gathered {
    head: Parts,
    decoder: Decoder,
    /// As the site sent it, if that is not what the decoder holds.
    coded: Vec<u8>,
    /// How much had been decoded at the last pause.
    tried: usize,
}

struct Stream {
    decoder: Decoder,
    tail: Tail,
    closing: Vec<u8>,
    sequel: Option<Sequel>,
    encoder: Option<GzEncoder<Vec<u8>>>,
}

enum State {
    Gathering(Gathered),
    Streaming(Stream),
    Passing,
}

pub struct Transit {
    exchange: Exchange,
    state: State,
}

impl Transit {
    pub(crate) fn new(exchange: Exchange, head: Parts, decoder: Decoder) -> Self {
        let gathered = Gathered { head, decoder, coded: Vec::new(), tried: 0 };
        Self { exchange, state: State::Gathering(gathered) }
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
                let body = stream.pass(&self.exchange.site.rewriter, &[])?;
                self.state = State::Streaming(stream);
                Ok(Step { body, ..Step::default() })
            }
            State::Gathering(mut gathered) => {
                let pushed = gathered.decoder.push(&chunk);
                if !gathered.decoder.is_identity() || pushed.is_err() {
                    gathered.coded.extend_from_slice(&chunk);
                }
                if let Err(error) = pushed.and_then(|()| coding::check_size(gathered.coded.len())) {
                    return Ok(self.give_up(gathered, &error));
                }
                self.state = State::Gathering(gathered);
                Ok(Step::default())
            }
        }
    }

    /// The site has not finished in time, so this may be a stream.
    pub fn pause(&mut self) -> io::Result<Step> {
        let Some((opening, length)) = self.open() else { return Ok(Step::default()) };
        let State::Gathering(mut gathered) = replace(&mut self.state, State::Passing) else {
            unreachable!("only what is being gathered is opened")
        };
        let Opening { page: Page { bytes, report }, closing, sequel } = opening;
        if report.assets.is_empty() {
            return Ok(gathered.into_step());
        }
        self.exchange.heed(&report, gathered.head.status);
        self.exchange.site.tell(Event::Streamed);
        let encoder = self.adapt(&mut gathered, report);
        let Gathered { head, mut decoder, .. } = gathered;
        decoder.output().drain(..length);
        let mut stream = Stream { decoder, tail: Tail::default(), closing, sequel, encoder };
        let body = stream.pass(&self.exchange.site.rewriter, &bytes)?;
        self.state = State::Streaming(stream);
        Ok(Step { head: Some(head), body, is_last: false })
    }

    /// With how many of the decoded bytes it stands for.
    fn open(&mut self) -> Option<(Opening, usize)> {
        let State::Gathering(gathered) = &mut self.state else { return None };
        let (headers, decoded) = (&gathered.head.headers, gathered.decoder.output());
        let is_stale = replace(&mut gathered.tried, decoded.len()) == decoded.len();
        if is_stale || headers.contains_key(header::CONTENT_LENGTH) {
            return None;
        }
        let start = &decoded[..=decoded.iter().rposition(|byte| *byte == b'>')?];
        let rewriter = &self.exchange.site.rewriter;
        let open = || self.exchange.with_context(headers, |context| rewriter.open(start, context));
        Some((catch_unwind(AssertUnwindSafe(open)).ok()??, start.len()))
    }

    /// The site's body has ended.
    pub fn end(&mut self) -> io::Result<Step> {
        let step = match replace(&mut self.state, State::Passing) {
            State::Passing => Step::default(),
            State::Streaming(stream) => Step { body: stream.end()?, ..Step::default() },
            State::Gathering(gathered) => self.rewrite(gathered)?,
        };
        Ok(Step { is_last: true, ..step })
    }

    fn rewrite(&self, mut gathered: Gathered) -> io::Result<Step> {
        if let Err(error) = gathered.decoder.finish() {
            return Ok(self.give_up(gathered, &error));
        }
        let (exchange, decoded) = (&self.exchange, gathered.decoder.output());
        let rewrite = || {
            let rewriter = &exchange.site.rewriter;
            exchange
                .with_context(&gathered.head.headers, |context| rewriter.rewrite(decoded, context))
        };
        let Page { mut bytes, report } = match catch_unwind(AssertUnwindSafe(rewrite)) {
            Ok(Ok(page)) => page,
            Ok(Err(error)) => return Ok(self.give_up(gathered, &error)),
            Err(_) => return Ok(self.give_up(gathered, &"met a fault in Hedgerow")),
        };
        if report.assets.is_empty() {
            return Ok(gathered.into_step());
        }
        match exchange.heed(&report, gathered.head.status).map(|reason| exchange.give_up(&reason)) {
            Some(Some(error)) => return Ok(error.into()),
            Some(None) => {}
            None => exchange.site.tell(Event::Rewritten),
        }
        if let Some(mut encoder) = self.adapt(&mut gathered, report) {
            encoder.write_all(&bytes)?;
            bytes = encoder.finish()?;
        }
        gathered.head.headers.insert(header::CONTENT_LENGTH, bytes.len().into());
        Ok(Step { head: Some(gathered.head), body: bytes.into(), is_last: true })
    }

    /// What the site compressed is compressed again, as gzip, which is the quickest that all take.
    fn adapt(&self, gathered: &mut Gathered, report: Report) -> Option<GzEncoder<Vec<u8>>> {
        if let Some(notice) = report.notice {
            gathered.head.extensions.insert(Shown(notice));
        }
        let headers = &mut gathered.head.headers;
        self.exchange.adapt(headers);
        if gathered.decoder.is_identity() || !self.exchange.takes_gzip {
            return None;
        }
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        if !listed(headers, header::VARY).any(|name| name.eq_ignore_ascii_case("accept-encoding")) {
            headers.append(header::VARY, HeaderValue::from_static("Accept-Encoding"));
        }
        Some(coding::gzip(GZIP_LEVEL))
    }

    fn give_up(&self, gathered: Gathered, reason: &dyn Display) -> Step {
        self.exchange.give_up(reason).map_or_else(|| gathered.into_step(), Step::from)
    }
}

impl From<http::Response<Bytes>> for Step {
    fn from(answer: http::Response<Bytes>) -> Self {
        let (head, body) = answer.into_parts();
        Self { head: Some(head), body, is_last: true }
    }
}

impl Gathered {
    /// All that has come, as it came.
    fn into_step(mut self) -> Step {
        let mut body =
            if self.decoder.is_identity() { take(self.decoder.output()) } else { Vec::new() };
        body.append(&mut self.coded);
        Step { head: Some(self.head), body: body.into(), is_last: false }
    }
}

impl Stream {
    /// What can be sent of `first`, and of what has been decoded.
    fn pass(&mut self, rewriter: &Rewriter, first: &[u8]) -> io::Result<Bytes> {
        let mut decoded = take(self.decoder.output());
        if let Some(mut sequel) = self.sequel.take().filter(|sequel| !sequel.is_over()) {
            decoded = rewriter.resume(&mut sequel, &decoded);
            self.sequel = Some(sequel);
        }
        let ready = self.tail.pass(&[first, &decoded].concat());
        let Some(encoder) = &mut self.encoder else { return Ok(ready.into()) };
        encoder.write_all(&ready)?;
        encoder.flush()?;
        Ok(take(encoder.get_mut()).into())
    }

    fn end(mut self) -> io::Result<Bytes> {
        self.decoder.finish()?;
        let mut last = self.tail.pass(self.decoder.output());
        last.extend(self.tail.end(&self.closing));
        let Some(mut encoder) = self.encoder else { return Ok(last.into()) };
        encoder.write_all(&last)?;
        Ok(encoder.finish()?.into())
    }
}
