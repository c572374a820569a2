//! The settings that a page gives itself, in `#hedgerow-config` and on a tag of its own.

use hedgerow_core::hint::did_you_mean;
use hedgerow_settings::{Door, Settings};
use serde_json::Value;

use crate::outline::Tree;

const CONFIG_ID: &str = "hedgerow-config";

pub struct Own {
    pub settings: Settings,
    pub has_config: bool,
    /// The config is not JSON yet. It may be a template that a server fills in, with any key.
    pub is_template: bool,
    pub problems: Vec<String>,
}

/// Each `<script>` by which the owner loads Hedgerow.
pub fn tags(tree: &Tree) -> impl Iterator<Item = usize> {
    let is_ours = |source: &str| {
        let name = source.split(['?', '#']).next().and_then(|path| path.rsplit('/').next());
        matches!(name, Some("hedgerow.js" | "hedgerow.notice.js"))
    };
    tree.named("script")
        .filter(move |&script| tree.attribute(script, "src").is_some_and(|source| is_ours(&source)))
}

fn config<'a>(tree: &'a Tree) -> Option<&'a str> {
    memchr::memmem::find(tree.source.as_bytes(), CONFIG_ID.as_bytes())?;
    let is_config = |index: &usize| tree.attribute(*index, "id").as_deref() == Some(CONFIG_ID);
    let element = &tree.elements[(0..tree.elements.len()).find(is_config)?];
    let json = tree.source.get(element.start.end..element.end.start).unwrap_or_default();
    Some(json.trim().trim_start_matches('\u{feff}'))
}

pub fn read(tree: &Tree) -> Own {
    let json = config(tree).map(serde_json::from_str::<Value>);
    let (mut settings, mut problems) = (Settings::default(), Vec::new());
    let entries = json.iter().flatten().filter_map(Value::as_object).flatten();
    for (key, value) in entries {
        problems.extend(settings.read(Door::Page, key, value, "in #hedgerow-config, ").err());
    }
    for tag in tags(tree) {
        for name in tree.attribute_names(tag).map(str::to_ascii_lowercase) {
            let text = tree.attribute(tag, &name).unwrap_or_default();
            problems.extend(settings.read_attribute(&name, &text).err());
        }
    }
    problems.extend(selector_slip(tree, &settings));
    let is_template = json.as_ref().is_some_and(Result::is_err);
    Own { settings, has_config: json.is_some(), is_template, problems }
}

/// A hint for a veil's selector that is nearly, but not quite, one of the page's classes or ids.
fn selector_slip(tree: &Tree, settings: &Settings) -> Option<String> {
    let selector = &settings.veil_selector.as_ref()?.0;
    if selector.contains([' ', ',', '>', '[', ':']) || tree.named(selector).next().is_some() {
        return None;
    }
    let mut names = Vec::new();
    for element in 0..tree.elements.len() {
        for (attribute, sign) in [("class", '.'), ("id", '#')] {
            let list = tree.attribute(element, attribute).unwrap_or_default();
            names.extend(list.split_whitespace().map(|name| format!("{sign}{name}")));
        }
    }
    if names.contains(selector) {
        return None;
    }
    let hint = did_you_mean(names.iter().map(String::as_str), selector);
    (!hint.is_empty())
        .then(|| settings.blame("veil.selector", format_args!("it matches nothing{hint}")))
}
