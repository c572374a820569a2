//! Gathers signs of automation. What each is worth is in `hedgerow_core::sign`.
//!
//! Nothing here keeps a key, a field's value or a position past the comparison that needs it.

pub mod behaviour;
pub mod environment;
