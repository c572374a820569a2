//! Runs the real binary.

mod build;
mod contacts;
mod init;
mod lab;
mod logs;
mod remains;
mod terms;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A scratch folder that commands run in.
struct Folder(tempfile::TempDir);

struct Ran {
    ok: bool,
    output: String,
    errors: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    /// Every file below `name`, with its bytes.
    fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.path(name)]);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => drop(files.insert(
                    path.strip_prefix(self.path(name)).map(Path::to_owned).unwrap(),
                    fs::read(&path).unwrap(),
                )),
            }
        }
        files
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("OPENAI_API_KEY")
            .env_remove("HEDGEROW_API_KEY");
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        let ran = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { ok: ran.status.success(), output: text(ran.stdout), errors: text(ran.stderr) }
    }

    #[track_caller]
    fn succeed(&self, arguments: &str) -> Ran {
        let ran = self.run(arguments);
        assert!(ran.ok, "{}", ran.errors);
        ran
    }

    /// Returns its errors.
    #[track_caller]
    fn fail(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert!(!ran.ok, "{}", ran.errors);
        ran.errors
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
