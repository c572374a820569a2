//! What the dashboard shows. Each page has a module here, and a file in `templates/` lays it out.

mod chart;
mod figures;
mod frame;
mod notices;
mod text;
mod verdict;
mod visitor;
mod visitors;

pub use figures::Figures;
pub use frame::{Asked, Place};
pub use notices::{Draft, Notices};
pub use visitor::VisitorPage;
pub use visitors::Visitors;
