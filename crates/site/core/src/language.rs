//! Language tags, such as `de` and `pt-BR`, and how well one suits a page.

use alloc::string::String;

use crate::text::around;

/// In lower case and with hyphens, since pages also write `pt_BR`.
pub fn normalize(tag: &str) -> String {
    let mut normal = String::new();
    for byte in tag.bytes().filter(u8::is_ascii_graphic) {
        normal.push(if byte == b'_' { '-' } else { byte.to_ascii_lowercase().into() });
    }
    normal
}

/// The language alone, of a normalized tag.
pub fn primary(tag: &str) -> &str {
    around(tag, b'-').0
}

pub fn read(written: &str) -> Result<String, &'static str> {
    let tag = normalize(written);
    let is_plain = tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain
        && tag.len() == written.len()
        && tag.len() <= 35
        && matches!(primary(&tag).len(), 2 | 3)
    {
        Ok(tag)
    } else {
        Err("must be a language tag such as de or pt-BR")
    }
}

/// Higher is better: the page's own tag, one that it narrows, its language in another region, no
/// language, and English. Both tags are normalized.
pub(crate) fn fit(notice: &str, page: &str) -> usize {
    match page.strip_prefix(notice).map(str::as_bytes) {
        _ if notice.is_empty() => 2,
        Some([] | [b'-', ..]) => 3 + notice.len(),
        _ if primary(notice) == primary(page) => 3,
        _ => usize::from(primary(notice) == "en"),
    }
}
