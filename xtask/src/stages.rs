//! The stages of `cargo xtask test`, and the quick part of them.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{lint, tools};

/// A file that hangs fails after ten minutes, and is named.
const NODE_TEST: [&str; 6] = [
    "--import",
    "tsx",
    "--test",
    "--test-reporter=spec",
    "--test-concurrency=2",
    "--test-timeout=600000",
];
/// xtask is left out because it is running, and has no tests.
const WORKSPACE: [&str; 4] = ["--locked", "--workspace", "--exclude", "xtask"];
/// In the name of each Rust test that drives a browser.
const NEEDS_BROWSER: &str = "in_chromium";
/// The page module's own tests.
const IN_EVERY_ENGINE: [&str; 11] = [
    "changes",
    "contacts",
    "editors",
    "hydration",
    "libraries",
    "loading",
    "placement",
    "resting",
    "settings",
    "unnoticed",
    "veil",
];

struct Stage {
    name: &'static str,
    run: fn(&Shell) -> Result<()>,
}

const STAGES: [Stage; 5] = [
    Stage { name: "lint", run: lint::all },
    Stage { name: "rust", run: rust },
    Stage { name: "browser", run: |sh| node(sh, &["tests/site/browser"], ".test.mjs") },
    Stage { name: "engines", run: engines },
    Stage { name: "services", run: |sh| node(sh, &["tests/site", "tests/guard"], ".test.mjs") },
];

pub fn exists(name: &str) -> bool {
    STAGES.iter().any(|stage| stage.name == name)
}

/// With none chosen, all.
pub fn run(sh: &Shell, chosen: &[&str]) -> Result<()> {
    // Installing mostly waits for the network, so a whole run compiles meanwhile.
    let installer = sh.clone();
    let installing = std::thread::spawn(move || tools::for_tests(&installer));
    let compiled = if chosen.is_empty() { compile(sh) } else { Ok(()) };
    installing.join().expect("installing does not panic").and(compiled)?;
    for stage in STAGES.iter().filter(|stage| chosen.is_empty() || chosen.contains(&stage.name)) {
        (stage.run)(sh).with_context(|| format!("the {} stage failed", stage.name))?;
    }
    Ok(())
}

/// What needs only Rust and Node.js. `pkg/` may be stale.
pub fn fast(sh: &Shell) -> Result<()> {
    tools::for_builds(sh)?;
    lint::source(sh)?;
    cmd!(sh, "cargo test {WORKSPACE...} -- --skip {NEEDS_BROWSER}").run()?;
    node(sh, &["tests/site", "tests/guard"], "released.test.mjs")
}

/// With the features that the `rust` stage needs, so that nothing is compiled twice.
fn compile(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo build {WORKSPACE...} --all-targets").run()?)
}

fn rust(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test {WORKSPACE...}").run()?)
}

/// Tests that drive the real programs from Node.js.
fn node(sh: &Shell, folders: &[&str], ending: &str) -> Result<()> {
    compile(sh)?;
    let mut files = Vec::new();
    for folder in folders {
        files.extend(sh.read_dir(folder)?);
    }
    files.retain(|file| file.to_string_lossy().ends_with(ending));
    Ok(cmd!(sh, "node {NODE_TEST...} {files...}").run()?)
}

/// The page module's own tests again, in the other browsers.
fn engines(sh: &Shell) -> Result<()> {
    let files = &IN_EVERY_ENGINE.map(|name| format!("tests/site/browser/{name}.test.mjs"));
    for engine in ["firefox", "webkit"] {
        // WebKitGTK runs on Linux alone.
        if engine != "webkit" || cfg!(target_os = "linux") {
            cmd!(sh, "node {NODE_TEST...} {files...}")
                .env("ENGINE", engine)
                .run()
                .context(engine)?;
        }
    }
    Ok(())
}
