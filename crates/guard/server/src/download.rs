//! Fetches the screen's embedding model, once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hedgerow_tool_screen::{MODEL, REVISION, TOKENIZER};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const PROGRESS: &str = "Downloading the model {wide_bar} {bytes}/{total_bytes} {eta}";

/// Known by its size and hash, so that a mirror need not be trusted.
struct ModelFile {
    path: &'static str,
    size: u64,
    sha256: &'static str,
}

const FILES: [ModelFile; 2] = [
    ModelFile {
        path: TOKENIZER,
        size: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    ModelFile {
        path: MODEL,
        size: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
];

/// The model's folder in `cache`, once every file is in it.
pub(crate) async fn model_folder(cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(REVISION);
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    for file in FILES.iter().filter(|file| !folder.join(file.path).exists()) {
        let path = file.path;
        let url = format!("{hub}/{REPOSITORY}/resolve/{REVISION}/{path}");
        download(&url, file, &folder.join(path)).await.with_context(|| {
            format!("cannot download {path} of {REPOSITORY}; give a copy with --model-dir")
        })?;
    }
    Ok(folder)
}

/// Nothing appears at `target` unless it is the whole of the right file.
async fn download(url: &str, expected: &ModelFile, target: &Path) -> Result<()> {
    let folder = target.parent().context("it has no folder")?;
    std::fs::create_dir_all(folder)?;
    let client = hedgerow_llm_client::client().read_timeout(Duration::from_secs(300)).build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let bar = ProgressBar::new(expected.size).with_style(ProgressStyle::with_template(PROGRESS)?);
    let (mut file, mut digest) = (tempfile::NamedTempFile::new_in(folder)?, Sha256::new());
    while let Some(piece) = response.chunk().await?.filter(|_| bar.position() <= expected.size) {
        file.write_all(&piece)?;
        digest.update(&piece);
        bar.inc(piece.len() as u64);
    }
    bar.finish_and_clear();
    let sha256 = format!("{:x}", digest.finalize());
    ensure!(sha256 == expected.sha256, "it is not the file that Hedgerow was tested with");
    file.persist(target)?;
    Ok(())
}
