//! The rewriter for JavaScript runtimes: `hedgerow build`, and the core of `hedgerow/server`.
//!
//! This crate only translates between JavaScript and the other crates. It must hold no rule about
//! pages, so that the native program writes the same bytes, and reaches the system only through
//! the imports in `build`.

pub mod build;
pub mod server;
