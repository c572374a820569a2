//! Binds `hedgerow_rules` to JavaScript. `js/guard/engine.ts` is the only caller.
//!
//! Strings go in and JSON comes out, and no state lasts from one call to the next. The caller may
//! lend a disk as [`Files`]; in a browser there is none, and whatever depends on one asks.
//!
//! No rule belongs here, or JavaScript would get other verdicts than the command line does.

use hedgerow_rules::{Decision, Disk, Finding, Guard, RuleId, secret};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// None of its methods throws.
    pub type Files;
    #[wasm_bindgen(method, js_name = link)]
    fn target(this: &Files, path: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = isFolder)]
    fn has_folder(this: &Files, path: &str) -> Option<bool>;
    #[wasm_bindgen(method, js_name = list)]
    fn names(this: &Files, path: &str) -> Option<Vec<String>>;
    #[wasm_bindgen(method, js_name = read)]
    fn bytes(this: &Files, path: &str, limit: usize) -> Option<Vec<u8>>;
}

impl Disk for Files {
    fn link(&self, path: &str) -> Option<String> {
        self.target(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.has_folder(path) == Some(true)
    }

    fn list(&self, path: &str) -> Vec<String> {
        self.names(path).unwrap_or_default()
    }

    fn read(&self, path: &str, limit: usize) -> Option<Vec<u8>> {
        self.bytes(path, limit)
    }
}

/// A line of `hedgerow-guard check` in, and its verdict out, with every reason. Throws if the
/// policy is wrong.
#[wasm_bindgen]
pub fn check(
    call: &str,
    policy: &str,
    workspace: &str,
    home: &str,
    files: Option<Files>,
) -> Result<String, JsError> {
    let policy = policy
        .parse()
        .map_err(|problem| JsError::new(&format!("Hedgerow: the policy is wrong: {problem}")))?;
    let decision = Guard::new(workspace, home, policy)
        .check_json(call, files.as_ref().map(|files| files as &dyn Disk))
        .unwrap_or_else(|error| Decision::of(RuleId::Unreadable, &error.to_string()));
    let reasons: Vec<_> = decision.findings.iter().map(Finding::explain).collect();
    Ok(json!([decision, reasons]).to_string())
}

#[wasm_bindgen]
pub fn redact(text: &str) -> String {
    secret::redact(text)
}
