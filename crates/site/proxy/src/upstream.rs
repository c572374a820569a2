//! The connections to the site.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use http::uri::{Authority, Scheme};
use http::{Request, Response, Uri, Version, header, request};
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::time::{Instant, timeout_at};

use crate::{Error, hints};

const CONNECTING: Duration = Duration::from_secs(5);
/// Apache and Node.js close an idle connection after five seconds, and a request would race that.
const IDLE: Duration = Duration::from_secs(4);
/// For a response's head, and for one read of its body.
const MAX_BUFFER: usize = 64 * 1024;

pub struct Upstream {
    client: Client<HttpsConnector<HttpConnector>, Body>,
    scheme: Scheme,
    authority: Authority,
    /// How long the site may stay silent.
    pub patience: Duration,
}

/// Why there is no response to pass on.
pub enum Failure {
    Silent,
    Broken(String),
}

impl Failure {
    pub fn of(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = std::iter::successors(Some(error), |error| error.source());
        Self::Broken(causes.last().unwrap_or(error).to_string())
    }
}

impl Upstream {
    pub fn new(origin: &str, patience: Duration) -> Result<Self, Error> {
        let parts = origin.parse::<Uri>().map(Uri::into_parts).unwrap_or_default();
        let (scheme, authority) = (parts.scheme.zip(parts.authority))
            .ok_or_else(|| Error::Usage(format!("{origin} cannot be an upstream")))?;
        #[allow(deprecated, reason = "the other provider needs CMake or a long C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        // A machine with no certificates can still reach a site over plain HTTP.
        let tls = if scheme == Scheme::HTTPS {
            tls.with_platform_verifier()?
        } else {
            tls.with_root_certificates(RootCertStore::empty())
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECTING));
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE)
            .http1_max_buf_size(MAX_BUFFER)
            .build(connector.https_or_http().enable_http1().wrap_connector(tcp));
        Ok(Self { client, scheme, authority, patience })
    }

    /// The wait for an answer starts anew with each part of an upload.
    pub async fn send(
        &self,
        mut head: request::Parts,
        body: Body,
    ) -> Result<Response<Incoming>, Failure> {
        // Only the path is taken, so that no request can name another host.
        let mut target = head.uri.into_parts();
        (target.scheme, target.authority) =
            (Some(self.scheme.clone()), Some(self.authority.clone()));
        head.uri = Uri::from_parts(target).map_err(|error| Failure::of(&error))?;
        let version = std::mem::replace(&mut head.version, Version::HTTP_11);
        // A site behind TLS is known by the name in its certificate.
        if self.scheme == Scheme::HTTPS {
            head.headers.remove(header::HOST);
        }
        let last_sent = Arc::new(Mutex::new(Instant::now()));
        let deadline = || *last_sent.lock().expect("it holds only a time") + self.patience;
        let body = if body.is_end_stream() {
            body
        } else {
            if !head.headers.contains_key(header::CONTENT_LENGTH) {
                head.headers
                    .insert(header::TRANSFER_ENCODING, http::HeaderValue::from_static("chunked"));
            }
            let last_sent = last_sent.clone();
            Body::new(body.map_frame(move |frame| {
                *last_sent.lock().expect("it holds only a time") = Instant::now();
                frame
            }))
        };
        let mut request = Request::from_parts(head, body);
        let _hints = hints::listen(&mut request, version).await;
        let mut answer = self.client.request(request);
        while deadline() > Instant::now() {
            if let Ok(answer) = timeout_at(deadline(), &mut answer).await {
                return answer.map_err(|error| Failure::of(&error));
            }
        }
        Err(Failure::Silent)
    }
}
