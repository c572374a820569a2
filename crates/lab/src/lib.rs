//! The lab.

pub mod chromium;
