//! What a build needs from the program that runs it.

use hedgerow_html::Scripts;

use crate::disk::Disk;

pub struct Host<'a> {
    pub disk: &'a dyn Disk,
    pub scripts: Scripts<'a>,
    /// Stands in for `--seed`.
    pub random: u64,
    /// Called with the pages done, and the pages in all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[cfg(not(target_arch = "wasm32"))]
impl<'a> Host<'a> {
    /// This machine's files, and the bundles of this version.
    pub fn native(random: u64, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { disk: &crate::disk::Native, scripts: Scripts::BUILT_IN, random, progress }
    }
}
