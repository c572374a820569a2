//! Holds the veil back while a framework may still hydrate its text.
//!
//! Unlike the notice's second copy, the veil was asked for by name, so it waits only where there is
//! a sign of a framework, and starts by itself once React or Vue has left its marks.

use hedgerow_core::veil::{APP_GLOBALS, APP_ROOT};
use web_sys::Element;

use super::Veil;
use crate::dom;

const POLL_MILLISECONDS: u32 = 100;
const POLLS: u32 = 100;

impl Veil {
    pub(super) fn begin_when_hydrated(&'static self, polls: u32) {
        let whole_page = dom::has_key(&self.runtime.window, APP_GLOBALS);
        let is_safe = |region: Element| {
            let app =
                dom::closest(&region, APP_ROOT).or_else(|| dom::select(&region, APP_ROOT).next());
            match app {
                Some(app) if !dom::has(&app, "firstChild") || dom::has(&app, "__vue_app__") => true,
                // React marks each element as it gets there. Part of a region may be behind
                // Suspense.
                Some(app) if region.contains(Some(&app)) => is_marked(&app),
                None if !whole_page => true,
                _ => dom::has_key(&region, "__reactFiber") && is_marked(&region),
            }
        };
        if self.started.get() || dom::select(&self.runtime.root(), &self.config.veil).all(is_safe) {
            self.begin();
        } else if polls < POLLS {
            self.runtime.after(POLL_MILLISECONDS, move || self.begin_when_hydrated(polls + 1));
        } else {
            self.runtime.warn(
                "the veil is waiting for the app to hydrate. Call hydrated(), or set static.",
            );
        }
    }
}

fn is_marked(root: &Element) -> bool {
    dom::select(root, ":not(script,[data-nosnippet])")
        .all(|element| dom::has_key(&element, "__reactFiber"))
}
