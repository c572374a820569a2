//! A JavaScript `Map` or `WeakMap`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// One type for both halves the bindings.
    pub type Table;
    #[wasm_bindgen(method)]
    pub fn get(this: &Table, key: &JsValue) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn set(this: &Table, key: &JsValue, value: &JsValue);
    #[wasm_bindgen(method)]
    pub fn clear(this: &Table);
}

impl Table {
    #[inline(never)]
    pub fn weak() -> Self {
        js_sys::WeakMap::new().unchecked_into()
    }

    pub fn strong() -> Self {
        js_sys::Map::new().unchecked_into()
    }

    /// Whether the value is truthy.
    pub fn has(&self, key: &JsValue) -> bool {
        self.get(key).is_truthy()
    }

    pub fn forget(&self, key: &JsValue) {
        self.set(key, &JsValue::UNDEFINED);
    }
}
