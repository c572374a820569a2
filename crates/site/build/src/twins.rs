//! The Markdown that is there for agents: each page's twin, and the site's guides for models.
//!
//! Any other Markdown is left alone. It may be a download, or what a script shows to people.

use std::io;
use std::path::{Path, PathBuf};

use hedgerow_terms::{Terms, markdown};

use crate::pages::Pages;
use crate::site::{Site, extension, is_page};
use crate::summary::Warning;

fn is_guide(file: &Path) -> bool {
    file.file_name().and_then(|name| name.to_str()).is_some_and(markdown::is_guide)
}

/// The file that settings know it by: its page, or a guide itself. `None` if it is neither.
pub fn owner(site: &Site, file: &Path) -> Option<PathBuf> {
    if extension(file) != "md" {
        return is_guide(file).then(|| file.into());
    }
    // `a.html.md`, or `a.md` beside `a.html` or `a/index.html`.
    let stem = file.with_extension("");
    let pages = [
        stem.with_added_extension("html"),
        stem.with_added_extension("htm"),
        stem.join("index.html"),
        stem,
    ];
    pages.into_iter().find(|page| is_page(page) && site.files().contains_key(page))
}

/// With no `terms`, takes out those of an earlier run.
pub fn write(
    site: &Site,
    pages: &Pages,
    terms: Option<&Terms>,
    file: &Path,
    owner: &Path,
    withhold: impl Fn(Vec<u8>) -> Vec<u8>,
) -> io::Result<()> {
    if terms.is_none() && !pages.covers(owner) {
        return site.keep(file);
    }
    let before = site.read(file)?;
    let own = withhold(markdown::restore(before.clone()));
    let terms = terms.filter(|_| pages.protects(owner) && !pages.is_left_out(file));
    let bytes = terms.and_then(|terms| markdown::add(&own, &terms.text(), is_guide(file)));
    if terms.is_some() && bytes.is_none() && own.contains(&0) {
        site.warn(Warning::NoTerms, format_args!("{} is not UTF-8", file.display()));
    }
    site.note(|summary| summary.documents += usize::from(bytes.is_some()));
    let bytes = bytes.unwrap_or(own);
    if bytes != before {
        site.warn_of_stale_copies(file);
    }
    site.put(file, Some(&bytes))
}
