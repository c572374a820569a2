//! For a notice that an app renders itself. This runs on servers too, so it touches no DOM.

use hedgerow_core::markup::{self, Placement};
use hedgerow_core::text::join;
use wasm_bindgen::prelude::*;

use crate::dom;

/// What is wrong with a notice's words, or nothing.
#[wasm_bindgen]
pub fn lint(text: JsValue) -> JsValue {
    let fault = hedgerow_core::lint::lint(&dom::text(&text)).err();
    fault.map(|fault| fault.message()).unwrap_or_default().as_str().into()
}

/// The copy in the main text, for a placement by its name. `text` is escaped already.
#[wasm_bindgen]
pub fn markup(placement: JsValue, text: JsValue) -> JsValue {
    let placement = dom::choice(&placement, &Placement::NAMES, &Placement::ALL).in_text();
    let style = join(&["style=\"", &placement.style(), "\""]);
    markup::html(placement, &style, &dom::text(&text)).as_str().into()
}
