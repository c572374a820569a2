//! What kind of page this is, and which of its elements match the selectors of `core`.

use std::sync::LazyLock;

use hedgerow_contacts::Format;
use hedgerow_core::{markup, place, veil};

use crate::draft::Bare;
use crate::error::Error;
use crate::outline::{self, Element, HEAD, Marks, PlainSelectors, ROOT, Tree};
use crate::own;
use crate::report::Outcome;
use crate::site::Site;

pub const BARRED: u16 = 1;
pub const MAIN: u16 = 1 << 1;
pub const SIDE: u16 = 1 << 2;
pub const HAS_ID: u16 = 1 << 3;
pub const EXCLUDED: u16 = 1 << 4;
/// Holds no text that a person reads, or none that the veil may touch.
pub const SKIPPED: u16 = 1 << 5;
pub const SCRIPT: u16 = 1 << 6;
/// Sure to be hydrated.
pub const FRAMEWORK: u16 = 1 << 7;
pub const NOTICE: u16 = 1 << 8;
pub const VEILED: u16 = 1 << 9;
/// Only its contacts are veiled.
pub const CODE: u16 = 1 << 10;
pub const CELL: u16 = 1 << 11;
/// Can hold no element of the veil.
pub const PLAIN: u16 = 1 << 12;

/// A redirect that says more than this many bytes is a page as well.
const STUB_TEXT: usize = 500;

const SELECTORS: [(u16, &str); 12] = [
    (PLAIN, "select,datalist,option,svg,math"),
    (BARRED, place::BARRED),
    (CELL, place::CELL),
    (MAIN, place::MAIN),
    (SIDE, place::SIDE),
    (HAS_ID, "[id]"),
    (EXCLUDED, place::IGNORED),
    (SKIPPED, veil::SKIPPED),
    (CODE, veil::CODE),
    (SCRIPT, place::RUNNING_SCRIPT),
    (FRAMEWORK, veil::FRAMEWORK_ROOT),
    (NOTICE, markup::RENDERED),
];

/// `selected` has the bits that each element gets besides those of `core`'s selectors.
pub fn marks<'a>(tree: &'a Tree, selected: Vec<u16>) -> Marks<'a> {
    static READ: LazyLock<PlainSelectors> = LazyLock::new(|| PlainSelectors::new(&SELECTORS));
    Marks::new(tree, &READ, selected)
}

/// With the owner's selectors too.
pub fn select<'a>(tree: &'a Tree, site: &Site) -> Result<Marks<'a>, Error> {
    let mut given = [&site.plan.exclude, &site.plan.veil_selector].into_iter().flatten();
    if tree.is_abridged && !given.all(|selector| outline::ignores_styling(&selector.0)) {
        return Err(Error::TooTangled);
    }
    let own = [(EXCLUDED, &site.exclude), (VEILED, &site.veil_selector)];
    let selectors: Vec<_> =
        own.into_iter().filter_map(|(bit, selector)| Some((bit, selector.as_ref()?))).collect();
    Ok(marks(tree, tree.select(&selectors)?))
}

/// For JSON and XML, whose items may well hold whole pages.
pub fn data_format(source: &str) -> Option<Format> {
    const ROOTS: [&str; 7] = ["rss", "feed", "rdf:rdf", "urlset", "sitemapindex", "svg", "opml"];
    let mut rest = source.trim_start();
    if rest.starts_with(['{', '[']) {
        return serde_json::from_str::<serde::de::IgnoredAny>(rest).is_ok().then_some(Format::Json);
    }
    let is_prologue = |rest: &str| {
        let is_html = rest.get(..14).is_some_and(|tag| tag.eq_ignore_ascii_case("<!doctype html"));
        !is_html && (rest.starts_with("<?") || rest.starts_with("<!"))
    };
    while is_prologue(rest) {
        let end = if rest.starts_with("<!--") { "-->" } else { ">" };
        rest = rest.split_once(end).map_or("", |(_, after)| after.trim_start());
    }
    let name =
        rest.strip_prefix('<').and_then(|tag| tag.split([' ', '\t', '\r', '\n', '>']).next());
    name.is_some_and(|name| ROOTS.iter().any(|root| root.eq_ignore_ascii_case(name)))
        .then_some(Format::Xml)
}

/// The `content` of each `<meta>` that stands for this header.
pub fn headers<'a>(
    tree: &'a Tree,
    name: &'a str,
) -> impl Iterator<Item = std::borrow::Cow<'a, str>> {
    let is_named = move |meta: &usize| {
        tree.attribute(*meta, "http-equiv")
            .is_some_and(|header| header.trim().eq_ignore_ascii_case(name))
    };
    tree.named("meta").filter(is_named).filter_map(|meta| tree.attribute(meta, "content"))
}

/// Whether it has none of what frames a document, and is not to be taken for one all the same.
pub fn is_fragment(tree: &Tree, bare: Bare) -> bool {
    let is_frame = |element: &Element| match &*element.name {
        "title" => element.parent == HEAD,
        "h1" => bare == Bare::PageIfHeaded,
        name => matches!(name, "html" | "head" | "body"),
    };
    let mut written = tree.elements.iter().filter(|element| element.is_written());
    !(bare == Bare::Page || tree.has_doctype || written.any(is_frame))
}

