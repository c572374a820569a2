//! The stages of `cargo xtask test`, and the quick part of them.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{lint, tools};

const NODE_TEST: [&str; 5] =
    ["--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=2"];
/// xtask is left out because it is running, and has no tests.
const WORKSPACE: [&str; 4] = ["--locked", "--workspace", "--exclude", "xtask"];
/// The page module's own tests.
const IN_EVERY_ENGINE: [&str; 10] = [
    "changes",
    "contacts",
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

const STAGES: [Stage; 6] = [
    Stage { name: "lint", run: lint::all },
    Stage { name: "rust", run: rust },
    Stage { name: "wasm", run: wasm },
    Stage { name: "browser", run: |sh| node(sh, &["tests/site/browser"], ".test.mjs") },
    Stage { name: "engines", run: engines },
    Stage { name: "services", run: |sh| node(sh, &["tests/site", "tests/guard"], ".test.mjs") },
];

pub fn exists(name: &str) -> bool {
    STAGES.iter().any(|stage| stage.name == name)
}

/// With none chosen, all.
pub fn run(sh: &Shell, chosen: &[&str]) -> Result<()> {
    tools::for_tests(sh)?;
    for stage in STAGES.iter().filter(|stage| chosen.is_empty() || chosen.contains(&stage.name)) {
        (stage.run)(sh).with_context(|| format!("the {} stage failed", stage.name))?;
    }
    Ok(())
}

/// The linters, the Rust tests and what was released. `pkg/` may be stale.
pub fn fast(sh: &Shell) -> Result<()> {
    tools::for_tests(sh)?;
    lint::source(sh)?;
    rust(sh)?;
    node(sh, &["tests/site", "tests/guard"], "released.test.mjs")
}

fn rust(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test {WORKSPACE...}").run()?)
}

fn wasm(sh: &Shell) -> Result<()> {
    let runner = tools::wasm_bindgen(sh)?.join("wasm-bindgen-test-runner");
    let settings = sh.create_temp_dir()?;
    let webdriver = settings.path().join("webdriver.json");
    let browser = tools::CHROMIUM.locate()?;
    // The runner adds --headless and --no-sandbox itself.
    let flags = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ];
    let options = format!(r#"{{"binary": {browser:?}, "args": {flags:?}}}"#);
    sh.write_file(&webdriver, format!(r#"{{"goog:chromeOptions": {options}}}"#))?;
    Ok(cmd!(sh, "cargo test --locked -p hedgerow --lib --target wasm32-unknown-unknown")
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", runner)
        .env("CHROMEDRIVER", tools::CHROMEDRIVER.locate()?)
        .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver)
        .env("WASM_BINDGEN_TEST_TIMEOUT", "120")
        .run()?)
}

/// Tests that drive the real programs from Node.js.
fn node(sh: &Shell, folders: &[&str], ending: &str) -> Result<()> {
    // With the features that the `rust` stage built, so that nothing is compiled twice.
    cmd!(sh, "cargo build {WORKSPACE...} --all-targets").run()?;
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
