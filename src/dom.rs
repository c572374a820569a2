//! Short forms of the DOM calls that the module repeats.
//!
//! Each wraps a fallible web-sys call once, since checking a `Result` at every use costs bytes. With
//! validated selectors and elements of our own, none of them fails.

use alloc::string::String;
use core::marker::PhantomData;

use hedgerow_core::text::parts;
use js_sys::{Array, JsString, Object, Reflect, RegExp};
use wasm_bindgen::prelude::*;
use web_sys::{Document, Element, HtmlElement, MutationObserver, Node};

/// A property that web-sys lacks or that only some browsers have. Undefined if `object` is.
pub fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or(JsValue::UNDEFINED)
}

pub fn set(object: &JsValue, key: &str, value: JsValue) {
    let _ = Reflect::set(object, &key.into(), &value);
}

pub fn object() -> JsValue {
    Object::new().into()
}

pub fn pattern(source: &str) -> RegExp {
    RegExp::new(source, "g")
}

pub fn create(document: &Document, tag: &str) -> Element {
    document.create_element(tag).unwrap_throw()
}

pub fn set_attribute(element: &Element, name: &str, value: &str) {
    let _ = element.set_attribute(name, value);
}

/// Styles through the CSSOM, which a strict CSP allows where it forbids the `style` attribute.
pub fn set_style(element: &Element, declarations: &str) {
    element.unchecked_ref::<HtmlElement>().style().set_css_text(declarations);
}

/// Inserts `child` before `next`, or last.
pub fn insert(parent: &Node, child: &Node, next: Option<&Node>) {
    let _ = parent.insert_before(child, next);
}

/// Whether `element` or an ancestor matches.
pub fn within(element: &Element, selector: &str) -> bool {
    closest(element, selector).is_some()
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok()?
}

/// The descendants that match, in document order.
pub fn select(root: &Element, selector: &str) -> Items<Element> {
    items(root.query_selector_all(selector).unwrap_throw().into())
}

/// The items of an array or a `NodeList`.
pub fn items<T>(list: JsValue) -> Items<T> {
    Items { list: list.unchecked_into(), index: 0, item: PhantomData }
}

pub struct Items<T> {
    list: Array,
    index: u32,
    item: PhantomData<T>,
}

impl<T: JsCast> Iterator for Items<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.index += 1;
        (self.index <= self.list.length()).then(|| self.list.get(self.index - 1).unchecked_into())
    }
}

pub fn children(parent: &Node) -> Items<Node> {
    items(parent.child_nodes().into())
}

/// The text of a property, or nothing if it is not a string.
pub fn get_text(object: &JsValue, key: &str) -> String {
    get(object, key).as_string().unwrap_or_default()
}

/// The value of a property, or 0 if it is not a number.
pub fn get_number(object: &JsValue, key: &str) -> f64 {
    get(object, key).as_f64().unwrap_or(0.0)
}

/// Whether a property is truthy.
pub fn has(object: &JsValue, key: &str) -> bool {
    get(object, key).is_truthy()
}

/// Observes with the options named in a list separated by spaces.
pub fn observe(observer: &MutationObserver, node: &Node, options: &str) {
    let init = object();
    for option in parts(options, b' ') {
        set(&init, option, JsValue::TRUE);
    }
    let _ = observer.observe_with_options(node, init.unchecked_ref());
}

/// A node's text, left in JavaScript for when only its length or a comparison is needed.
pub fn js_text(node: &Node) -> JsString {
    get(node, "textContent").unchecked_into()
}

#[wasm_bindgen]
extern "C" {
    /// web-sys keeps `getAnimations` behind its unstable flag.
    type Animated;
    #[wasm_bindgen(method, js_name = getAnimations)]
    fn animations(this: &Animated) -> Array;
}

pub fn animations(document: &Document) -> Array {
    document.unchecked_ref::<Animated>().animations()
}
