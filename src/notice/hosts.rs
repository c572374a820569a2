//! Finds the elements of the main text that could take the notice.

use alloc::vec::Vec;

use hedgerow_core::place::{self, Host};
use js_sys::RegExp;
use web_sys::{Element, Node};

use crate::config::Config;
use crate::dom;

/// Each try lays the page out again, so only the best few get one.
const TRIES: usize = 5;

/// Rendered hosts, best first.
pub fn best(body: &Element, config: &Config) -> impl Iterator<Item = Element> + use<> {
    let spaces = dom::pattern(r"\s+");
    let (mut elements, mut hosts, mut parents) = (Vec::new(), Vec::new(), Vec::new());
    for (paragraph, selector) in [(true, place::PARAGRAPH), (false, place::BLOCK)] {
        if !paragraph && !place::wants_blocks(&hosts) {
            break;
        }
        let limit = hosts.len() + place::MAX_HOSTS;
        for element in dom::select(body, selector) {
            if hosts.len() == limit {
                break;
            }
            if dom::within(&element, place::BARRED) || dom::within(&element, &config.excluded) {
                continue;
            }
            let text = own_text(&element, paragraph, &spaces);
            if text == 0 {
                continue;
            }
            let parent = element.parent_node();
            let family = parents.iter().rposition(|known| *known == parent).unwrap_or_else(|| {
                parents.push(parent);
                parents.len() - 1
            });
            hosts.push(Host {
                paragraph,
                text,
                parent: family as u32,
                in_main: dom::within(&element, place::MAIN),
                in_side: dom::within(&element, place::SIDE),
                has_children: element.first_element_child().is_some(),
                has_id: element.has_attribute("id"),
            });
            elements.push(element);
        }
    }
    let rendered = |element: &Element| dom::get_number(&element.get_bounding_client_rect(), "width") > 1.0;
    place::rank(&hosts).filter_map(move |index| elements.get(index).cloned()).filter(rendered).take(TRIES)
}

/// The length that [`Host::text`] asks for.
fn own_text(element: &Element, paragraph: bool, spaces: &RegExp) -> u32 {
    let length = |node: &Node| dom::js_text(node).replace_by_pattern(spaces, "").length();
    if paragraph {
        length(element).saturating_sub(dom::select(element, "a").map(|link| length(&link)).sum())
    } else {
        dom::children(element).filter(dom::is_text).map(|node| length(&node)).sum()
    }
}
