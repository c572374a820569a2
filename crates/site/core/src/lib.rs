//! The formats and decisions that Hedgerow's parts share.
//!
//! Nothing here does I/O or touches a DOM: callers pass in the random source and the clock. The
//! crate is `no_std` and formats no numbers, because all that the page module uses of it is
//! downloaded by every visitor.
//!
//! This crate is internal. Hedgerow's public interface is listed in `docs/architecture.md`.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "std")]
pub mod bandit;
#[cfg(feature = "std")]
pub mod beacon;
pub mod builtin;
pub mod decoy;
pub mod field;
pub mod hint;
#[cfg(feature = "std")]
pub mod interval;
pub mod language;
#[cfg(feature = "lint")]
pub mod lint;
pub mod markup;
pub mod notice;
pub mod place;
#[cfg(feature = "std")]
pub mod refusal;
#[cfg(feature = "std")]
mod setting;
pub mod sign;
pub mod snapshot;
pub mod text;
pub mod veil;

/// The version of the beacon format.
pub const BEACON_VERSION: u32 = 1;
/// The longest path that a beacon carries. Paths are percent-encoded ASCII.
pub const MAX_PATH_BYTES: usize = 512;
