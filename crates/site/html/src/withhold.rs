//! A document with its contacts taken out for good: data, or markup that cannot be veiled.

use hedgerow_contacts::data::{self, Swap};
use hedgerow_contacts::{Edits, Format};
use hedgerow_core::veil::WITHHELD;

use crate::draft::Context;
use crate::encoding::{Codec, is_binary};
use crate::error::Error;
use crate::found::{Found, Search};
use crate::held::Role;
use crate::pieces::{Kind, Piece};
use crate::site::Site;
use crate::{facts, outline, undo};

/// What a document holds that a stranger must not get.
pub struct Withholding<'a> {
    bytes: &'a [u8],
    codec: Codec,
    text: std::borrow::Cow<'a, str>,
    swaps: Vec<Swap>,
}

fn without(piece: Piece) -> Swap {
    let stand_in = match piece.kind {
        Kind::Link { .. } => piece.withheld_target(),
        Kind::Rest => String::new(),
        Kind::Text { .. } | Kind::Contact(_) => WITHHELD.into(),
    };
    let contact = piece.secret().map(|secret| secret.0).unwrap_or_default();
    Swap { span: piece.span, contact, stand_in }
}

fn in_markup(
    site: &Site,
    text: &str,
    context: &Context,
    is_exact: bool,
) -> Result<Vec<Swap>, Error> {
    let tree = outline::read_as(text, context.is_xml, true)?;
    let search = site.search(&tree.language(), context, is_exact);
    let mut found = Found::of(&tree, &facts::select(&tree, site)?, search);
    if undo::veil_name(&tree).is_some() {
        found.drop_escaped(text);
    }
    let held = found.held.into_iter().flat_map(|held| held.swaps);
    Ok(found.pieces.into_iter().map(without).chain(held).chain(found.loose).collect())
}

impl<'a> Withholding<'a> {
    /// Fails only if the selector's regions cannot be told, or the bytes are no text.
    pub(crate) fn of(
        site: &Site,
        bytes: &'a [u8],
        format: Format,
        context: &Context,
    ) -> Result<Self, Error> {
        let (codec, text) = Codec::decode(bytes, context.charset)?;
        let as_data = |format| data::swaps(&text, format, site.search("", context, true).finder);
        let swaps = match facts::data_format(&text).filter(|_| format == Format::Markup) {
            _ if is_binary(bytes) => Vec::new(),
            Some(format) => as_data(format),
            None if format != Format::Markup => as_data(format),
            None => match in_markup(site, &text, context, codec.exact) {
                Err(_) if site.veil_selector.is_none() => as_data(Format::Text),
                swaps => swaps?,
            },
        };
        Ok(Self { bytes, codec, text, swaps })
    }

    /// For a page that is veiled by a selector alone: its descriptions and its JSON-LD.
    pub(crate) fn of_metadata(
        site: &Site,
        bytes: &'a [u8],
        context: &Context,
    ) -> Result<Self, Error> {
        let (codec, text) = Codec::decode(bytes, context.charset)?;
        let tree = outline::read_as(&text, context.is_xml, false)?;
        let search = Search { everywhere: true, ..site.search(&tree.language(), context, true) };
        let held = Found::of(&tree, &facts::select(&tree, site)?, search).held.into_iter();
        let swaps =
            held.filter(|held| held.role == Role::Unseen).flat_map(|held| held.swaps).collect();
        Ok(Self { bytes, codec, text, swaps })
    }

    /// Keeps to the contacts that are `wanted`.
    pub fn only(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        self.swaps.retain(|swap| wanted(&swap.contact));
        self
    }

    pub fn contacts(&self) -> impl Iterator<Item = &str> {
        self.swaps.iter().map(|swap| &*swap.contact).filter(|contact| !contact.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.swaps.is_empty()
    }

    pub fn apply(self) -> Vec<u8> {
        let mut edits = Edits::default();
        self.swaps.into_iter().for_each(|swap| edits.replace(swap.span, swap.stand_in));
        self.codec.encode(self.bytes, edits.apply(&self.text))
    }
}
