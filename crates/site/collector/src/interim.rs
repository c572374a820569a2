//! Sends a 1xx response ahead of the real one, which hyper's server cannot.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// Among a request's extensions. What is put here goes out once its connection's task is woken.
#[derive(Clone, Default)]
pub struct Interim(Arc<Mutex<Vec<u8>>>);

impl Interim {
    /// Returns what was waiting to go out.
    pub fn replace(&self, response: Vec<u8>) -> Vec<u8> {
        std::mem::replace(&mut self.0.lock().expect("nothing panics while holding it"), response)
    }
}

pub struct Socket {
    stream: TcpStream,
    interim: Interim,
    /// The rest of an interim response that has begun.
    unsent: Vec<u8>,
}

impl Socket {
    pub fn new(stream: TcpStream, interim: Interim) -> Self {
        Self { stream, interim, unsent: Vec::new() }
    }

    fn finish_interim(&mut self, task: &mut Context) -> Poll<io::Result<Pin<&mut TcpStream>>> {
        while !self.unsent.is_empty() {
            let sent = ready!(Pin::new(&mut self.stream).poll_write(task, &self.unsent))?;
            self.unsent.drain(..sent);
        }
        Poll::Ready(Ok(Pin::new(&mut self.stream)))
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(task, into)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.finish_interim(task))?.poll_write(task, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        task: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        ready!(self.finish_interim(task))?.poll_write_vectored(task, parts)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes only once it has written all that it holds, so this falls between responses.
    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        let waiting = self.interim.replace(Vec::new());
        self.unsent.extend(waiting);
        ready!(self.finish_interim(task))?.poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(task)
    }
}
