//! Keeps a service worker's list of hashes true of the files that a build has changed.

use std::io;
use std::path::Path;

use base64::prelude::*;
use hedgerow_html::hashes;
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::site::Site;

pub fn is_list(file: &Path) -> bool {
    file.file_name().and_then(|name| name.to_str()).is_some_and(hashes::is_list)
}

/// Once every other file is written.
pub fn write(site: &Site, list: &Path) -> io::Result<()> {
    let (before, folder) = (site.read(list)?, list.parent().unwrap_or(list));
    let revised = hashes::revise(&before, |url, old| {
        // A URL starts with the path that the site is served under.
        let path = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let tails =
            [&*path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        let file = tails.map(|tail| folder.join(tail)).find(|file| site.files().contains_key(file));
        let bytes = file.and_then(|file| site.read_output(&file).ok());
        Some(match bytes {
            None => old.into(),
            Some(bytes) if old.starts_with("sha256-") => {
                format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(bytes)))
            }
            Some(bytes) => format!("{:x}", Sha1::digest(bytes)),
        })
    });
    if revised.is_some() {
        site.warn_of_stale_copies(list);
    }
    site.put(list, Some(&revised.unwrap_or(before)))
}
