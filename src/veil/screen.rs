//! Puts what is on screen at the head of the queue, wherever the page is scrolled to.

use js_sys::Array;
use web_sys::Element;

use super::Veil;
use crate::dom;

/// After this many siblings below the screen, the rest are taken to be below it too.
const BELOW: u32 = 50;

impl Veil {
    pub(super) fn queue_first_screen(&self) {
        let (height, on_screen) =
            (dom::get_number(&self.runtime.window, "innerHeight"), Array::new());
        // The list grows as it is read: an element much taller than the screen adds its children.
        let families = Array::of1(&Array::from(&self.queue).reverse());
        for family in dom::items(families.clone().into()) {
            let mut below = 0;
            for element in dom::items::<Element>(family) {
                let bounds = element.get_bounding_client_rect();
                let (top, bottom) =
                    (dom::get_number(&bounds, "top"), dom::get_number(&bounds, "bottom"));
                if top > height {
                    below += 1;
                } else if bottom - top > 2.0 * height {
                    families.push(&dom::get(&element, "children"));
                } else if bottom > 0.0 {
                    on_screen.push(&element);
                }
                if below == BELOW {
                    break;
                }
            }
        }
        self.queue_in_order(&on_screen);
    }
}
