//! A listening socket: TCP, or a unix socket.

use std::fmt;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};

/// Stands for a client on a unix socket, which has no address.
pub const UNIX_PEER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);
/// The usual queue of 128 drops connections in a burst.
const BACKLOG: u32 = 4096;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub enum Listener {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(tokio::net::UnixListener, std::path::PathBuf),
}

impl Listener {
    /// `address` is `HOST:PORT` or `unix:PATH`.
    pub async fn bind(address: &str) -> io::Result<Self> {
        #[cfg(unix)]
        if let Some(path) = address.strip_prefix("unix:") {
            return Self::bind_unix(path.as_ref()).await;
        }
        let address = tokio::net::lookup_host(address).await?.next();
        let address = address.ok_or_else(|| io::Error::other("no such host"))?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG).map(Self::Tcp)
    }

    /// Any local user may connect, as to a loopback port. The folder's mode can narrow that.
    #[cfg(unix)]
    async fn bind_unix(path: &std::path::Path) -> io::Result<Self> {
        use std::fs::{self, Permissions};
        use std::os::unix::fs::{FileTypeExt, PermissionsExt};

        // A process that was killed leaves its socket behind.
        if fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
            && let Err(error) = tokio::net::UnixStream::connect(path).await
            && error.kind() == io::ErrorKind::ConnectionRefused
        {
            fs::remove_file(path)?;
        }
        let socket = tokio::net::UnixSocket::new_stream()?;
        socket.bind(path)?;
        fs::set_permissions(path, Permissions::from_mode(0o666))?;
        Ok(Self::Unix(socket.listen(BACKLOG)?, path.into()))
    }

    /// `None` for a unix socket.
    pub fn address(&self) -> Option<SocketAddr> {
        match self {
            Self::Tcp(listener) => listener.local_addr().ok(),
            #[cfg(unix)]
            Self::Unix(..) => None,
        }
    }

    /// Unlike tokio's own, axum's waits and goes on when file descriptors run out.
    pub(crate) async fn accept(&mut self) -> (Box<dyn Stream>, SocketAddr) {
        match self {
            Self::Tcp(listener) => {
                let (stream, peer) = axum::serve::Listener::accept(listener).await;
                stream.set_nodelay(true).ok();
                // Linux would take megabytes at once, and a steady reader would then seem to stall.
                #[cfg(target_os = "linux")]
                socket2::SockRef::from(&stream).set_tcp_notsent_lowat(128 * 1024).ok();
                (Box::new(stream), peer)
            }
            #[cfg(unix)]
            Self::Unix(listener, _) => {
                (Box::new(axum::serve::Listener::accept(listener).await.0), UNIX_PEER)
            }
        }
    }
}

#[cfg(unix)]
impl Drop for Listener {
    fn drop(&mut self) {
        if let Self::Unix(_, path) = self {
            std::fs::remove_file(path).ok();
        }
    }
}

/// As nginx's `proxy_pass` takes it.
impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tcp(_) => write!(f, "http://{}", self.address().ok_or(fmt::Error)?),
            #[cfg(unix)]
            Self::Unix(_, path) => write!(f, "http://unix:{}:", path.display()),
        }
    }
}
