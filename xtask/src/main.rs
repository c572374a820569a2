//! The project's chores: `cargo xtask test`, `pkg` and `fuzz`.

mod pkg;
mod tools;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str =
    "usage: cargo xtask test [lint|rust|wasm|browser|engines|services]...   every check and test, or some
       cargo xtask pkg                                         rebuild pkg/
       cargo xtask fuzz [TARGET]...                            ten minutes for each, with cargo-fuzz";

const NODE_TEST: [&str; 5] =
    ["--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=2"];

type Stage = fn(&Shell) -> Result<()>;
const STAGES: [(&str, Stage); 6] = [
    ("lint", lint),
    ("rust", rust),
    ("wasm", wasm),
    ("browser", |sh| node(sh, &["tests/site/browser"])),
    ("engines", engines),
    ("services", |sh| node(sh, &["tests/site", "tests/guard"])),
];

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no parent folder")?,
    );
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_stage = |name: &String| STAGES.iter().any(|stage| stage.0 == name);
    match arguments.split_first() {
        Some((task, [])) if task == "pkg" => pkg::build(&sh),
        Some((task, chosen)) if task == "fuzz" => fuzz(&sh, chosen),
        Some((task, chosen)) if task == "test" && chosen.iter().all(is_stage) => {
            tools::for_tests(&sh)?;
            let mut stages =
                STAGES.iter().filter(|stage| chosen.is_empty() || chosen.contains(&stage.0.into()));
            stages.try_for_each(|(name, stage)| {
                stage(&sh).with_context(|| format!("the {name} stage failed"))
            })
        }
        _ => bail!(USAGE),
    }
}

/// Our code has no `unsafe`, so no sanitizer is used, and the stable toolchain will do.
fn fuzz(sh: &Shell, chosen: &[String]) -> Result<()> {
    let all =
        cmd!(sh, "cargo fuzz list").read().context("run: cargo install --locked cargo-fuzz")?;
    for target in all.lines().filter(|name| chosen.is_empty() || chosen.iter().any(|it| it == name))
    {
        let corpus = sh.create_dir(format!("fuzz/corpus/{target}"))?;
        let build = [
            "--sanitizer=none",
            "--features=libfuzzer-sys",
            "--target-dir=target/fuzz",
            "--codegen-units=16",
        ];
        let limits =
            ["-max_total_time=600", "-timeout=10", "-max_len=4096", "-print_final_stats=1"];
        cmd!(sh, "cargo fuzz run {build...} {target} {corpus} fuzz/seeds/{target} -- {limits...}")
            .env("CARGO_PROFILE_RELEASE_LTO", "off")
            .run()?;
    }
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    pkg::check_fresh(sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --locked --all-targets -- -D warnings").run()?;
    for shape in ["--all-targets", "--features=bundle,render"] {
        cmd!(sh, "cargo clippy --locked -p hedgerow --target wasm32-unknown-unknown {shape} -- -D warnings")
            .run()?;
    }
    cmd!(sh, "cargo clippy --locked -p hedgerow-site-wasm -p hedgerow-guard-wasm --target wasm32-unknown-unknown -- -D warnings").run()?;
    cmd!(sh, "npx biome ci --error-on-warnings").run()?;
    cmd!(sh, "npx tsc").run()?;
    cmd!(sh, "npx publint --strict").run()?;
    cmd!(sh, "npx attw --pack --profile esm-only --exclude-entrypoints hedgerow.js").run()?;
    let python = tools::python_linters(sh)?;
    cmd!(sh, "{python} -m ruff format --check bench").run()?;
    cmd!(sh, "{python} -m ruff check bench").run()?;
    Ok(cmd!(sh, "{python} -m mypy --strict --ignore-missing-imports bench").run()?)
}

fn rust(sh: &Shell) -> Result<()> {
    // xtask is left out because it is running, and has no tests.
    Ok(cmd!(sh, "cargo test --locked --workspace --exclude xtask").run()?)
}

fn wasm(sh: &Shell) -> Result<()> {
    let runner = tools::wasm_bindgen(sh)?.join("wasm-bindgen-test-runner");
    let settings = sh.create_temp_dir()?;
    let webdriver = settings.path().join("webdriver.json");
    let browser = tools::CHROMIUM.locate()?;
    // The runner adds --headless and --no-sandbox itself.
    let flags = r#"["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]"#;
    sh.write_file(
        &webdriver,
        format!(r#"{{"goog:chromeOptions": {{"binary": {browser:?}, "args": {flags}}}}}"#),
    )?;
    Ok(cmd!(sh, "cargo test --locked -p hedgerow --lib --target wasm32-unknown-unknown")
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", runner)
        .env("CHROMEDRIVER", tools::CHROMEDRIVER.locate()?)
        .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver)
        .env("WASM_BINDGEN_TEST_TIMEOUT", "120")
        .run()?)
}

/// Tests that drive the real programs from Node.js.
fn node(sh: &Shell, folders: &[&str]) -> Result<()> {
    // With the features that the `rust` stage built, so that nothing is compiled twice.
    cmd!(sh, "cargo build --locked --workspace --exclude xtask --all-targets").run()?;
    let mut files = Vec::new();
    for folder in folders {
        files.extend(sh.read_dir(folder)?);
    }
    files.retain(|file| file.to_string_lossy().ends_with(".test.mjs"));
    Ok(cmd!(sh, "node {NODE_TEST...} {files...}").run()?)
}

/// The page module's own tests again, in the other browsers.
fn engines(sh: &Shell) -> Result<()> {
    let files = &["changes", "hydration", "loading", "placement", "veil"]
        .map(|it| format!("tests/site/browser/{it}.test.mjs"));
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
