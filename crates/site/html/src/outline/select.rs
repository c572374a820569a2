//! Which elements of an outline match the owner's selectors.

use std::borrow::Cow;
use std::cell::RefCell;

use lol_html::html_content::Element as Found;
use lol_html::{ElementContentHandlers, HtmlRewriter, Selector, Settings};

use super::tags::{self, FORMATTING};
use super::tree::Tree;
use crate::error::Error;

/// An outline as HTML, with every tag spelled out and no text.
#[derive(Default)]
struct Skeleton {
    html: String,
    /// Where each element's start tag is.
    starts: Vec<usize>,
}

/// Whether it is sure to match the same in an abridged outline. What that lacks has no class or id.
pub fn ignores_styling(selector: &str) -> bool {
    selector.split([' ', ',']).all(|compound| {
        let is_plain = |letter: char| letter.is_alphanumeric() || "#.-_".contains(letter);
        let is_styling = tags::traits(&compound.to_ascii_lowercase()) & FORMATTING != 0;
        compound.chars().all(is_plain) && !is_styling
    })
}

impl Tree<'_> {
    /// For each element, the bits of the selectors that it matches. Empty if there are none.
    ///
    /// lol_html takes an element with no end tag for the parent of all that follows, so it gets a
    /// skeleton in place of the source.
    pub fn select(&self, selectors: &[(u16, &Selector)]) -> Result<Vec<u16>, Error> {
        if selectors.is_empty() {
            return Ok(Vec::new());
        }
        let skeleton = &self.skeleton();
        let bits = &RefCell::new(vec![0; self.elements.len()]);
        let mut settings = Settings::new().with_strict(false);
        for &(bit, selector) in selectors {
            let handlers = ElementContentHandlers::default().element(move |found: &mut Found| {
                let start = found.source_location().bytes().start;
                if let Ok(element) = skeleton.starts.binary_search(&start) {
                    bits.borrow_mut()[element] |= bit;
                }
                Ok(())
            });
            settings = settings.append_element_content_handler((Cow::Borrowed(selector), handlers));
        }
        HtmlRewriter::new(settings, |_: &[u8]| {}).write(skeleton.html.as_bytes())?;
        Ok(bits.take())
    }

    fn skeleton(&self) -> Skeleton {
        let (mut skeleton, mut open) = (Skeleton::default(), Vec::<usize>::new());
        for (index, element) in self.elements.iter().enumerate() {
            while let Some(closed) = open.pop_if(|last| *last != element.parent) {
                skeleton.html.extend(["</", &self.elements[closed].name, ">"]);
            }
            skeleton.starts.push(skeleton.html.len());
            match &self.source[element.tag.clone()] {
                "" => skeleton.html.extend(["<", &element.name, ">"]),
                tag => skeleton.html += tag,
            }
            open.extend((!element.void).then_some(index));
        }
        skeleton
    }
}
