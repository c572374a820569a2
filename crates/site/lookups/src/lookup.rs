//! An answer that arrives in the background.

use tokio::sync::watch;

/// What a check can say just now.
pub enum Answer<T> {
    Ready(T),
    Awaited(Wait),
}

/// Ends when its lookup does.
#[derive(Clone)]
pub struct Wait(watch::Receiver<()>);

impl Wait {
    pub fn spawn(lookup: impl Future<Output = ()> + Send + 'static) -> Self {
        let (running, wait) = watch::channel(());
        tokio::spawn(async move { drop((lookup.await, running)) });
        Self(wait)
    }

    pub async fn end(mut self) {
        self.0.changed().await.ok();
    }
}
