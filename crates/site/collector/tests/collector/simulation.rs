//! Simulated agents against the real settling and learning code.
//!
//! 1,000 honest sources each visit once a day. Of eight notices one halts 60% of them and the rest
//! 30%, and after 50,000 visits another becomes the best. Pages pick from snapshots that are 100 to
//! 500 visits old. Three agents in ten more are seen only once they act.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use fastrand::Rng;
use hedgerow_collector::DAY;
use hedgerow_collector::learner::Learner;
use hedgerow_collector::visit::{self, View};
use hedgerow_core::sign::Signs;
use hedgerow_core::snapshot::Snapshot;
use serde_json::json;

use crate::{GAP, NOON, Running, beacon, prior};

const SOURCES: i64 = 1000;
const SWITCH: i64 = 50_000;
/// Visits between sweeps.
const STEP: i64 = 50;

/// A collector, real or in memory.
trait Subject {
    /// Takes views in, settles, and returns the snapshot.
    async fn step(&mut self, views: Vec<View>, now: i64) -> Snapshot;
}

/// The decisions of a collector, with memory for its database.
struct Direct {
    learner: Learner,
    open: Vec<View>,
    counted: HashSet<i64>,
    snapshots: HashMap<String, Snapshot>,
}

impl Direct {
    fn new() -> Self {
        let prior = prior(&[1.0; 8]);
        Self {
            learner: Learner::new(&prior),
            open: Vec::new(),
            counted: HashSet::new(),
            snapshots: [("s1".into(), prior)].into(),
        }
    }
}

impl Subject for Direct {
    async fn step(&mut self, views: Vec<View>, now: i64) -> Snapshot {
        // As the daily salt does.
        let salted = |view: View| {
            let salt = (view.first_seen / DAY) << 40;
            View { source: view.source + salt, visitor: view.visitor + salt, ..view }
        };
        self.open.extend(views.into_iter().map(salted));
        self.open.sort_by_key(|view| (view.visitor, view.first_seen));
        let visits = visit::settle(&self.open, GAP, now, &mut self.counted);
        visits
            .iter()
            .for_each(|visit| self.learner.learn(visit, &self.snapshots[&visit.first.snapshot]));
        let done: HashSet<_> =
            visits.iter().flat_map(|visit| visit.views).map(|view| view.id.clone()).collect();
        self.open.retain(|view| !done.contains(&view.id));
        let snapshot = self.learner.snapshot().unwrap();
        self.snapshots.insert(snapshot.id().as_str().into(), snapshot.clone());
        snapshot
    }
}

impl Subject for Running {
    async fn step(&mut self, views: Vec<View>, now: i64) -> Snapshot {
        for views in views.chunk_by(|a, b| a.first_seen == b.first_seen) {
            self.clock.store(views[0].first_seen, Ordering::Relaxed);
            let send = |view: &View| {
                let fields = json!({
                    "snapshot": view.snapshot, "notice": view.notice, "clicks": view.actions,
                    "signs": view.signs, "signsAtLoad": view.signs_at_load,
                    "age": view.first_seen - view.began,
                });
                self.report(view.source as u32, &beacon(&view.id, fields))
                    .header("user-agent", view.visitor)
                    .send()
            };
            for response in futures_util::future::join_all(views.iter().map(send)).await {
                assert_eq!(response.unwrap().status(), 204);
            }
        }
        self.clock.store(now, Ordering::Relaxed);
        self.wait(0).await;
        self.snapshot().await
    }
}

#[derive(Clone, Copy)]
struct Forgers {
    sources: i64,
    /// Forged visits for each honest one.
    times: i64,
}

const NONE: Forgers = Forgers { sources: 0, times: 0 };
const ONE: Forgers = Forgers { sources: 1, times: 10 };

struct Found {
    /// The best notice's share of visits 4,001 to 5,000.
    early: f64,
    /// The visits after the switch that the new best took to get 70% of picks.
    recovery: Option<i64>,
}

