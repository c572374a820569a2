//! A body that is held until it ends, or turns out to be a stream.

use std::io;
use std::mem::take;

use http::header;
use http::response::Parts;

use crate::coding::{self, Decoder, MAX_BYTES};
use crate::headers::text;

/// Each try at a stream's start reads all that has come. Together they may read this much, and
/// eight times the body, so that a slow page costs no more than a quick one.
const FREE_TRIES: usize = 1 << 20;
/// The chunk that fills a room runs over by up to this, and should not have the body moved twice.
const CHUNK: usize = 64 * 1024;

pub struct Gathered {
    pub head: Parts,
    pub decoder: Decoder,
    /// As the site sent it, if that is not what the decoder holds.
    coded: Vec<u8>,
    /// How many bytes it may decode to, for now.
    room: usize,
    /// The decoder has been emptied, and waits for more room.
    is_stopped: bool,
    /// How much had been decoded at the last try, and at all of them together.
    tried: (Option<usize>, usize),
}

impl Gathered {
    pub fn new(head: Parts, decoder: Decoder) -> Self {
        let (coded, tried) = Default::default();
        Self { head, decoder, coded, room: MAX_BYTES, is_stopped: false, tried }
    }

    /// As its head has it.
    pub fn sent_length(&self) -> Option<usize> {
        text(&self.head.headers, header::CONTENT_LENGTH).parse().ok()
    }

    /// Once decoded, if that is known.
    pub fn length(&self) -> Option<usize> {
        self.sent_length().filter(|length| self.decoder.is_identity() && *length <= MAX_BYTES)
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        let pushed = self.decoder.push(chunk);
        if !self.decoder.is_identity() || pushed.is_err() {
            self.coded.extend_from_slice(chunk);
        }
        self.is_stopped = self.decoder.is_cramped();
        if self.is_stopped {
            self.decoder = Decoder::for_response(&self.head.headers)?;
            return Ok(());
        }
        pushed.and_then(|()| coding::check_size(self.coded.len()))
    }

    pub fn is_cramped(&mut self) -> bool {
        self.is_stopped || self.decoder.output().len() > self.room
    }

    /// Returns what must be pushed again.
    pub fn allow(&mut self, room: usize) -> Vec<u8> {
        let capacity = match self.length() {
            Some(length) => length.min(room),
            None if self.is_cramped() => room + CHUNK,
            None => 0,
        };
        self.room = room;
        self.decoder.limit(room);
        let output = self.decoder.output();
        output.reserve_exact(capacity.saturating_sub(output.len()));
        if take(&mut self.is_stopped) { take(&mut self.coded) } else { Vec::new() }
    }

    /// In bytes, if it decodes to so many.
    pub fn cost(&self, decoded: usize) -> usize {
        decoded + self.coded.len() + self.decoder.window().min(decoded)
    }

    /// Whether enough has come since the last try at a stream's start.
    pub fn is_worth_trying(&mut self) -> bool {
        let ((last, all), length) = (self.tried, self.decoder.output().len());
        last != Some(length) && all <= FREE_TRIES + 8 * length
    }

    pub fn note_try(&mut self) {
        let length = self.decoder.output().len();
        self.tried = (Some(length), self.tried.1 + length);
    }

    /// All that has come, as it came.
    pub fn into_parts(mut self) -> (Parts, Vec<u8>) {
        let is_plain = self.decoder.is_identity();
        let mut body = if is_plain { take(self.decoder.output()) } else { Vec::new() };
        body.append(&mut self.coded);
        (self.head, body)
    }
}
