//! Runs the targets in `fuzz/`.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// Our code has no `unsafe`, so no sanitizer is used, and the stable toolchain will do.
const BUILD: [&str; 4] = [
    "--sanitizer=none",
    "--features=libfuzzer-sys",
    "--target-dir=target/fuzz",
    "--codegen-units=16",
];
const LIMITS: [&str; 3] = ["-timeout=10", "-max_len=4096", "-print_final_stats=1"];

pub fn run(sh: &Shell, chosen: &[&str]) -> Result<()> {
    let all =
        cmd!(sh, "cargo fuzz list").read().context("run: cargo install --locked cargo-fuzz")?;
    let seconds = sh.var("FUZZ_SECONDS").unwrap_or_else(|_| "600".into());
    for target in all.lines().filter(|name| chosen.is_empty() || chosen.contains(name)) {
        let corpus = sh.create_dir(format!("fuzz/corpus/{target}"))?;
        cmd!(sh, "cargo fuzz run {BUILD...} {target} {corpus} fuzz/seeds/{target} -- {LIMITS...}")
            .arg(format!("-max_total_time={seconds}"))
            .env("CARGO_PROFILE_RELEASE_LTO", "off")
            .run()?;
    }
    Ok(())
}
