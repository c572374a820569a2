//! Turns what a server or a browser has of a page into text.

use std::collections::HashMap;

use dom_smoothie::Readability;
use serde_json::Value;

use crate::error::Error;

pub fn markdown(html: &str) -> Result<String, Error> {
    let converter = htmd::HtmlToMarkdown::builder().skip_tags(vec!["head", "script", "style"]);
    Ok(converter.build().convert(html)?)
}

/// What Readability's method keeps. A page in which it finds no article gives nothing.
pub fn article(html: &str) -> Result<String, Error> {
    let found = Readability::new(html, None, None).and_then(|mut page| page.parse());
    found.map_or(Ok(String::new()), |article| markdown(&article.content))
}

/// A line for each named node of an accessibility tree, in reading order.
pub fn outline(tree: &Value) -> String {
    fn list(value: &Value) -> &[Value] {
        value.as_array().map_or(&[], Vec::as_slice)
    }
    let nodes = list(&tree["nodes"]);
    let by_id: HashMap<_, _> = nodes.iter().map(|node| (&node["nodeId"], node)).collect();
    let (mut lines, mut pending) = (String::new(), Vec::from_iter(nodes.first()));
    while let Some(node) = pending.pop() {
        let [role, name] =
            ["role", "name"].map(|key| node[key]["value"].as_str().unwrap_or_default().trim());
        if node["ignored"] != true && !name.is_empty() && role != "InlineTextBox" {
            let url = list(&node["properties"])
                .iter()
                .find(|property| property["name"] == "url")
                .and_then(|property| property["value"]["value"].as_str());
            lines += format!("{role}: {name} {}", url.unwrap_or_default()).trim_end();
            lines.push('\n');
        }
        pending.extend(list(&node["childIds"]).iter().rev().filter_map(|id| by_id.get(id)));
    }
    lines
}
