//! The module's part of the veil: it hands over the owner's settings, and draws the decoys.
//! `js/site/veil` does the rest.

use alloc::string::String;

use hedgerow_core::hint::did_you_mean;
use hedgerow_core::place::RUNNING_SCRIPT;
use hedgerow_core::text::{append, join, parts};
use hedgerow_core::veil::{self, Mode};
use hedgerow_core::{decoy, markup};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use crate::config::Config;
use crate::runtime::Runtime;
use crate::{dom, route};

/// How long the page's scripts get to render what the selector is for, in milliseconds.
const RENDERING: u32 = 3000;

#[derive(Clone, Copy)]
pub struct Veil {
    runtime: &'static Runtime,
    config: &'static Config,
    command: &'static JsValue,
}

impl Veil {
    #[inline(never)]
    pub fn start(runtime: &'static Runtime, config: &'static Config) -> Self {
        let wanted = &config.veil;
        let settings = dom::object();
        let regions = if wanted.selector.is_empty() { ":not(*)" } else { &wanted.selector };
        let skipped = join(&[veil::SKIPPED, ",", markup::SELECTOR, ",", &config.excluded]);
        dom::set_text(&settings, "regions", regions);
        dom::set_text(&settings, "skipped", &skipped);
        dom::set_text(&settings, "code", veil::CODE);
        dom::set(&settings, "contacts", wanted.contacts.into());
        dom::set(&settings, "sealed", (wanted.mode == Mode::Sealed).into());
        let command = crate::runtime::leak(runtime.ask("startVeil", &settings));
        Self { runtime, config, command }
    }

    /// Veils the page, unless the owner has excluded its address.
    pub fn follow_route(self) {
        self.tell(if route::is_excluded(self.runtime, self.config) { "off" } else { "on" });
    }

    pub fn stop(self) {
        self.tell("stop");
    }

    fn tell(self, command: &str) {
        dom::any(self.command).call(&JsValue::UNDEFINED, &command.into());
    }

    /// Logs a selector that matches nothing. `script` is the tag that loaded the bundle.
    #[inline(never)]
    pub fn check_selector(self, script: Option<&HtmlElement>) {
        let Self { runtime, config, .. } = self;
        let selector = &config.veil.selector;
        let is_idle = move || {
            !selector.is_empty()
                && !route::is_excluded(runtime, config)
                && dom::select(&runtime.root(), selector).next().is_none()
                && !dom::within(&runtime.root(), selector)
        };
        if !is_idle() {
            return;
        }
        let hint = did_you_mean("", &classes_and_ids(&runtime.root()), selector);
        let is_alone = script.is_some_and(|script| runs_alone(runtime, script));
        let wait = if is_alone || !hint.is_empty() { 0 } else { RENDERING };
        runtime.after(wait, move || {
            if is_idle() {
                runtime.warn(&join(&[&config.veil.spelling, " matches nothing here", &hint]));
            }
        });
    }
}

/// As selectors, separated by spaces.
fn classes_and_ids(root: &Element) -> String {
    let mut names = String::new();
    for element in dom::select(root, "[class],[id]") {
        for (property, sign) in &[("className", " ."), ("id", " #")] {
            for name in parts(&dom::get_text(&element, property), b' ') {
                append(&mut names, &[sign, name]);
            }
        }
    }
    names
}

/// Text of the same shape as `text`. One `key` gives equal texts equal decoys.
#[wasm_bindgen]
pub fn decoy(key: u32, text: JsValue) -> JsValue {
    let text = dom::text(&text);
    decoy::text(&text, &mut decoy::source(key.into(), &text)).as_str().into()
}

#[wasm_bindgen]
pub fn decoy_link(key: u32, href: JsValue) -> JsValue {
    decoy::link(&dom::text(&href), key.into()).as_str().into()
}

/// The pieces of `text`, each followed by its filler.
#[wasm_bindgen]
pub fn cut(key: u32, text: JsValue) -> JsValue {
    let (text, pieces) = (dom::text(&text), Array::new());
    veil::cut(&text, &mut decoy::source(key.into(), &text), &mut |piece, filler| {
        pieces.push(&piece.into());
        pieces.push(&filler.into());
    });
    pieces.into()
}

/// Whether every script that the page runs is this bundle, so that nothing will render any more.
fn runs_alone(runtime: &Runtime, script: &Element) -> bool {
    let source = dom::get(script, "src");
    let ours = |other: Element| {
        dom::same(&other, script) || source.is_truthy() && dom::get(&other, "src") == source
    };
    dom::select(&runtime.root(), RUNNING_SCRIPT).all(ours)
}
