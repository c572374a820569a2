//! The page's event loop, as the rest of the module sees it.
//!
//! Every callback is made here, so that each is guarded against throwing into the page and falls silent
//! after `stop`.

use alloc::boxed::Box;

use fastrand::Rng;
use hedgerow_core::text::{join, parts};
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortController, AddEventListenerOptions, Document, Element, EventTarget, MutationObserver, Window,
};

pub struct Runtime {
    pub window: Window,
    pub document: Document,
    guard: Function,
    life: AbortController,
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Hands a closure to JavaScript, whose garbage collector frees it.
pub fn function(work: impl Fn(JsValue) + 'static) -> JsValue {
    boxed_function(Box::new(work))
}

#[inline(never)]
fn boxed_function(work: Box<dyn Fn(JsValue)>) -> JsValue {
    Closure::wrap(work).into_js_value()
}

impl Runtime {
    pub fn new(window: Window, guard: Function) -> &'static Self {
        let document = window.document().unwrap_throw();
        leak(Self { window, document, guard, life: AbortController::new().unwrap_throw() })
    }

    /// The `<html>` element, which a page can replace.
    pub fn root(&self) -> Element {
        self.document.document_element().unwrap_throw()
    }

    pub fn stop(&self) {
        self.life.abort();
    }

    /// Milliseconds on the page's monotonic clock.
    pub fn now(&self) -> f64 {
        self.window.performance().unwrap_throw().now()
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(getrandom::u64().ok().unwrap_throw())
    }

    pub fn warn(&self, problem: &str) {
        web_sys::console::warn_1(&join(&["Hedgerow: ", problem]).into());
    }

    pub fn callback(&'static self, work: impl Fn(JsValue) + 'static) -> Function {
        self.guarded(Box::new(work))
    }

    #[inline(never)]
    fn guarded(&'static self, work: Box<dyn Fn(JsValue)>) -> Function {
        let live = function(move |argument| {
            if !self.life.signal().aborted() {
                work(argument);
            }
        });
        self.guard.call1(&JsValue::UNDEFINED, &live).unwrap_throw().unchecked_into()
    }

    pub fn after(&'static self, milliseconds: u32, work: impl Fn() + 'static) {
        self.set_timeout(milliseconds, self.callback(move |_| work()));
    }

    #[inline(never)]
    fn set_timeout(&self, milliseconds: u32, callback: Function) {
        let _ =
            self.window.set_timeout_with_callback_and_timeout_and_arguments_0(&callback, milliseconds as i32);
    }

    /// Listens for each event in a list separated by spaces: passively, so that scrolling never waits,
    /// and while capturing, so that `stopPropagation` hides nothing.
    pub fn listen(&self, target: &EventTarget, events: &str, callback: &Function) {
        let options = AddEventListenerOptions::new();
        options.set_capture(true);
        options.set_passive(true);
        options.set_signal(&self.life.signal());
        for event in parts(events, b' ') {
            let _ = target
                .add_event_listener_with_callback_and_add_event_listener_options(event, callback, &options);
        }
    }

    /// An observer whose callback gets the array of records.
    pub fn observer(&'static self, work: impl Fn(JsValue) + 'static) -> MutationObserver {
        MutationObserver::new(&self.callback(work)).unwrap_throw()
    }
}
