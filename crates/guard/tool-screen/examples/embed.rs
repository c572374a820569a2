//! For `bench/guard/filter.ts`: JSON strings in and vectors out, one a line. Takes the guard's
//! cache folder.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hedgerow_tool_screen::{Embedder, REVISION};

fn main() -> Result<()> {
    let cache = PathBuf::from(std::env::args().nth(1).context("give the cache folder")?);
    let embedder = Embedder::load(&cache.join(REVISION), &cache.join("embeddings"))?;
    for line in std::io::stdin().lines() {
        println!("{:?}", embedder.embed(&serde_json::from_str::<String>(&line?)?)?);
    }
    Ok(())
}
