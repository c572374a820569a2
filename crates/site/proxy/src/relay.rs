//! The way of one request through the proxy.

use std::net::SocketAddr;

use axum::body::Body;
use hedgerow_exchange::{Exchange, Load, Reply, Route, Visit};
use hedgerow_server::{Short, UNIX_PEER};
use http::{Method, Response, StatusCode, Version, header, request};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use crate::failure::{Failure, answer};
use crate::front::Front;
use crate::{hops, page, upload};

/// In seconds, after a 503.
const RETRY_AFTER: u16 = 5;

impl Front {
    pub(crate) async fn relay(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
        visit: Visit,
    ) -> Response<Body> {
        if head.method == Method::CONNECT || !head.uri.path().starts_with('/') {
            return answer(StatusCode::BAD_REQUEST, "This is no forward proxy.");
        }
        if hops::is_loop(&head.headers) {
            self.site
                .say_once("requests come back here: --upstream must be the site itself".into());
            return answer(StatusCode::LOOP_DETECTED, "The site leads back to this proxy.");
        }
        let exchange = match self.site.route(&mut head, visit) {
            Route::Answer(answer) => return answer.map(Body::from),
            Route::Own => return self.answer_own(head, body, peer).await,
            Route::Pass => None,
            Route::Forward(exchange) => Some(exchange),
        };
        let (uri, only_reads) = (head.uri.clone(), head.method.is_safe());
        let mut is_sent = false;
        let passage = async {
            let mut lease = self.shared.memory.lease();
            // Before the site has done anything for it.
            lease.grow(0).await?;
            let Some(mending) = exchange.as_ref().filter(|it| it.has_upload_to_mend(&head)) else {
                is_sent = true;
                return self.forward(head, body, peer, exchange).await;
            };
            let sent = upload::gather(body, &mut lease, self.upstream.patience).await?;
            let work = sent.len() + Load::of(&sent, false).bytes;
            lease.grow_for_work(work).await?;
            match self.shared.aside(work, || mending.mend_upload(&mut head, sent)).await {
                Ok(mended) => {
                    is_sent = true;
                    lease.set(mended.len());
                    self.forward(head, mended.into(), peer, exchange).await
                }
                Err(refusal) => Ok(refusal.map(Body::from)),
            }
        };
        let outcome = passage.await;
        outcome.unwrap_or_else(|failure| self.explain(failure, uri.path(), is_sent && !only_reads))
    }

    /// `is_done` says that the site may have acted on it, so that it must not be sent again.
    fn explain(&self, failure: Failure, path: &str, is_done: bool) -> Response<Body> {
        let (status, cause) = match failure {
            Failure::Silent => (StatusCode::GATEWAY_TIMEOUT, "it was silent for too long".into()),
            Failure::Broken(cause) => (StatusCode::BAD_GATEWAY, cause),
            Failure::Upload => return answer(StatusCode::BAD_REQUEST, "The upload was cut short."),
            Failure::Memory(short) => {
                self.shared.metrics.shed.inc();
                self.site.say_once(match short {
                    Short::Busy => {
                        "memory ran short, and requests got 503. Raise --memory if that goes on"
                            .into()
                    }
                    Short::Never => {
                        format!("{:?} gets 503: it needs a larger --memory", format!("{path:.200}"))
                    }
                });
                if is_done {
                    let line = "The site has had your request, but is too busy to show its answer. \
                                Check what became of it before you send it again.";
                    return answer(StatusCode::SERVICE_UNAVAILABLE, line);
                }
                let mut busy =
                    answer(StatusCode::SERVICE_UNAVAILABLE, "The site is busy. Try again shortly.");
                busy.headers_mut().insert(header::RETRY_AFTER, RETRY_AFTER.into());
                return busy;
            }
        };
        self.shared.metrics.upstream_errors.inc();
        self.site.say_once(format!("the upstream did not answer: {cause}"));
        answer(status, "The site did not answer.")
    }

    pub(crate) async fn forward(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
        exchange: Option<Box<Exchange>>,
    ) -> Result<Response<Body>, Failure> {
        let upgrade =
            head.extensions.remove::<OnUpgrade>().filter(|_| hops::is_websocket(&head.headers));
        hops::strip(&mut head.headers, upgrade.is_some());
        if !self.trusts(peer) && hops::distrust(&mut head.headers) && peer.ip().is_loopback() {
            let flag = format!("--trusted-proxy {}", peer.ip());
            self.site.say_once(format!(
                "forwarded headers were dropped. Behind nginx or Caddy, add {flag}"
            ));
        }
        hops::introduce(&mut head.headers, (peer != UNIX_PEER).then_some(peer.ip()), head.version);

        let may_be_page = exchange.is_some() && head.method == Method::GET;
        let whole = (may_be_page && head.headers.contains_key(header::RANGE)).then(|| head.clone());
        let (mut reply, mut body) = self.upstream.send(head, body).await?.into_parts();
        if let Some(mut head) =
            whole.filter(|_| exchange.as_ref().is_some_and(|it| it.needs_whole(&reply)))
        {
            head.headers.remove(header::RANGE);
            head.headers.remove(header::CONTENT_LENGTH);
            (reply, body) = self.upstream.send(head, Body::empty()).await?.into_parts();
        }
        let switches = reply.status == StatusCode::SWITCHING_PROTOCOLS;
        hops::strip(&mut reply.headers, switches);
        reply.version = Version::HTTP_11;
        if switches {
            let ends = upgrade.zip(reply.extensions.remove::<OnUpgrade>());
            let (client, site) =
                ends.ok_or(Failure::Broken("it switched protocols unasked".into()))?;
            tokio::spawn(tunnel(client, site));
        }
        let Some(exchange) = exchange else {
            return Ok(Response::from_parts(reply, Body::new(body)));
        };
        match exchange.respond(reply) {
            Reply::Pass(reply) => Ok(Response::from_parts(reply, Body::new(body))),
            Reply::Answer(answer) => Ok(answer.map(Body::from)),
            Reply::Page(transit) => {
                page::carry(transit, body, self.shared.clone(), self.upstream.patience).await
            }
        }
    }
}

async fn tunnel(client: OnUpgrade, site: OnUpgrade) {
    if let Ok((client, site)) = tokio::try_join!(client, site) {
        tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(site))
            .await
            .ok();
    }
}
