//! What the collector serves to pages, kept in memory so that it outlasts a database outage.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, RwLock};

use axum::body::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use hedgerow_core::snapshot::Snapshot;
use sha2::{Digest, Sha256};

/// A response body, compressed ahead of time.
pub struct Resource {
    pub plain: Bytes,
    pub gzipped: Bytes,
    /// Weak, because it stands for both encodings.
    pub etag: String,
}

impl Resource {
    pub fn new(content: String) -> Self {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        let gzipped = encoder
            .write_all(content.as_bytes())
            .and_then(|()| encoder.finish())
            .expect("memory takes any write");
        Self {
            etag: format!("W/\"{:.24x}\"", Sha256::digest(&content)),
            plain: content.into(),
            gzipped: gzipped.into(),
        }
    }
}

pub struct Published {
    pub snapshot: Arc<Snapshot>,
    pub json: Resource,
    pub bundle: Resource,
}

#[derive(Default)]
pub struct Catalogue {
    pub current: RwLock<HashMap<i64, Arc<Published>>>,
    pub known: RwLock<HashMap<String, Arc<Snapshot>>>,
}
