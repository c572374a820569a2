//! The module's part of the veil: it cuts text for `spans`. `js/site/veil` does the rest.

use hedgerow_core::{pick, veil};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::dom;

/// The pieces of `text`, each followed by its filler.
#[wasm_bindgen]
pub fn cut(key: u32, text: JsValue) -> JsValue {
    let (text, pieces) = (dom::text(&text), Array::new());
    veil::cut(&text, veil::COARSE, &mut pick::source(key.into(), &text), &mut |piece, filler| {
        pieces.push(&piece.into());
        pieces.push(&filler.into());
    });
    pieces.into()
}
