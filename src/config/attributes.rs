//! A script tag's `data-*` attributes. Problems are named as the owner typed them.

use hedgerow_core::field::{self, FieldError, UNKNOWN_KEY};
use hedgerow_core::hint::did_you_mean;
use hedgerow_core::text::{contains, join, position};
use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::{Config, Js};
use crate::dom;

/// What an attribute's text stands for.
#[derive(PartialEq)]
enum Shape {
    Text,
    /// One of a few words, in any letter case.
    Word,
    Flag,
    List,
    Words,
}

/// Each follows `data-`.
const NAMES: &str = "endpoint placement exclude enabled static require-consent purposes \
                     exclude-paths veil veil-mode veil-contacts";
/// The key and the shape of each of [`NAMES`].
const KEYS: [(&str, Shape); 11] = [
    ("endpoint", Shape::Text),
    ("placement", Shape::Word),
    ("exclude", Shape::Text),
    ("enabled", Shape::Flag),
    ("static", Shape::Flag),
    ("requireConsent", Shape::Flag),
    ("purposes", Shape::Words),
    ("excludePaths", Shape::List),
    ("veil.selector", Shape::Text),
    ("veil.mode", Shape::Word),
    ("veil.contacts", Shape::Flag),
];
/// What a tag usually has besides, for which no hint need be sought.
const LOADING: &str = "src defer async";
/// The keys of `veil`, without its name.
const UNPREFIXED: &str = "selector mode contacts";

impl Config {
    pub(super) fn read_attributes(&mut self, script: &Element, report: &mut dyn FnMut(&str)) {
        for attribute in dom::items::<JsValue>(dom::get(script, "attributes")) {
            let name = dom::get_text(&attribute, "name");
            if position(LOADING, &name).is_none() {
                self.read_attribute(script, &name, &dom::get(&attribute, "value"), report);
            }
        }
    }

    #[inline(never)]
    fn read_attribute(
        &mut self,
        script: &Element,
        name: &str,
        text: &JsValue,
        report: &mut dyn FnMut(&str),
    ) {
        let spelling = join(&[name, "=\"", &dom::text(text), "\""]);
        let bare = name.strip_prefix("data-").unwrap_or(name);
        let known = position(NAMES, bare).filter(|_| bare.len() < name.len());
        if let Some((key, shape)) = known.and_then(|index| KEYS.get(index)) {
            let value = Js(parse(text.unchecked_ref(), shape));
            let read = field::read(&spelling, &value, |field| self.set(key, field, Some(script)));
            if let Err(FieldError(problem)) = read {
                report(&problem);
            }
            return;
        }
        // Any other may belong to a tag manager or a consent tool, and is left alone.
        let prefix = if position(UNPREFIXED, bare).is_some() { "veil-" } else { "" };
        let hint = did_you_mean("data-", NAMES, &join(&[prefix, bare]));
        if !hint.is_empty() {
            self.require_consent |= contains(&hint, "consent");
            report(&join(&[&spelling, " ", UNKNOWN_KEY, &hint]));
        }
    }
}

fn parse(text: &JsString, shape: &Shape) -> JsValue {
    let text = text.trim();
    let text = if matches!(shape, Shape::Text | Shape::List) { text } else { text.to_lower_case() };
    let word: &JsValue = &text;
    match shape {
        Shape::List | Shape::Words => text.match_(&dom::pattern(r"[^\s,]+")).into(),
        Shape::Flag if *word == "" || *word == "true" || *word == "false" => {
            (*word != "false").into()
        }
        _ => text.into(),
    }
}
