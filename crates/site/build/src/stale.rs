//! Takes out of `--out` what an earlier build put there and the source no longer has. The owner's
//! own files in that folder stay.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::channels::is_channel;
use crate::disk::Kind;
use crate::site::{Site, is_asset, is_page, path_of};

/// Lists what a build has carried over. It is published with the site, so it names no file.
pub const MANIFEST: &str = ".hedgerow-manifest";
const HEADER: &str = "hedgerow manifest 1";

fn entry(file: &Path) -> String {
    format!("{:.16x}", Sha256::digest(path_of(file)))
}

fn earlier(site: &Site) -> io::Result<HashSet<String>> {
    if !site.target().contains_key(Path::new(MANIFEST)) {
        return Ok(HashSet::new());
    }
    let bytes = site.read_output(Path::new(MANIFEST))?;
    let text = hedgerow_html::text_of(&bytes);
    if text.lines().next() != Some(HEADER) {
        return Err(io::Error::other("is from a newer Hedgerow, or has been changed. Delete it"));
    }
    Ok(text.lines().map(String::from).collect())
}

/// `is_final` leaves no manifest for a later build.
pub fn remove(site: &Site, is_final: bool) -> io::Result<()> {
    let earlier = earlier(site)?;
    // Builds from before there was a manifest.
    let is_built = |file: &Path| {
        let has_mark = |bytes: Vec<u8>| match is_page(file) {
            true => hedgerow_html::text_of(&bytes).contains(" data-hedgerow=\"1\""),
            false => hedgerow_terms::markdown::restore(bytes.clone()) != bytes,
        };
        let may_be = is_page(file) || file.extension().is_some_and(|ending| ending == "md");
        earlier.is_empty() && may_be && site.read_output(file).is_ok_and(has_mark)
    };
    // A folder comes after what it holds.
    for (file, kind) in site.target().iter().rev() {
        let is_gone = !site.files().contains_key(file) && !is_asset(file) && !is_channel(file);
        match kind {
            _ if !is_gone || !earlier.contains(&entry(file)) && !is_built(file) => {}
            Kind::Folder => site.drop_folder_if_empty(file),
            _ => drop(site.attempt(file, || site.put(file, None))),
        }
    }
    let lines = site.files().keys().map(|file| entry(file) + "\n");
    let manifest: String = [format!("{HEADER}\n")].into_iter().chain(lines).collect();
    site.put(Path::new(MANIFEST), (!is_final).then_some(manifest.as_bytes()))
}
