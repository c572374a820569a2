//! What keeps a server up, whatever its clients do.
//!
//! ```text
//! Listener ─▶ accept ─▶ socket ─▶ the caller's answer
//!                          └─▶ Memory ◀─┘
//! ```
//!
//! It caps connections, cuts off readers that stall, and has the two budgets that the collector and
//! the proxy spend: [`Memory`] for buffers, and a [`Limiter`] for requests. It knows nothing of
//! pages or crawlers. The crate is internal.

mod accept;
mod limiter;
mod listener;
mod memory;
mod socket;

pub use accept::{Limits, accept, serve};
pub use limiter::{Limiter, Rate};
pub use listener::{Listener, UNIX_PEER};
pub use memory::{Lease, Memory, SMALL, Short};
pub use socket::Interim;