/// Reads a source as the document or the fragment that it is, and says whether it is the latter.
pub fn read(source: &str, is_xml: bool, bare: Bare) -> Result<(Tree<'_>, bool), Error> {
    let tree = outline::read_as(source, is_xml, false)?;
    match is_fragment(&tree, bare) {
        true => Ok((outline::read_as(source, is_xml, true)?, true)),
        false => Ok((tree, false)),
    }
}

/// Why a document is no page to protect, if it is not.
pub fn leave_alone(tree: &Tree) -> Option<Outcome> {
    // AMP allows no script but its own.
    let is_amp = ["amp", "⚡"].iter().any(|name| tree.value(ROOT, name).is_some());
    let has_frames = tree.named("frameset").next().is_some();
    if is_amp || has_frames {
        return Some(Outcome::NotAPage);
    }
    // With only a number of seconds, it reloads the same page.
    let is_of_address = |letter: char| letter.is_alphabetic() || letter == '/';
    let redirects = headers(tree, "refresh").any(|content| content.contains(is_of_address));
    let says =
        || tree.texts.iter().map(|text| tree.source[text.span.clone()].trim().len()).sum::<usize>();
    (redirects && says() < STUB_TEXT).then_some(Outcome::Redirect)
}

/// Whether a framework can still hydrate the page's text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hydration {
    /// The page runs no script.
    Never,
    /// Only inside what is marked [`FRAMEWORK`], as the owner has said.
    Islands,
    Unknown,
    Whole,
}

/// WordPress writes its pages in PHP, and hydrates none of their text.
fn is_wordpress(tree: &Tree) -> bool {
    let says = |element, name, part| {
        tree.attribute(element, name).is_some_and(|value| value.contains(part))
    };
    tree.named("script").any(|script| says(script, "src", "/wp-includes/js/"))
        || tree
            .named("meta")
            .any(|meta| says(meta, "name", "generator") && says(meta, "content", "WordPress"))
}

/// Where `is_whole` is false, more of the page is to come, and may bring scripts.
pub fn hydration(tree: &Tree, marks: &Marks, site: &Site, is_whole: bool) -> Hydration {
    let own = own::tags(tree).last();
    let scripts: Vec<_> = tree
        .named("script")
        .filter(|&script| marks.is(script, SCRIPT) && Some(script) != own)
        .collect();
    let sets_globals = |script: &usize| {
        let code = &tree.source[tree.outer(*script)];
        veil::APP_GLOBALS
            .split('|')
            .any(|name| memchr::memmem::find(code.as_bytes(), name.as_bytes()).is_some())
    };
    let declared = own
        .and_then(|tag| tree.attribute(tag, "data-static"))
        .is_some_and(|value| hedgerow_settings::is_set(&value));
    if scripts.is_empty() && is_whole {
        Hydration::Never
    } else if marks.within(tree.body, FRAMEWORK) || scripts.iter().any(sets_globals) {
        Hydration::Whole
    } else if declared || site.plan.is_static || is_wordpress(tree) {
        Hydration::Islands
    } else {
        Hydration::Unknown
    }
}

#[test]
fn the_marks_are_those_of_a_full_selector_engine() {
    let words = |list: &'static str| -> Vec<&str> {
        list.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect()
    };
    let words: Vec<_> = SELECTORS.iter().flat_map(|(_, list)| words(list)).collect();
    let parsed = SELECTORS.map(|(bit, list)| (bit, list.parse::<lol_html::Selector>().unwrap()));
    let selectors: Vec<_> = parsed.iter().map(|(bit, selector)| (*bit, selector)).collect();
    let (mut rng, mut seen) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        // Words that stand together in a selector, so that many of these match.
        let near = words[rng.usize(..words.len())..].iter().filter(|word| !word.is_empty());
        let near: Vec<_> = near.take(4).chain(&["id", "class", "div"]).collect();
        let mut word = |at: usize| {
            let word = near[if rng.bool() { at % near.len() } else { rng.usize(..near.len()) }];
            match rng.u8(..12) {
                0 => word.to_uppercase(),
                1 => format!("x{word}"),
                2 => format!("{word}x"),
                _ => word.to_string(),
            }
        };
        let [tag, first, second, third, value, other] = [0, 1, 2, 3, 2, 1].map(&mut word);
        let start = if tag == place::CELL { "<body><table><tr>" } else { "<body>" };
        let html = format!("{start}<{tag} {first}='{value}' {second}='a {other}' {third}></{tag}>");
        let Ok(tree) = crate::outline::read(&html) else { continue };
        let (ours, last) = (marks(&tree, Vec::new()), tree.elements.len() - 1);
        let theirs = tree.select(&selectors).unwrap()[last];
        for (bit, _) in SELECTORS {
            assert_eq!(ours.is(last, bit), theirs & bit != 0, "{bit} {html}");
        }
        seen |= theirs;
    }
    assert!(SELECTORS.iter().all(|(bit, _)| seen & bit != 0), "{seen:b}");
}
