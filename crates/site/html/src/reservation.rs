//! The tags that state the terms for machines, and any that the page has by itself.

use crate::draft::Draft;
use crate::head::{MARK, VERSION, place_for_tags};
use crate::loading::Loading;
use crate::outline::Tree;

const META: &str = "tdm-reservation";
const LICENCE_TYPE: &str = "application/rsl+xml";

/// What a page is to state, unless it has a word of its own.
#[derive(Clone, Copy, Default)]
pub struct Reservation<'a> {
    pub reserves: bool,
    /// The name of an RSL licence that is beside the assets.
    pub licence: Option<&'a str>,
}

/// What a page's own tags state.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    pub reserves: Option<bool>,
    /// The address of its RSL licence, which is empty if that is in the page.
    pub licence: Option<String>,
}

impl Stated {
    pub(crate) fn of(tree: &Tree) -> Self {
        let has = |element, name, value: &str| {
            let found = tree.attribute(element, name);
            found.is_some_and(|found| found.trim().eq_ignore_ascii_case(value))
        };
        let meta = tree.named("meta").find(|&meta| has(meta, "name", META));
        let mut tags = tree.named("link").chain(tree.named("script"));
        let licence = tags.find(|&tag| has(tag, "type", LICENCE_TYPE));
        Self {
            reserves: meta.map(|meta| !has(meta, "content", "0")),
            licence: licence.map(|tag| tree.attribute(tag, "href").unwrap_or_default().into()),
        }
    }
}

impl Draft<'_> {
    pub fn add_reservation(&mut self, loading: &Loading, reservation: Reservation) -> Stated {
        let (own, at) = (Stated::of(self.tree), place_for_tags(self.tree));
        let end = self.tree.void_end();
        if reservation.reserves && own.reserves.is_none() {
            self.edits
                .insert(at, format!(r#"<meta name="{META}" content="1" {MARK}="{VERSION}"{end}"#));
        }
        let is_open = own.licence.is_none() && own.reserves != Some(false);
        if let Some(name) = reservation.licence.filter(|_| is_open) {
            let address = format!("{}{name}", self.codec.escape(&loading.root));
            let link = format!(r#"rel="license" type="{LICENCE_TYPE}" href="{address}""#);
            self.edits.insert(at, format!(r#"<link {link} {MARK}="{VERSION}"{end}"#));
        }
        own
    }
}
