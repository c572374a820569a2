//! Makes the packages for this machine's processor, in `dist/`. It publishes nothing.

use std::env::consts::ARCH;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use crate::{pkg, tools};

const PROGRAMS: [&str; 2] = ["hedgerow", "hedgerow-guard"];
/// Laid out as under `/usr`. The `.deb` takes its files from here.
const FILES: &str = "dist/files";

pub fn build(sh: &Shell) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the packages are for Linux, and are made on it");
    pkg::check_fresh(sh)?;
    let target = format!("{ARCH}-unknown-linux-musl");
    let cargo_deb = tools::for_packages(sh, &target)?;
    cmd!(
        sh,
        "cargo build --release --locked --target {target} -p hedgerow-cli -p hedgerow-gateway"
    )
    .env("TARGET_CC", tools::MUSL.locate()?)
    .run()?;
    sh.remove_path("dist")?;
    let built = sh.var("CARGO_TARGET_DIR").unwrap_or("target".into());
    for program in PROGRAMS {
        add_program(sh, &Path::new(&built).join(&target).join("release"), program)?;
    }
    let docs = sh.create_dir(format!("{FILES}/share/doc/hedgerow"))?;
    cmd!(sh, "cp -R README.md CHANGELOG.md docs {docs}").run()?;

    let options = ["--no-build", "--no-strip", "--locked", "--output", "dist/"];
    cmd!(sh, "{cargo_deb} -p hedgerow-cli --target {target} {options...}").run()?;
    sh.copy_file("LICENSE", &docs)?;
    let name = format!("hedgerow-{}-{ARCH}-linux", env!("CARGO_PKG_VERSION"));
    cmd!(sh, "mv {FILES} dist/{name}").run()?;
    let options = ["--owner=0", "--group=0", "--sort=name", "--remove-files"];
    cmd!(sh, "tar -czf dist/{name}.tar.gz -C dist {options...} {name}").run()?;
    cmd!(sh, "npm pack --silent --pack-destination dist").run()?;
    write_checksums(sh)
}

/// With its man pages, and its completions where each shell looks for them.
fn add_program(sh: &Shell, built: &Path, name: &str) -> Result<()> {
    let (from, program) = (built.join(name), sh.create_dir(format!("{FILES}/bin"))?.join(name));
    cmd!(sh, "strip -o {program} {from}").run()?;
    let needs = cmd!(sh, "readelf --dynamic {program}").read()?;
    ensure!(!needs.contains("NEEDED"), "{name} is not static:\n{needs}");
    let pages = sh.create_dir(format!("{FILES}/share/man/man1"))?;
    cmd!(sh, "{program} manual {pages}").run()?;
    for (shell, file) in [
        ("bash", format!("bash-completion/completions/{name}")),
        ("fish", format!("fish/vendor_completions.d/{name}.fish")),
        ("zsh", format!("zsh/vendor-completions/_{name}")),
    ] {
        let script = cmd!(sh, "{program} completions {shell}").output()?.stdout;
        sh.write_file(format!("{FILES}/share/{file}"), script)?;
    }
    Ok(())
}

/// As `sha256sum --check` reads them.
fn write_checksums(sh: &Shell) -> Result<()> {
    let mut sums = String::new();
    for file in sh.read_dir("dist")? {
        let name = file.file_name().context("a package has a name")?.display();
        writeln!(sums, "{:x}  {name}", Sha256::digest(sh.read_binary_file(&file)?))?;
    }
    print!("{sums}");
    Ok(sh.write_file("dist/SHA256SUMS", sums)?)
}
