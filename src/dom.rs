//! Short forms of the calls into JavaScript that the module repeats.
//!
//! web-sys returns a `Result` wherever the DOM may throw, and each one costs bytes. With validated
//! selectors and elements of our own these calls do not, so they are bound without.

use alloc::string::String;
use core::marker::PhantomData;

use js_sys::{Array, Number};
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen]
extern "C" {
    /// Any JavaScript value.
    pub type Any;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Any, key: &str) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn append(this: &Any, child: &JsValue);
    #[wasm_bindgen(method, js_name = querySelectorAll)]
    fn select(this: &Any, selector: &str) -> JsValue;
    #[wasm_bindgen(method)]
    fn closest(this: &Any, selector: &str) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn matches(this: &Any, selector: &JsValue) -> bool;
}

pub fn any(value: &JsValue) -> &Any {
    value.unchecked_ref()
}

/// A property. Undefined if `object` is.
pub fn get(object: &JsValue, key: &str) -> JsValue {
    if object.is_truthy() { any(object).get(key) } else { JsValue::UNDEFINED }
}

/// Whether `element` or an ancestor matches.
pub fn within(element: &Element, selector: &str) -> bool {
    any(element).closest(selector).is_truthy()
}

/// The descendants that match, in document order.
pub fn select(root: &Element, selector: &str) -> Items<Element> {
    items(any(root).select(selector))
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

    fn next(&mut self) -> Option<T> {
        let item = self.list.get(self.index);
        self.index += 1;
        if item.is_undefined() { None } else { Some(item.unchecked_into()) }
    }
}

/// Nothing if it is not a string.
pub fn text(value: &JsValue) -> String {
    value.as_string().unwrap_or_default()
}

/// `None` unless it is a finite number. Smaller than `as_f64`, which answers through memory.
pub fn number(value: &JsValue) -> Option<f64> {
    Number::is_finite(value).then(|| value.unchecked_ref::<Number>().value_of())
}

/// The one of `all` that `name` names, or else the default.
pub fn choice<T: Copy + Default>(name: &JsValue, names: &[&str], all: &[T]) -> T {
    let named = names.iter().zip(all).find(|(known, _)| name == **known);
    named.map(|(_, choice)| *choice).unwrap_or_default()
}

/// With `===`. An element's own `==` would bring `Object.is` in too.
pub fn same(one: &JsValue, other: &JsValue) -> bool {
    one == other
}
