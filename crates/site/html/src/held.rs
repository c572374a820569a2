//! Contacts in the places where no element can go: attributes, options, titles, data and code.

use hedgerow_contacts::data::{self, Swap};
use hedgerow_contacts::{Contact, Finder, Format, Name, Sign, Span, Spelling, may_spell_one};
use hedgerow_core::veil::WITHHELD_IN_URL;

use crate::facts::PLAIN;
use crate::outline::{HEAD, Marks, ROOT, Tree};

/// The browser acts on these as it parses them, and only a file's name in one has an at sign.
const LOADED: [&str; 10] = [
    "src",
    "srcset",
    "imagesrcset",
    "poster",
    "data",
    "style",
    "integrity",
    "nonce",
    "id",
    "class",
];
const URLS: [&str; 5] = ["href", "xlink:href", "action", "formaction", "cite"];

/// What a place's value is for, which decides how it is veiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// People or the page's scripts read it, so `unveil.js` puts it back.
    Read,
    /// The same, and a form or a link sends it.
    Submitted,
    /// Only machines read it, as they do JSON-LD. It stays withheld.
    Unseen,
    /// It must run even if `unveil.js` does not, so it is spelled in escapes.
    Script,
    Style,
}

/// The contacts in one attribute, or in an element's own text.
pub struct Held {
    /// Where its element's start tag can take one more attribute.
    pub mark_at: usize,
    /// The attribute's. It is empty for text.
    pub name: String,
    pub role: Role,
    /// The DOM has it as the source does, with no character references.
    pub is_raw: bool,
    /// Where a person with no JavaScript can be shown the contacts, if they would have seen them.
    pub shown_at: Option<usize>,
    /// Where its element starts, if that is in `<head>`.
    pub in_head: Option<usize>,
    pub swaps: Vec<Swap>,
}

impl Held {
    pub fn is_code(&self) -> bool {
        matches!(self.role, Role::Script | Role::Style)
    }

    /// Whether `String.raw` would keep its escapes as they are.
    pub fn is_literal(&self, source: &str) -> bool {
        let is_in_raw = |swap: &Swap| {
            let start = source.ceil_char_boundary(swap.span.start.saturating_sub(2048));
            source[start..swap.span.start]
                .rsplit_once('`')
                .is_some_and(|(ahead, _)| ahead.ends_with(".raw"))
        };
        self.role == Role::Script && self.swaps.iter().any(is_in_raw)
    }

    pub fn is_restored(&self) -> bool {
        matches!(self.role, Role::Read | Role::Submitted)
    }
}

/// The spans of an element's own text, for one that holds no element of the veil.
pub fn texts_of(tree: &Tree, element: usize) -> Vec<Span> {
    let own = tree.texts_in(element).iter().filter(|text| text.parent == element);
    tree.raw_text(element).into_iter().chain(own.map(|text| text.span.clone())).collect()
}

fn mark_at(tree: &Tree, element: usize) -> usize {
    let start = &tree.elements[element].start;
    let tag = &tree.source[start.clone()];
    let inside = tag.trim_end_matches(['>', '/', ' ']);
    let after_name = || tag.find(['>', '/', ' ', '\t', '\r', '\n', '\x0c']).unwrap_or(tag.len());
    let is_quoted = |(_, value): (&str, Span)| value.end + 1 == start.start + inside.len();
    let is_after_value =
        inside.ends_with(['"', '\'']) && tree.attributes_of(element).any(is_quoted);
    start.start + if is_after_value { inside.len() } else { after_name() }
}

/// Past the outermost element around this one that can hold only plain text.
fn past(tree: &Tree, marks: &Marks, mut element: usize) -> Option<usize> {
    while marks.within(tree.elements[element].parent, PLAIN) {
        element = tree.elements[element].parent;
    }
    let outer = &tree.elements[element];
    let has_ended = !outer.end.is_empty() || outer.name == "input";
    (has_ended && outer.parent != HEAD).then_some(outer.end.end.max(outer.start.end))
}

/// The archive of a mailing list has these in its paths.
fn is_message_id(url: &str, find: &Contact) -> bool {
    let name = find.text.split('@').next().unwrap_or_default();
    let is_long = name.len() > 10 && name.bytes().filter(u8::is_ascii_digit).count() > 1;
    find.sign == Sign::Address && is_long && url[..find.span.start].ends_with('/')
}

