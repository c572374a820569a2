//! Every setting of the site side, declared once in `table.rs`.
//!
//! ```text
//! attributes │ page JSON │ hedgerow.toml │ flags │ middleware options ─▶ Settings ─▶ Plan
//! ```
//!
//! A front door lays what it was given over [`Settings`], which checks each value. [`Plan::new`]
//! checks them together, and the plan is all that the crates below see. `tests/generated.rs` writes
//! the page's copy of the table, the TypeScript types and the table in the docs.
//!
//! This crate knows no TOML, no command line and no file system. It is internal.

mod page;
mod plan;
mod read;
mod setting;
mod table;
mod values;

pub use page::{configured_module, configured_script, wording};
pub use plan::Plan;
pub use read::{Door, NO, YES, is_set};
pub use setting::{Kind, Setting};
pub use table::{Settings, TABLE, TRANSLATE};
pub use values::{ENDPOINT, Endpoint, PathPattern, Selector, SnapshotSource};
