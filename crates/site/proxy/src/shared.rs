//! What all of a proxy's sites share, and what outlasts a reload.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use hedgerow_collector::Service;
use hedgerow_lookups::Verifier;
use hedgerow_server::{Limiter, Memory};
use tokio::sync::Semaphore;

use crate::census::Census;
use crate::lessons::Lessons;
use crate::metrics::Metrics;

/// Work that takes more memory than this takes long, and has a queue of its own.
const LONG_WORK: usize = 16 << 20;

pub struct Shared {
    pub memory: Arc<Memory>,
    pub limiter: Limiter,
    pub started: Instant,
    pub metrics: Metrics,
    pub census: Census,
    pub lessons: Lessons,
    pub collector: Service,
    workers: [Semaphore; 2],
    verifiers: Mutex<Vec<Arc<Verifier>>>,
}

impl Shared {
    /// `release` is for [`Memory::with_release`].
    pub fn new(release: fn()) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Arc::new(Self {
            memory: Memory::with_release(0, release),
            limiter: Limiter::default(),
            started: Instant::now(),
            metrics: Metrics::default(),
            census: Census::default(),
            lessons: Lessons::default(),
            collector: Service::default(),
            workers: [(); 2].map(|()| Semaphore::new(cores)),
            verifiers: Mutex::default(),
        })
    }

    /// Does work that takes so much memory, while another thread takes over this one's requests.
    pub async fn aside<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> T {
        let _turn = self.workers[usize::from(bytes > LONG_WORK)].acquire().await;
        tokio::task::block_in_place(work)
    }

    /// One like `fresh` that has done its lookups already, or else `fresh`.
    pub fn verifier_like(&self, fresh: Arc<Verifier>) -> Arc<Verifier> {
        let mut known = self.verifiers.lock().expect("nothing panics while holding this lock");
        known.iter().find(|it| it.is_like(&fresh)).cloned().unwrap_or_else(|| {
            known.push(fresh.clone());
            fresh
        })
    }
}
