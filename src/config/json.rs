//! JavaScript values, as core's readers take them.

use alloc::string::String;

use hedgerow_core::field::Json;
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use crate::dom;

pub struct Js(pub JsValue);

impl Json for Js {
    fn text(&self) -> Option<String> {
        self.0.as_string()
    }

    fn number(&self) -> Option<f64> {
        dom::number(&self.0)
    }

    fn flag(&self) -> Option<bool> {
        let is_true = dom::same(&self.0, &JsValue::TRUE);
        (is_true || dom::same(&self.0, &JsValue::FALSE)).then_some(is_true)
    }

    fn walk(&self, keyed: bool, visit: &mut dyn FnMut(&str, &Self) -> bool) -> Option<()> {
        if !self.0.is_object() || Array::is_array(&self.0) == keyed {
            return None;
        }
        for key in dom::items::<JsValue>(Object::keys(self.0.unchecked_ref::<Object>()).into()) {
            let key = dom::text(&key);
            let value = Js(dom::get(&self.0, &key));
            // In JavaScript, a key set to `undefined` is a key left out.
            if !value.0.is_undefined() && !visit(if keyed { &key } else { "" }, &value) {
                break;
            }
        }
        Some(())
    }
}
