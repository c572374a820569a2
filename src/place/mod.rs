//! Places a notice: one copy last in `<body>`, one in the main text, and one first in `<body>` if
//! an agent would cut the page ahead of those.

mod hosts;

use hedgerow_core::place::{NEAR, Position};
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::dom;

#[wasm_bindgen]
extern "C" {
    /// The functions of `js/site/page/layout.ts`.
    pub type Layout;
    /// Inserts `copy` before `next`, or last if that is null, unless the page's CSS reacts to it.
    #[wasm_bindgen(method, js_name = tryInsert)]
    fn try_insert(this: &Layout, parent: &Element, copy: &JsValue, next: &JsValue) -> bool;
    #[wasm_bindgen(method, js_name = comesLate)]
    fn comes_late(this: &Layout, limit: u32) -> bool;
}

/// Places those of the job's copies that are out of place. Says whether the one for the main text
/// found no host.
#[wasm_bindgen]
pub fn place(body: Element, job: JsValue, layout: Layout) -> bool {
    let in_text = dom::get(&job, "inText");
    let is_wanting = in_text.is_truthy() && !dom::get(&in_text, "isConnected").is_truthy();
    let position = dom::choice(&dom::get(&job, "position"), &Position::NAMES, &Position::ALL);
    let excluded = dom::text(&dom::get(&job, "excluded"));
    let take = |host: &Element| layout.try_insert(host, &in_text, &JsValue::NULL);
    let lacks_host = is_wanting && !hosts::offer(&body, &excluded, position, take);
    place_last(&body, &dom::get(&job, "last"), &layout);
    place_at_top(&body, &dom::get(&job, "atTop"), &layout);
    lacks_host
}

/// Small models heed what they read just before they answer. And React 18 fails to hydrate a whole
/// document if it meets an element of ours anywhere else in `<body>`.
fn place_last(body: &Element, copy: &JsValue, layout: &Layout) {
    let (parent, root) = (dom::get(copy, "parentNode"), dom::get(body, "parentNode"));
    let is_placed = dom::same(&parent, body)
        || dom::same(&parent, &root)
        || layout.try_insert(body, copy, &JsValue::NULL)
        || layout.try_insert(body, copy, &dom::get(body, "lastElementChild"));
    if !is_placed {
        // The page counts the children of `<body>`. A parser that reads the serialized document
        // moves the notice there all the same.
        dom::any(&root).append(copy);
    }
}

fn place_at_top(body: &Element, copy: &JsValue, layout: &Layout) {
    if layout.comes_late(NEAR) && !layout.try_insert(body, copy, &dom::get(body, "firstChild")) {
        let second = dom::get(&dom::get(body, "firstElementChild"), "nextSibling");
        layout.try_insert(body, copy, &second);
    }
}
