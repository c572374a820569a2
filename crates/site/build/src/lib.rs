//! `hedgerow build`: protects a folder of built HTML, for readers that run no JavaScript.
//!
//! [`build`] walks a folder, hands each page to `hedgerow-html`, writes the script and the
//! stylesheet, states the terms in robots.txt and the other channels, withholds contacts from
//! data files, and searches every file for what the veil should have hidden. One bad file is
//! named in the [`Summary`], and the rest go on.
//!
//! It reads no markup itself, prints nothing, and reaches files only through a [`Disk`], so that
//! the same code runs natively and as WebAssembly in Node.js. The crate is internal, and the
//! command's flags are public.

mod channels;
mod disk;
mod error;
mod hashes;
mod host;
pub mod leaks;
mod options;
mod pages;
mod remains;
mod site;
mod stale;
mod steps;
mod summary;
mod twins;

#[cfg(not(target_arch = "wasm32"))]
pub use disk::Native;
pub use disk::{Disk, Kind, Lock};
pub use error::Error;
pub use host::Host;
pub use options::{Arguments, Sections};
pub use site::{MAX_BYTES, is_page, path_of};
pub use stale::MANIFEST;
pub use steps::build;
pub use summary::Summary;
