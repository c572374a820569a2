//! One view of one path, and the beacons that describe it.
//!
//! The format is `hedgerow_core::beacon::Beacon`. The page writes it field by field, because serde would
//! bring `std` and its formatting with it; `tests/wasm` holds the two together.

use alloc::string::String;

use hedgerow_core::notice::Id;
use hedgerow_core::sign::Signs;
use hedgerow_core::{BEACON_VERSION, MAX_PATH_BYTES};
use js_sys::{Array, JSON};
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
        let mut rng = runtime.rng();
        Self {
            id: (0..16).map(|_| char::from(b'a' + rng.u32(..26) as u8)).collect(),
            path: route::path(runtime),
            excluded: route::is_excluded(runtime, config),
            began: runtime.now(),
            unsent: true,
            ..Self::default()
        }
    }

    /// Counts an event by its type, and says whether that changed anything.
    pub fn count(&mut self, kind: &str) -> bool {
        match kind {
            "click" => self.clicks = self.clicks.saturating_add(1),
            "input" => self.inputs = self.inputs.saturating_add(1),
            "submit" => self.submits = self.submits.saturating_add(1),
            "scroll" if !self.scrolled => self.scrolled = true,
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
        for (key, text) in [
            ("view", self.id.as_str()),
            ("snapshot", snapshot.as_str()),
            ("notice", notice),
            ("path", self.path.get(..MAX_PATH_BYTES).unwrap_or(&self.path)),
        ] {
            dom::set(&beacon, key, text.into());
        }
        for (key, number) in [
            ("version", BEACON_VERSION),
            ("seq", self.seq.into()),
            ("clicks", self.clicks.into()),
            ("inputs", self.inputs.into()),
            ("submits", self.submits.into()),
            ("age", (now - self.began) as u32),
        ] {
            dom::set(&beacon, key, number.into());
        }
        for (key, signs) in [("signs", signs), ("signsAtLoad", at_load)] {
            let names = Array::new();
            for name in signs.names() {
                names.push(&name.into());
            }
            dom::set(&beacon, key, names.into());
        }
        dom::set(&beacon, "scrolled", self.scrolled.into());
        dom::set(&beacon, "closed", self.closed.into());
        JSON::stringify(&beacon).unwrap_throw().into()
    }
}
