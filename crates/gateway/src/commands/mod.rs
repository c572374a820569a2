//! Each command's arguments and output. Its function says whether all was well.

pub mod audit;
pub mod check;
pub mod inspect;
pub mod panic;
pub mod pins;
pub mod redact;
pub mod serve;
pub mod tools;
