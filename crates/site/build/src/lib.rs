//! `hedgerow build`: protects a folder of built HTML, for readers that run no JavaScript.
//!
//! [`page`] turns one page's bytes into protected bytes and does no I/O. [`site`] walks a folder through a
//! [`Disk`], so that the same code runs natively and as WebAssembly in Node.js.
//!
//! This crate is internal. The command's flags, and the markup that it can undo, are the public interface.

mod assets;
pub mod csp;
mod disk;
pub mod leaks;
mod options;
mod page;
mod robots;
mod site;
mod summary;

use std::path::PathBuf;

#[cfg(not(target_arch = "wasm32"))]
pub use disk::Native;
pub use disk::{Disk, Kind};
pub use options::{Arguments, Config};
pub use page::{language_of, text_of};
pub use site::{Host, build};
pub use summary::Summary;

/// What stops a whole build. A page that fails is in the [`Summary`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Config(#[from] hedgerow_config::Error),
    #[error("{file}: {1}", file = .0.display())]
    Disk(PathBuf, std::io::Error),
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error("{0}")]
    Usage(String),
}
