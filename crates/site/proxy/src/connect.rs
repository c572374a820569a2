//! One of a site's servers, and the connections to it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use hedgerow_collector::Site;
use http::Request;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::Error;

const CONNECTING: Duration = Duration::from_secs(5);
/// Apache and Node.js close an idle connection after five seconds, and a request would race that.
const IDLE: Duration = Duration::from_secs(4);
/// For a response's head, and for one read of its body.
const MAX_BUFFER: usize = 64 * 1024;

#[derive(Clone)]
pub enum Address {
    Web(Site),
    Unix(PathBuf),
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("unix:").filter(|path| cfg!(unix) && !path.is_empty()) {
            Some(path) => Ok(Self::Unix(path.into())),
            None => text.parse().map(Self::Web),
        }
    }
}

impl Address {
    /// For one that a file in this folder names.
    pub fn within(&self, folder: &Path) -> Self {
        match self {
            Self::Unix(path) => Self::Unix(folder.join(path)),
            web => web.clone(),
        }
    }

    pub fn origin(&self) -> Site {
        match self {
            Self::Web(site) => site.clone(),
            Self::Unix(_) => "http://localhost".parse().expect("it is an origin"),
        }
    }
}

type Sender = Box<dyn Fn(Request<Body>) -> ResponseFuture + Send + Sync>;

pub struct Connections {
    /// Takes an idle connection if there is one.
    pub pooled: Sender,
    /// Always makes a new one.
    pub fresh: Sender,
}

impl Connections {
    pub fn to(address: &Address) -> Result<Self, Error> {
        match address {
            Address::Web(site) => {
                let mut tcp = HttpConnector::new();
                tcp.enforce_http(false);
                tcp.set_nodelay(true);
                tcp.set_connect_timeout(Some(CONNECTING));
                let connector = HttpsConnectorBuilder::new().with_tls_config(tls_for(site)?);
                Ok(Self::over(connector.https_or_http().enable_http1().wrap_connector(tcp)))
            }
            #[cfg(unix)]
            Address::Unix(path) => {
                let path = path.clone();
                Ok(Self::over(tower::service_fn(move |_| Box::pin(connect_unix(path.clone())))))
            }
            #[cfg(not(unix))]
            Address::Unix(_) => unreachable!("it is read only where there are unix sockets"),
        }
    }

    fn over(connector: impl Connect + Clone + Send + Sync + 'static) -> Self {
        let sender = |idle| -> Sender {
            let client = Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE)
                .pool_max_idle_per_host(idle)
                .http1_max_buf_size(MAX_BUFFER)
                .build(connector.clone());
            Box::new(move |request| client.request(request))
        };
        Self { pooled: sender(usize::MAX), fresh: sender(0) }
    }
}

/// Where TCP would wait for room in the server's queue, a unix socket fails at once.
#[cfg(unix)]
async fn connect_unix(
    path: PathBuf,
) -> std::io::Result<hyper_util::rt::TokioIo<tokio::net::UnixStream>> {
    let start = std::time::Instant::now();
    loop {
        match tokio::net::UnixStream::connect(&path).await {
            Err(error)
                if error.kind() == std::io::ErrorKind::WouldBlock
                    && start.elapsed() < CONNECTING =>
            {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            result => return result.map(hyper_util::rt::TokioIo::new),
        }
    }
}

fn tls_for(site: &Site) -> Result<ClientConfig, Error> {
    #[allow(deprecated, reason = "the other provider needs CMake or a long C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // A machine with no certificates can still reach a site over plain HTTP.
    let tls = if site.origin().starts_with("https:") {
        tls.with_platform_verifier()?
    } else {
        tls.with_root_certificates(RootCertStore::empty())
    };
    Ok(tls.with_no_client_auth())
}
