//! The routes under the prefix that the proxy's own collector answers.

use std::net::SocketAddr;

use axum::body::Body;
use axum::extract::ConnectInfo;
use hedgerow_exchange::listed;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header, request};
use tower::ServiceExt;

use crate::failure::answer;
use crate::front::Front;

impl Front {
    pub async fn answer_own(
        &self,
        mut head: request::Parts,
        body: Body,
        peer: SocketAddr,
    ) -> Response<Body> {
        let target = head.uri.path_and_query().and_then(|it| self.site.prefix.strip(it.as_str()));
        head.uri = format!("/{}", target.unwrap_or_default()).parse().unwrap_or_default();
        let (name, collector) = (&head.uri.path()[1..], &self.shared.collector);
        if name == "healthz" {
            return answer(StatusCode::OK, "ok");
        }
        if collector.collector().is_none()
            && let Some(script) = self.site.stand_in(name, &head)
        {
            return script.map(Body::from);
        }
        let host = listed(&head.headers, header::HOST).next().unwrap_or_default();
        head.extensions.insert(self.origin_at(host).clone());
        head.extensions.insert(ConnectInfo(peer));
        self.adopt(&mut head.headers);
        let Ok(response) = collector.public_router().oneshot(Request::from_parts(head, body)).await;
        response
    }

    /// A page that this proxy has served is the site's, under whatever name it was reached.
    fn adopt(&self, request: &mut HeaderMap) {
        let text = |name: &str| request.get(name).and_then(|value| value.to_str().ok());
        let origin = text("origin").unwrap_or_default();
        let is_own = text("sec-fetch-site") == Some("same-origin")
            || origin.split_once("://").is_some_and(|(_, host)| Some(host) == text("host"));
        let is_known = self.origins.iter().any(|site| site.origin() == origin);
        if is_own
            && !is_known
            && let Ok(first) = HeaderValue::from_str(self.name().origin())
        {
            request.insert(header::ORIGIN, first);
        }
    }
}
