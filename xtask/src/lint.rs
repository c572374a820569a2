//! Formatters, linters and type checkers.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{pkg, tools};

const MAX_COLUMNS: usize = 100;
/// For a script tag, and so with no types.
const CLASSIC_SCRIPTS: [&str; 2] = ["hedgerow.js", "hedgerow.notice.js"];

/// The checks of Rust and TypeScript, which hold while `pkg/` is stale.
pub fn source(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    check_columns(sh)?;
    cmd!(sh, "cargo clippy --locked --all-targets -- -D warnings").run()?;
    for shape in [
        &["-p", "hedgerow", "--features=bundle"][..],
        &["-p", "hedgerow-wasm-build", "-p", "hedgerow-wasm-server", "-p", "hedgerow-guard-wasm"],
    ] {
        let target = "--target=wasm32-unknown-unknown";
        cmd!(sh, "cargo clippy --locked {target} {shape...} -- -D warnings").run()?;
    }
    cmd!(sh, "npx biome ci --error-on-warnings").run()?;
    Ok(cmd!(sh, "npx tsc").run()?)
}

pub fn all(sh: &Shell) -> Result<()> {
    pkg::check_fresh(sh)?;
    source(sh)?;
    let python = tools::python_linters(sh)?;
    cmd!(sh, "{python} -m ruff format --check bench").run()?;
    cmd!(sh, "{python} -m ruff check bench").run()?;
    cmd!(sh, "{python} -m mypy --strict --ignore-missing-imports bench").run()?;
    cmd!(sh, "npx publint --strict").run()?;
    Ok(cmd!(sh, "npx attw --pack --profile esm-only --exclude-entrypoints {CLASSIC_SCRIPTS...}")
        .run()?)
}

/// rustfmt wraps neither comments nor strings, and gives up on an expression that holds a long one.
fn check_columns(sh: &Shell) -> Result<()> {
    let mut pending = Vec::from(["src", "crates", "xtask/src", "fuzz/src"].map(PathBuf::from));
    let mut long = Vec::new();
    while let Some(path) = pending.pop() {
        if sh.current_dir().join(&path).is_dir() {
            pending.extend(sh.read_dir(path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            for (number, line) in (1..).zip(sh.read_file(&path)?.lines()) {
                if line.chars().count() > MAX_COLUMNS {
                    long.push(format!("{}:{number}", path.display()));
                }
            }
        }
    }
    ensure!(long.is_empty(), "over {MAX_COLUMNS} columns:\n{}", long.join("\n"));
    Ok(())
}
