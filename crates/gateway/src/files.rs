//! The files and folders that arguments and the environment name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hedgerow_rules::{Guard, Policy};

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

/// Nothing, if no file is given. An error names the file.
pub fn parse<T>(file: Option<&Path>, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
    let Some(file) = file else { return Ok(None) };
    let read = || parse(&std::fs::read_to_string(file)?).map_err(anyhow::Error::msg);
    read().map(Some).with_context(|| file.display().to_string())
}

/// A guard that also keeps the agent away from its policy file.
pub fn guard(workspace: &Path, policy_file: Option<&Path>) -> Result<Guard> {
    let policy = parse(policy_file, str::parse::<Policy>)?.unwrap_or_default();
    let mut guard = Guard::new(&real(workspace)?, &real(&home()?)?, policy);
    if let Some(file) = policy_file {
        guard.protect_file(&real(file)?);
    }
    Ok(guard)
}
