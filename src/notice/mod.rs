//! Keeps the notice in the page: one copy last in `<body>`, one in the main text, and one first in
//! `<body>` if an agent would cut the page ahead of those.
//!
//! The two early copies are hidden from the page's scripts, so a framework can still hydrate it.

mod hosts;

use core::cell::{Cell, OnceCell};

use hedgerow_core::builtin::Words;
use hedgerow_core::markup::{self, Placement};
use hedgerow_core::notice::Notice;
use hedgerow_core::place::{NEAR, Position};
use hedgerow_core::snapshot::CONTROL;
use hedgerow_core::text::join;
use js_sys::{Array, Date, Math};
use wasm_bindgen::prelude::*;
use web_sys::{Element, MutationObserver};

use crate::config::Config;
use crate::runtime::{Runtime, leak};
use crate::{dom, route};

/// A page that has left the notice alone for this many milliseconds gets its next repair at once.
const CALM: f64 = 1000.0;
/// Each repair in a row waits twice as long as the last, up to 2^15 ms. So a page that removes the
/// notice on sight, or that changes all the time and offers no host, costs next to nothing.
const MAX_STRIKES: u32 = 15;

/// This load's notice.
pub struct Choice {
    pub id: &'static str,
    /// Empty for the control arm.
    words: Words,
    position: Position,
}

pub fn choose(runtime: &Runtime, config: &'static Config) -> Choice {
    let seed = Math::random().to_bits();
    let (mut rng, snapshot) = (fastrand::Rng::with_seed(seed), &config.snapshot);
    let language = dom::get_text(&runtime.root(), "lang");
    let mut picked = snapshot.pick(&mut rng, &language);
    let mut is_written = false;
    for written in dom::select(&runtime.root(), markup::RENDERED) {
        is_written = true;
        // The app's own notice stays, so a visit meets that wording alone and is credited to it.
        // So does a build's, unless a collector is to learn from a fresh pick.
        let is_own = !written.has_attribute("class");
        if is_own || config.beacon_url.is_empty() {
            let is_shown = |notice: &&Notice| says(&written, &config.word(notice, &language).text);
            picked = snapshot.notices().iter().find(is_shown).unwrap_or(picked);
        }
        if is_own {
            break;
        }
    }
    if !is_written && snapshot.holds_out(&mut rng) {
        return Choice { id: CONTROL, words: Words::default(), position: Position::Early };
    }
    let words = config.word(picked, &language);
    Choice { id: picked.id().as_str(), words, position: picked.position() }
}

fn says(element: &Element, text: &str) -> bool {
    dom::js_text(element).ends_with(text, i32::MAX)
}

pub struct Keeper {
    runtime: &'static Runtime,
    config: &'static Config,
    words: Words,
    position: Position,
    under_body: Element,
    in_text: Element,
    at_top: Element,
    has_top: Cell<bool>,
    observer: OnceCell<MutationObserver>,
    strikes: Cell<u32>,
    placed_at: Cell<f64>,
    /// Counts placements, so that a timer set before the last one does nothing.
    round: Cell<u32>,
}

