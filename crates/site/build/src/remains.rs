//! What the veil should hide, in the files that it cannot cover: withholds it, or names the file.

use std::path::Path;

use hedgerow_contacts::Format;
use hedgerow_html::{Context, Rewriter, Withholding};
use rayon::prelude::*;

use crate::error::Error;
use crate::leaks::{self, Search};
use crate::pages::Pages;
use crate::site::{MAX_BYTES, Site, extension, is_asset, is_page};
use crate::summary::Warning;
use crate::twins;

pub struct Remains<'a> {
    site: &'a Site<'a>,
    pages: &'a Pages<'a>,
    rewriter: &'a Rewriter,
    /// For what the pages veil.
    search: Search,
    /// The home page's, for data that names none.
    language: String,
    /// The owner has another copy of each file, or has said to go ahead.
    withholds: bool,
}

impl<'a> Remains<'a> {
    /// `None` with no veil. `values` is what the pages veil.
    pub fn new(
        site: &'a Site,
        pages: &'a Pages,
        values: Vec<String>,
        scrubs: bool,
    ) -> Result<Option<Self>, Error> {
        let Some(rewriter) = pages.veiling() else { return Ok(None) };
        let search =
            Search::new(values.into_iter()).map_err(|error| Error::Usage(error.to_string()))?;
        let home = site.read(Path::new("index.html")).unwrap_or_default();
        let (language, withholds) =
            (hedgerow_html::language_of(&home), scrubs || !site.is_in_place());
        Ok(Some(Self { site, pages, rewriter, search, language, withholds }))
    }

    /// Not what the owner has excluded, nor what is published for machines, such as security.txt.
    fn guards(&self, file: &Path) -> bool {
        let is_for_machines = file.starts_with(".well-known") || file == Path::new("robots.txt");
        let page = twins::owner(self.site, file).or_else(|| is_page(file).then(|| file.into()));
        let is_left_out = self.pages.is_left_out(file)
            || page.is_some_and(|it| is_page(&it) && !self.pages.protects(&it));
        !is_for_machines && !is_left_out && !is_asset(file)
    }

    /// A script is left as it is: people run it, and a page may know it by its hash.
    pub fn format(&self, file: &Path) -> Option<Format> {
        let format = Format::of_extension(&extension(file)).filter(|it| *it != Format::Script);
        format.filter(|_| self.guards(file))
    }

    fn is_hidden(&self, contact: &str) -> bool {
        self.pages.veils_contacts() || self.search.has(contact)
    }

    fn take_out(&self, file: &Path, found: Withholding) -> Option<Vec<u8>> {
        if found.is_empty() {
            return None;
        }
        if !self.withholds {
            self.site.note(|summary| summary.could_withhold = true);
            return None;
        }
        self.site.warn_of_stale_copies(file);
        self.site.note(|summary| summary.withheld.push(file.into()));
        Some(found.apply())
    }

    /// What to write for a file that is not veiled.
    pub fn withhold(&self, file: &Path, bytes: Vec<u8>) -> Vec<u8> {
        let context = Context { language: &self.language, ..Context::at("") };
        let found =
            self.format(file).and_then(|it| self.rewriter.withhold(&bytes, it, &context).ok());
        let found = found
            .map(|found| if is_page(file) { found } else { found.only(|it| self.is_hidden(it)) });
        found.and_then(|found| self.take_out(file, found)).unwrap_or(bytes)
    }

    /// Searches the output, once it is written. `in_dry_run` gives what a file would hold.
    pub fn search(&self, in_dry_run: impl Fn(&Path) -> Option<Vec<u8>> + Sync) {
        let site = self.site;
        let is_searched = |file: &Path| self.guards(file) && leaks::may_hold_text(&extension(file));
        let files: Vec<_> = site.output().filter(|(file, _)| is_searched(file)).collect();
        files.into_par_iter().for_each(|(file, size)| {
            let is_readable = size <= MAX_BYTES && !matches!(&*extension(file), "br" | "zst");
            let is_written = !site.is_dry_run() || !site.files().contains_key(file);
            let read = || if is_written { site.read_output(file).ok() } else { in_dry_run(file) };
            match is_readable.then(read).flatten() {
                Some(bytes) => self.judge(file, bytes),
                None => site.warn(Warning::NotSearched, file.display()),
            }
        });
    }

    fn judge(&self, file: &Path, mut bytes: Vec<u8>) {
        let mut found = self.search.find(&bytes);
        // With `veil.contacts`, the veil has covered these.
        if is_page(file) && !found.is_empty() && !self.pages.veils_contacts() {
            let metadata = self.rewriter.withhold_metadata(&bytes, &Context::at("")).ok();
            let metadata = metadata.map(|found| found.only(|it| self.is_hidden(it)));
            if let Some(less) = metadata.and_then(|found| self.take_out(file, found)) {
                self.site.attempt(file, || self.site.put(file, Some(&less)));
                (found, bytes) = (self.search.find(&less), less);
            }
        }
        let format = self.format(file).filter(|_| !is_page(file) || !found.is_empty());
        let mut sure = format
            .map_or(Vec::new(), |it| hedgerow_html::exposed_contacts(&bytes, it, &self.language));
        sure.retain(|contact| self.is_hidden(contact));
        // The owner may have made a contact public in one place of a page.
        found.retain(|value| !(is_page(file) && leaks::is_contact(value)));
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| leaks::is_no_chance(it));
        if sure.is_empty() {
            sure.extend(certain.into_iter().map(String::from));
        }
        let (warning, quoted) = match leaks::quote(&sure) {
            Some(quoted) => (Warning::Leak, Some(quoted)),
            None => (Warning::Phrase, leaks::quote(&doubtful)),
        };
        quoted.inspect(|quoted| self.site.warn(warning, format!("{}: {quoted}", file.display())));
    }
}
