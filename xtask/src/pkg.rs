//! Builds `pkg/`, which is committed so that users need no WebAssembly toolchain.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use crate::tools;

/// Everything that `pkg/` is made from.
const SOURCES: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "crates/site/config/Cargo.toml",
    "crates/site/config/src",
    "crates/site/contacts/Cargo.toml",
    "crates/site/contacts/build.rs",
    "crates/site/contacts/data",
    "crates/site/contacts/src",
    "crates/site/core/Cargo.toml",
    "crates/site/core/data",
    "crates/site/core/src",
    "crates/guard/wasm/Cargo.toml",
    "crates/guard/wasm/src",
    "crates/guard/rules/Cargo.toml",
    "crates/guard/rules/data",
    "crates/guard/rules/src",
    "crates/site/settings/Cargo.toml",
    "crates/site/settings/src",
    "crates/site/wasm-build",
    "crates/site/wasm-server",
    "crates/site/build/Cargo.toml",
    "crates/site/build/src",
    "crates/site/crawlers/Cargo.toml",
    "crates/site/crawlers/build.rs",
    "crates/site/crawlers/data",
    "crates/site/crawlers/src",
    "crates/site/exchange/Cargo.toml",
    "crates/site/exchange/src",
    "crates/site/html/Cargo.toml",
    "crates/site/html/src",
    "crates/site/init",
    "crates/site/terms/Cargo.toml",
    "crates/site/terms/src",
    "js",
    "package-lock.json",
    "src",
    "tsconfig.json",
    "www/demo.ts",
    "www/errand.ts",
    "www/harvest.ts",
    "www/pane.ts",
    "www/tools.ts",
    "xtask/src/pkg.rs",
];
/// Before raising this, check that each unstable option below still does what its comment says.
const COMPILER: &str = "1.95.0";
const PAGE: &str = "hedgerow";
/// The features of each build, which also name its folder.
const PAGE_BUILDS: [&str; 4] = ["place", "spans", "place,spans", "render"];
const RECORD: &str = "pkg/sources.sha256";

/// For the page module alone. `core` and `alloc` are compiled with it, so that a panic is a bare
/// trap and no message or path is shipped. These options are unstable.
const OWN_CORE: [&str; 2] = ["-Zbuild-std=core,alloc", "-Zbuild-std-features=optimize_for_size"];
const BARE_TRAPS: [&str; 2] = ["-Zunstable-options", "-Cpanic=immediate-abort"];
/// A small stack after the data, so that the instance starts with one page of memory and addresses
/// stay short. The module does not recurse. The two LLVM options, on loops and inlining, save 300
/// bytes.
const PAGE_LAYOUT: [&str; 5] = [
    "-Cllvm-args=-disable-lsr",
    "-Clink-arg=-zstack-size=32768",
    "-Clink-arg=--no-stack-first",
    "-Clink-arg=--global-base=1024",
    "-Cllvm-args=-inline-threshold=10",
];

pub fn build(sh: &Shell) -> Result<()> {
    let compiler = cmd!(sh, "rustc --version").read()?;
    ensure!(
        compiler.starts_with(&format!("rustc {COMPILER} ")),
        "pkg/ is built with unstable options that were checked on Rust {COMPILER} alone, and this \
         is {compiler}. Run: rustup run --install {COMPILER} cargo xtask pkg"
    );
    tools::for_builds(sh)?;
    cmd!(sh, "rustup component add rust-src").run()?;
    let out = "target/pkg/bindgen";
    for features in PAGE_BUILDS {
        let chosen = format!("--features=bundle,{features}");
        compile(sh, PAGE, &["--no-default-features", &chosen, "--profile=bundle"])?;
        bind(sh, "bundle/hedgerow", &format!("{out}/{features}"))?;
    }
    for job in ["build", "server"] {
        compile(sh, &format!("hedgerow-wasm-{job}"), &["--profile=node"])?;
        bind(sh, &format!("node/hedgerow_wasm_{job}"), &format!("{out}/{job}"))?;
    }
    compile(sh, "hedgerow-guard-wasm", &["--profile=bundle"])?;
    bind(sh, "bundle/hedgerow_guard_wasm", &format!("{out}/guard"))?;
    cmd!(sh, "npx tsx js/bundler/main.ts {out}").run()?;
    Ok(sh.write_file(RECORD, digest(sh)?)?)
}

fn compile(sh: &Shell, package: &str, cargo: &[&str]) -> Result<()> {
    // Keeps this machine's folders out of the module, so that any machine builds the same bytes.
    let cargo_home = sh.var("CARGO_HOME")?;
    let mut flags = vec![
        "-Ctarget-feature=-reference-types".into(),
        format!("--remap-path-prefix={}=", sh.current_dir().display()),
    ];
    for registry in sh.read_dir(Path::new(&cargo_home).join("registry/src"))? {
        flags.push(format!("--remap-path-prefix={}=crates", registry.display()));
    }
    let target = ["--target=wasm32-unknown-unknown", "--target-dir=target/pkg"];
    let mut command = cmd!(
        sh,
        "cargo rustc --locked -p {package} --lib --crate-type=cdylib {target...} {cargo...}"
    );
    if package == PAGE {
        flags.extend(BARE_TRAPS.map(Into::into));
        command = command.args(OWN_CORE).arg("--").args(PAGE_LAYOUT).env("RUSTC_BOOTSTRAP", "1");
    }
    Ok(command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).run()?)
}

fn bind(sh: &Shell, module: &str, out: &str) -> Result<()> {
    let wasm_bindgen = tools::wasm_bindgen(sh)?.join("wasm-bindgen");
    // Told that reference types are off, wasm-bindgen keeps JavaScript values in an array instead
    // of wrapping every import, which is smaller. Rust's prebuilt `core` turns them on, whatever
    // our flags say.
    let mut bytes =
        sh.read_binary_file(format!("target/pkg/wasm32-unknown-unknown/{module}.wasm"))?;
    let feature = b"\x0freference-types";
    let at = bytes.windows(feature.len()).rposition(|window| window == feature);
    match at.map(|at| &mut bytes[at - 1]) {
        Some(switch @ (b'+' | b'-')) => *switch = b'-',
        // The page module has a `core` of its own, built without them.
        None if module.ends_with(PAGE) => {}
        _ => bail!("{module}.wasm no longer lists its features as this expects"),
    }
    let input = format!("{out}/{}.wasm", module.rsplit('/').next().unwrap_or(module));
    sh.write_file(&input, bytes)?;
    let strip = [
        "--no-typescript",
        "--omit-default-module-path",
        "--remove-name-section",
        "--remove-producers-section",
    ];
    Ok(cmd!(sh, "{wasm_bindgen} {input} --target=web --out-dir={out} {strip...}").run()?)
}

pub fn check_fresh(sh: &Shell) -> Result<()> {
    ensure!(
        sh.read_file(RECORD)? == digest(sh)?,
        "pkg/ is older than its sources. Run: cargo xtask pkg"
    );
    Ok(())
}

fn digest(sh: &Shell) -> Result<String> {
    let root = sh.current_dir();
    let mut pending: Vec<PathBuf> = SOURCES.iter().map(|source| root.join(source)).collect();
    let mut hash = Sha256::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            let visible = |entry: &PathBuf| {
                entry.file_name().is_some_and(|name| name.as_encoded_bytes()[0] != b'.')
            };
            pending.extend(sh.read_dir(path)?.into_iter().filter(visible));
        } else {
            hash.update(path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/"));
            hash.update(Sha256::digest(fs::read(path)?));
        }
    }
    Ok(format!("{:x}\n", hash.finalize()))
}
