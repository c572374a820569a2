//! The veil: chosen text stays as it was for people, while the DOM holds decoys.
//!
//! Everything goes through one step, [`Veil::visit`], which brings a node to the state that it
//! should be in now. The first pass, every later change and `stop` only differ in which nodes they
//! queue. All state is on the JavaScript heap, so that the page can be given back even after a
//! trap.

mod host;
mod hydration;
mod links;
mod screen;
mod table;
mod text;

use alloc::string::String;
use core::cell::{Cell, OnceCell};

use hedgerow_core::text::join;
use hedgerow_core::{markup, veil};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_sys::{Element, MutationObserver, Node};

use crate::config::Config;
use crate::runtime::{Runtime, leak};
use crate::{dom, route};
use table::Table;
use text::Form;

/// Milliseconds of work in one task. The browser's own styling and layout come on top.
const SLICE: f64 = 10.0;
/// Nodes that the first task visits whatever the clock says, about a screenful. An agent may read
/// the page right after it, and a scraper's machine is often a busy one.
const AT_ONCE: u32 = 250;
/// The attributes that can put an element in or out of a region, and `href`.
const WATCHED: &str = "href class id contenteditable data-hedgerow-ignore";

pub struct Veil {
    runtime: &'static Runtime,
    config: &'static Config,
    /// Makes everything random differ between loads.
    key: u64,
    /// Counts the names drawn.
    names: Cell<u32>,
    /// The tag of every wrapper.
    wrapper_name: String,
    regions: JsValue,
    skipped: JsValue,
    started: Cell<bool>,
    active: Cell<bool>,
    observer: OnceCell<MutationObserver>,
    /// Nodes to visit, with all that is inside them. The last goes first.
    queue: Array,
    timer_set: Cell<bool>,
    /// The real text of a text node, or the real `href` of a link.
    real: Table,
    /// What was left in its place. Anything else found there was written by the page.
    left: Table,
    /// What shows a node to people: a wrapper, or its text or slot in the parent's shadow root.
    mirror: Table,
    /// The shadow root given to an element. It can never be taken off again.
    root: Table,
    /// Elements whose shadow root is in use.
    hosting: Table,
    /// Elements that were in a region when last visited.
    covered: Table,
    wrappers: Table,
    /// The real text of each decoy, for when the page copies one.
    meaning: Table,
    /// Links that have their real `href` for the moment.
    revealed: Array,
    /// Empty until it is needed.
    sheets: Array,
}

