//! Which elements of an outline match which selectors.

use std::borrow::Cow;
use std::cell::RefCell;

use lol_html::html_content::Element as Found;
use lol_html::{ElementContentHandlers, HtmlRewriter, Selector, Settings};

use super::tree::{Element, Tree};
use crate::error::Error;

/// Selectors, as bits.
#[derive(Clone, Copy, Default)]
struct Matches {
    own: u16,
    /// With those of its ancestors.
    inherited: u16,
}

/// For each element, the selectors that it matches.
pub struct Marks(Vec<Matches>);

impl Marks {
    pub fn is(&self, element: usize, selectors: u16) -> bool {
        self.0[element].own & selectors != 0
    }

    /// Whether it or an ancestor matches.
    pub fn within(&self, element: usize, selectors: u16) -> bool {
        self.0[element].inherited & selectors != 0
    }
}

/// An outline as HTML, with every tag spelled out and no text.
#[derive(Default)]
struct Skeleton {
    html: String,
    /// Where each start tag is, and which element it stands for.
    starts: Vec<usize>,
    elements: Vec<usize>,
}

impl Tree<'_> {
    /// Matches selectors, each with its bit, against the `wanted` elements and their ancestors.
    ///
    /// lol_html takes an element with no end tag for the parent of all that follows, so it gets a
    /// skeleton in place of the source. Leaving out the unwanted also saves most of the matching.
    pub fn select(
        &self,
        selectors: &[(u16, &Selector)],
        wanted: impl Fn(&Element) -> bool,
    ) -> Result<Marks, Error> {
        let skeleton = &self.skeleton(wanted);
        let marks = &RefCell::new(vec![Matches::default(); self.elements.len()]);
        let mut settings = Settings::new().with_strict(false);
        for &(bit, selector) in selectors {
            let handlers = ElementContentHandlers::default().element(move |found: &mut Found| {
                if let Ok(at) =
                    skeleton.starts.binary_search(&found.source_location().bytes().start)
                {
                    marks.borrow_mut()[skeleton.elements[at]].own |= bit;
                }
                Ok(())
            });
            settings = settings.append_element_content_handler((Cow::Borrowed(selector), handlers));
        }
        HtmlRewriter::new(settings, |_: &[u8]| {}).write(skeleton.html.as_bytes())?;
        let mut marks = marks.take();
        for (index, element) in self.elements.iter().enumerate() {
            marks[index].inherited = marks[index].own | marks[element.parent].inherited;
        }
        Ok(Marks(marks))
    }

    fn skeleton(&self, wanted: impl Fn(&Element) -> bool) -> Skeleton {
        let mut needed: Vec<bool> = self.elements.iter().map(wanted).collect();
        for (index, element) in self.elements.iter().enumerate().rev() {
            needed[element.parent] |= needed[index];
        }
        let (mut skeleton, mut open) = (Skeleton::default(), Vec::<usize>::new());
        for (index, element) in self.elements.iter().enumerate().filter(|(index, _)| needed[*index])
        {
            while let Some(closed) = open.pop_if(|last| *last != element.parent) {
                skeleton.html.extend(["</", &self.elements[closed].name, ">"]);
            }
            skeleton.starts.push(skeleton.html.len());
            skeleton.elements.push(index);
            match &self.source[element.tag.clone()] {
                "" => skeleton.html.extend(["<", &element.name, ">"]),
                tag => skeleton.html += tag,
            }
            open.extend((!element.void).then_some(index));
        }
        skeleton
    }
}
