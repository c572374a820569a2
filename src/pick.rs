//! Picks a notice from a snapshot.

use alloc::vec::Vec;

use hedgerow_core::language;
use hedgerow_core::pick::{self, Offer};
use wasm_bindgen::prelude::*;

use crate::dom;

/// The index of one of `notices` for a page in this language, or -1 in the share `control` of
/// views. Equal arguments give equal results, so that a server and a browser can agree.
#[wasm_bindgen]
pub fn pick(key: JsValue, notices: JsValue, page_language: JsValue, control: f64) -> i32 {
    let mut offers = Vec::new();
    for notice in dom::items::<JsValue>(notices) {
        offers.push(Offer {
            lang: language::normalize(&dom::text(&dom::get(&notice, "lang"))),
            weight: dom::number(&dom::get(&notice, "weight")).unwrap_or(1.0),
        });
    }
    let mut rng = pick::source(0, &dom::text(&key));
    let picked = pick::by_weight(&offers, &mut rng, &dom::text(&page_language));
    if pick::holds_out(control, &mut rng) { -1 } else { picked as i32 }
}
