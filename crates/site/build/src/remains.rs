//! What the veil should have hidden, in the rest of the site: takes it out, or names the file.

use std::path::Path;

use rayon::prelude::*;

use crate::error::Error;
use crate::leaks::{self, Search};
use crate::pages::Pages;
use crate::site::{MAX_BYTES, Site, extension, is_asset, is_page};
use crate::summary::Warning;

pub fn search(site: &Site, pages: &Pages, values: Vec<String>, scrubs: bool) -> Result<(), Error> {
    if values.is_empty() {
        return Ok(());
    }
    let search =
        Search::new(values.into_iter()).map_err(|error| Error::Usage(error.to_string()))?;
    let as_served = |file: &Path| {
        if !site.is_dry_run() {
            return site.read_output(file).ok();
        }
        let bytes = site.read(file).ok()?;
        let page = is_page(file).then(|| pages.rewrite(&bytes, file, site.files()).ok()?).flatten();
        Some(page.map_or(bytes, |page| page.bytes))
    };
    let files =
        site.sized().filter(|(file, _)| !is_asset(file) && leaks::may_hold_text(&extension(file)));
    files.collect::<Vec<_>>().into_par_iter().for_each(|(file, size)| {
        let is_readable = size <= MAX_BYTES && !matches!(extension(file).as_str(), "br" | "zst");
        let Some(bytes) = is_readable.then(|| as_served(file)).flatten() else {
            return site.warn(Warning::NotSearched, file.display());
        };
        let mut found = search.find(&bytes);
        let scrub = || hedgerow_html::scrub::scrub(&bytes, &|contact| search.has(contact));
        let scrubbed = found.is_some().then(scrub).flatten();
        match scrubbed {
            Some(scrubbed) if scrubs => {
                let written = site.attempt(file, || site.put(file, Some(&scrubbed)));
                if written.is_some() {
                    site.warn_of_stale_copies(file);
                    found = search.find(&scrubbed);
                }
            }
            Some(_) => site.note(|summary| summary.could_scrub = true),
            None => {}
        }
        if let Some(found) = found {
            site.warn(Warning::Leak, format!("{}: {found}", file.display()));
        }
    });
    Ok(())
}