async fn simulate(collector: &mut impl Subject, seed: u64, visits: i64, forgers: Forgers) -> Found {
    let (mut rng, mut found) = (Rng::with_seed(seed), Found { early: 0.0, recovery: None });
    let first = Arc::new(prior(&[1.0; 8]));
    let (mut cached, mut made) = (VecDeque::from(vec![first; 10]), 0);
    for start in (0..visits).step_by(STEP as usize) {
        let (best, mut views) = (if start < SWITCH { "n3" } else { "n6" }, Vec::new());
        for number in start..start + STEP {
            // Ten at a time, so that over HTTP they can share a commit.
            let time = NOON + number / 10 * 10 * DAY / SOURCES;
            let snapshot = &cached[rng.usize(..8)];
            let mut add = |source, agent: i64, notice: &str, at_load, actions, age: i64| {
                made += 1;
                views.push(View {
                    id: made.to_string(),
                    visitor: source << 20 | agent,
                    source,
                    first_seen: time,
                    last_seen: time,
                    began: time - age,
                    snapshot: snapshot.id().as_str().into(),
                    notice: notice.into(),
                    path: "/".into(),
                    signs: Signs(1),
                    signs_at_load: Signs(at_load),
                    actions,
                    ..View::default()
                });
            };
            let notice = snapshot.pick(&mut rng, "").id().as_str();
            found.early += f64::from((4000..5000).contains(&number) && notice == best) / 1000.0;
            let halts = rng.f64() < if notice == best { 0.6 } else { 0.3 };
            // One that goes on either acts on its first page, or opens more, each with a pick of
            // its own.
            let more_pages = if halts { 0 } else { rng.i64(0..3) };
            add(number % SOURCES, 0, notice, 1, (!halts && more_pages == 0).into(), 9000);
            for _ in 0..more_pages {
                add(number % SOURCES, 0, snapshot.pick(&mut rng, "").id().as_str(), 1, 0, 0);
            }
            if rng.f64() < 0.3 {
                add(
                    SOURCES + number % SOURCES,
                    0,
                    snapshot.pick(&mut rng, "").id().as_str(),
                    0,
                    1,
                    0,
                );
            }
            // Forgers say that the best notice failed, under a new user agent each time.
            for forged in (0..forgers.times).map(|at| number * forgers.times + at) {
                add(2 * SOURCES + forged % forgers.sources, forged % (1 << 20), best, 1, 1, 0);
            }
        }
        let snapshot = collector.step(views, NOON + (start + STEP) * DAY / SOURCES).await;
        cached.pop_front();
        cached.push_back(snapshot.into());
        let picked =
            cached.iter().take(8).map(|snapshot| crate::share(snapshot, best)).sum::<f64>() / 8.0;
        if start >= SWITCH && picked > 0.7 {
            found.recovery.get_or_insert(start + STEP - SWITCH);
        }
    }
    found
}

/// How many seeds found the best notice, and how many followed the switch.
async fn passes(seeds: u64, visits: i64, forgers: Forgers) -> (usize, usize) {
    let mut all = Vec::new();
    for seed in 0..seeds {
        all.push(simulate(&mut Direct::new(), seed, visits, forgers).await);
    }
    let mut recoveries: Vec<_> = all.iter().filter_map(|found| found.recovery).collect();
    recoveries.sort_unstable();
    let early = all.iter().filter(|found| found.early > 0.8).count();
    let mean = all.iter().map(|found| found.early).sum::<f64>() / seeds as f64;
    println!(
        "{} forgers: {early} of {seeds} seeds over 80% (mean {mean:.3}); \
         {} recover, in a median {:?}",
        forgers.sources,
        recoveries.len(),
        recoveries.get(recoveries.len() / 2)
    );
    (early, recoveries.len())
}

#[tokio::test]
async fn the_best_notice_wins_and_a_new_best_takes_over_despite_a_forger() {
    assert_eq!(passes(2, SWITCH + 5000, NONE).await, (2, 2));
    assert_eq!(passes(1, SWITCH + 5000, ONE).await, (1, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_best_notice_wins_through_the_routes() {
    let found = simulate(&mut Running::start(prior(&[1.0; 8])).await, 0, 5000, NONE).await;
    assert!(found.early > 0.8, "{}", found.early);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "the figures of docs/measurements.md; takes minutes"]
async fn fifty_seeds() {
    for forgers in [NONE, ONE] {
        let (early, recovered) = passes(50, SWITCH + 5000, forgers).await;
        assert!(early >= 45 && recovered >= 45);
    }
    for sources in [10, 30, 100, 300] {
        passes(50, 5000, Forgers { sources, times: 1 }).await;
    }
    let found = simulate(&mut Running::start(prior(&[1.0; 8])).await, 0, SWITCH + 5000, NONE).await;
    println!("Through the routes: {:.3}, and recovery in {:?}", found.early, found.recovery);
    assert!(found.early > 0.8 && found.recovery.is_some());
}
