//! Paths, as rules name them and as requests have them.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

const ASSET_ENDINGS: &str = "css js mjs map wasm webmanifest png jpg jpeg gif webp avif jxl svg \
    ico bmp woff woff2 ttf otf eot mp3 m4a ogg opus wav flac mp4 m4s webm mov m3u8 mpd ts vtt";

/// Whether it says what the site allows. A crawler that is turned away must be able to read why.
pub fn is_free(path: &str) -> bool {
    matches!(path, "/robots.txt" | "/.well-known/tdmrep.json")
}

/// Whether it is named like something that a page loads. `path` has no query.
pub fn is_asset(path: &str) -> bool {
    let ending = path.rsplit_once('.').map(|(_, ending)| ending).filter(|it| !it.contains('/'));
    ending.is_some_and(|it| ASSET_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(it)))
}

/// The decoded start of the paths that a rule covers.
pub(crate) fn prefix(path: &str) -> Result<String, String> {
    let start = path.trim().trim_end_matches('*');
    if !start.starts_with('/') || start.contains(['*', '?', '$']) {
        return Err(format!("the path {path:?} must be how paths start, such as /members/"));
    }
    Ok(percent_decode_str(start).decode_utf8_lossy().into())
}

/// As a site would take it: `/news/../members//list` is `/members/list`.
pub(crate) fn resolved(path: &str) -> Cow<'_, str> {
    if !["//", "/.", "\\"].iter().any(|odd| path.contains(odd)) {
        return path.into();
    }
    let (mut segments, mut is_folder) = (Vec::new(), false);
    for segment in path.split(['/', '\\']) {
        is_folder = matches!(segment, "" | "." | "..");
        if segment == ".." {
            segments.pop();
        } else if !is_folder {
            segments.push(segment);
        }
    }
    segments.extend(is_folder.then_some(""));
    format!("/{}", segments.join("/")).into()
}
