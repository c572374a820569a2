//! Inserts an element only where the page's CSS does not react to it.
//!
//! The notice draws nothing, but any new element changes what `:first-child`, `:nth-child`, `:has()` and
//! `a + b` match. Other origins' stylesheets cannot be read, so the effect is measured instead.

use hedgerow_core::text::parts;
use js_sys::{Array, JsString};
use wasm_bindgen::JsValue;
use web_sys::{Element, Node};

use crate::dom;
use crate::runtime::Runtime;

/// What can change how an element looks while its box stays put.
const PAINT: &str = "color background font border borderRadius boxShadow outline opacity visibility \
                     textDecoration padding";
/// How many of the parent's children are watched, from each end.
const WATCHED: u32 = 6;

/// Inserts `element` before `next`, or last. If the page then looks different, takes it out again.
pub fn try_insert(runtime: &Runtime, parent: &Element, element: &Element, next: Option<&Element>) -> bool {
    let watched = Array::of1(parent);
    let count = parent.child_element_count();
    for (index, child) in (0..).zip(dom::items::<JsValue>(dom::get(parent, "children"))) {
        if index < WATCHED || index + WATCHED >= count {
            watched.push(&child);
        }
    }
    let before = looks(runtime, &watched);
    dom::insert(parent, element, next.map(AsRef::<Node>::as_ref));
    let unchanged = looks(runtime, &watched) == before;
    if !unchanged {
        element.remove();
    }
    unchanged
}

fn looks(runtime: &Runtime, elements: &Array) -> JsString {
    let facts = Array::new();
    for element in dom::items::<Element>(elements.into()) {
        let bounds = element.get_bounding_client_rect();
        for side in parts("top left width height", b' ') {
            facts.push(&dom::get(&bounds, side));
        }
        if !dom::has(&bounds, "width") {
            continue;
        }
        for (pseudo, properties) in [("", PAINT), (":before", "content"), (":after", "content")] {
            let style = dom::any(&runtime.window).getComputedStyle(&element, pseudo);
            for property in parts(properties, b' ') {
                facts.push(&dom::get(&style, property));
            }
        }
    }
    // A changed property that has a transition still reads as before, but the transition has begun.
    facts.push(&dom::any(&runtime.document).getAnimations().length().into());
    facts.join("|")
}
