//! A page as its owner wrote it, and what can be told from that with no settings.

use std::borrow::Cow;

use hedgerow_contacts::{Finder, Format, Region, data};
use hedgerow_core::veil::WITHHELD_IN_URL;
use memchr::memmem;

use crate::draft::{Bare, Context};
use crate::encoding::{Codec, text_of};
use crate::error::Error;
use crate::found::{Found, Search};
use crate::outline::{self, Tree};
use crate::pieces::{self, Piece};
use crate::report::{Outcome, Page, Report};
use crate::reservation::Stated;
use crate::veil::HELD;
use crate::{facts, head, own, undo};

/// A page's text, less what an earlier run put in.
pub struct Source<'a> {
    pub codec: Codec,
    pub text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// With all that an earlier run put in.
    pub fn as_it_is(bytes: &'a [u8], charset: Option<&str>) -> Result<Self, Error> {
        let (codec, text) = Codec::decode(bytes, charset)?;
        Ok(Self { codec, text })
    }

    pub fn read(bytes: &'a [u8], context: &Context) -> Result<Self, Error> {
        let source = Self::as_it_is(bytes, context.charset)?;
        let holds = |part: &str| memmem::find(source.text.as_bytes(), part.as_bytes()).is_some();
        let is_held = holds(HELD) || holds(WITHHELD_IN_URL);
        if !(is_held || holds(head::MARK) || holds("data-pagefind-ignore") && holds("popover")) {
            return Ok(source);
        }
        let (tree, _) = facts::read(&source.text, context.is_xml, Bare::Fragment)?;
        Ok(Self { text: undo::undo(&tree)?.into(), ..source })
    }
}

/// Takes out all that any release has put into a page.
pub fn restore(bytes: &[u8], context: &Context) -> Result<Page, Error> {
    let source = Source::read(bytes, context)?;
    let restored = source.codec.encode(bytes, source.text);
    let outcome = if restored == bytes { Outcome::Untouched } else { Outcome::Removed };
    Ok(Page { bytes: restored, report: Report::new(outcome) })
}

/// A page's `<html lang>`, or nothing.
pub fn language_of(bytes: &[u8]) -> String {
    let text = text_of(bytes);
    outline::read(&text).map(|tree| tree.language().into()).unwrap_or_default()
}

/// The address that a page gives as its own.
pub fn canonical_of(bytes: &[u8]) -> Option<String> {
    let text = text_of(bytes);
    let tree = outline::read(&text).ok()?;
    let is_it = |&link: &usize| tree.attribute(link, "rel").as_deref() == Some("canonical");
    Some(tree.attribute(tree.named("link").find(is_it)?, "href")?.trim().into())
}

/// The programs that a page says it was made with.
pub fn generators_of(bytes: &[u8]) -> Vec<String> {
    let text = text_of(bytes);
    let Ok(tree) = outline::read(&text) else { return Vec::new() };
    let generator = |meta: usize| {
        tree.attribute(meta, "name").filter(|name| name.eq_ignore_ascii_case("generator"))?;
        Some(tree.attribute(meta, "content")?.trim().into())
    };
    tree.named("meta").filter_map(generator).collect()
}

/// What a page's tags state for machines, whoever wrote them.
pub fn stated_in(bytes: &[u8]) -> Stated {
    outline::read(&text_of(bytes)).map(|tree| Stated::of(&tree)).unwrap_or_default()
}

/// What is wrong with the settings that a page gives itself.
pub fn setting_problems(bytes: &[u8]) -> Vec<String> {
    outline::read(&text_of(bytes)).map(|tree| own::read(&tree).problems).unwrap_or_default()
}

/// Whether a build or a server has given a page Hedgerow's tags.
pub fn is_rewritten(bytes: &[u8]) -> bool {
    text_of(bytes).contains(r#" data-hedgerow="1""#)
}

/// Whether a build or a server has veiled a page.
pub fn has_veil(bytes: &[u8]) -> bool {
    let is_veiled = |tree: Tree| undo::veil_name(&tree).is_some();
    memmem::find(bytes, head::VEIL_NAME.as_bytes()).is_some()
        && outline::read(&text_of(bytes)).is_ok_and(is_veiled)
}

/// The address of the script that a build or a server has given a page, with the site's settings.
pub fn script_of(bytes: &[u8]) -> Option<String> {
    let text = text_of(bytes);
    let tree = outline::read(&text).ok()?;
    let script = tree.named("script").find(|&it| tree.value(it, head::NOTICE_ID).is_some())?;
    Some(tree.attribute(script, "src")?.into())
}

/// The URLs that a page links, frames or has htmx fetch, as it spells them.
pub fn links_of(bytes: &[u8]) -> Vec<String> {
    let text = text_of(bytes);
    let Ok(tree) = outline::read(&text) else { return Vec::new() };
    let link = |element: usize| match &*tree.elements[element].name {
        "link" if tree.attribute(element, "rel")?.contains("stylesheet") => None,
        "a" | "area" | "link" => tree.attribute(element, "href"),
        "iframe" | "turbo-frame" => tree.attribute(element, "src"),
        _ => tree.attribute(element, "hx-get"),
    };
    (0..tree.elements.len()).filter_map(link).map(String::from).collect()
}

/// The contacts that `veil.contacts` would cover. `language` is for a document that names none.
pub fn exposed_contacts(bytes: &[u8], format: Format, language: &str) -> Vec<String> {
    let text = text_of(bytes);
    let is_markup = format == Format::Markup;
    let data = if is_markup { facts::data_format(&text) } else { Some(format) };
    let tree = data.is_none().then(|| outline::read_as(&text, false, true).ok()).flatten();
    let own = tree.as_ref().map(Tree::language).filter(|own| !own.is_empty());
    let finder = Finder { region: Region::of_language(own.as_deref().unwrap_or(language)) };
    let Some(tree) = tree else {
        let swaps = data::swaps(&text, data.unwrap_or(Format::Text), finder);
        return swaps.into_iter().map(|swap| swap.contact).collect();
    };
    let search = Search { finder, everywhere: true, is_exact: true };
    let mut found = Found::of(&tree, &facts::marks(&tree, Vec::new()), search);
    found.drop_escaped(&text);
    found.secrets().into_iter().map(|secret| secret.0).collect()
}

/// Those of a live page's DOM that its script would veil: in its text and in its links.
pub fn veilable_contacts(html: &str) -> Vec<String> {
    let Ok(tree) = outline::read(html) else { return Vec::new() };
    let (marks, finder) = (facts::marks(&tree, Vec::new()), Finder::default());
    let search = Search { finder, everywhere: true, is_exact: true };
    let skipped = (0..tree.elements.len()).filter(|&element| marks.is(element, facts::SKIPPED));
    let skipped: Vec<_> = skipped.map(|element| tree.outer(element)).collect();
    let mut pieces = pieces::find(&tree, &marks, search);
    pieces.retain(|piece| !skipped.iter().any(|span| span.contains(&piece.span.start)));
    pieces.iter().filter_map(Piece::secret).map(|secret| secret.0).collect()
}
