//! Decides when a view is reported. A visit with no evidence of automation sends nothing.

mod delivery;
mod view;

use core::cell::{Cell, RefCell};

use hedgerow_core::sign::Signs;
use hedgerow_core::text::join;
use wasm_bindgen::JsCast;
use web_sys::Event;

use crate::config::Config;
use crate::runtime::{Runtime, leak};
use crate::signals::behaviour::{self, Behaviour};
use crate::signals::environment;
use crate::{dom, route};
use delivery::Courier;
use view::View;

/// Each beacon of a view waits this many milliseconds longer than the last.
const PACE: u32 = 100;
/// After this many, a view reports only its end.
const MAX_BEACONS: u16 = 30;

pub struct Reporter {
    runtime: &'static Runtime,
    config: &'static Config,
    notice: &'static str,
    courier: &'static Courier,
    at_load: Signs,
    signs: Cell<Signs>,
    behaviour: RefCell<Behaviour>,
    view: RefCell<View>,
    timer_set: Cell<bool>,
}

impl Reporter {
    #[inline(never)]
    pub fn start(
        runtime: &'static Runtime,
        config: &'static Config,
        notice: &'static str,
    ) -> &'static Self {
        let at_load = environment::at_load(runtime);
        let reporter = leak(Self {
            runtime,
            config,
            notice,
            courier: Courier::new(runtime, &config.beacon_url, !config.require_consent),
            at_load,
            signs: Cell::new(at_load),
            behaviour: RefCell::default(),
            view: RefCell::new(View::begin(runtime, config)),
            timer_set: Cell::new(false),
        });
        // No `unload` listener: it would keep the page out of the back/forward cache.
        let events =
            join(&[behaviour::EVENTS, " click submit scroll visibilitychange pagehide pageshow"]);
        runtime.listen(
            &runtime.window,
            &events,
            &runtime.callback(|event| reporter.handle(event.unchecked_ref())),
        );
        reporter.send();
        reporter
    }

    pub fn consent(&'static self, given: bool) {
        self.courier.allow(given);
        self.send();
    }

    /// A new path is a new view. The notice stays, so that a visit is credited to one wording.
    pub fn navigated(&'static self) {
        let moved = {
            let view = self.view.borrow();
            view.path != route::path(self.runtime)
                || view.excluded != route::is_excluded(self.runtime, self.config)
        };
        if moved {
            self.close();
            self.reopen();
        }
    }

    fn close(&'static self) {
        self.view.borrow_mut().close();
        self.look_and_send();
    }

    fn reopen(&'static self) {
        self.view.replace(View::begin(self.runtime, self.config));
        self.send();
    }

    fn handle(&'static self, event: &Event) {
        let kind = dom::get(event, "type");
        if kind == "pagehide" {
            self.close();
        } else if kind == "pageshow" && dom::has(event, "persisted") {
            self.reopen();
        } else if kind == "visibilitychange" {
            // The last event that a mobile browser is sure to fire.
            self.look_and_send();
        } else {
            let seen = self.behaviour.borrow_mut().observe(&kind, event);
            if self.add(seen) | self.view.borrow_mut().count(&kind) {
                self.send_soon();
            }
        }
    }

    fn add(&self, seen: Signs) -> bool {
        let known = self.signs.get();
        self.signs.set(Signs(known.0 | seen.0));
        let new = self.signs.get() != known;
        self.view.borrow_mut().unsent |= new;
        new
    }

    fn send_soon(&'static self) {
        let sent = self.view.borrow().seq;
        if sent < MAX_BEACONS && !self.timer_set.replace(true) {
            // Until there is evidence, this only paces the look for what a driver left behind.
            self.runtime.after(PACE * if sent == 0 { 4 } else { u32::from(sent) }, || {
                self.timer_set.set(false);
                self.navigated();
                self.look_and_send();
            });
        }
    }

    fn look_and_send(&'static self) {
        self.add(environment::left_behind(self.runtime));
        self.send();
    }

    fn send(&'static self) {
        let mut view = self.view.borrow_mut();
        if view.unsent
            && !view.excluded
            && self.courier.is_allowed()
            && self.signs.get().automated()
        {
            let ids = (self.config.snapshot.id(), self.notice);
            let beacon = view.next_beacon(ids, self.signs.get(), self.at_load, self.runtime.now());
            // `fetch` is often wrapped by the page, whose code may come back in here.
            drop(view);
            self.courier.deliver(beacon, 0);
        }
    }
}
