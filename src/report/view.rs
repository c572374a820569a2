//! One view of one path, and the beacons that describe it.
//!
//! The format is `hedgerow_core::beacon::Beacon`. The page writes it field by field, because serde
//! would bring `std` and its formatting with it; `tests/site/wasm` holds the two together.

use alloc::string::String;

use hedgerow_core::notice::Id;
use hedgerow_core::sign::Signs;
use hedgerow_core::{BEACON_VERSION, MAX_PATH_BYTES};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::config::Config;
use crate::runtime::Runtime;
use crate::{dom, route};

#[derive(Default)]
pub struct View {
    id: String,
    pub path: String,
    pub excluded: bool,
    began: f64,
    /// The number of the last beacon.
    pub seq: u16,
    /// Something has happened since then.
    pub unsent: bool,
    clicks: u16,
    inputs: u16,
    submits: u16,
    scrolled: bool,
    closed: bool,
}

impl View {
    pub fn begin(runtime: &Runtime, config: &Config) -> Self {
        Self {
            id: runtime.random_id(),
            path: route::path(runtime),
            excluded: route::is_excluded(runtime, config),
            began: runtime.now(),
            unsent: true,
            ..Self::default()
        }
    }

    /// Counts an event by its type, and says whether that changed anything.
    pub fn count(&mut self, kind: &JsValue) -> bool {
        match kind {
            _ if kind == "click" => self.clicks = self.clicks.saturating_add(1),
            _ if kind == "input" => self.inputs = self.inputs.saturating_add(1),
            _ if kind == "submit" => self.submits = self.submits.saturating_add(1),
            _ if kind == "scroll" && !self.scrolled => self.scrolled = true,
            _ => return false,
        }
        self.unsent = true;
        true
    }

    pub fn close(&mut self) {
        (self.closed, self.unsent) = (true, true);
    }

    /// The next beacon, as JSON text.
    pub fn next_beacon(
        &mut self,
        (snapshot, notice): (&Id, &str),
        signs: Signs,
        at_load: Signs,
        now: f64,
    ) -> JsValue {
        self.seq = self.seq.saturating_add(1);
        self.unsent = false;
        let beacon = dom::object();
        dom::set_text(&beacon, "view", &self.id);
        dom::set_text(&beacon, "snapshot", snapshot.as_str());
        dom::set_text(&beacon, "notice", notice);
        dom::set_text(&beacon, "path", self.path.get(..MAX_PATH_BYTES).unwrap_or(&self.path));
        dom::set_number(&beacon, "version", BEACON_VERSION);
        dom::set_number(&beacon, "seq", self.seq.into());
        dom::set_number(&beacon, "clicks", self.clicks.into());
        dom::set_number(&beacon, "inputs", self.inputs.into());
        dom::set_number(&beacon, "submits", self.submits.into());
        dom::set_number(&beacon, "age", (now - self.began) as u32);
        dom::set(&beacon, "signs", names_of(signs));
        dom::set(&beacon, "signsAtLoad", names_of(at_load));
        dom::set(&beacon, "scrolled", self.scrolled.into());
        dom::set(&beacon, "closed", self.closed.into());
        dom::stringify(&beacon, &JsValue::UNDEFINED)
    }
}

#[inline(never)]
fn names_of(signs: Signs) -> JsValue {
    let names = Array::new();
    for name in signs.names() {
        names.push(&name.into());
    }
    names.into()
}
