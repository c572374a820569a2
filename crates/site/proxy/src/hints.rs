//! Passes on the site's 103 Early Hints.

use std::future::poll_fn;
use std::task::Poll;

use hedgerow_server::Interim;
use http::{Method, Request, Version, header};

/// Lets no hint out after the response that it is for.
pub struct Listening(Interim);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.replace(Vec::new());
    }
}

/// For a request that is about to go to the site, with the version that its client speaks.
pub async fn listen<B>(request: &mut Request<B>, version: Version) -> Option<Listening> {
    let takes_hints = request.method() == Method::GET && version == Version::HTTP_11;
    let interim = request.extensions_mut().remove::<Interim>().filter(|_| takes_hints)?;
    let (task, outbox) = (poll_fn(|task| Poll::Ready(task.waker().clone())).await, interim.clone());
    hyper::ext::on_informational(request, move |response| {
        if response.status() != 103 {
            return;
        }
        let mut hints = b"HTTP/1.1 103 Early Hints\r\n".to_vec();
        for name in [header::LINK, header::CONTENT_SECURITY_POLICY] {
            for value in response.headers().get_all(&name) {
                hints.extend([name.as_ref(), &b": "[..], value.as_bytes(), b"\r\n"].concat());
            }
        }
        outbox.replace([&hints, &b"\r\n"[..]].concat());
        task.wake_by_ref();
    });
    Some(Listening(interim))
}
