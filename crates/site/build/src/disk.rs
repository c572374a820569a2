//! The file system, as a build needs it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With its size in bytes.
    File(u64),
    Folder,
    /// A symbolic link, which a build never follows.
    Link,
}

/// Starts the name of a file that is still being written.
pub const SCRATCH: &str = ".hedgerow-";

/// Holds a folder until it is dropped.
pub type Lock = Box<dyn Send + Sync>;

pub trait Disk: Sync {
    /// Waits until no other build holds the folder.
    fn lock(&self, folder: &Path) -> io::Result<Lock>;
    /// The entries of a folder, without devices, pipes and sockets.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;
    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;
    /// Replaces a file in one step, with the owner and the permissions of `like` if given.
    fn write(&self, file: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()>;
    /// Replaces `to` in one step. A link is copied as a link.
    fn copy(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn make_folder(&self, folder: &Path) -> io::Result<()>;
    fn remove(&self, file: &Path) -> io::Result<()>;
    /// Fails unless it is empty.
    fn remove_folder(&self, folder: &Path) -> io::Result<()>;
    /// The absolute path, with no link in it.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
}

#[cfg(not(target_arch = "wasm32"))]
pub use native::Native;

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use std::fs::{self, File};
    use std::io::Write;
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    use super::*;

    pub struct Native;

    /// Has `make` create a file beside `file`, then moves it into place.
    fn replace(file: &Path, make: impl FnMut(&Path) -> io::Result<()>) -> io::Result<()> {
        let folder = file.parent().unwrap_or(Path::new("."));
        Ok(tempfile::Builder::new().prefix(SCRATCH).make_in(folder, make)?.persist(file)?)
    }

    /// Only root can give a file away. Anyone else can still keep a group that they are in.
    fn make_like(new: &File, like: &fs::Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(new, None, Some(like.gid())).ok();
            fchown(new, Some(like.uid()), None).ok();
        }
        new.set_permissions(like.permissions())
    }

    impl Disk for Native {
        /// The system lets go of the lock even if the build is killed.
        fn lock(&self, folder: &Path) -> io::Result<Lock> {
            // Windows locks only files.
            let file = if cfg!(unix) {
                File::open(folder)?
            } else {
                File::create(std::env::temp_dir().join("hedgerow-build.lock"))?
            };
            // Some network file systems have no locks, which must not stop a build.
            file.lock().ok();
            Ok(Box::new(file))
        }

        fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
            let mut entries = Vec::new();
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let kind = match entry.file_type()? {
                    kind if kind.is_file() => Kind::File(entry.metadata()?.len()),
                    kind if kind.is_dir() => Kind::Folder,
                    kind if kind.is_symlink() => Kind::Link,
                    _ => continue,
                };
                entries.push((entry.file_name(), kind));
            }
            Ok(entries)
        }

        fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
            fs::read(file)
        }

        fn write(&self, file: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()> {
            replace(file, |path| {
                let mut new = File::create_new(path)?;
                let permit = |like| make_like(&new, &fs::metadata(like)?);
                let written = like.map_or(Ok(()), permit).and_then(|()| new.write_all(bytes));
                written.inspect_err(|_| drop(fs::remove_file(path)))
            })
        }

        fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
            replace(to, |path| match fs::read_link(from) {
                Ok(target) => symlink(target, path),
                Err(_) => fs::copy(from, path)
                    .and_then(|_| make_like(&File::open(path)?, &fs::metadata(from)?))
                    .inspect_err(|_| drop(fs::remove_file(path))),
            })
        }

        fn make_folder(&self, folder: &Path) -> io::Result<()> {
            fs::create_dir_all(folder)
        }

        fn remove(&self, file: &Path) -> io::Result<()> {
            fs::remove_file(file)
        }

        fn remove_folder(&self, folder: &Path) -> io::Result<()> {
            fs::remove_dir(folder)
        }

        fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
            fs::canonicalize(path)
        }
    }
}
