//! What a build needs from the program that runs it.

use crate::disk::Disk;

pub struct Host<'a> {
    pub disk: &'a dyn Disk,
    /// The text of a script in `pkg/`, by its name.
    pub pkg: fn(&str) -> String,
    /// Stands in for `--seed`.
    pub random: u64,
    /// Called with the pages done, and the pages in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[cfg(not(target_arch = "wasm32"))]
impl<'a> Host<'a> {
    /// This machine's files, and the bundles of this version.
    pub fn native(random: u64, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { disk: &crate::disk::Native, pkg: hedgerow_html::built_in, random, progress }
    }
}
