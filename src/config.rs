//! The owner's settings. A wrong one is reported and keeps its default; the others still hold.

use alloc::{boxed::Box, string::String};

use hedgerow_core::builtin::{self, Purposes, Words};
use hedgerow_core::field::{self, Field, FieldError, Json, Problem, UNKNOWN_KEY};
use hedgerow_core::language;
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::Notice;
use hedgerow_core::place::IGNORED;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::text::{append, join};
use hedgerow_core::veil::Mode;
use js_sys::{Array, JSON, JsString, Object};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use crate::runtime::Runtime;
use crate::{dom, route};

pub struct Config {
    pub enabled: bool,
    pub snapshot: Snapshot,
    pub purposes: Purposes,
    /// The built-in notice's template in other languages, from `build` or a collector.
    translations: JsValue,
    pub placement: Placement,
    /// The owner's word that no framework will hydrate the page.
    pub is_static: bool,
    /// Selects all that the owner keeps Hedgerow out of.
    pub excluded: String,
    /// The source of a regular expression. Empty for none.
    pub excluded_paths: String,
    /// Where beacons go. Empty for nowhere.
    pub beacon_url: String,
    pub require_consent: bool,
    /// Selects the regions to veil. Empty for none.
    pub veil: String,
    pub veil_mode: Mode,
}

/// The keys that a script tag takes as `data-*` attributes. Its other attributes may belong to a
/// tag manager or a consent tool, and are left alone.
const ATTRIBUTES: [(&str, Shape); 8] = [
    ("endpoint", Shape::Text),
    ("placement", Shape::Text),
    ("exclude", Shape::Text),
    ("enabled", Shape::Flag),
    ("static", Shape::Flag),
    ("requireConsent", Shape::Flag),
    ("purposes", Shape::List),
    ("excludePaths", Shape::List),
];

/// What an attribute's text stands for.
#[derive(PartialEq)]
enum Shape {
    Text,
    Flag,
    List,
}

impl Config {
    pub fn new() -> Self {
        Self {
            enabled: true,
            snapshot: builtin::snapshot(),
            purposes: Purposes::ALL,
            translations: JsValue::UNDEFINED,
            placement: Placement::Hidden,
            is_static: false,
            excluded: join(&[IGNORED]),
            excluded_paths: String::new(),
            beacon_url: String::new(),
            require_consent: false,
            veil: String::new(),
            veil_mode: Mode::Sealed,
        }
    }

    /// Reads `given`, then for a script tag `#hedgerow-config` and the tag's attributes. Later keys
    /// win.
    pub fn gather(
        runtime: &Runtime,
        given: JsValue,
        script: Option<&HtmlElement>,
    ) -> &'static Self {
        let config = Box::leak(Box::new(Self::new()));
        let layers = Array::new();
        if !given.is_undefined() {
            layers.push(&given);
        }
        let mut problems = String::new();
        if let Some(script) = script {
            if let Some(element) = runtime.document.get_element_by_id("hedgerow-config") {
                // JavaScript's `trim` also takes the byte order mark of a file included here.
                match JSON::parse(&dom::text(&dom::js_text(&element).trim())) {
                    Ok(json) => drop(layers.push(&json)),
                    Err(error) => {
                        // It may have asked for consent.
                        config.require_consent = true;
                        problems = join(&[
                            "#hedgerow-config is not valid JSON: ",
                            &dom::get_text(&error, "message"),
                        ]);
                    }
                }
            }
            layers.push(&attributes(script));
        }

