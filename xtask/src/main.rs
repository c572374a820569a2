//! The project's chores: `cargo xtask test`, `fast`, `pkg`, `dist` and `fuzz`.
//!
//! Each is a list of commands that a developer could type. Nothing of the product depends on this
//! crate, and it depends on nothing of the product.

mod dist;
mod fuzz;
mod lint;
mod pkg;
mod stages;
mod tools;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::Shell;

const USAGE: &str = "\
usage: cargo xtask test [STAGE]...   every check and test, or these stages:
                                     lint rust browser engines services
       cargo xtask fast              the checks that need only Rust and Node.js
       cargo xtask pkg               rebuild pkg/
       cargo xtask dist              make the packages, in dist/
       cargo xtask fuzz [TARGET]...  ten minutes for each, with cargo-fuzz";

fn main() -> Result<()> {
    let sh = Shell::new()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    sh.change_dir(root.context("xtask has no parent folder")?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["fast"] | ["test", "fast"] => stages::fast(&sh),
        ["pkg"] => pkg::build(&sh),
        ["dist"] => dist::build(&sh),
        ["fuzz", ref chosen @ ..] => fuzz::run(&sh, chosen),
        ["test", ref chosen @ ..] if chosen.iter().all(|name| stages::exists(name)) => {
            stages::run(&sh, chosen)
        }
        _ => bail!(USAGE),
    }
}
