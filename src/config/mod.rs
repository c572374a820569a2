//! The owner's settings. A wrong one is reported and keeps its default; the others still hold.

mod attributes;
mod json;

use alloc::{boxed::Box, string::String};

use hedgerow_core::builtin::{self, Purposes, Words};
use hedgerow_core::field::{self, Field, FieldError, Problem, UNKNOWN_KEY};
use hedgerow_core::hint::did_you_mean;
use hedgerow_core::language;
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::Notice;
use hedgerow_core::place::IGNORED;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_core::text::{append, join};
use hedgerow_core::veil::Mode;
use js_sys::{Array, JSON};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use crate::runtime::Runtime;
use crate::{dom, route};
use json::Js;

pub struct Config {
    pub enabled: bool,
    pub snapshot: Snapshot,
    pub purposes: Purposes,
    /// The built-in notices' templates in other languages, from `build` or a collector.
    translations: JsValue,
    pub placement: Placement,
    /// Selects all that the owner keeps Hedgerow out of.
    pub excluded: String,
    /// The source of a regular expression. Empty for none.
    pub excluded_paths: String,
    /// Where beacons go. Empty for nowhere.
    pub beacon_url: String,
    pub require_consent: bool,
    pub veil: VeilConfig,
}

pub struct VeilConfig {
    /// Selects the regions to veil. Empty for none.
    pub selector: String,
    /// Where and how the owner wrote the selector.
    pub spelling: String,
    pub contacts: bool,
    pub mode: Mode,
    /// Whether the owner has given any key that says what to veil.
    is_aimed: bool,
}

impl VeilConfig {
    pub fn is_on(&self) -> bool {
        self.contacts || !self.selector.is_empty()
    }
}

const KEYS: &str = "enabled snapshot notices purposes placement static exclude excludePaths \
                    endpoint requireConsent veil";
const VEIL_KEYS: &str = "selector contacts mode";

impl Config {
    pub fn new() -> Self {
        Self {
            enabled: true,
            snapshot: builtin::snapshot(),
            purposes: Purposes::ALL,
            translations: JsValue::UNDEFINED,
            placement: Placement::Hidden,
            excluded: join(&[IGNORED]),
            excluded_paths: String::new(),
            beacon_url: String::new(),
            require_consent: false,
            veil: VeilConfig {
                selector: String::new(),
                spelling: String::new(),
                contacts: false,
                mode: Mode::Sealed,
                is_aimed: false,
            },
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
        let mut problems = String::new();
        let report = &mut |problem: &str| {
            let separator = if problems.is_empty() { "" } else { "; " };
            append(&mut problems, &[separator, problem]);
        };
        let mut written = JsValue::UNDEFINED;
        if let Some(element) = script.and(runtime.document.get_element_by_id("hedgerow-config")) {
            // JavaScript's `trim` also takes the byte order mark of a file included here.
            match JSON::parse(&dom::text(&dom::js_text(&element).trim())) {
                Ok(json) => written = json,
                Err(error) => {
                    // It may have asked for consent.
                    config.require_consent = true;
                    let cause = dom::get_text(&error, "message");
                    report(&join(&["#hedgerow-config is not valid JSON: ", &cause]));
                }
            }
        }
        for layer in [given, written].into_iter().filter(|layer| !layer.is_undefined()) {
            if let Err(FieldError(problem)) = config.read(layer, Some(&runtime.root())) {
                report(&problem);
            }
        }
        if let Some(script) = script {
            config.read_attributes(script, report);
        }
        let veil = &config.veil;
        if cfg!(feature = "full")
            && problems.is_empty()
            && !veil.is_aimed
            && !veil.spelling.is_empty()
        {
            problems = join(&[&veil.spelling, " veils nothing without contacts or a selector"]);
        }
        if !problems.is_empty() {
            runtime.warn(&join(&[&problems, ". Using the default instead."]));
        }
        config
    }

    /// Takes what is right in one config object. Selectors are checked only where there is a
    /// document.
    #[inline(never)]
    pub fn read(&mut self, layer: JsValue, root: Option<&Element>) -> Result<(), FieldError> {
        field::read("config", &Js(layer), |layer| {
            // Own notices join the snapshot, so they are read after it.
            for &own_notices in &[false, true] {
                layer.entries(&mut |field| {
                    if own_notices == (field.key == "notices") {
                        self.set(field.key, field, root)
                            .unwrap_or_else(|problem| field.note(problem));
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
        let templates = dom::get(&self.translations, language::primary(&tag));
        self.purposes.word(notice, &|index| {
            templates
                .is_truthy()
                .then(|| dom::text(&templates.unchecked_ref::<Array>().get(index as u32)))
        })
    }

    /// `key` is a config object's, or `veil.` and one of that object's.
    fn set(&mut self, key: &str, field: &Field<Js>, root: Option<&Element>) -> Result<(), Problem> {
        if !cfg!(feature = "full") && (key == "endpoint" || key.starts_with("veil")) {
            return Err("needs hedgerow.js in place of hedgerow.notice.js");
        }
        match key {
            "enabled" => self.enabled = field.flag()?,
            "snapshot" => self.snapshot = Snapshot::read(field)?,
            "notices" => self.snapshot.add(field)?,
            "purposes" => self.purposes = Purposes::read(field)?,
            "translations" => self.translations = field.value().0.clone(),
            "placement" => self.placement = Placement::ALL[field.choice(&Placement::NAMES)?],
            // For a build or a server, which also read it from the tag.
            "static" => drop(field.flag()?),
            "exclude" => append(&mut self.excluded, &[",", selector(field, root)?]),
            "excludePaths" => field
                .items(&mut |item| route::add_pattern(&mut self.excluded_paths, item.text()?))?,
            #[cfg(feature = "full")]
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
            _ if cfg!(feature = "full") && key.starts_with("veil") => {
                return self.set_veil(key, field, root);
            }
            _ => {
                // A mistyped key for consent holds beacons too.
                self.require_consent |= !did_you_mean("", "requireConsent", key).is_empty();
                return Err(unknown(field, KEYS));
            }
        }
        Ok(())
    }

    fn set_veil(
        &mut self,
        key: &str,
        field: &Field<Js>,
        root: Option<&Element>,
    ) -> Result<(), Problem> {
        let veil = &mut self.veil;
        match key {
            // A wrong mode still leaves the text veiled.
            "veil" => field.entries(&mut |entry| {
                let read = self.set_veil(&join(&["veil.", entry.key]), entry, root);
                read.unwrap_or_else(|problem| entry.note(problem));
                Ok(())
            })?,
            "veil.selector" => {
                veil.is_aimed = true;
                veil.selector = join(&[selector(field, root)?]);
                veil.spelling = join(&[field.path()]);
            }
            "veil.contacts" => {
                veil.is_aimed = true;
                // An owner who wrote this key at all most likely wants contacts veiled.
                veil.contacts = true;
                veil.contacts = field.flag()?;
            }
            "veil.mode" => {
                veil.mode = Mode::ALL[field.choice(&Mode::NAMES)?];
                if !veil.is_aimed {
                    veil.spelling = join(&[field.path()]);
                }
            }
            _ => {
                return Err(unknown(
                    field,
                    if key.starts_with("veil.") { VEIL_KEYS } else { KEYS },
                ));
            }
        }
        Ok(())
    }
}

fn unknown(field: &Field<Js>, keys: &str) -> Problem {
    field.refuse(&join(&[UNKNOWN_KEY, &did_you_mean("", keys, field.key)]))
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
