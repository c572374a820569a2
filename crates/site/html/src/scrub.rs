//! Takes contacts out of what no veil can cover: search indexes, feeds and JSON-LD. Every other
//! byte stays, and the file stays valid.

use crate::contacts;
use crate::encoding::Codec;
use crate::facts;
use crate::outline;
use crate::spelling::Spelling;
use crate::splice::Edits;

/// Stands for a contact in running text, which people meet in a search result or a feed reader.
const GAP: &str = "...";
/// Feeds' elements that must hold an address, and so go as a whole.
const ADDRESS_ELEMENTS: [&str; 5] =
    ["author", "email", "itunes:email", "managingEditor", "webMaster"];

/// Says which contacts are to go.
pub type Wanted<'a> = &'a dyn Fn(&str) -> bool;

/// For JSON, XML or a page. `None` if nothing changes.
pub fn scrub(bytes: &[u8], wanted: Wanted) -> Option<Vec<u8>> {
    let (codec, text) = Codec::decode(bytes, None).ok()?;
    let mut edits = Edits::default();
    let is_data = facts::is_data(&text);
    if is_data && text.trim_start().starts_with(['{', '[']) {
        in_json(&text, 0, wanted, &mut edits);
    } else if is_data {
        in_xml(&text, wanted, &mut edits);
    } else if text.contains("ld+json") {
        let tree = outline::read(&text).ok()?;
        let is_linked_data = |script: &usize| {
            tree.attribute(*script, "type").is_some_and(|kind| kind.contains("ld+json"))
        };
        for script in tree.named("script").filter(is_linked_data) {
            let (start, end) = (tree.elements[script].start.end, tree.elements[script].end.start);
            in_json(&text[start..end], start, wanted, &mut edits);
        }
    }
    (!edits.is_empty()).then(|| codec.encode(bytes, edits.apply(&text)))
}

/// Where the wanted contacts are in `markup`, which may spell them in character references.
fn find(markup: &str, wanted: Wanted) -> Vec<outline::Span> {
    let spelling = Spelling::of(markup);
    let finds = contacts::find(&spelling.text).into_iter();
    let finds = finds.filter(|find| wanted(&spelling.text[find.clone()]));
    finds
        .filter_map(|find| Some(spelling.in_source(find.start)?..spelling.in_source(find.end)?))
        .collect()
}

/// `offset` is where `json` starts in its file.
fn in_json(json: &str, offset: usize, wanted: Wanted, edits: &mut Edits) {
    let mut at = 0;
    while let Some(start) = json[at..].find('"').map(|quote| at + quote) {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(value)) = strings.next() else { return };
        at = start + strings.byte_offset();
        let finds = find(&value, wanted);
        let is_all = matches!(&finds[..], [only] if only.end == value.len()
            && matches!(&value[..only.start], "" | "mailto:" | "tel:"));
        let mut gaps = Edits::default();
        finds.into_iter().for_each(|find| gaps.replace(find, GAP.into()));
        if !gaps.is_empty() {
            let scrubbed = if is_all { String::new() } else { gaps.apply(&value) };
            // In a page, `</script>` would end the block.
            let literal = serde_json::Value::from(scrubbed).to_string().replace('<', r"\u003c");
            edits.replace(offset + start..offset + at, literal);
        }
    }
}

fn in_xml(xml: &str, wanted: Wanted, edits: &mut Edits) {
    for find in find(xml, wanted) {
        let element = ADDRESS_ELEMENTS.iter().find_map(|name| {
            let before = xml[..find.start].trim_end().strip_suffix(&format!("<{name}>"))?;
            let (end_tag, rest) = (format!("</{name}>"), &xml[find.end..]);
            let next_tag = rest.find('<').filter(|at| rest[*at..].starts_with(&end_tag))?;
            Some(before.len()..find.end + next_tag + end_tag.len())
        });
        match element {
            Some(element) => edits.remove(element),
            None => edits.replace(find, GAP.into()),
        }
    }
}
