//! A whole build of a site with one page, in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::Parser;
use hedgerow_build::{Arguments, Disk, Host, Kind};

const PAGE: &str = "/site/index.html";
const FLAGS: [&str; 6] = [
    "",
    "--static --veil .x,li",
    "--static --veil .x,li --veil-mode spans",
    "--veil-contacts",
    "--veil-contacts --veil-mode spans",
    "--static --veil .x,li --veil-contacts",
];

struct Memory(Mutex<BTreeMap<PathBuf, Vec<u8>>>);

impl Disk for Memory {
    fn lock(&self, _: &Path) -> io::Result<hedgerow_build::Lock> {
        Ok(Box::new(()))
    }

    fn list(&self, _: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let files = self.0.lock().unwrap();
        Ok(files
            .iter()
            .map(|(file, bytes)| (file.file_name().unwrap().into(), Kind::File(bytes.len() as u64)))
            .collect())
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(file).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn write(&self, file: &Path, bytes: &[u8], _: Option<&Path>) -> io::Result<()> {
        self.0.lock().unwrap().insert(file.into(), bytes.into());
        Ok(())
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.write(to, &self.read(from)?, None)
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        self.0.lock().unwrap().remove(file).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn remove_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }
}

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    arguments: Arguments,
}

/// The first byte picks the flags. A second run changes nothing, and removal restores every byte.
pub fn rewriter(input: &[u8]) {
    let Some((mode, page)) = input.split_first() else { return };
    let disk = Memory(Mutex::new([(PAGE.into(), page.into())].into()));
    let host = Host { disk: &disk, pkg: |_| String::new(), random: 1, progress: &|_, _| {} };
    let build = |flags: &str| {
        let command =
            Command::parse_from(["build", "/site"].into_iter().chain(flags.split_whitespace()));
        hedgerow_build::build(&host, command.arguments, None).unwrap();
        disk.read(Path::new(PAGE)).unwrap()
    };
    let flags = FLAGS[usize::from(*mode) % FLAGS.len()];
    let built = build(flags);
    // A page that holds Hedgerow's marks already is taken for the work of an earlier build.
    let text = hedgerow_html::text_of(page).to_lowercase();
    if !text.contains("data-hedgerow") && !text.contains("data-nosnippet") {
        assert_eq!(build(flags).escape_ascii().to_string(), built.escape_ascii().to_string());
        assert_eq!(build("--remove").escape_ascii().to_string(), page.escape_ascii().to_string());
    }
}
