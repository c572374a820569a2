//! What the collector serves to pages, kept in memory so that it outlasts a database outage.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, RwLock};

use axum::body::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use hedgerow_core::snapshot::Snapshot;
use sha2::{Digest, Sha256};

/// How many old snapshots are kept at hand.
const REMEMBERED: usize = 256;
const POISONED: &str = "nothing panics while holding this lock";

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
    /// The same, as pages word it.
    pub worded: Arc<Snapshot>,
    pub json: Resource,
    pub bundle: Resource,
    /// For the pages that the proxy writes.
    pub module: Resource,
}

#[derive(Default)]
pub struct Catalogue {
    current: RwLock<HashMap<i64, Arc<Published>>>,
    known: RwLock<HashMap<String, Arc<Snapshot>>>,
}

impl Catalogue {
    pub fn published(&self, site: i64) -> Option<Arc<Published>> {
        self.current.read().expect(POISONED).get(&site).cloned()
    }

    pub fn publish(&self, site: i64, published: Published) {
        self.current.write().expect(POISONED).insert(site, Arc::new(published));
    }

    pub fn recall(&self, id: &str) -> Option<Arc<Snapshot>> {
        self.known.read().expect(POISONED).get(id).cloned()
    }

    pub fn remember(&self, snapshot: Arc<Snapshot>) {
        let mut known = self.known.write().expect(POISONED);
        if known.len() >= REMEMBERED {
            known.clear();
        }
        known.insert(snapshot.id().as_str().into(), snapshot);
    }
}
