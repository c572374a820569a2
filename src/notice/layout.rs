//! Inserts an element only where the page's CSS does not react to it.
//!
//! The notice draws nothing, but any new element changes what `:first-child`, `:nth-child`,
//! `:has()` and `a + b` match. Other origins' stylesheets cannot be read, so the effect is measured
//! instead.

use js_sys::{Array, JsString};
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::dom;
use crate::runtime::Runtime;

/// What can change how an element looks while its box stays put.
const PAINT: &str = "color background font border borderRadius boxShadow outline opacity \
                     visibility textDecoration padding";
/// How many of the parent's children are watched, from each end.
const WATCHED: u32 = 6;

/// Inserts `element` before `next`, or last if that is null. If the page then looks different,
/// takes it out again.
pub fn try_insert(runtime: &Runtime, parent: &Element, element: &Element, next: &JsValue) -> bool {
    let watched = Array::of1(parent);
    let count = parent.child_element_count();
    for (index, child) in (0..).zip(dom::items::<JsValue>(dom::get(parent, "children"))) {
        if index < WATCHED || index + WATCHED >= count {
            watched.push(&child);
        }
    }
    let before = looks(runtime, &watched);
    dom::insert(parent, element, next);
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
        gather(&facts, &bounds, "top left width height");
        if dom::has(&bounds, "width") {
            let style = |pseudo| dom::any(&runtime.window).getComputedStyle(&element, pseudo);
            gather(&facts, &style(""), PAINT);
            gather(&facts, &style(":before"), "content");
            gather(&facts, &style(":after"), "content");
        }
    }
    // A changed property that has a transition still reads as before, but the transition has begun.
    facts.push(&dom::get(&dom::any(&runtime.document).getAnimations(), "length"));
    facts.join("|")
}

/// Given a list of keys, `JSON.stringify` reads inherited ones too. One call costs far less than
/// one for each.
#[inline(never)]
fn gather(facts: &Array, object: &JsValue, properties: &str) {
    facts.push(&dom::stringify(object, &dom::any(&properties.into()).split(&" ".into())));
}
