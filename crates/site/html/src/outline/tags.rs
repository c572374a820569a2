//! What HTML's tree construction needs to know about a tag name.

/// Starts by ending an open `<p>`.
pub const ENDS_P: u16 = 1;
/// HTML's "special" category: an inline element's end tag does not reach past one.
pub const SPECIAL: u16 = 2;
/// No end tag but a table's reaches past one.
pub const SCOPE: u16 = 4;
/// Opened again after a block that cut it short.
pub const FORMATTING: u16 = 8;
pub const IN_HEAD: u16 = 16;
pub const TABLE_PART: u16 = 32;
pub const HEADING: u16 = 64;
/// Holds text that is not parsed as markup.
pub const RAW: u16 = 128;
/// A build reads its attributes.
pub const READ: u16 = 256;

/// `name` is in lower case.
pub fn traits(name: &str) -> u16 {
    match name {
        "address" | "article" | "aside" | "blockquote" | "center" | "dd" | "details" | "dialog"
        | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer"
        | "form" | "header" | "hgroup" | "hr" | "li" | "listing" | "main" | "menu" | "nav"
        | "ol" | "p" | "pre" | "search" | "section" | "summary" | "ul" => ENDS_P | SPECIAL,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => ENDS_P | SPECIAL | HEADING,
        "a" | "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike"
        | "strong" | "tt" | "u" => FORMATTING,
        "table" => ENDS_P | SPECIAL | SCOPE,
        "caption" | "td" | "th" => SPECIAL | SCOPE | TABLE_PART,
        "col" | "colgroup" | "tbody" | "tfoot" | "thead" | "tr" => SPECIAL | TABLE_PART,
        "applet" | "marquee" | "object" | "select" | "foreignobject" | "html" | "body" => {
            SPECIAL | SCOPE
        }
        "button" => SPECIAL,
        "template" => SPECIAL | SCOPE | IN_HEAD,
        "base" | "link" | "meta" => IN_HEAD | READ,
        "basefont" | "bgsound" => IN_HEAD,
        "script" => IN_HEAD | RAW | READ,
        "noframes" | "noscript" | "style" | "title" => IN_HEAD | RAW,
        "iframe" | "noembed" | "textarea" => RAW,
        "plaintext" | "xmp" => ENDS_P | RAW,
        _ => 0,
    }
}