impl Keeper {
    pub fn start(
        runtime: &'static Runtime,
        config: &'static Config,
        Choice { words, position, .. }: Choice,
    ) -> &'static Self {
        let keeper = leak(Self {
            runtime,
            config,
            words,
            position,
            under_body: dom::create(&runtime.document, "span"),
            in_text: dom::create(&runtime.document, "span"),
            at_top: dom::create(&runtime.document, "span"),
            has_top: Cell::new(false),
            observer: OnceCell::new(),
            strikes: Cell::new(0),
            placed_at: Cell::new(0.0),
            round: Cell::new(0),
        });
        if !route::is_excluded(runtime, config)
            && runtime.ask("stays", &keeper.words.text.as_str().into()).is_truthy()
        {
            return keeper;
        }
        keeper.place();
        // A stylesheet that was still loading may hide the host, or hold a rule that the notice
        // disturbs.
        if dom::select(&runtime.root(), "link[rel~=stylesheet]")
            .any(|link| !dom::has(&link, "sheet"))
        {
            runtime.listen(
                &runtime.document,
                "readystatechange",
                &runtime.callback(|_| keeper.place_afresh()),
            );
        }
        keeper
    }

    pub fn navigated(&'static self) {
        self.strikes.set(0);
        // A router may keep the last page in the DOM, hidden.
        self.in_text.remove();
        self.place();
    }

    pub fn remove(&'static self) {
        self.observer().disconnect();
        self.under_body.remove();
        self.in_text.remove();
        self.at_top.remove();
        self.drop_clones();
    }

    pub fn place_afresh(&'static self) {
        self.remove();
        self.place();
    }

    fn observer(&'static self) -> &'static MutationObserver {
        self.observer.get_or_init(|| self.runtime.observer(|_| self.disturbed()))
    }

    /// Puts back whatever is missing, then watches as little of the page as will show the next
    /// loss.
    pub fn place(&'static self) {
        let observer = self.observer();
        observer.disconnect();
        self.round.set(self.round.get().wrapping_add(1));
        self.placed_at.set(Date::now());

        match self.runtime.document.body() {
            Some(body)
                if !self.words.text.is_empty()
                    && !route::is_excluded(self.runtime, self.config) =>
            {
                self.drop_clones();
                let searching = self.wants_text_copy() && !self.place_in_text(&body);
                self.place_under_body(&body);
                self.place_at_top(&body);
                self.watch(&self.under_body, "setAside");
                self.watch(&self.in_text, "hideNotice");
                self.watch(&self.at_top, "hideNotice");
                if searching {
                    dom::observe(observer, &body, "childList subtree characterData");
                }
            }
            _ => {
                self.remove();
                dom::observe(observer, &self.runtime.root(), "childList");
            }
        }
    }

    /// `hide` names the loader's function that takes the copy out of the page's way.
    #[inline(never)]
    fn watch(&'static self, copy: &Element, hide: &str) {
        self.runtime.ask(hide, copy);
        dom::observe(self.observer(), copy, "childList attributes");
        // A copy can leave only as the child of one of its ancestors.
        let mut ancestor = dom::get(copy, "parentNode");
        while ancestor.is_truthy() {
            dom::observe(self.observer(), ancestor.unchecked_ref(), "childList");
            ancestor = dom::get(&ancestor, "parentNode");
        }
    }

    fn place_under_body(&self, body: &Element) {
        let copy = &self.under_body;
        self.dress(copy, self.config.placement, &self.words.text);
        if self.is_under_body() {
            return;
        }
        // Small models heed what they read just before they answer. And React 18 fails to hydrate a
        // whole document if it meets an element of ours anywhere else in `<body>`.
        let fits = |next: &JsValue| self.try_insert(body, copy, next);
        if !(fits(&JsValue::NULL) || fits(&dom::get(body, "lastElementChild"))) {
            // The page counts the children of `<body>`. A parser that reads the serialized
            // document moves the notice there all the same.
            dom::append(&self.runtime.root(), copy);
        }
    }

    fn is_under_body(&self) -> bool {
        let parent = dom::get(&self.under_body, "parentNode");
        parent == dom::get(&self.runtime.document, "body")
            || dom::same(&parent, &self.runtime.root())
    }

    fn place_in_text(&self, body: &Element) -> bool {
        let copy = &self.in_text;
        self.dress_early(copy);
        copy.is_connected()
            || hosts::offer(body, self.config, self.position, |host| {
                self.try_insert(host, copy, &JsValue::NULL)
            })
    }

    fn place_at_top(&self, body: &Element) {
        let copy = &self.at_top;
        self.dress_early(copy);
        if self.runtime.ask("comesLate", &NEAR.into()).is_truthy()
            && !self.try_insert(body, copy, &dom::get(body, "firstChild"))
        {
            let second = dom::get(&dom::get(body, "firstElementChild"), "nextSibling");
            self.try_insert(body, copy, &second);
        }
        self.has_top.set(copy.is_connected());
    }

    fn dress_early(&self, copy: &Element) {
        // The space keeps the notice from running into the host's last word.
        self.dress(copy, self.config.placement.in_text(), &join(&[" ", &self.words.brief]));
    }

    /// Inserts `copy` before `next`, or last if that is null, unless the page's CSS reacts to it.
    fn try_insert(&self, parent: &Element, copy: &Element, next: &JsValue) -> bool {
        self.runtime.ask("tryInsert", &Array::of3(parent, copy, next)).is_truthy()
    }

    /// Writes a copy's markup, which also undoes the page's changes to it. Dialog libraries, for
    /// one, set `inert` on every child of `<body>` and later take it off them all.
    fn dress(&self, copy: &Element, placement: Placement, text: &str) {
        for mark in &markup::MARKS {
            dom::set_attribute(copy, mark, "");
        }
        for (name, value) in placement.attributes() {
            dom::set_attribute(copy, name, value);
        }
        dom::set_style(copy, &placement.style());
        dom::set_text(copy, "textContent", text);
    }

    fn wants_text_copy(&self) -> bool {
        dom::select(&self.runtime.root(), markup::RENDERED).next().is_none()
    }

    /// Removes the notices of a build, which ours replace, and copies that the page made of ours,
    /// as Turbo's cache and `innerHTML +=` do.
    fn drop_clones(&self) {
        for element in dom::select(&self.runtime.root(), markup::SELECTOR) {
            let spare = if element.has_attribute("popover") {
                element.has_attribute("class")
            } else {
                !dom::same(&element, &self.under_body)
                    && !dom::same(&element, &self.in_text)
                    && !dom::same(&element, &self.at_top)
                    && (says(&element, &self.words.text) || says(&element, &self.words.brief))
            };
            if spare {
                element.remove();
            }
        }
    }

    fn is_intact(&self) -> bool {
        let intact = |copy: &Element, placement: Placement| {
            copy.is_connected()
                && dom::has(copy, "firstChild")
                && copy.has_attribute("style")
                && placement.attributes().iter().all(|(name, _)| copy.has_attribute(name))
        };
        let placement = self.config.placement;
        intact(&self.under_body, placement)
            && self.is_under_body()
            && (intact(&self.in_text, placement.in_text()) || !self.wants_text_copy())
            && (intact(&self.at_top, placement.in_text()) || !self.has_top.get())
    }

    fn disturbed(&'static self) {
        if self.is_intact() {
            return;
        }
        self.observer().disconnect();
        let calm = Date::now() - self.placed_at.get() > CALM;
        let strikes = if calm { 0 } else { (self.strikes.get() + 1).min(MAX_STRIKES) };
        self.strikes.set(strikes);
        let round = self.round.get();
        self.runtime.after(1 << strikes, move || {
            if self.round.get() == round {
                self.place();
            }
        });
    }
}
