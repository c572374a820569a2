//! The files and folders that arguments and the environment name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn home() -> Result<PathBuf> {
    std::env::home_dir().context("set HOME")
}

/// Holds the screen's model and its embeddings.
pub fn cache() -> Result<PathBuf> {
    let base = match std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => folder,
        _ => home()?.join(".cache"),
    };
    Ok(base.join("hedgerow-guard"))
}

/// As the guard takes paths: absolute, with links resolved.
pub fn real(path: &Path) -> Result<String> {
    let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    Ok(real.to_string_lossy().into())
}

/// As editors save it: UTF-8, or what its byte order mark says.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Nothing, if no file is given. An error names the file.
pub fn parse<T>(file: Option<&Path>, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
    let Some(file) = file else { return Ok(None) };
    let read = || parse(&text(&std::fs::read(file)?)).map_err(anyhow::Error::msg);
    read().map(Some).with_context(|| file.display().to_string())
}

/// Words as a shell would read them back.
pub fn shell_line(words: &[String]) -> Result<String> {
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}
