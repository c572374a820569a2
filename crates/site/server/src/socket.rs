//! One client's connection. It does what hyper's server cannot: send a 1xx response ahead of the
//! real one, charge its buffers to the budget, and cut off a client that stops reading.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Interval, interval_at};

use crate::listener::Stream;
use crate::memory::{Lease, Memory, SMALL};

/// What hyper holds for a reader that it waits for, on both sides of a proxy.
const BUFFERS: usize = 192 * 1024;
/// A client that sends more than this at a stretch has hyper's buffer grow to the larger size.
const READS: (usize, usize) = (16 * 1024, 64 * 1024);
const TICK: Duration = Duration::from_millis(500);

/// Among a request's extensions. What is put here goes out once its connection's task is woken.
#[derive(Clone, Default)]
pub struct Interim(Arc<Mutex<Vec<u8>>>);

impl Interim {
    /// Returns what was waiting to go out.
    pub fn replace(&self, response: Vec<u8>) -> Vec<u8> {
        std::mem::replace(&mut self.0.lock().expect("nothing panics while holding it"), response)
    }
}

/// A reader that is being waited for.
struct Behind {
    began: Instant,
    /// When it last took anything.
    moved: Instant,
    ticks: Interval,
    _buffers: Lease,
}

/// `is_wanted` says that others wait for the memory that is held for it.
fn is_too_slow(Behind { began, moved, .. }: &Behind, is_large: bool, is_wanted: bool) -> bool {
    let (stalled, all) = (moved.elapsed().as_secs(), began.elapsed().as_secs());
    match (is_wanted, is_large) {
        (true, _) => stalled >= 3 || all >= 30,
        (false, true) => stalled >= 30,
        // As nginx has it. A paused video reads nothing for a while.
        (false, false) => stalled >= 60,
    }
}

pub(crate) struct Socket {
    stream: Box<dyn Stream>,
    interim: Interim,
    /// The rest of an interim response that has begun.
    unsent: Vec<u8>,
    memory: Arc<Memory>,
    behind: Option<Behind>,
    /// The most that has waited to be written since all last was. A page is freed only as a whole.
    held: usize,
    /// What has been read since the last write.
    read: usize,
    read_buffer: Lease,
    /// Runs while the budget has no room for that buffer.
    retry: Option<Interval>,
    /// The buffer has grown, and the memory would be better spent than on an idle connection.
    pub is_costly: Arc<AtomicBool>,
}

impl Socket {
    pub fn new(stream: Box<dyn Stream>, interim: Interim, memory: Arc<Memory>) -> Self {
        let (unsent, read_buffer) = (Vec::new(), memory.lease());
        Self {
            stream,
            interim,
            unsent,
            memory,
            behind: None,
            held: 0,
            read: 0,
            read_buffer,
            retry: None,
            is_costly: Arc::default(),
        }
    }

    fn finish_interim(&mut self, task: &mut Context) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            let sent = Pin::new(&mut self.stream).poll_write(task, &self.unsent);
            let sent = ready!(self.keep_pace(task, sent))?;
            self.unsent.drain(..sent);
        }
        Poll::Ready(Ok(()))
    }

    /// Passes on what a write gave, or fails if the reader is too far behind.
    fn keep_pace(
        &mut self,
        task: &mut Context,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.behind.iter_mut().for_each(|behind| behind.moved = Instant::now());
            return written;
        }
        let behind = self.behind.get_or_insert_with(|| {
            let (now, mut buffers) = (Instant::now(), self.memory.lease());
            buffers.set(BUFFERS);
            Behind {
                began: now,
                moved: now,
                ticks: interval_at(now + TICK, TICK),
                _buffers: buffers,
            }
        });
        loop {
            ready!(behind.ticks.poll_tick(task));
            if is_too_slow(behind, self.held > SMALL, self.memory.is_wanted(self.held)) {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        while self.read > READS.0 && self.read_buffer.bytes() == 0 {
            if self.read_buffer.try_spare(READS.1) {
                self.is_costly.store(!self.memory.is_ample(), Ordering::Relaxed);
            } else {
                let retry =
                    self.retry.get_or_insert_with(|| interval_at(Instant::now() + TICK, TICK));
                ready!(retry.poll_tick(task));
            }
        }
        let before = into.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(task, into))?;
        self.read = self.read.saturating_add(into.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        task: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        task: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        ready!(self.finish_interim(task))?;
        self.read = 0;
        self.held = self.held.max(parts.iter().map(|part| part.len()).sum());
        let written = Pin::new(&mut self.stream).poll_write_vectored(task, parts);
        self.keep_pace(task, written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes only once it has written all that it holds, so this falls between responses.
    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        let waiting = self.interim.replace(Vec::new());
        self.unsent.extend(waiting);
        ready!(self.finish_interim(task))?;
        (self.behind, self.held) = (None, 0);
        Pin::new(&mut self.stream).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(task)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
    use tokio::time::{sleep, timeout};

    use super::*;

    const MB: usize = 1 << 20;

    /// How long a reader that takes so many bytes a second lasts, or `None` if it gets all.
    async fn cut_after(size: usize, rate: usize, memory: &Arc<Memory>) -> Option<u64> {
        let (ours, mut theirs) = duplex(4096);
        tokio::spawn(async move {
            while theirs.read_exact(&mut vec![0; rate]).await.is_ok() {
                sleep(Duration::from_secs(1)).await;
            }
        });
        let mut socket = Socket::new(Box::new(ours), Interim::default(), memory.clone());
        let start = Instant::now();
        socket.write_all(&vec![0; size]).await.err().map(|_| start.elapsed().as_secs())
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_reader_that_falls_behind_is_cut_off() {
        let memory = Memory::new(64 * MB);
        assert_eq!(cut_after(MB, 1000, &memory).await, None);
        assert_eq!(cut_after(MB, 0, &memory).await, Some(30));
        assert_eq!(cut_after(50_000, 0, &memory).await, Some(60));
        assert_eq!(memory.used(), 0);
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_request_waits_for_memory_and_a_short_one_does_not() {
        let (memory, (ours, mut theirs)) = (Memory::new(64 * MB), duplex(MB));
        let (mut full, mut socket) =
            (memory.lease(), Socket::new(Box::new(ours), Interim::default(), memory.clone()));
        full.set(60 * MB);
        theirs.write_all(&[0; 100_000]).await.unwrap();
        let mut read =
            async |bytes| timeout(10 * TICK, socket.read_exact(&mut vec![0; bytes])).await.is_ok();
        assert_eq!((read(20_000).await, read(1).await), (true, false));
        drop(full);
        assert!(read(80_000).await);
        assert_eq!(memory.used(), READS.1);
    }

    #[tokio::test(start_paused = true)]
    async fn while_a_large_page_waits_only_readers_of_large_pages_are_hurried() {
        let memory = Memory::new(64 * MB);
        let (mut full, mut waiter) = (memory.lease(), memory.lease());
        full.set(32 * MB);
        let waiting = async {
            for _ in 0..7 {
                waiter.grow(16 * MB).await.unwrap_err();
            }
        };
        let cut = |size, rate| cut_after(size, rate, &memory);
        let cuts =
            tokio::join!(waiting, cut(MB, 0), cut(MB, 5000), cut(MB, 50_000), cut(50_000, 0));
        assert_eq!(cuts, ((), Some(3), Some(30), None, Some(60)));
    }
}
