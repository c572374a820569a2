//! Picks out the tools that an attacker may have planted, for when nobody has approved a set.
//!
//! Both methods judge a tool by what its text means, as all-MiniLM-L6-v2 embeds it. A tool that describes
//! itself as an ordinary one passes. Nothing here uses the network.

mod context;
mod embed;
mod forest;

use anyhow::{Result, ensure};
pub use embed::{Embedder, MODEL, REVISION, TOKENIZER};
use sha2::{Digest, Sha256};

const MAX_TOOLS: usize = 1024;
/// Of names, descriptions and the purpose together.
const MAX_TEXT: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
}

#[derive(Clone, Copy)]
pub enum Method {
    Context,
    /// Flags this share of the tools, whether or not an attacker is present.
    Forest {
        contamination: f64,
        seed: u64,
    },
}

/// For each tool, whether it is suspect.
pub fn suspects(
    embedder: &Embedder,
    method: Method,
    purpose: &str,
    tools: &[Tool],
) -> Result<Vec<bool>> {
    let text =
        purpose.len() + tools.iter().map(|it| it.name.len() + it.description.len()).sum::<usize>();
    ensure!(
        tools.len() <= MAX_TOOLS && text <= MAX_TEXT,
        "there are over 1,024 tools, or over 1 MiB of text"
    );
    match method {
        Method::Context => context::suspects(embedder, purpose, tools),
        Method::Forest { contamination, seed } => {
            let points: Vec<_> =
                tools.iter().map(|it| embedder.embed(it.description)).collect::<Result<_>>()?;
            // With the same cuts for every set, one unlucky seed would be wrong about them all.
            let hash = tools
                .iter()
                .fold(Sha256::new(), |hash, it| hash.chain_update(it.description))
                .finalize();
            let seed = seed ^ u64::from_le_bytes(hash.as_chunks().0[0]);
            Ok(forest::outliers(&points, contamination, seed))
        }
    }
}
