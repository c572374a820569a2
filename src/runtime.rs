//! The page's event loop, as the rest of the module sees it.
//!
//! Every callback is made here, so that each is guarded against throwing into the page and falls
//! silent after `stop`.

use alloc::{boxed::Box, string::String};

use hedgerow_core::text::{join, parts};
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortController, Document, Element, EventTarget, MutationObserver, Performance, Window,
};

use crate::dom;

pub struct Runtime {
    pub window: Window,
    pub document: Document,
    loader: JsValue,
    life: AbortController,
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// `Fn`, less the two more ways to call it that each `dyn Fn` brings code for.
trait Work {
    fn run(&self, argument: &JsValue);
}

impl<F: Fn(&JsValue)> Work for F {
    fn run(&self, argument: &JsValue) {
        self(argument);
    }
}

/// Hands a closure to JavaScript, whose garbage collector frees it.
pub fn function(work: impl Fn(&JsValue) + 'static) -> JsValue {
    boxed_function(None, Box::new(work))
}

#[inline(never)]
fn boxed_function(until_stop: Option<&'static Runtime>, work: Box<dyn Work>) -> JsValue {
    let live = move |argument: JsValue| {
        if !until_stop.is_some_and(Runtime::is_stopped) {
            work.run(&argument);
        }
    };
    Closure::<dyn Fn(JsValue)>::new(live).into_js_value()
}

impl Runtime {
    pub fn new(window: Window, loader: JsValue) -> &'static Self {
        let document = dom::get(&window, "document").unchecked_into();
        let life = dom::make(&window, "AbortController", &JsValue::UNDEFINED).unchecked_into();
        leak(Self { window, document, loader, life })
    }

    /// Calls one of the functions that the loader has handed to [`crate::start`].
    pub fn ask(&self, name: &str, argument: &JsValue) -> JsValue {
        dom::any(&dom::get(&self.loader, name)).call(&JsValue::UNDEFINED, argument)
    }

    /// The `<html>` element, which a page can replace.
    pub fn root(&self) -> Element {
        dom::get(&self.document, "documentElement").unchecked_into()
    }

    pub fn stop(&self) {
        self.life.abort();
    }

    pub fn is_stopped(&self) -> bool {
        dom::has(&dom::get(&self.life, "signal"), "aborted")
    }

    /// Milliseconds on the page's monotonic clock.
    pub fn now(&self) -> f64 {
        dom::get(&self.window, "performance").unchecked_into::<Performance>().now()
    }

    /// Three numbers from `crypto`, since a page may have seeded `Math.random`.
    pub fn random_id(&self) -> String {
        let numbers = dom::make(&self.window, "Uint32Array", &3.into());
        dom::any(&dom::get(&self.window, "crypto")).getRandomValues(&numbers);
        dom::text(&numbers.unchecked_ref::<Array>().join("-"))
    }

    pub fn warn(&self, problem: &str) {
        web_sys::console::warn_1(&join(&["Hedgerow: ", problem]).into());
    }

    pub fn callback(&'static self, work: impl Fn(&JsValue) + 'static) -> Function {
        self.guarded(Box::new(work))
    }

    #[inline(never)]
    fn guarded(&'static self, work: Box<dyn Work>) -> Function {
        let live = boxed_function(Some(self), work);
        self.ask("guard", &live).unchecked_into()
    }

    pub fn after(&'static self, milliseconds: u32, work: impl Fn() + 'static) {
        self.schedule(milliseconds, Box::new(move |_: &JsValue| work()));
    }

    #[inline(never)]
    fn schedule(&'static self, milliseconds: u32, work: Box<dyn Work>) {
        dom::any(&self.window).setTimeout(&self.guarded(work), milliseconds);
    }

    /// Listens for each event in a list separated by spaces: passively, so that scrolling never
    /// waits, and while capturing, so that `stopPropagation` hides nothing.
    pub fn listen(&self, target: &EventTarget, events: &str, callback: &Function) {
        let options = dom::flags("capture passive");
        dom::set(&options, "signal", dom::get(&self.life, "signal"));
        for event in parts(events, b' ') {
            dom::any(target).addEventListener(event, callback, &options);
        }
    }

    /// An observer whose callback gets the array of records.
    pub fn observer(&'static self, work: impl Fn(&JsValue) + 'static) -> MutationObserver {
        dom::make(&self.window, "MutationObserver", &self.callback(work)).unchecked_into()
    }
}
