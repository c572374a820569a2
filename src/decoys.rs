//! The module's part of the veil: it draws the decoys. `js/site/veil` does the rest.

use hedgerow_core::{decoy, veil};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::dom;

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
