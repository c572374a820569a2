//! Short forms of the DOM calls that the module repeats.
//!
//! web-sys returns a `Result` wherever the DOM may throw, and each one costs bytes. With validated
//! selectors and elements of our own these calls do not, so they are bound without; the loader's
//! guard is the net.

use alloc::string::String;
use core::marker::PhantomData;

use hedgerow_core::text::parts;
use js_sys::{Array, JsString, Number, Object, RegExp};
use wasm_bindgen::prelude::*;
use web_sys::{Document, Element, MutationObserver, Node};

/// A property that web-sys lacks or that only some browsers have. Undefined if `object` is.
pub fn get(object: &JsValue, key: &str) -> JsValue {
    if object.is_truthy() { any(object).get(key) } else { JsValue::UNDEFINED }
}

pub fn set(object: &JsValue, key: &str, value: JsValue) {
    any(object).set(key, value);
}

#[inline(never)]
pub fn set_text(object: &JsValue, key: &str, text: &str) {
    set(object, key, text.into());
}

#[inline(never)]
pub fn set_number(object: &JsValue, key: &str, number: u32) {
    set(object, key, number.into());
}

pub fn object() -> JsValue {
    Object::new().into()
}

pub fn pattern(source: &str) -> RegExp {
    RegExp::new(source, "g")
}

pub fn create(document: &Document, tag: &str) -> Element {
    any(document).createElement(tag)
}

pub fn set_attribute(element: &Element, name: &str, value: &str) {
    any(element).setAttribute(name, value);
}

/// Styles through the CSSOM, which a strict CSP allows where it forbids the `style` attribute.
pub fn set_style(element: &Element, declarations: &str) {
    set_text(&get(element, "style"), "cssText", declarations);
}

/// Whether `element` or an ancestor matches.
pub fn within(element: &Element, selector: &str) -> bool {
    any(element).closest(&selector.into()).is_ok_and(|found| found.is_some())
}

/// The descendants that match, in document order.
pub fn select(root: &Element, selector: &str) -> Items<Element> {
    items(any(root).querySelectorAll(&selector.into()))
}

/// The items of an array or a `NodeList`, up to the first that is undefined.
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

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let item = self.list.get(self.index);
        self.index += 1;
        if item.is_undefined() { None } else { Some(item.unchecked_into()) }
    }
}

pub fn children(parent: &Node) -> Items<Node> {
    items(parent.child_nodes().into())
}

/// The text of a property, or nothing if it is not a string.
pub fn get_text(object: &JsValue, key: &str) -> String {
    text(&get(object, key))
}

/// Nothing if it is not a string.
#[inline(never)]
pub fn text(value: &JsValue) -> String {
    value.as_string().unwrap_or_default()
}

/// The value of a property, or 0 if it is not a number.
pub fn get_number(object: &JsValue, key: &str) -> f64 {
    number(&get(object, key)).unwrap_or(0.0)
}

/// `None` unless it is a finite number. Smaller than `as_f64`, which answers through memory.
pub fn number(value: &JsValue) -> Option<f64> {
    Number::is_finite(value).then(|| value.unchecked_ref::<Number>().value_of())
}

/// Whether a property is truthy.
pub fn has(object: &JsValue, key: &str) -> bool {
    get(object, key).is_truthy()
}

/// Whether the source of a regular expression matches the object's own keys, joined by commas.
pub fn has_key(object: &JsValue, source: &str) -> bool {
    Object::keys(object.unchecked_ref::<Object>()).join(",").search(&pattern(source)) >= 0
}

/// An object in which each of a list of names, separated by spaces, is true.
pub fn flags(names: &str) -> JsValue {
    let flags = object();
    for name in parts(names, b' ') {
        set(&flags, name, JsValue::TRUE);
    }
    flags
}

pub fn observe(observer: &MutationObserver, node: &Node, options: &str) {
    any(observer).observe(node, &flags(options));
}

/// With `===`. An element's own `==` would bring `Object.is` in too.
pub fn same(one: &JsValue, other: &JsValue) -> bool {
    one == other
}

pub fn is_text(node: &Node) -> bool {
    node.node_type() == Node::TEXT_NODE
}

/// A node's text, left in JavaScript for when only its length or a comparison is needed.
pub fn js_text(node: &Node) -> JsString {
    get(node, "textContent").unchecked_into()
}

#[wasm_bindgen]
#[allow(non_snake_case)]
extern "C" {
    /// Any JavaScript value.
    pub type Any;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Any, key: &str) -> JsValue;
    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Any, key: &str, value: JsValue);
    #[wasm_bindgen(method)]
    fn createElement(this: &Any, tag: &str) -> Element;
    #[wasm_bindgen(method)]
    fn setAttribute(this: &Any, name: &str, value: &str);
    #[wasm_bindgen(method)]
    fn append(this: &Any, child: &JsValue);
    #[wasm_bindgen(method)]
    fn querySelectorAll(this: &Any, selector: &JsValue) -> JsValue;
    #[wasm_bindgen(method, catch)]
    pub fn closest(this: &Any, selector: &JsValue) -> Result<Option<Element>, JsValue>;
    #[wasm_bindgen(method)]
    pub fn observe(this: &Any, node: &Node, options: &JsValue);
    #[wasm_bindgen(method)]
    pub fn addEventListener(this: &Any, event: &str, callback: &JsValue, options: &JsValue);
    #[wasm_bindgen(method)]
    pub fn setTimeout(this: &Any, callback: &JsValue, milliseconds: u32);
    #[wasm_bindgen(method)]
    pub fn call(this: &Any, receiver: &JsValue, argument: &JsValue) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn then(this: &Any, fulfilled: &JsValue, rejected: &JsValue);
    #[wasm_bindgen(js_namespace = JSON)]
    pub fn stringify(value: &JsValue, keys: &JsValue) -> JsValue;
    #[wasm_bindgen(js_namespace = Reflect)]
    fn construct(class: &JsValue, arguments: &Array) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn getRandomValues(this: &Any, numbers: &JsValue);
    #[wasm_bindgen(method)]
    pub fn matches(this: &Any, selector: &JsValue) -> bool;
}

/// `new window[class](argument)`.
pub fn make(window: &JsValue, class: &str, argument: &JsValue) -> JsValue {
    construct(&get(window, class), &Array::of1(argument))
}

pub fn any(value: &JsValue) -> &Any {
    value.unchecked_ref()
}

/// Appends a node, or a string as text.
pub fn append(parent: &Node, child: &JsValue) {
    any(parent).append(child);
}
