//! The little that the guard needs to know about files.

/// Paths are absolute.
pub trait Disk {
    /// The target, if this is a symbolic link.
    fn link(&self, path: &str) -> Option<String>;
    fn is_folder(&self, path: &str) -> bool;
    /// The names in a folder. Empty for anything else.
    fn list(&self, path: &str) -> Vec<String>;
    /// At most `limit` bytes of a regular file.
    fn read(&self, path: &str, limit: usize) -> Option<Vec<u8>>;
}

/// This machine's files.
pub struct LocalDisk;

impl Disk for LocalDisk {
    fn link(&self, path: &str) -> Option<String> {
        Some(std::fs::read_link(path).ok()?.to_string_lossy().into())
    }

    fn is_folder(&self, path: &str) -> bool {
        std::path::Path::new(path).is_dir()
    }

    fn list(&self, path: &str) -> Vec<String> {
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
    }

    fn read(&self, path: &str, limit: usize) -> Option<Vec<u8>> {
        use std::io::Read;
        // Opening a pipe would block.
        std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}
