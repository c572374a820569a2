//! Finds the elements of the main text that could take the notice.

use alloc::vec::Vec;

use hedgerow_core::place::{self, Host, Position};
use hedgerow_core::text::join;
use js_sys::{Array, JsString, RegExp};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use crate::dom;

/// Each try lays the page out again, so only the best few get one.
const TRIES: usize = 5;

/// What kind of place an element is in.
#[derive(Clone, Copy, Default)]
struct Region {
    barred: bool,
    main: bool,
    side: bool,
    cell: bool,
}

impl Region {
    fn of(element: &Element, excluded: &str) -> Self {
        let within = |selector| dom::within(element, selector);
        let barred = within(place::BARRED) || within(excluded);
        let [main, side, cell] = [place::MAIN, place::SIDE, place::CELL].map(within);
        Self { barred, main, side, cell }
    }
}

/// Offers rendered hosts, best first, until one is taken.
pub fn offer(
    body: &Element,
    excluded: &str,
    position: Position,
    take: impl Fn(&Element) -> bool,
) -> bool {
    let spaces = RegExp::new(r"\s+", "g");
    let contact = (position == Position::Beside).then(|| first_contact(body)).flatten();
    let (elements, parents, mut hosts) = (Array::new(), Array::new(), Vec::new());
    // Searching the ancestors is most of the cost, so siblings share one search.
    let regions = join(&[place::BARRED, ",", place::MAIN, ",", place::SIDE, ",", excluded]);
    let regions = JsValue::from(regions.as_str());
    let (mut last_parent, mut family, mut inherited) = (JsValue::NULL, 0, Region::default());
    for &(paragraph, selector) in &[(true, place::PARAGRAPH), (false, place::BLOCK)] {
        if !paragraph && !place::wants_blocks(&hosts) {
            break;
        }
        let limit = hosts.len() + place::MAX_HOSTS;
        for element in dom::select(body, selector) {
            if hosts.len() == limit {
                break;
            }
            let parent = dom::get(&element, "parentNode");
            if !dom::same(&parent, &last_parent) {
                parents.push(&parent);
                family = parents.index_of(&parent, 0) as u32;
                inherited = Region::of(parent.unchecked_ref(), excluded);
                last_parent = parent;
            }
            let is_region = dom::any(&element).matches(&regions);
            let region = if is_region { Region::of(&element, excluded) } else { inherited };
            let text = if region.barred { 0 } else { own_text(&element, paragraph, &spaces) };
            if text == 0 {
                continue;
            }
            hosts.push(Host {
                paragraph,
                text,
                parent: family,
                in_main: region.main,
                in_side: region.side,
                in_cell: region.cell,
                has_children: dom::get(&element, "firstElementChild").is_truthy(),
                has_id: element.has_attribute("id"),
                follows_contact: contact.as_ref().is_some_and(|contact| {
                    let ahead =
                        Node::DOCUMENT_POSITION_PRECEDING | Node::DOCUMENT_POSITION_CONTAINED_BY;
                    element.compare_document_position(contact) & ahead != 0
                }),
            });
            elements.push(&element);
        }
    }
    let mut tries = TRIES;
    for index in place::rank(&hosts, position) {
        let element: Element = elements.get(index as u32).unchecked_into();
        if dom::number(&dom::get(&element.get_bounding_client_rect(), "width")) > Some(1.0) {
            tries -= 1;
            if take(&element) {
                return true;
            } else if tries == 0 {
                break;
            }
        }
    }
    false
}

/// The first text that holds an `@`, scripts and styles aside.
fn first_contact(body: &Element) -> Option<Node> {
    dom::select(body, ":not(script,style,noscript,textarea)").find_map(|element| {
        children(&element).find(|node| is_text(node) && js_text(node).includes("@", 0))
    })
}

/// The length that [`Host::text`] asks for.
fn own_text(element: &Element, paragraph: bool, spaces: &RegExp) -> u32 {
    let length = |node: &Node| js_text(node).replace_by_pattern(spaces, "").length();
    if paragraph {
        length(element).saturating_sub(dom::select(element, "a").map(|link| length(&link)).sum())
    } else {
        children(element).filter(is_text).map(|node| length(&node)).sum()
    }
}

fn children(parent: &Node) -> dom::Items<Node> {
    dom::items(dom::get(parent, "childNodes"))
}

fn is_text(node: &Node) -> bool {
    node.node_type() == Node::TEXT_NODE
}

/// A node's text, left in JavaScript since only its length or a search is needed.
fn js_text(node: &Node) -> JsString {
    dom::get(node, "textContent").unchecked_into()
}
