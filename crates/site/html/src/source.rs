//! A page as its owner wrote it, and what can be told from that with no settings.

use std::borrow::Cow;

use memchr::memmem;

use crate::encoding::{Codec, text_of};
use crate::error::Error;
use crate::outline;
use crate::pieces::{self, Piece};
use crate::report::{Outcome, Page, Report};
use crate::reservation::Stated;
use crate::{facts, head, own, undo};

/// A page's text, less what an earlier run put in.
pub struct Source<'a> {
    pub codec: Codec,
    pub text: Cow<'a, str>,
    pub had_veil: bool,
}

impl<'a> Source<'a> {
    /// With all that an earlier run put in.
    pub fn as_it_is(bytes: &'a [u8], charset: Option<&str>) -> Result<Self, Error> {
        let (codec, text) = Codec::decode(bytes, charset)?;
        Ok(Self { codec, text, had_veil: false })
    }

    pub fn read(bytes: &'a [u8], charset: Option<&str>) -> Result<Self, Error> {
        let source = Self::as_it_is(bytes, charset)?;
        let holds = |part: &str| memmem::find(source.text.as_bytes(), part.as_bytes()).is_some();
        if !(holds(head::MARK) || holds("data-pagefind-ignore") && holds("popover")) {
            return Ok(source);
        }
        let tree = outline::read(&source.text)?;
        let had_veil = undo::veil_name(&tree).is_some();
        let text = undo::edits(&tree)?.apply(&source.text).into();
        Ok(Self { text, had_veil, ..source })
    }
}

/// Takes out all that any release has put into a page.
pub fn restore(bytes: &[u8], charset: Option<&str>) -> Result<Page, Error> {
    let source = Source::read(bytes, charset)?;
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

/// What a page's tags state for machines, whoever wrote them.
pub fn stated_in(bytes: &[u8]) -> Stated {
    outline::read(&text_of(bytes)).map(|tree| Stated::of(&tree)).unwrap_or_default()
}

/// What is wrong with the settings that a page gives itself.
pub fn setting_problems(bytes: &[u8]) -> Vec<String> {
    outline::read(&text_of(bytes)).map(|tree| own::read(&tree).problems).unwrap_or_default()
}

/// The contacts in a page's text and links that `veil.contacts` would cover.
pub fn exposed_contacts(bytes: &[u8]) -> Result<Vec<String>, Error> {
    let text = text_of(bytes);
    let tree = outline::read(&text)?;
    let pieces = pieces::find(&tree, &facts::marks(&tree, Vec::new()), true);
    let contacts = pieces.iter().filter_map(Piece::secret).map(|secret| secret.0);
    Ok(contacts.filter(|contact| !contact.is_empty()).collect())
}
