//! Seals text in a shadow root on its own parent. That adds no element to the page, so
//! `:first-child` and the like match as before.
//!
//! Child elements are shown through named slots. Manual assignment would need no `slot` attribute,
//! but a root keeps that mode for ever, and so could not be left to itself after `stop`.

use hedgerow_core::text::position;
use hedgerow_core::veil::Mode;
use js_sys::{Array, JsString};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use super::Veil;
use super::text::{Form, NAMED};
use crate::dom;

/// The elements that take a shadow root, less `<body>`, and less custom elements, which may want
/// their own.
const HOSTS: &str =
    "p div span h1 h2 h3 h4 h5 h6 blockquote section article aside header footer main nav";
/// A change to a host costs a pass over its children, so a larger parent gets wrappers instead.
const MAX_CHILDREN: u32 = 64;

impl Veil {
    /// Brings the shadow root of `element` up to date, and says whether its text is now sealed
    /// there.
    pub(super) fn host(&self, element: &Element, covered: bool) -> bool {
        let (hosting, children) = (self.hosting.has(element), element.child_nodes());
        let wanted = covered
            && self.config.veil_mode == Mode::Sealed
            && children.unchecked_ref::<Array>().length() <= MAX_CHILDREN
            && (hosting
                || !dom::has(element, "shadowRoot")
                    && position(HOSTS, &dom::get_text(element, "localName")).is_some()
                    && dom::children(element)
                        .any(|node| dom::is_text(&node) && dom::js_text(&node).trim().is_truthy()));
        if wanted && !self.root.has(element) {
            self.root.set(element, &attach_root(element).into());
        }
        let root: Node = self.root.get(element).unchecked_into();
        let hosted = wanted && root.is_truthy();
        if hosted || hosting {
            self.hosting.set(element, &hosted.into());
            if hosted { self.fill(element, &root) } else { self.release(element, &root) }
        }
        hosted
    }

    /// Moves only what is out of place, so that the selection and running animations survive.
    fn fill(&self, element: &Element, root: &Node) {
        for child in dom::children(element) {
            if dom::is_text(&child) {
                self.show(&child, Form::Hosted);
            } else if dom::is_element(&child) && !self.mirror.has(&child) {
                self.names.set(self.names.get() + 1);
                let (slot, name) =
                    (dom::create(&self.runtime.document, "slot"), self.name(self.names.get()));
                dom::set_attribute(&slot, "name", &name);
                dom::set_attribute(child.unchecked_ref(), "slot", &name);
                self.mirror.set(&child, &slot);
            }
        }
        let mut placed = dom::get(root, "firstChild");
        for child in dom::children(element) {
            let mirror = self.mirror.get(&child);
            if placed == mirror {
                placed = dom::get(&mirror, "nextSibling");
            } else if mirror.is_truthy() {
                dom::insert(root, mirror.unchecked_ref(), &placed);
                // Chromium puts spaces into a name around a slot that has no box. But a box around
                // a superscript moves its underline.
                if dom::is_element(&child) && dom::within(element, NAMED) {
                    let style =
                        dom::any(&self.runtime.window).getComputedStyle(child.unchecked_ref(), "");
                    if dom::get(&style, "display") == "inline"
                        && dom::get(&style, "verticalAlign") == "baseline"
                    {
                        dom::set_style(mirror.unchecked_ref(), "display:inline");
                    }
                }
            }
        }
        while placed.is_truthy() {
            let next = dom::get(&placed, "nextSibling");
            placed.unchecked_ref::<Element>().remove();
            placed = next;
        }
    }

    /// Leaves a root that shows the element's children as if it were not there.
    fn release(&self, element: &Element, root: &Node) {
        dom::set(root, "textContent", JsValue::NULL);
        dom::append(root, &dom::create(&self.runtime.document, "slot"));
        for child in dom::children(element) {
            if dom::is_text(&child) {
                self.show(&child, Form::Plain);
                self.queue.push(&child);
            } else {
                self.unslot_if_moved(child.unchecked_ref());
            }
        }
    }

    /// With our `slot` attribute, an element would vanish inside any other shadow host.
    pub(super) fn unslot_if_moved(&self, element: &Element) {
        if self.mirror.has(element) && !self.hosting.has(&dom::get(element, "parentNode")) {
            self.mirror.get(element).unchecked_ref::<Element>().remove();
            self.mirror.forget(element);
            dom::any(element).removeAttribute("slot");
        }
    }

    /// The real text, for a shadow root. browser-use reads closed roots over the DevTools protocol,
    /// but passes over any element named `meta`. Outside HTML's namespace that name means nothing
    /// to a browser.
    pub(super) fn sealed_text(&self, root: &Node, real: &JsString, boxless: bool) -> Element {
        if boxless {
            if self.sheets.length() == 0 {
                let sheet = dom::make(&self.runtime.window, "CSSStyleSheet", &JsValue::UNDEFINED);
                dom::any(&sheet).insertRule("*{display:contents}");
                self.sheets.push(&sheet);
            }
            dom::set(root, "adoptedStyleSheets", self.sheets.clone().into());
        }
        let element = dom::any(&self.runtime.document).createElementNS("urn:x", "meta");
        dom::append(&element, real);
        element
    }
}

/// `None` if the element has a shadow root already.
pub(super) fn attach_root(element: &Element) -> Option<Node> {
    let options = dom::object();
    dom::set_text(&options, "mode", "closed");
    element.attach_shadow(options.unchecked_ref()).ok().map(Into::into)
}
