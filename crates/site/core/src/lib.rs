//! The formats and decisions that Hedgerow's parts share.
//!
//! Nothing here does I/O or touches a DOM: callers pass in the random source and the clock. The
//! modules that need no feature are `no_std` and format nothing, because visitors download them as
//! part of the page module.
//!
//! This crate is internal. Hedgerow's public interface is listed in `docs/architecture.md`.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod language;
#[cfg(feature = "lint")]
pub mod lint;
pub mod markup;
pub mod pick;
pub mod place;
pub mod text;
pub mod veil;

#[cfg(feature = "std")]
pub mod bandit;
#[cfg(feature = "std")]
pub mod beacon;
#[cfg(feature = "std")]
pub mod builtin;
#[cfg(feature = "std")]
pub mod field;
#[cfg(feature = "std")]
pub mod hint;
#[cfg(feature = "std")]
pub mod interval;
#[cfg(feature = "std")]
pub mod notice;
#[cfg(feature = "std")]
pub mod refusal;
#[cfg(feature = "std")]
mod setting;
#[cfg(feature = "std")]
pub mod sign;
#[cfg(feature = "std")]
pub mod snapshot;

/// The version of the beacon format.
pub const BEACON_VERSION: u32 = 1;
/// The longest path that a beacon carries. Paths are percent-encoded ASCII.
pub const MAX_PATH_BYTES: usize = 512;
