//! The page's address: when it changes, and whether the owner excluded it.

use alloc::string::String;
use core::cell::RefCell;

use hedgerow_core::field::Problem;
use hedgerow_core::text::{append, join};
use wasm_bindgen::JsCast;

use crate::config::Config;
use crate::dom;
use crate::runtime::{Runtime, leak};

pub fn path(runtime: &Runtime) -> String {
    dom::get_text(&dom::get(&runtime.window, "location"), "pathname")
}

/// The path and query. The query is only matched against the owner's patterns, and never sent.
fn address(runtime: &Runtime) -> String {
    join(&[&path(runtime), &dom::get_text(&dom::get(&runtime.window, "location"), "search")])
}

/// Calls `changed` after each client-side navigation, without patching `history`. A browser that
/// lacks the Navigation API reports only back and forward. There the notice follows the DOM's
/// changes, and only a site that excludes paths pays for watching them all.
pub fn watch(runtime: &'static Runtime, config: &Config, changed: impl Fn() + 'static) {
    let (last, changed) = (leak(RefCell::new(address(runtime))), leak(changed));
    // The event fires inside the app's `pushState`, before it has rendered.
    let callback = runtime.callback(move |_| {
        runtime.after(0, move || {
            if last.replace(address(runtime)) != *last.borrow() {
                changed();
            }
        });
    });
    runtime.listen(&runtime.window, "popstate", &callback);
    let navigation = dom::get(&runtime.window, "navigation");
    if dom::has(&navigation, "currentEntry") {
        runtime.listen(navigation.unchecked_ref(), "currententrychange", &callback);
    } else if !config.excluded_paths.is_empty() {
        let observer = dom::make(&runtime.window, "MutationObserver", &callback);
        dom::observe(observer.unchecked_ref(), &runtime.document, "childList subtree");
    }
}

/// Adds a path, in which `*` is any text, to the source of a regular expression. It covers an
/// address up to the end of a segment or of a query parameter.
pub fn add_pattern(source: &mut String, path: &str) -> Result<(), Problem> {
    if !matches!(path.as_bytes(), [b'/' | b'*', ..]) {
        return Err("must start with / or *");
    }
    // Owners write `/café` as often as `/caf%C3%A9`, which is how `location` has it.
    let mut pattern = js_sys::encode_uri(path);
    for (from, to) in &[("%25", "%"), ("(.)/$", "$1"), ("[.?+$()]", r"\$&"), (r"\*+", ".*")] {
        pattern = pattern.replace_by_pattern(&dom::pattern(from), to);
    }
    let separator = if source.is_empty() { "^" } else { "|^" };
    append(source, &[separator, &dom::text(&pattern), "($|[/?&])"]);
    Ok(())
}

pub fn is_excluded(runtime: &Runtime, config: &Config) -> bool {
    !config.excluded_paths.is_empty()
        && dom::pattern(&config.excluded_paths).test(&address(runtime))
        || runtime.document.body().is_some_and(|body| dom::within(&body, &config.excluded))
}