impl Veil {
    /// `settled` says that no framework can still hydrate the page.
    pub fn start(
        runtime: &'static Runtime,
        config: &'static Config,
        settled: bool,
    ) -> Option<&'static Self> {
        if config.veil.is_empty() {
            return None;
        }
        let mut rng = runtime.rng();
        let wrapper_name = veil::element_name(&mut rng);
        // The page's clone of a `spans` wrapper works as it is. Cutting it again would multiply it.
        let clones = if config.veil_mode == veil::Mode::Spans { &wrapper_name } else { "head" };
        let veil = leak(Self {
            runtime,
            config,
            key: rng.u64(..),
            names: Cell::new(0),
            regions: config.veil.as_str().into(),
            skipped: join(&[
                veil::SKIPPED,
                ",",
                markup::SELECTOR,
                ",",
                &config.excluded,
                ",",
                clones,
            ])
            .as_str()
            .into(),
            wrapper_name,
            started: Cell::new(false),
            active: Cell::new(false),
            observer: OnceCell::new(),
            queue: Array::new(),
            timer_set: Cell::new(false),
            real: Table::weak(),
            left: Table::weak(),
            mirror: Table::weak(),
            root: Table::weak(),
            hosting: Table::weak(),
            covered: Table::weak(),
            wrappers: Table::weak(),
            meaning: Table::strong(),
            revealed: Array::new(),
            sheets: Array::new(),
        });
        if settled {
            veil.begin()
        } else {
            veil.begin_when_hydrated(0)
        }
        Some(veil)
    }

    pub fn begin(&'static self) {
        if self.started.replace(true) {
            return;
        }
        let (root, options) = (self.runtime.root(), dom::flags("childList characterData subtree"));
        dom::set(
            &options,
            "attributeFilter",
            Object::keys(dom::flags(WATCHED).unchecked_ref::<Object>()).into(),
        );
        dom::any(self.observer()).observe(&self.runtime.document, &options);
        self.listen_for_links();
        self.active.set(!route::is_excluded(self.runtime, self.config));
        self.queue_regions(&root);
        self.queue_first_screen();
        self.quietly(&|| {
            for _ in (0..AT_ONCE).take_while(|_| self.queue.length() > 0) {
                self.visit(self.queue.pop().unchecked_ref());
            }
        });
        // This task has also started the module, so the rest waits for the next.
        self.work(0.0);
    }

    pub fn navigated(&'static self) {
        let active = self.started.get() && !route::is_excluded(self.runtime, self.config);
        if self.active.replace(active) != active {
            self.queue.push(&self.runtime.root());
            self.work(SLICE);
        }
    }

    /// Gives the page its real text back, all at once.
    pub fn stop(&'static self) {
        if self.started.replace(false) {
            self.active.set(false);
            self.queue.push(&self.runtime.root());
            self.work(f64::INFINITY);
            self.observer().disconnect();
        }
    }

    fn observer(&'static self) -> &'static MutationObserver {
        self.observer.get_or_init(|| {
            self.runtime.observer(|records| {
                self.absorb(records.clone());
                self.work(SLICE);
            })
        })
    }

    /// Makes changes that the observer must not report, without missing any of the page's.
    fn quietly(&'static self, change: &dyn Fn()) {
        self.absorb(self.observer().take_records().into());
        change();
        self.observer().take_records();
    }

    fn work(&'static self, milliseconds: f64) {
        let deadline = self.runtime.now() + milliseconds;
        self.quietly(&|| {
            while self.queue.length() > 0 && self.runtime.now() < deadline {
                self.visit(self.queue.pop().unchecked_ref());
            }
        });
        if self.queue.length() > 0 && !self.timer_set.replace(true) {
            self.runtime.after(0, || {
                self.timer_set.set(false);
                self.work(SLICE);
            });
        }
    }

    /// Queues what the page's changes touch, and no more.
    fn absorb(&self, records: JsValue) {
        for record in dom::items::<JsValue>(records) {
            let target: Element = dom::get(&record, "target").unchecked_into();
            let attribute = dom::get(&record, "attributeName");
            if dom::is_text(&target) || attribute == "href" {
                // Even an emptied node that is still empty has been written to.
                self.left.forget(&target);
                self.queue.push(&target);
            } else if attribute.is_truthy() {
                if self.covers(&target) != self.covered.has(&target) {
                    self.queue.push(&target);
                } else {
                    // The selector may name an ancestor of its regions.
                    for region in dom::select_js(&target, &self.regions) {
                        if !self.covered.has(&region) && self.covers(&region) {
                            self.queue.push(&region);
                        }
                    }
                }
            } else {
                // A host shows its children only through its shadow root.
                if self.hosting.has(&target) {
                    self.queue.push(&Array::of1(&target));
                }
                // The change may have come between a text node and its wrapper.
                let before: Node = dom::get(&record, "previousSibling").unchecked_into();
                if self.real.has(&before) && dom::is_text(&before) {
                    self.queue.push(&before);
                }
                for list in &["addedNodes", "removedNodes"] {
                    for node in dom::items::<Element>(dom::get(&record, list)) {
                        self.queue_if_concerned(&node);
                    }
                }
            }
        }
    }

    /// Spares the walk through a part of the page that has no region and no decoy.
    fn queue_if_concerned(&self, node: &Element) {
        if !dom::is_element(node)
            || self.covered.has(node)
            || dom::within_js(node, &self.regions)
            || dom::js_text(node).includes(text::MARK, 0)
        {
            self.queue.push(node);
        } else {
            self.queue_regions(node);
        }
    }

    fn queue_regions(&self, root: &Element) {
        let regions = Array::new();
        let inside = |element: &Element| dom::within_js(element, &self.regions);
        if inside(root) {
            regions.push(root);
        }
        for region in dom::select_js(root, &self.regions) {
            if !region.parent_element().is_some_and(|parent| inside(&parent)) {
                regions.push(&region);
            }
        }
        self.queue_in_order(&regions);
    }

    fn queue_in_order(&self, nodes: &Array) {
        for index in (0..nodes.length()).rev() {
            self.queue.push(&nodes.get(index));
        }
    }

    /// Whether the text directly inside `element` should be veiled.
    fn covers(&self, element: &Element) -> bool {
        self.active.get()
            && element.is_connected()
            && dom::within_js(element, &self.regions)
            && !dom::within_js(element, &self.skipped)
    }

    /// An element alone in an array stands for that element without its descendants.
    fn visit(&self, node: &Node) {
        if Array::is_array(node) {
            let element: Element = node.unchecked_ref::<Array>().get(0).unchecked_into();
            self.host(&element, self.covers(&element));
        } else if dom::is_text(node) {
            self.undo_normalize(node);
            let mut form = Form::Plain;
            if let Some(parent) = node.parent_element() {
                let covered = self.covers(&parent);
                if self.wrappers.has(&parent) || self.host(&parent, covered) {
                    return;
                }
                // A component may read the text that it is given, and show that.
                if covered && !dom::has(&parent, "shadowRoot") {
                    form = Form::Wrapped;
                }
            }
            self.show(node, form);
        } else if dom::is_element(node) && !self.wrappers.has(node) {
            let element = node.unchecked_ref();
            let covered = self.covers(element);
            self.covered.set(element, &covered.into());
            self.veil_link(element, covered);
            mute_title(element, covered);
            self.unslot_if_moved(element);
            let hosted = self.host(element, covered);
            self.queue_in_order(
                dom::get(element, if hosted { "children" } else { "childNodes" }).unchecked_ref(),
            );
        }
    }

    /// One of this load's random names.
    fn name(&self, index: u32) -> String {
        veil::element_name(&mut fastrand::Rng::with_seed(self.key ^ u64::from(index)))
    }
}

/// Chromium gives a `title` to screen readers unless it repeats the element's text. It would take a
/// decoy for that text, and so have the words spoken twice.
fn mute_title(element: &Element, covered: bool) {
    let (title, name) = (dom::get(element, "title"), "aria-description");
    if !covered && dom::any(element).getAttribute(name) == "" {
        dom::any(element).removeAttribute(name);
    } else if covered
        && title.is_truthy()
        && title == **dom::js_text(element).trim()
        && !element.has_attribute(name)
    {
        dom::set_attribute(element, name, "");
    }
}
