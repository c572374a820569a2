//! A page's bytes as text, and back again with every byte as it was.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use lol_html::{HtmlRewriter, Settings, element};

use crate::error::Error;

/// HTML wants the declaration within 1,024 bytes. Browsers honour later ones too.
const DECLARED_WITHIN: usize = 8192;

pub struct Codec {
    encoding: &'static Encoding,
    bom: usize,
    /// The page names its encoding, so text that is not ASCII can be written into it.
    pub declared: bool,
    /// False if the page is not valid in its encoding, and each byte was taken for a character.
    pub exact: bool,
}

/// Any file as text, in the encoding that it declares.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    text_in(bytes, None)
}

/// The same, for a response whose header may name a `charset`.
pub fn text_in<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    Codec::decode(bytes, charset).map_or_else(|_| String::from_utf8_lossy(bytes), |(_, text)| text)
}

/// By its start. UTF-16 with no byte order mark counts too.
pub fn is_binary(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && bytes.iter().take(64).any(|byte| *byte == 0)
}

impl Codec {
    /// `charset` is from a header, which a byte order mark outranks.
    pub fn decode<'a>(
        bytes: &'a [u8],
        charset: Option<&str>,
    ) -> Result<(Self, Cow<'a, str>), Error> {
        let sent = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
        let named =
            Encoding::for_bom(bytes).or_else(|| Some((sent.or_else(|| declaration(bytes))?, 0)));
        let (encoding, bom) = named.unwrap_or((UTF_8, 0));
        let codec = Self { encoding, bom, declared: named.is_some(), exact: true };
        let (text, malformed) = encoding.decode_without_bom_handling(&bytes[bom..]);
        // Shift_JIS and Big5 have two codes for some characters, and encoding picks one.
        if !malformed && (encoding == UTF_8 || codec.encode(bytes, &*text) == bytes) {
            Ok((codec, text))
        } else if encoding.is_ascii_compatible() {
            let codec = Self { encoding: WINDOWS_1252, bom, declared: false, exact: false };
            Ok((codec, WINDOWS_1252.decode_without_bom_handling(&bytes[bom..]).0))
        } else {
            Err(Error::Encoding(encoding.name()))
        }
    }

    /// With the byte order mark of `original`.
    pub fn encode<'a>(&self, original: &[u8], text: impl Into<Cow<'a, str>>) -> Vec<u8> {
        let mut bytes = self.encode_more(text);
        bytes.splice(..0, original[..self.bom].iter().copied());
        bytes
    }

    pub fn encode_more<'a>(&self, text: impl Into<Cow<'a, str>>) -> Vec<u8> {
        let text = text.into();
        match self.encoding {
            usual if usual == UTF_8 => text.into_owned().into_bytes(),
            wide if wide == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            wide if wide == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(&text).0.into_owned(),
        }
    }

    pub fn is_wide(&self) -> bool {
        [UTF_16LE, UTF_16BE].contains(&self.encoding)
    }

    /// `bytes` less their byte order mark, if the encoding writes markup as ASCII does.
    pub fn ascii_compatible<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        self.encoding.is_ascii_compatible().then(|| &bytes[self.bom..])
    }

    /// Makes `text` safe between tags or in double quotes.
    pub fn escape(&self, text: &str) -> String {
        let escaped = htmlize::escape_attribute(text);
        if self.declared || escaped.is_ascii() {
            return escaped.into_owned();
        }
        escaped
            .chars()
            .map(|c| if c.is_ascii() { c.into() } else { format!("&#{};", u32::from(c)) })
            .collect()
    }
}

fn declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut found = None;
    let handler = element!("meta", |meta| {
        let in_content = || {
            meta.get_attribute("http-equiv")
                .filter(|name| name.eq_ignore_ascii_case("content-type"))?;
            let content = meta.get_attribute("content")?.to_ascii_lowercase();
            let (_, rest) = content.split_once("charset")?;
            Some(rest.split(';').next()?.trim_matches([' ', '=', '"', '\'']).into())
        };
        found = meta
            .get_attribute("charset")
            .or_else(in_content)
            .and_then(|label| Encoding::for_label(label.as_bytes()));
        // An error is how a handler ends the pass.
        if found.is_some() { Err("found".into()) } else { Ok(()) }
    });
    let settings = Settings::new().append_element_content_handler(handler);
    HtmlRewriter::new(settings, |_: &[u8]| {})
        .write(&bytes[..bytes.len().min(DECLARED_WITHIN)])
        .ok();
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    found.map(Encoding::output_encoding)
}
