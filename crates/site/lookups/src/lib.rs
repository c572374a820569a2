//! Checks that a crawler is who it says: by its signature, by its operator's published addresses,
//! or by forward-confirmed reverse DNS.
//!
//! Every check answers at once from what is known, and starts in the background the lookups that
//! it lacks. So no page waits, and nothing is fetched before a crawler comes. A caller that only
//! counts can wait, with [`Verifier::settled`].
//!
//! It must fetch no URL that a request names, only those of the catalogue. A failure must never
//! make a forger of anyone. The crate is internal.

mod address;
mod lookup;
mod published;
mod reverse;
mod signature;
mod verifier;

pub use signature::Signed;
pub use verifier::Verifier;
