//! Veils one text node. The node itself stays where it is, because frameworks hold on to it.

use alloc::string::String;

use hedgerow_core::decoy;
use hedgerow_core::text::{append, join};
use hedgerow_core::veil::{self, Mode};
use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use super::Veil;
use super::host::attach_root;
use crate::dom;

/// A rare space on both sides of every decoy. When the page clones a node, or reads text and writes
/// it back, the decoy is found by it, and people still get the real text.
pub const MARK: &str = "\u{205f}";
/// How many decoys are remembered for that. A page that keeps changing would otherwise grow without
/// end.
const REMEMBERED: f64 = 100_000.0;
const INLINE: &str = "all:unset!important";
const BOXLESS: &str = "all:unset!important;display:contents!important";
/// Screen readers speak the text of these as one name.
pub const NAMED: &str = "a,button,summary,h1,h2,h3,h4,h5,h6,td,th,[role]";
/// The pieces of `spans` draw on this many names, the shown and the hidden alike.
const SPAN_NAMES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Not veiled.
    Plain,
    /// The node holds a decoy, and its parent's shadow root shows the text.
    Hosted,
    /// The node is empty, and a wrapper after it shows the text.
    Wrapped,
}

impl Veil {
    pub(super) fn show(&self, node: &Node, form: Form) {
        let (found, known) = (dom::js_text(node), self.real.get(node));
        let mirror: Element = self.mirror.get(node).unchecked_into();
        let untouched = self.left.get(node) == **found;
        if untouched
            && form == if self.wrappers.has(&mirror) { Form::Wrapped } else { Form::Hosted }
        {
            if form == Form::Wrapped {
                adjoin(node, &mirror);
            }
            return;
        }
        let real = if untouched {
            known.unchecked_into()
        } else {
            self.read_through_decoys(found.clone())
        };
        if mirror.is_truthy() {
            // In a flex parent, Firefox may never draw a node that was empty, unless it is inserted
            // anew.
            if form == Form::Plain && dom::same(&dom::get(node, "nextSibling"), &mirror) {
                dom::insert(&dom::get(node, "parentNode"), node, &mirror);
            }
            mirror.remove();
        }
        let (mut left, mut mirror) = (real.clone(), JsValue::UNDEFINED);
        if form != Form::Plain {
            let text = dom::text(&real);
            let decoy = decoy::text(&text, &mut decoy::source(self.key, &text));
            let secret = decoy != text;
            if secret && form == Form::Hosted {
                let root = self.root.get(&dom::get(node, "parentNode"));
                mirror =
                    self.sealed_text(root.unchecked_ref(), &real, self.needs_no_box(node)).into();
                left = self.remember(MARK, decoy, MARK, &real);
            } else if secret {
                let wrapper = self.wrapper(&real, &text, decoy, self.needs_no_box(node));
                adjoin(node, &wrapper);
                (left, mirror) = ("".into(), wrapper.into());
            } else if form == Form::Hosted {
                mirror = self.runtime.document.create_text_node(&text).into();
            }
        }
        if !dom::same(&left, &found) {
            dom::set(node, "data", left.clone().into());
        }
        let veiled = mirror.is_truthy();
        self.mirror.set(node, &mirror);
        self.real.set(node, if veiled { &real } else { &mirror });
        self.left.set(node, if veiled { &left } else { &mirror });
    }

    /// A flex or grid parent makes one item of adjoining text nodes, and would make one of each
    /// inline box. But Chromium puts spaces into a name around an element with no box. Asking for a
    /// style is slow, so that is done only where both matter.
    fn needs_no_box(&self, node: &Node) -> bool {
        let is_more_text = |side| {
            let sibling: Node = dom::get(node, side).unchecked_into();
            sibling.is_truthy() && (!dom::is_element(&sibling) || self.wrappers.has(&sibling))
        };
        let parent: Element = dom::get(node, "parentNode").unchecked_into();
        let display = || {
            dom::get_text(&dom::any(&self.runtime.window).getComputedStyle(&parent, ""), "display")
        };
        // In the page's clone of a wrapper, the neighbours are one level up.
        let cloned = || dom::get(&parent, "localName") == self.wrapper_name.as_str();
        (is_more_text("previousSibling") || is_more_text("nextSibling") || cloned())
            && (!dom::within(&parent, NAMED) || dom::pattern("flex|grid|contents").test(&display()))
    }