/// Its label may be in the element's `name`, `itemprop` or `type`.
fn in_attribute(tree: &Tree, element: usize, name: &str, span: Span, finder: Finder) -> Vec<Swap> {
    let value = &tree.source[span.clone()];
    let names_it =
        || ["itemprop", "property", "name"].iter().find_map(|it| tree.attribute(element, it));
    let label = matches!(name, "content" | "value").then(names_it).flatten();
    let mut swaps: Vec<_> = if name.starts_with("on") {
        data::in_code(value, finder)
    } else if URLS.contains(&name) || tree.is_drawn(element) && !name.starts_with("aria-") {
        let finds = finder.find_spelled("", &Spelling::nested(value)).into_iter();
        finds
            .filter(|find| find.sign != Sign::Shape && !is_message_id(value, find))
            .map(|find| Swap::new(value, find))
            .collect()
    } else {
        data::in_value(|| Name::of(label.as_deref().unwrap_or(name)), value, finder)
    };
    if !tree.source[..span.start].ends_with(['"', '\'']) {
        swaps.iter_mut().for_each(|swap| swap.stand_in = WITHHELD_IN_URL.into());
    }
    swaps.into_iter().map(|swap| swap.at(span.start)).collect()
}

fn role_of_attribute(tree: &Tree, element: usize, name: &str) -> Role {
    let describes = || {
        let called = tree.attribute(element, "name").unwrap_or_default().to_ascii_lowercase();
        ["property", "itemprop"].iter().any(|name| tree.value(element, name).is_some())
            || ["description", "title", "author", "keywords"].iter().any(|it| called.ends_with(it))
    };
    match (&*tree.elements[element].name, name) {
        _ if name.starts_with("on") => Role::Script,
        ("meta", _) if describes() => Role::Unseen,
        ("input" | "option" | "button", "value") => Role::Submitted,
        _ if URLS.contains(&name) => Role::Submitted,
        _ => Role::Read,
    }
}

/// How to read an element's own text. `None` where the veil's elements can go.
fn kind_of_text(tree: &Tree, marks: &Marks, element: usize) -> Option<(Role, Format)> {
    let kind = || tree.attribute(element, "type").unwrap_or_default().trim().to_ascii_lowercase();
    Some(match &*tree.elements[element].name {
        "script" => match &*kind() {
            "" | "module" | "importmap" | "speculationrules" => (Role::Script, Format::Script),
            kind if kind.ends_with("javascript") => (Role::Script, Format::Script),
            kind if kind.contains("ld+json") => (Role::Unseen, Format::Json),
            kind if kind.contains("json") => (Role::Read, Format::Json),
            _ => (Role::Read, Format::Text),
        },
        "style" => (Role::Style, Format::Script),
        "noscript" => return None,
        "textarea" => (Role::Submitted, Format::Text),
        "option" if tree.value(element, "value").is_none() => (Role::Submitted, Format::Text),
        _ if tree.raw_text(element).is_some() || marks.within(element, PLAIN) => {
            (Role::Read, Format::Text)
        }
        _ => return None,
    })
}

/// `is_veiled` names an attribute that is veiled in another way.
pub fn find(
    tree: &Tree,
    marks: &Marks,
    element: usize,
    finder: Finder,
    is_veiled: impl Fn(&str) -> bool,
) -> Vec<Held> {
    let tag = &*tree.elements[element].name;
    let place = |name: &str, role, swaps: Vec<Swap>, is_shown: bool| {
        let is_in_head = element != ROOT && tree.elements[element].parent == HEAD;
        (!swaps.is_empty()).then(|| Held {
            mark_at: mark_at(tree, element),
            name: name.into(),
            is_raw: name.is_empty()
                && tree.raw_text(element).is_some()
                && !matches!(tag, "title" | "textarea"),
            shown_at: is_shown.then(|| past(tree, marks, element)).flatten(),
            in_head: is_in_head.then(|| tree.elements[element].start.start),
            role,
            swaps,
        })
    };
    let mut places = Vec::new();
    for (name, span) in
        tree.attributes_of(element).filter(|(_, it)| may_spell_one(&tree.source[it.clone()]))
    {
        let name = &*name.to_ascii_lowercase();
        let is_loaded = LOADED.contains(&name)
            || tag == "link" && name == "href" && !tree.source[span.clone()].contains("mailto:");
        if is_loaded || is_veiled(name) {
            continue;
        }
        let swaps = in_attribute(tree, element, name, span, finder);
        if !swaps.is_empty() {
            let is_field =
                tag == "input" && tree.attribute(element, "type").as_deref() != Some("hidden");
            let role = role_of_attribute(tree, element, name);
            places.extend(place(name, role, swaps, is_field && name == "value"));
        }
    }
    if let Some((role, format)) = kind_of_text(tree, marks, element) {
        let in_span = |span: Span| {
            let text = &tree.source[span.clone()];
            let mut swaps = match format {
                Format::Script => data::in_code(text, finder),
                _ => data::swaps(text, format, finder),
            };
            // A stylesheet's numbers are lengths.
            swaps.retain(|swap| role != Role::Style || swap.contact.contains('@'));
            swaps.into_iter().map(move |swap| swap.at(span.start))
        };
        let swaps = texts_of(tree, element).into_iter().flat_map(in_span).collect();
        let is_shown = tag == "textarea" || tree.raw_text(element).is_none();
        places.extend(place("", role, swaps, is_shown));
    }
    places
}
