//! Gets a beacon to the collector.

use core::cell::Cell;

use hedgerow_core::text::join;
use wasm_bindgen::prelude::*;

use crate::dom;
use crate::runtime::{Runtime, leak};

/// Retries wait 1, 4 and 16 seconds.
const RETRIES: u32 = 3;

pub struct Courier {
    runtime: &'static Runtime,
    url: &'static str,
    allowed: Cell<bool>,
    warned: Cell<bool>,
}

impl Courier {
    pub fn new(runtime: &'static Runtime, url: &'static str, allowed: bool) -> &'static Self {
        leak(Self { runtime, url, allowed: Cell::new(allowed), warned: Cell::new(false) })
    }

    pub fn allow(&self, allowed: bool) {
        self.allowed.set(allowed);
    }

    pub fn is_allowed(&self) -> bool {
        self.allowed.get()
    }

    /// Uses `fetch`, since `sendBeacon` always sends cookies and never says whether it arrived.
    pub fn deliver(&'static self, body: JsValue, retries: u32) {
        if !self.is_allowed() {
            return;
        }
        // `keepalive` outlives the page. A string goes as `text/plain`, which needs no preflight.
        let request = dom::flags("keepalive");
        dom::set_text(&request, "method", "POST");
        dom::set_text(&request, "credentials", "omit");
        // The referrer would otherwise hold the query string, for a collector on the same origin.
        dom::set_text(&request, "referrerPolicy", "origin");
        dom::set(&request, "body", body.clone());

        let settled = self.runtime.callback(move |answer| {
            // A network error has no status.
            let status = dom::get_number(answer, "status") as u32;
            if matches!(status, 0 | 429 | 500..) && retries < RETRIES {
                let body = body.clone();
                self.runtime
                    .after(1000 << (2 * retries), move || self.deliver(body.clone(), retries + 1));
            } else if !matches!(status, 200..300) && !self.warned.replace(true) {
                let cause = match status {
                    0 => " cannot be reached. Is it in connect-src?",
                    _ => " did not take a beacon. Its response says why.",
                };
                self.runtime.warn(&join(&[self.url, cause]));
            }
        });
        let response =
            self.runtime.window.fetch_with_str_and_init(self.url, request.unchecked_ref());
        dom::any(&response).then(&settled, &settled);
    }
}
