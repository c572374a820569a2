//! The way of one request through the proxy.

use std::net::SocketAddr;

use axum::body::Body;
use hedgerow_exchange::{Exchange, Reply, Route, Visit, plain_answer};
use http::{Method, Response, StatusCode, Version, header, request};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use crate::proxy::Proxy;
use crate::upstream::Failure;
use crate::{hops, page};

fn answer(status: StatusCode, line: &str) -> Response<Body> {
    plain_answer(status, line).map(Body::from)
}

impl Proxy {
    pub(crate) async fn relay(
        &self,
        mut head: request::Parts,
        mut body: Body,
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
        if let Some(exchange) = &exchange
            && let Some(length) = exchange.upload_to_mend(&head)
        {
            let Ok(sent) = axum::body::to_bytes(body, length).await else {
                return answer(StatusCode::BAD_REQUEST, "The upload was cut short.");
            };
            body = match exchange.mend_upload(&mut head, sent) {
                Ok(mended) => mended.into(),
                Err(refusal) => return refusal.map(Body::from),
            };
        }
        self.forward(head, body, peer, exchange).await.unwrap_or_else(|failure| {
            self.metrics.upstream_errors.inc();
            let (status, cause) = match failure {
                Failure::Silent => {
                    (StatusCode::GATEWAY_TIMEOUT, "it was silent for too long".into())
                }
                Failure::Broken(cause) => (StatusCode::BAD_GATEWAY, cause),
            };
            self.site.say_once(format!("the upstream did not answer: {cause}"));
            answer(status, "The site did not answer.")
        })
    }

    async fn answer_own(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        let target = head.uri.path_and_query().and_then(|it| self.site.prefix.strip(it.as_str()));
        head.uri = format!("/{}", target.unwrap_or_default()).parse().unwrap_or_default();
        match &head.uri.path()[1..] {
            "healthz" => answer(StatusCode::OK, "ok"),
            name if self.own.collector().is_none()
                && let Some(script) = self.site.stand_in(name, &head) =>
            {
                script.map(Body::from)
            }
            _ => self.own.public(head, body, peer).await,
        }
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
        hops::introduce(&mut head.headers, peer.ip(), head.version);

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
            Reply::Page(transit) => page::carry(transit, body, self.upstream.patience).await,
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
