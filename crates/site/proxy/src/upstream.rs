//! Sends a request to one of a site's servers, and to another or again if that is safe.

use std::error::Error as _;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Body;
use http::uri::{Authority, Scheme};
use http::{Request, Response, Uri, Version, header, request};
use hyper::body::Incoming;
use hyper_util::client::legacy;
use tokio::time::{Instant, timeout_at};

use crate::connect::{Address, Connections};
use crate::failure::Failure;
use crate::upload::Upload;
use crate::{Error, hints};

/// A server that took no connection is tried last for this long.
const REST: Duration = Duration::from_secs(10);

struct Server {
    connections: Connections,
    scheme: Scheme,
    authority: Authority,
    failed: Mutex<Option<Instant>>,
}

pub struct Upstream {
    servers: Vec<Server>,
    turn: AtomicUsize,
    /// How long the site may stay silent.
    pub patience: Duration,
}

impl Server {
    fn new(address: &Address) -> Result<Self, Error> {
        let site = address.origin();
        let parts = site.origin().parse::<Uri>().map(Uri::into_parts).unwrap_or_default();
        let (scheme, authority) = (parts.scheme.zip(parts.authority))
            .ok_or_else(|| Error::Usage(format!("{} cannot be an upstream", site.origin())))?;
        Ok(Self {
            connections: Connections::to(address)?,
            scheme,
            authority,
            failed: Mutex::default(),
        })
    }

    fn failed(&self) -> std::sync::MutexGuard<'_, Option<Instant>> {
        self.failed.lock().expect("it holds only a time")
    }
}

/// Whether the connection ended with no answer, as one does that the site has just given up on.
fn was_closed(error: &legacy::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<hyper::Error>());
    cause.is_some_and(|cause| !cause.is_parse() && !cause.is_user())
}

impl Upstream {
    pub fn new(addresses: &[Address], patience: Duration) -> Result<Self, Error> {
        let servers = addresses.iter().map(Server::new).collect::<Result<_, _>>()?;
        Ok(Self { servers, turn: AtomicUsize::new(0), patience })
    }

    pub async fn send(
        &self,
        mut head: request::Parts,
        body: Body,
    ) -> Result<Response<Incoming>, Failure> {
        let upload = Upload::new(&mut head, body, self.patience).await?;
        let mut may_repeat = head.method.is_idempotent() && matches!(upload, Upload::Kept(_));
        let mut servers = Vec::from_iter(&self.servers);
        servers.rotate_left(self.turn.fetch_add(1, Ordering::Relaxed) % self.servers.len());
        servers.sort_by_cached_key(|server| server.failed().is_some_and(|at| at.elapsed() < REST));
        let (mut at, mut is_repeat) = (0, false);
        loop {
            let error = match self.try_once(servers[at], head.clone(), &upload, is_repeat).await? {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };
            if error.is_connect() && at + 1 < servers.len() {
                let before = servers[at].failed().replace(Instant::now());
                if before.is_none_or(|at| at.elapsed() > 6 * REST) {
                    let server = servers[at].authority.as_str();
                    tracing::warn!(
                        server,
                        "an upstream takes no connection, so the others get its share"
                    );
                }
                at += 1;
            } else if was_closed(&error) && std::mem::take(&mut may_repeat) {
                is_repeat = true;
            } else {
                return Err(Failure::of(&error));
            }
        }
    }

    /// The wait for an answer starts anew with each part of an upload.
    async fn try_once(
        &self,
        server: &Server,
        mut head: request::Parts,
        upload: &Upload,
        is_repeat: bool,
    ) -> Result<Result<Response<Incoming>, legacy::Error>, Failure> {
        // Only the path is taken, so that no request can name another host.
        let mut target = head.uri.into_parts();
        (target.scheme, target.authority) =
            (Some(server.scheme.clone()), Some(server.authority.clone()));
        head.uri = Uri::from_parts(target).map_err(|error| Failure::of(&error))?;
        let version = std::mem::replace(&mut head.version, Version::HTTP_11);
        // A site behind TLS is known by the name in its certificate.
        if server.scheme == Scheme::HTTPS {
            head.headers.remove(header::HOST);
        }
        let mut request = Request::from_parts(head, upload.body());
        let _hints = hints::listen(&mut request, version).await;
        let Connections { pooled, fresh } = &server.connections;
        let mut answer = if is_repeat { fresh(request) } else { pooled(request) };
        let mut since = Instant::now();
        loop {
            if let Ok(answer) = timeout_at(since + self.patience, &mut answer).await {
                return Ok(answer);
            }
            since = upload.last_moved().filter(|moved| *moved > since).ok_or(Failure::Silent)?;
        }
    }
}
