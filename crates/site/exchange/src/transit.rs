//! A page on its way through, or another body that gets the terms.
//!
//! It is gathered, and rewritten whole. If it has no length and is slow to end, it is a stream:
//! what has come is rewritten and sent, and the rest follows as it arrives. Whatever turns out to
//! be no page, or cannot be rewritten, goes on as the site sent it, unless it holds contacts that a
//! stranger must not get.
//!
//! A server that bounds its memory says how much may be gathered, with [`Transit::allow`].

use std::fmt::Display;
use std::io::{self, Write};
use std::mem::replace;

use bytes::Bytes;
use flate2::write::GzEncoder;
use hedgerow_contacts::Format;
use hedgerow_html::Stated;
use hedgerow_terms::markdown;
use http::response::Parts;
use http::{HeaderValue, header};

use crate::amend::{Amended, Change};
use crate::coding::{self, Decoder, MAX_BYTES};
use crate::exchange::Exchange;
use crate::gathered::Gathered;
use crate::headers::listed;
use crate::kind::Kind;
use crate::load::{LIGHT_BYTES, Load};
use crate::stream::Stream;
use crate::tail::Tail;

/// How often to call [`Transit::pause`] until the head has gone out.
pub const PAUSE_MILLISECONDS: u64 = 50;
/// Every page is compressed anew, so speed counts for more than the last few percent of size.
const GZIP_LEVEL: u32 = 3;
/// Of a compressed stream. gzip makes a thousand times as much of it at most.
const BITE: usize = 2048;

/// What to send next.
#[derive(Default)]
pub struct Step {
    /// Comes once, ahead of any of the body.
    pub head: Option<Parts>,
    pub body: Bytes,
    /// Nothing follows, and no more of the site's body is needed.
    pub is_last: bool,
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
        Self { exchange, kind, format, state: State::Gathering(Gathered::new(head, decoder)) }
    }

    fn gathered(&mut self) -> Option<&mut Gathered> {
        match &mut self.state {
            State::Gathering(gathered) => Some(gathered),
            _ => None,
        }
    }

    /// Only the start of these is held, so one of any size goes through.
    fn is_by_lines(&self) -> bool {
        self.kind == Kind::Markdown || self.format == Some(Format::Lines)
    }

    /// How much will be gathered, if the head says.
    pub fn length(&mut self) -> Option<usize> {
        let is_whole = !self.is_by_lines();
        self.gathered()?.length().filter(|_| is_whole)
    }

    /// Lets it gather so many decoded bytes, up to [`MAX_BYTES`].
    pub fn allow(&mut self, room: usize) -> io::Result<Step> {
        let again = self.gathered().map(|gathered| gathered.allow(room)).unwrap_or_default();
        if again.is_empty() { Ok(Step::default()) } else { self.push(again.into()) }
    }

    /// If so, it must be allowed more before anything else is done with it.
    pub fn is_cramped(&mut self) -> bool {
        self.gathered().is_some_and(Gathered::is_cramped)
    }

    /// The bytes that it would hold with so many gathered.
    pub fn cost(&mut self, room: usize) -> usize {
        self.gathered().map_or(0, |gathered| gathered.cost(room))
    }

    /// The bytes that it holds.
    pub fn held(&mut self) -> usize {
        match &mut self.state {
            State::Gathering(gathered) => {
                let decoded = gathered.decoder.output().len();
                gathered.cost(decoded)
            }
            State::Streaming(stream) => stream.held(),
            State::Passing => 0,
        }
    }

    /// Of the next step that reads all that it holds.
    pub fn load(&mut self) -> Load {
        let body = match &mut self.state {
            State::Gathering(gathered) => &gathered.decoder.output()[..],
            State::Streaming(Stream { sequel: Some(sequel), .. }) => sequel.seen().as_bytes(),
            // It is asked for each chunk of a line, so it does not read the line.
            State::Streaming(Stream { unended, .. }) => {
                return Load { bytes: 3 * *unended, is_light: *unended <= LIGHT_BYTES };
            }
            State::Passing => &[],
        };
        Load::of(body, self.format.is_some())
    }

    /// Whether a thread that serves others can spare the time for a push, with so much room.
    pub fn is_light_push(&mut self, room: usize) -> bool {
        self.gathered().is_none_or(|Gathered { decoder, .. }| {
            decoder.is_identity() || decoder.is_gradual() && room <= LIGHT_BYTES
        })
    }

    /// The most to push at once, so that little comes out at once.
    pub fn bite(&self) -> usize {
        match &self.state {
            State::Streaming(stream) if !stream.decoder.is_identity() => BITE,
            State::Gathering(it) if self.is_by_lines() && !it.decoder.is_identity() => BITE,
            _ => usize::MAX,
        }
    }

    /// Whether [`Self::pause`] has any work to do.
    pub fn may_open(&mut self) -> bool {
        let is_lines = self.is_by_lines();
        self.gathered()
            .is_some_and(|it| (is_lines || it.sent_length().is_none()) && it.is_worth_trying())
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
                let pushed = gathered.push(&chunk);
                // A server with no table of types calls every file text.
                let is_plain = gathered.decoder.is_identity();
                let output = gathered.decoder.output();
                let start = if output.is_empty() && is_plain { &chunk[..] } else { &output[..] };
                if self.kind == Kind::Data && hedgerow_html::is_binary(start) {
                    return Ok(self.pass(gathered));
                }
                let decoded = output.len();
                let length = gathered.sent_length().filter(|_| !self.is_by_lines() && decoded > 0);
                if let Err(error) = pushed.and(coding::check_size(length.unwrap_or(0))) {
                    return Ok(self.give_up(gathered, &error));
                }
                self.state = State::Gathering(gathered);
                let enough = if self.kind == Kind::Markdown {
                    markdown::MAX_HEAD_BYTES
                } else {
                    LIGHT_BYTES
                };
                let is_ready = self.is_by_lines() && decoded >= enough;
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
        decoder.limit(MAX_BYTES);
        *decoder.output() = decoder.output().split_off(length);
        let (tail, withholds) = (Tail::default(), self.format == Some(Format::Lines));
        let mut stream = Stream {
            decoder,
            tail,
            closing,
            sequel,
            withholds,
            encoder,
            passed: length,
            unended: 0,
        };
        let body = stream.pass(&self.exchange, &bytes)?;
        self.state = State::Streaming(stream);
        Ok(Step { head: Some(head), body, is_last: false })
    }

    fn open(&mut self) -> Option<(Change, usize)> {
        let may_open = self.may_open();
        let (State::Gathering(gathered), true) = (&mut self.state, may_open) else { return None };
        gathered.note_try();
        self.exchange.open(self.kind, self.format, &mut gathered.head, gathered.decoder.output())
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
        gathered.decoder.limit(MAX_BYTES);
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

    fn pass(&self, gathered: Gathered) -> Step {
        let (mut head, body) = gathered.into_parts();
        self.exchange.sign(&mut head, &Stated::default());
        Step { head: Some(head), body: body.into(), is_last: false }
    }
}

impl From<http::Response<Bytes>> for Step {
    fn from(answer: http::Response<Bytes>) -> Self {
        let (head, body) = answer.into_parts();
        Self { head: Some(head), body, is_last: true }
    }
}