    fn wrapper(&self, real: &JsString, text: &str, decoy: String, boxless: bool) -> Element {
        let shown = if boxless { BOXLESS } else { INLINE };
        let wrapper = self.styled(&self.wrapper_name, shown);
        self.wrappers.set(&wrapper, &JsValue::TRUE);
        dom::append(&wrapper, &"".into());
        if self.config.veil_mode == Mode::Sealed {
            dom::append(&wrapper, &self.remember(MARK, decoy, MARK, real));
            let root = attach_root(&wrapper).expect("a new element has no root");
            dom::append(&root, &self.sealed_text(&root, real, boxless));
        } else {
            let mut names = decoy::source(!self.key, text);
            let mut add = |style, content: &str| {
                let span = self.styled(&self.name(names.u32(..SPAN_NAMES)), style);
                dom::append(&span, &content.into());
                dom::append(&wrapper, &span);
            };
            let hidden = "display:none!important";
            add(hidden, MARK);
            veil::cut(text, &mut decoy::source(self.key, text), &mut |piece, filler| {
                add(shown, piece);
                add(hidden, filler);
            });
            add(hidden, MARK);
            self.note_meaning(&dom::js_text(&wrapper), real);
        }
        wrapper
    }

    fn styled(&self, name: &str, style: &str) -> Element {
        let element = dom::create(&self.runtime.document, name);
        dom::set_style(&element, style);
        element
    }

    /// `normalize()` deletes empty text nodes, which must not be taken for the page removing its
    /// text. Each wrapper starts with an empty one of its own, and only `normalize()` deletes both.
    pub(super) fn undo_normalize(&self, node: &Node) {
        let wrapper: Element = self.mirror.get(node).unchecked_into();
        if self.wrappers.has(&wrapper) && !dom::has(node, "parentNode") {
            let parent = dom::get(&wrapper, "parentNode");
            if parent.is_truthy() && dom::has(&dom::get(&wrapper, "firstChild"), "textContent") {
                dom::insert(&parent, node, &wrapper);
                dom::any(&wrapper).prepend(&"".into());
            }
        }
    }

    /// Notes what a decoy stands for, and returns it between `open` and `close`.
    pub(super) fn remember(
        &self,
        open: &str,
        mut decoy: String,
        close: &str,
        real: &JsValue,
    ) -> JsString {
        loop {
            let marked = JsString::from(join(&[open, &decoy, close]).as_str());
            let taken = self.meaning.get(&marked);
            // Short texts, such as prices, often draw the same decoy.
            if taken.is_undefined() || taken == *real {
                self.note_meaning(&marked, real);
                return marked;
            }
            append(&mut decoy, &[" "]);
        }
    }

    fn note_meaning(&self, decoy: &JsValue, real: &JsValue) {
        if dom::get_number(&self.meaning, "size") > REMEMBERED {
            self.meaning.clear();
        }
        self.meaning.set(decoy, real);
    }

    fn read_through_decoys(&self, mut text: JsString) -> JsString {
        if text.includes(MARK, 0) {
            let decoys = text.match_(&dom::pattern("\u{205f}[^\u{205f}]*\u{205f}|$"));
            for decoy in dom::items::<JsValue>(decoys.into()) {
                let real = self.meaning.get(&decoy);
                if real.is_truthy() {
                    text = dom::replace_all(&text, &decoy, &real);
                }
            }
        }
        text
    }
}

fn adjoin(node: &Node, wrapper: &Node) {
    let (parent, next) = (dom::get(node, "parentNode"), dom::get(node, "nextSibling"));
    if parent.is_truthy() && !dom::same(&next, wrapper) {
        dom::insert(&parent, wrapper, &next);
    }
}
