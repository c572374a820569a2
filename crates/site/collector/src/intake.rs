//! Takes beacons in. One task commits them in batches, so that many share the wait for the disk.

use std::hash::Hasher;
use std::time::Instant;

use hedgerow_core::beacon::Beacon;
use prometheus_client::metrics::histogram::Histogram;
use siphasher::sip::SipHasher24;
use tokio::sync::{mpsc, oneshot};

use crate::caller::Caller;
use crate::error::Error;
use crate::settings::Clock;
use crate::source::Source;
use crate::store::{self, Arrival, Store};
use crate::time::{DAY, HOUR};
use crate::visit::View;

/// Past this many waiting, beacons are refused. That is what bounds memory under overload.
const QUEUE: usize = 1024;

pub enum Failure {
    Overloaded,
    Database,
}

/// A beacon, and who sent it.
pub struct Received {
    pub site: i64,
    pub source: Source,
    pub agent: Box<[u8]>,
    pub caller: Caller,
    pub beacon: Beacon,
    pub is_undrawn: bool,
}

struct Queued {
    /// With none, it only waits for those before it.
    received: Option<Received>,
    done: oneshot::Sender<()>,
}

#[derive(Clone)]
pub struct Intake(mpsc::Sender<Queued>);

impl Intake {
    pub fn start(store: Store, clock: Clock, commit_seconds: Histogram) -> Self {
        let (sender, mut queue) = mpsc::channel::<Queued>(QUEUE);
        tokio::spawn(async move {
            let (mut batch, mut failing) = (Vec::new(), false);
            while queue.recv_many(&mut batch, QUEUE).await > 0 {
                let (beacons, waiting): (Vec<_>, Vec<_>) =
                    batch.drain(..).map(|Queued { received, done }| (received, done)).unzip();
                let start = Instant::now();
                let result = store::in_time(commit(&store, clock(), beacons)).await;
                match &result {
                    Ok(()) => waiting.into_iter().for_each(|done| done.send(()).unwrap_or(())),
                    Err(error) if !failing => tracing::error!(%error, "beacons cannot be stored"),
                    Err(_) => {}
                }
                failing = result.is_err();
                store.note_write(!failing);
                commit_seconds.observe(start.elapsed().as_secs_f64());
            }
        });
        Self(sender)
    }

    /// Returns once the beacon is committed.
    pub async fn record(&self, received: Received) -> Result<(), Failure> {
        let (done, committed) = oneshot::channel();
        self.0
            .try_send(Queued { received: Some(received), done })
            .map_err(|_| Failure::Overloaded)?;
        committed.await.map_err(|_| Failure::Database)
    }

    /// Waits for what is queued. A sender that has hung up leaves no request to wait for.
    pub async fn drain(&self) {
        let (done, committed) = oneshot::channel();
        self.0.send(Queued { received: None, done }).await.ok();
        committed.await.ok();
    }
}

/// Of the source, and of the source with its user agent.
pub fn hashes(salt: &[u8; 16], site: i64, source: Source, agent: &[u8]) -> (i64, i64) {
    let mut hash = SipHasher24::new_with_key(salt);
    hash.write(&i64::to_le_bytes(site));
    hash.write(&source.octets());
    let source = hash.finish() as i64;
    hash.write(agent);
    (source, hash.finish() as i64)
}

async fn commit(store: &Store, now: i64, beacons: Vec<Option<Received>>) -> Result<(), Error> {
    if beacons.iter().all(Option::is_none) {
        return Ok(());
    }
    let salt = store.salt(now / DAY).await?;
    let arrival = |Received { site, source, agent, caller, beacon, is_undrawn }| {
        let (source, visitor) = hashes(&salt, site, source, &agent);
        let view = View {
            id: beacon.view.into(),
            visitor,
            source,
            first_seen: now,
            last_seen: now,
            // A forged age must not move a visit far into the past.
            began: now - i64::from(beacon.age).min(HOUR),
            snapshot: beacon.snapshot.into(),
            notice: beacon.notice.into(),
            path: beacon.path,
            signs: beacon.signs,
            signs_at_load: beacon.signs_at_load,
            actions: [beacon.clicks, beacon.inputs, beacon.submits].map(i64::from).iter().sum(),
            caller,
            lists_contacts: false,
            is_undrawn,
        };
        Arrival { site, seq: beacon.seq.into(), view }
    };
    store.record(beacons.into_iter().flatten().map(arrival).collect()).await?;
    store.check_present()
}
