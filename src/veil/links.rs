//! `mailto:`, `tel:` and `sms:` links hold a decoy, except while a person is using them.

use hedgerow_core::decoy;
use hedgerow_core::veil::CONTACT_LINK;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use super::Veil;
use crate::dom;

/// The browser reads `href` after each of these: for its status bar, its menu, the clipboard, a
/// PDF's links or to follow it.
const EVENTS: &str = "pointerover pointerdown focusin contextmenu click copy beforeprint \
                      pointerout focusout afterprint";

impl Veil {
    pub(super) fn veil_link(&self, link: &Element, covered: bool) {
        let found = dom::any(link).getAttribute("href");
        if found.is_falsy() {
            return;
        }
        // A clone has a decoy that is known, and no record of its own.
        let known = if self.left.get(link) == found {
            self.real.get(link)
        } else {
            self.meaning.get(&found)
        };
        let real = if known.is_truthy() { known } else { found.clone() };
        let mut left = real.clone();
        if covered && dom::within(link, CONTACT_LINK) {
            // URL parsers drop the space, which tells a decoy from a real link to the same place.
            left = self.remember("", decoy::link(&dom::text(&real), self.key), " ", &real).into();
        }
        self.real.set(link, &real);
        self.left.set(link, &left);
        if left != found {
            dom::set(link, "href", left);
        }
    }

    pub(super) fn listen_for_links(&'static self) {
        let callback = self.runtime.callback(|event| self.follow(event.unchecked_ref()));
        self.runtime.listen(&self.runtime.window, EVENTS, &callback);
    }

    fn follow(&'static self, event: &Event) {
        let kind = dom::get(event, "type");
        // A card's own script may pass a person's click on to the link inside it.
        let passed_on = || {
            dom::has(
                &dom::get(&dom::get(&self.runtime.window, "navigator"), "userActivation"),
                "isActive",
            )
        };
        if !(dom::has(event, "isTrusted") || kind == "click" && passed_on()) {
            return;
        }
        self.conceal();
        let target: Element = dom::get(event, "target").unchecked_into();
        self.quietly(&|| match () {
            _ if kind == "pointerout" || kind == "focusout" || kind == "afterprint" => {}
            _ if kind == "copy" || kind == "beforeprint" => {
                dom::select(&self.runtime.root(), CONTACT_LINK).for_each(|link| self.reveal(&link))
            }
            _ if dom::is_element(&target) => {
                dom::closest(&target, CONTACT_LINK).iter().for_each(|link| self.reveal(link))
            }
            _ => {}
        });
        if kind == "click" || kind == "copy" {
            self.runtime.after(0, || self.conceal());
        }
    }

    fn reveal(&self, link: &Element) {
        self.veil_link(link, false);
        self.revealed.push(link);
    }

    fn conceal(&'static self) {
        while self.revealed.length() > 0 {
            self.queue.push(&self.revealed.pop());
        }
        self.work(super::SLICE);
    }
}
