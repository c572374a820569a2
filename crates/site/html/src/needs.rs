//! Whether a page's own settings ask for more than `hedgerow.notice.js` can do.

use serde_json::Value;

use crate::facts;
use crate::outline::Tree;

/// The keys of `#hedgerow-config` that only the full module acts on.
const KEYS: [&str; 2] = ["veil", "endpoint"];
/// The same, as the attributes of a tag.
const ATTRIBUTES: [&str; 4] =
    ["data-veil", "data-veil-contacts", "data-veil-mode", "data-endpoint"];

const CONFIG_ID: &str = "hedgerow-config";

pub fn full_module(tree: &Tree) -> bool {
    let has_attribute = |tag| ATTRIBUTES.iter().any(|name| tree.value(tag, name).is_some());
    facts::own_tags(tree).any(has_attribute) || config(tree).is_some_and(|json| has_key(&json))
}

fn config(tree: &Tree) -> Option<String> {
    memchr::memmem::find(tree.source.as_bytes(), CONFIG_ID.as_bytes())?;
    let is_config = |index: &usize| tree.attribute(*index, "id").as_deref() == Some(CONFIG_ID);
    let element = &tree.elements[(0..tree.elements.len()).find(is_config)?];
    Some(tree.source.get(element.start.end..element.end.start).unwrap_or_default().into())
}

/// What is not JSON yet may be a template that a server fills in, so it could hold any key.
fn has_key(json: &str) -> bool {
    let parsed = serde_json::from_str::<Value>(json.trim().trim_start_matches('\u{feff}'));
    parsed.ok().is_none_or(|config| KEYS.iter().any(|key| config.get(key).is_some()))
}
