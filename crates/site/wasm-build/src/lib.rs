//! `hedgerow init` and `build` for Node.js, on the file system of `js/site/node/host.ts`.
//!
//! It holds no rule about pages, so that the native program writes the same bytes. Both entry
//! points return JSON with the `status`, and the text for standard `output` and for `errors`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::Parser;
use clap::error::ErrorKind;
use hedgerow_build::{Arguments, Disk, Host, Kind, Lock, Sections};
use hedgerow_config::Config;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "hedgerow:host")]
extern "C" {
    type Failure;
    #[wasm_bindgen(method, getter)]
    fn code(this: &Failure) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Failure) -> String;

    /// JSON: each name with its size, or with -1 for a folder and -2 for a link.
    #[wasm_bindgen(catch)]
    fn list(folder: &str) -> Result<String, Failure>;
    #[wasm_bindgen(catch)]
    fn read(file: &str) -> Result<Vec<u8>, Failure>;
    #[wasm_bindgen(catch)]
    fn write(file: &str, bytes: &[u8], like: Option<&str>) -> Result<(), Failure>;
    #[wasm_bindgen(catch)]
    fn copy(from: &str, to: &str) -> Result<(), Failure>;
    #[wasm_bindgen(catch, js_name = makeFolder)]
    fn make_folder(folder: &str) -> Result<(), Failure>;
    #[wasm_bindgen(catch)]
    fn remove(file: &str) -> Result<(), Failure>;
    #[wasm_bindgen(catch, js_name = removeFolder)]
    fn remove_folder(folder: &str) -> Result<(), Failure>;
    #[wasm_bindgen(catch)]
    fn resolve(path: &str) -> Result<String, Failure>;
    #[wasm_bindgen(catch)]
    fn lock(folder: &str) -> Result<(), Failure>;
    fn unlock(folder: &str);
    fn asset(name: &str) -> String;
    fn random() -> u64;
    fn progress(done: usize, pages: usize);
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        let missing = failure.code().as_deref() == Some("ENOENT");
        Self::new(
            if missing { io::ErrorKind::NotFound } else { io::ErrorKind::Other },
            failure.message(),
        )
    }
}

struct Node;

fn text(path: &Path) -> &str {
    path.to_str().expect("every path came from JavaScript")
}

struct Held(String);

impl Drop for Held {
    fn drop(&mut self) {
        unlock(&self.0);
    }
}

impl Disk for Node {
    fn lock(&self, folder: &Path) -> io::Result<Lock> {
        lock(text(folder))?;
        Ok(Box::new(Held(text(folder).into())))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let entries: Vec<(String, i64)> = serde_json::from_str(&list(text(folder))?)?;
        let kind = |size: i64| {
            size.try_into().map_or(if size == -1 { Kind::Folder } else { Kind::Link }, Kind::File)
        };
        Ok(entries.into_iter().map(|(name, size)| (name.into(), kind(size))).collect())
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        Ok(read(text(file))?)
    }

    fn write(&self, file: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()> {
        Ok(write(text(file), bytes, like.map(text))?)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        Ok(copy(text(from), text(to))?)
    }

    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        Ok(make_folder(text(folder))?)
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        Ok(remove(text(file))?)
    }

    fn remove_folder(&self, folder: &Path) -> io::Result<()> {
        Ok(remove_folder(text(folder))?)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(resolve(text(path))?.into())
    }
}

const ELSEWHERE: &str = "The other commands, such as proxy, logs and doctor, are in the native \
    program. In a clone of Hedgerow, run: cargo install --locked --path crates/cli";

/// Gives AI agents a site's terms of use, and keeps its contacts from scrapers
#[derive(Parser)]
#[command(name = "hedgerow", version, after_help = ELSEWHERE)]
enum Command {
    /// Say how to protect a site, and write a first hedgerow.toml in this folder
    Init {
        /// The folder of your project or of its built pages
        #[arg(default_value = ".")]
        dir: String,
    },
    Build(Box<Arguments>),
}

fn answer(status: i32, output: impl ToString, errors: impl ToString) -> String {
    json!({"status": status, "output": output.to_string(), "errors": errors.to_string()})
        .to_string()
}

fn build(arguments: Arguments, given: Option<(Config, Sections)>) -> String {
    let host = Host { disk: &Node, pkg: asset, random: random(), progress: &progress };
    match hedgerow_build::build(&host, arguments, given) {
        Ok(summary) => answer(summary.failed().into(), &summary, summary.problems()),
        Err(error) => answer(1, "", format!("hedgerow: {error}\n")),
    }
}

fn init(dir: &str) -> String {
    if hedgerow_init::is_address(dir) {
        return answer(1, "", format!("hedgerow: npx can look only at a folder. {ELSEWHERE}\n"));
    }
    let choice = hedgerow_init::of_folder(&Node, dir);
    match choice.and_then(|choice| hedgerow_init::init(&Node, &choice, "npx hedgerow")) {
        Ok(advice) => answer(0, advice, ""),
        Err(error) => answer(1, "", format!("hedgerow: {error}\n")),
    }
}

/// `npx hedgerow`.
#[wasm_bindgen]
pub fn command(arguments: Vec<String>) -> String {
    match Command::try_parse_from(["hedgerow".to_owned()].into_iter().chain(arguments)) {
        Ok(Command::Init { dir }) => init(&dir),
        Ok(Command::Build(arguments)) => build(*arguments, None),
        Err(error) if error.kind() == ErrorKind::InvalidSubcommand => {
            answer(error.exit_code(), "", format!("{error}\n{ELSEWHERE}\n"))
        }
        Err(error) if error.use_stderr() => answer(error.exit_code(), "", error),
        Err(help) => answer(0, help, ""),
    }
}

/// The Vite plugin. `options` is JSON with the keys of `hedgerow.toml`, and its paths start at
/// `root`.
#[wasm_bindgen]
pub fn plugin(
    dir: &str,
    base: &str,
    file: Option<String>,
    options: Option<String>,
    root: &str,
) -> String {
    match options.map(|json| Config::from_options(&json, Path::new(root))).transpose() {
        Ok(given) => build(Arguments::for_folder(dir.into(), base, file.map(PathBuf::from)), given),
        Err(error) => answer(1, "", format!("hedgerow: in the plugin's options: {error}\n")),
    }
}
