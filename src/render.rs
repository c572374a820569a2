//! A notice for an app to render itself. This runs on servers too, so it touches no DOM.

use alloc::string::String;

use hedgerow_core::text::{append, join};
use hedgerow_core::{decoy, markup};
use wasm_bindgen::prelude::*;

use crate::config::Config;
use crate::dom;

/// An object with the notice's `id`, `text` and `html`, or a string that says what is wrong with
/// `given`. Equal arguments give equal results, so that a server and a browser render the same
/// markup.
#[wasm_bindgen]
pub fn render(given: JsValue, key: JsValue, language: JsValue) -> JsValue {
    let mut config = Config::new();
    if let Err(problem) = config.read(given, None) {
        return problem.0.into();
    }
    let language = dom::text(&language);
    let notice = config.snapshot.pick(&mut decoy::source(0, &dom::text(&key)), &language);
    let (text, placement) = (config.word(notice, &language).together(), config.placement.in_text());
    let mut escaped = String::from(" ");
    for character in text.chars() {
        match character {
            '&' => append(&mut escaped, &["&amp;"]),
            '<' => append(&mut escaped, &["&lt;"]),
            other => escaped.push(other),
        }
    }
    let html = markup::html(placement, &join(&["style=\"", &placement.style(), "\""]), &escaped);
    let rendered = dom::object();
    for (key, value) in [
        ("id", notice.id().as_str()),
        ("text", &text),
        ("html", if config.enabled { &html } else { "" }),
    ] {
        dom::set(&rendered, key, value.into());
    }
    rendered
}
