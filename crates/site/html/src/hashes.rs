//! The lists of hashes by which a service worker checks a site's files.
//!
//! Angular's and Blazor's refuse a page that differs from its hash, and the site then no longer
//! works offline. Both take a file that has no hash.

use serde_json::Value;

pub fn is_list(name: &str) -> bool {
    matches!(name, "ngsw.json" | "service-worker-assets.js")
}

/// `revise` is given each file's URL and hash, and gives its new hash or none. Returns `None` if
/// nothing changes.
pub fn revise(file: &[u8], revise: impl Fn(&str, &str) -> Option<String>) -> Option<Vec<u8>> {
    // Blazor's is a script that assigns one object.
    let start = file.iter().position(|byte| *byte == b'{')?;
    let end = 1 + file.iter().rposition(|byte| *byte == b'}')?;
    let before: Value = serde_json::from_slice(file.get(start..end)?).ok()?;
    let mut list = before.clone();
    if let Some(Value::Object(hashes)) = list.get_mut("hashTable") {
        hashes.retain(|url, hash| {
            *hash = revise(url, hash.as_str().unwrap_or_default()).into();
            !hash.is_null()
        });
    }
    for asset in list.get_mut("assets").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some((url, hash)) = asset["url"].as_str().zip(asset["hash"].as_str()) {
            asset["hash"] = revise(url, hash).unwrap_or_default().into();
        }
    }
    (list != before)
        .then(|| [&file[..start], format!("{list:#}").as_bytes(), &file[end..]].concat())
}
