//! What HTML's tree construction needs to know about a tag name.

/// Starts by ending an open `<p>`.
pub const ENDS_P: u16 = 1;
/// HTML's "special" category: an inline element's end tag does not reach past one.
pub const SPECIAL: u16 = 1 << 1;
/// No end tag but a table's reaches past one.
pub const SCOPE: u16 = 1 << 2;
/// Opened again after a block that cut it short.
pub const FORMATTING: u16 = 1 << 3;
/// Formatting that was cut short is not opened again across one.
pub const MARKER: u16 = 1 << 4;
pub const IN_HEAD: u16 = 1 << 5;
pub const TABLE_PART: u16 = 1 << 6;
pub const HEADING: u16 = 1 << 7;
/// Holds text that is not parsed as markup.
pub const RAW: u16 = 1 << 8;
/// Takes no end tag.
pub const VOID: u16 = 1 << 9;
/// Its end tag is implied by its parent's.
pub const ENDS_ITSELF: u16 = 1 << 10;
/// Of SVG or MathML.
pub const FOREIGN: u16 = 1 << 11;

/// `name` is in lower case.
pub fn traits(name: &str) -> u16 {
    match name {
        "address" | "article" | "aside" | "blockquote" | "center" | "details" | "dialog"
        | "dir" | "div" | "dl" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
        | "header" | "hgroup" | "listing" | "main" | "menu" | "nav" | "ol" | "pre" | "search"
        | "section" | "summary" | "ul" => ENDS_P | SPECIAL,
        "dd" | "dt" | "li" | "p" => ENDS_P | SPECIAL | ENDS_ITSELF,
        "optgroup" | "option" | "rb" | "rp" | "rt" | "rtc" => ENDS_ITSELF,
        "hr" => ENDS_P | VOID,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => ENDS_P | SPECIAL | HEADING,
        "a" | "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike"
        | "strong" | "tt" | "u" => FORMATTING,
        "table" => ENDS_P | SPECIAL | SCOPE,
        "caption" | "td" | "th" => SPECIAL | SCOPE | MARKER | TABLE_PART,
        "colgroup" | "tbody" | "tfoot" | "thead" | "tr" => SPECIAL | TABLE_PART,
        "col" => TABLE_PART | VOID,
        "applet" | "marquee" | "object" => SPECIAL | SCOPE | MARKER,
        "select" | "html" | "body" => SPECIAL | SCOPE,
        "button" => SPECIAL,
        "template" => SPECIAL | SCOPE | MARKER | IN_HEAD,
        "base" | "basefont" | "bgsound" | "link" | "meta" => IN_HEAD | VOID,
        "area" | "br" | "embed" | "frame" | "image" | "img" | "input" | "keygen" | "param"
        | "source" | "track" | "wbr" => VOID,
        "noframes" | "noscript" | "script" | "style" | "title" => IN_HEAD | RAW,
        "iframe" | "noembed" | "textarea" => RAW,
        "plaintext" | "xmp" => ENDS_P | RAW,
        _ => 0,
    }
}

/// For an element inside SVG or MathML. Those that hold HTML again are a [`SCOPE`].
pub fn foreign_traits(name: &str) -> u16 {
    match name {
        "foreignobject" | "desc" | "title" | "mi" | "mo" | "mn" | "ms" | "mtext"
        | "annotation-xml" => FOREIGN | SPECIAL | SCOPE,
        _ => FOREIGN,
    }
}

/// Whether this start tag ends the SVG or MathML that it is in.
pub fn leaves_foreign<'a>(name: &str, mut attributes: impl Iterator<Item = &'a str>) -> bool {
    let styles_text = |given: &str| {
        ["color", "face", "size"].iter().any(|known| given.eq_ignore_ascii_case(known))
    };
    match name {
        "font" => attributes.any(styles_text),
        "b" | "big" | "blockquote" | "body" | "br" | "center" | "code" | "dd" | "div" | "dl"
        | "dt" | "em" | "embed" | "head" | "hr" | "i" | "img" | "li" | "listing" | "menu"
        | "meta" | "nobr" | "ol" | "p" | "pre" | "ruby" | "s" | "small" | "span" | "strong"
        | "strike" | "sub" | "sup" | "table" | "tt" | "u" | "ul" | "var" => true,
        _ => traits(name) & HEADING != 0,
    }
}