        let root = runtime.root();
        for layer in dom::items::<JsValue>(layers.into()) {
            if let Err(FieldError(found)) = config.read(layer, Some(&root)) {
                let separator = if problems.is_empty() { "" } else { " " };
                append(&mut problems, &[separator, &found]);
            }
        }
        if !problems.is_empty() {
            runtime.warn(&join(&[&problems, ". Using the default instead."]));
        }
        config
    }

    /// Takes what is right in one config object. Selectors are checked only where there is a
    /// document.
    pub fn read(&mut self, layer: JsValue, root: Option<&Element>) -> Result<(), FieldError> {
        field::read("config", &Js(layer), |layer| {
            // Own notices join the snapshot, so they are read after it.
            for &own_notices in &[false, true] {
                layer.entries(&mut |field| {
                    if own_notices == (field.key == "notices") {
                        self.set(field, root).unwrap_or_else(|problem| field.note(problem));
                    }
                    Ok(())
                })?;
            }
            Ok(())
        })
    }

    /// The words that a page in this language shows for a notice.
    pub fn word(&self, notice: &Notice, page_language: &str) -> Words {
        let tag = language::normalize(page_language);
        let translation = dom::get(&self.translations, language::primary(&tag)).as_string();
        self.purposes.word(notice, translation.as_deref())
    }

    fn set(&mut self, field: &Field<Js>, root: Option<&Element>) -> Result<(), Problem> {
        match field.key {
            "enabled" => self.enabled = field.flag()?,
            "snapshot" => self.snapshot = Snapshot::read(field)?,
            "notices" => self.snapshot.add(field)?,
            "purposes" => self.purposes = Purposes::read(field)?,
            "translations" => self.translations = field.value().0.clone(),
            "placement" => self.placement = Placement::ALL[field.choice(&Placement::NAMES)?],
            "static" => self.is_static = field.flag()?,
            "exclude" => append(&mut self.excluded, &[",", selector(field, root)?]),
            "excludePaths" => field
                .items(&mut |item| route::add_pattern(&mut self.excluded_paths, item.text()?))?,
            "endpoint" => {
                let url = field.text()?;
                if !dom::pattern(r"^([hH][tT]{2}[pP][sS]?://[^/\s?#@]+(/|$)|/)[^\s?#]*$").test(url)
                {
                    return Err("must be an http(s) URL or start with /, with no query");
                }
                self.beacon_url = join(&[url.strip_suffix("/").unwrap_or(url), "/v1/beacon"]);
            }
            "requireConsent" => {
                // An owner who wrote this key at all most likely wants beacons held.
                self.require_consent = true;
                self.require_consent = field.flag()?;
            }
            // A wrong mode still leaves the text veiled.
            "veil" => field.entries(&mut |entry| {
                self.set_veil(entry, root).unwrap_or_else(|problem| entry.note(problem));
                Ok(())
            })?,
            _ => return Err(UNKNOWN_KEY),
        }
        Ok(())
    }

    fn set_veil(&mut self, field: &Field<Js>, root: Option<&Element>) -> Result<(), Problem> {
        match field.key {
            "selector" => self.veil = join(&[selector(field, root)?]),
            "mode" => self.veil_mode = Mode::ALL[field.choice(&Mode::NAMES)?],
            _ => return Err(UNKNOWN_KEY),
        }
        Ok(())
    }
}

fn selector<'a>(field: &Field<'a, Js>, root: Option<&Element>) -> Result<&'a str, Problem> {
    let selector = field.text()?;
    // CSS closes a bracket that is left open at the end, but this selector will have others after
    // it.
    let listed = join(&[selector, ",a"]);
    if root.is_some_and(|root| dom::any(root).closest(&listed.as_str().into()).is_err()) {
        Err("is not a valid selector")
    } else {
        Ok(selector)
    }
}

/// The script tag's attributes, in the shape of a config object.
fn attributes(script: &HtmlElement) -> JsValue {
    let (dataset, layer) = (dom::get(script, "dataset"), dom::object());
    for (key, shape) in &ATTRIBUTES {
        let mut value = dom::get(&dataset, key);
        if value.is_undefined() {
            continue;
        }
        let text: &JsString = value.unchecked_ref();
        if *shape == Shape::List {
            value = text.match_(&dom::pattern(r"[^\s,]+")).into();
        } else if *shape == Shape::Flag {
            let word = JsValue::from(text.to_lower_case());
            if word == "" || word == "true" || word == "false" {
                value = (word != "false").into();
            }
        }
        dom::set(&layer, key, value);
    }
    let veil = dom::object();
    dom::set(&veil, "selector", dom::get(&dataset, "veil"));
    dom::set(&veil, "mode", dom::get(&dataset, "veilMode"));
    dom::set(&layer, "veil", veil);
    layer
}

struct Js(JsValue);

impl Json for Js {
    fn text(&self) -> Option<String> {
        self.0.as_string()
    }

    fn number(&self) -> Option<f64> {
        dom::number(&self.0)
    }

    fn flag(&self) -> Option<bool> {
        let is_true = dom::same(&self.0, &JsValue::TRUE);
        (is_true || dom::same(&self.0, &JsValue::FALSE)).then_some(is_true)
    }

    fn walk(&self, keyed: bool, visit: &mut dyn FnMut(&str, &Self) -> bool) -> Option<()> {
        if !self.0.is_object() || Array::is_array(&self.0) == keyed {
            return None;
        }
        for key in dom::items::<JsValue>(Object::keys(self.0.unchecked_ref::<Object>()).into()) {
            let key = dom::text(&key);
            let value = Js(dom::get(&self.0, &key));
            // In JavaScript, a key set to `undefined` is a key left out.
            if !value.0.is_undefined() && !visit(if keyed { &key } else { "" }, &value) {
                break;
            }
        }
        Some(())
    }
}
