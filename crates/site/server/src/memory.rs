//! One budget for the bytes that a server holds on its clients' behalf.
//!
//! A page is gathered, worked on, and held until it has been read, and it needs more as it goes.
//! If all could fill the budget, large pages would shut out small ones, and would wait for each
//! other with none able to finish. So each kind of need may fill only so much of it.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;

/// A page of up to this many bytes never queues behind a larger one.
pub const SMALL: usize = 256 * 1024;
const MEDIUM: usize = 4 << 20;
/// What a waiter holds at least, in hyper's buffers.
const WAITER: usize = 64 * 1024;
/// How far the use must fall before the system gets memory back. Steady traffic never does that.
const EBB: usize = 24 << 20;
const WAIT: Duration = Duration::from_secs(5);

/// The budget had no room in time.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Short {
    #[error("memory has run short")]
    Busy,
    #[error("a page needs more memory than the budget has")]
    Never,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Small,
    Work,
    Medium,
    Large,
}

impl Need {
    fn to_hold(bytes: usize) -> Self {
        match bytes {
            ..=SMALL => Self::Small,
            _ if bytes <= MEDIUM => Self::Medium,
            _ => Self::Large,
        }
    }

    fn ceiling(self, budget: usize) -> usize {
        let sixteenths = match self {
            Self::Small => 16,
            Self::Work => 15,
            Self::Medium => 12,
            Self::Large => 9,
        };
        budget / 16 * sixteenths
    }
}

#[derive(Default)]
struct State {
    budget: usize,
    used: usize,
    /// How many wait, by need.
    waiting: [usize; 4],
    /// What is held by those that wait to gather more, and by those that wait to be worked on.
    queued: [usize; 2],
    /// The most that was used since the system last got memory back.
    tide: usize,
}

pub struct Memory {
    state: Mutex<State>,
    freed: Notify,
    /// Large pages take turns, in the order in which they came.
    turn: tokio::sync::Mutex<()>,
    release: fn(),
}

impl Memory {
    pub fn new(budget: usize) -> Arc<Self> {
        Self::with_release(budget, || {})
    }

    /// `release` has the allocator give the system what has been freed. Left alone, it keeps as
    /// much again as the budget while it is busy, and gives nothing back while it is idle.
    pub fn with_release(budget: usize, release: fn()) -> Arc<Self> {
        let state = Mutex::new(State { budget, ..State::default() });
        Arc::new(Self { state, freed: Notify::new(), turn: Default::default(), release })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while holding this lock")
    }

    pub fn set_budget(&self, budget: usize) {
        self.state().budget = budget;
        self.freed.notify_waiters();
    }

    pub fn used(&self) -> usize {
        self.state().used
    }

    /// Of no bytes, at first.
    pub fn lease(self: &Arc<Self>) -> Lease {
        Lease { memory: self.clone(), bytes: 0 }
    }

    /// Whether anyone waits who could use what a reader of so many bytes takes up.
    pub(crate) fn is_wanted(&self, held: usize) -> bool {
        let waiting = self.state().waiting;
        waiting[Need::Small as usize] > 0 || held > SMALL && waiting != [0; 4]
    }

    pub(crate) fn is_ample(&self) -> bool {
        let state = self.state();
        state.used < state.budget / 8
    }
}

/// A place among those that wait.
struct Waiting {
    memory: Arc<Memory>,
    need: Need,
    held: usize,
}

impl Waiting {
    fn join(lease: &Lease, bytes: usize, need: Need) -> Result<Self, Short> {
        let mut state = lease.memory.state();
        let held = if need == Need::Small { 0 } else { lease.bytes.max(WAITER) };
        let queue = usize::from(need == Need::Work);
        // Waiters must not hold what would let one of them go on.
        let has_room = match need {
            Need::Small => true,
            Need::Work => {
                state.queued[0] + state.queued[1] + bytes <= need.ceiling(state.budget)
                    || state.queued[1] == 0
            }
            Need::Medium | Need::Large => state.queued[0] + held <= state.budget / 8,
        };
        if !has_room {
            return Err(Short::Busy);
        }
        state.waiting[need as usize] += 1;
        state.queued[queue] += held;
        Ok(Self { memory: lease.memory.clone(), need, held })
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let mut state = self.memory.state();
        state.waiting[self.need as usize] -= 1;
        state.queued[usize::from(self.need == Need::Work)] -= self.held;
        if self.need == Need::Work {
            self.memory.freed.notify_waiters();
        }
    }
}

/// Some of the budget, which goes back when this is dropped.
pub struct Lease {
    memory: Arc<Memory>,
    bytes: usize,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// For bytes that are held already, whether the budget has room or not.
    pub fn set(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        if before == bytes {
            return;
        }
        let mut state = self.memory.state();
        state.tide = state.tide.max(state.used);
        state.used = state.used - before + bytes;
        let (has_ebbed, is_awaited) = (state.used + EBB <= state.tide, state.waiting != [0; 4]);
        if has_ebbed {
            state.tide = state.used;
        }
        drop(state);
        if has_ebbed {
            (self.memory.release)();
        }
        if bytes < before && is_awaited {
            self.memory.freed.notify_waiters();
        }
    }

    fn take(&mut self, bytes: usize, need: Need, has_turn: bool) -> bool {
        let mut state = self.memory.state();
        let waits = |need: Need| state.waiting[need as usize] > 0;
        // Pages that are whole come before those that would take their room.
        let yields = need == Need::Large && (waits(Need::Work) || waits(Need::Large) && !has_turn);
        let used = state.used - self.bytes + bytes;
        let fits = !yields && used <= need.ceiling(state.budget);
        if fits {
            (state.used, self.bytes) = (used, bytes);
        }
        fits
    }

    /// Says whether there was room for so many bytes in all.
    pub fn try_grow(&mut self, bytes: usize) -> bool {
        self.take(bytes, Need::to_hold(bytes), false)
    }

    /// The same, for few bytes that must not be taken from small pages.
    pub(crate) fn try_spare(&mut self, bytes: usize) -> bool {
        self.take(bytes, Need::Medium, false)
    }

    /// Waits briefly for room to hold so many bytes in all.
    pub async fn grow(&mut self, bytes: usize) -> Result<(), Short> {
        self.wait_for(bytes, Need::to_hold(bytes)).await
    }

    /// The same, for work that will soon give most of them back.
    pub async fn grow_for_work(&mut self, bytes: usize) -> Result<(), Short> {
        let need = if bytes <= MEDIUM { Need::Small } else { Need::Work };
        self.wait_for(bytes, need).await
    }

    async fn wait_for(&mut self, bytes: usize, need: Need) -> Result<(), Short> {
        if self.take(bytes, need, false) {
            return Ok(());
        }
        let memory = self.memory.clone();
        if bytes > need.ceiling(memory.state().budget) {
            return Err(Short::Never);
        }
        let _waiting = Waiting::join(self, bytes, need)?;
        let waiting = async {
            let _turn = if need == Need::Large { Some(memory.turn.lock().await) } else { None };
            loop {
                let freed = pin!(memory.freed.notified());
                if self.take(bytes, need, true) {
                    return;
                }
                freed.await;
            }
        };
        tokio::time::timeout(WAIT, Box::pin(waiting)).await.map_err(|_| Short::Busy)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use tokio::task::JoinSet;
    use tokio::time::{Instant, sleep};

    use super::*;

    const MB: usize = 1 << 20;

    #[tokio::test(start_paused = true)]
    async fn a_crowd_of_large_pages_makes_headway_and_leaves_room_for_small_ones() {
        let (memory, mut crowd) = (Memory::new(256 * MB), JoinSet::new());
        for _ in 0..200 {
            let mut lease = memory.lease();
            crowd.spawn(async move {
                lease.grow(16 * MB).await?;
                sleep(Duration::from_millis(10)).await;
                lease.grow_for_work(150 * MB).await?;
                sleep(Duration::from_millis(100)).await;
                Ok::<_, Short>(())
            });
        }
        for _ in 0..100 {
            sleep(Duration::from_millis(99)).await;
            let start = Instant::now();
            assert_eq!(memory.lease().grow(SMALL).await, Ok(()));
            assert!(start.elapsed().is_zero() && memory.used() <= 256 * MB);
        }
        let outcomes = crowd.join_all().await;
        assert!(outcomes.iter().flatten().count() > 20 && outcomes.contains(&Err(Short::Busy)));
        assert_eq!(memory.used(), 0);
    }

    #[tokio::test(start_paused = true)]
    async fn a_waiter_gets_what_is_freed_and_what_can_never_fit_is_told_at_once() {
        let memory = Memory::new(64 * MB);
        let (mut first, mut second) = (memory.lease(), memory.lease());
        assert_eq!(second.grow_for_work(64 * MB).await, Err(Short::Never));
        first.set(64 * MB);
        assert_eq!(second.grow(1).await, Err(Short::Busy));
        let leaving = async move {
            sleep(Duration::from_secs(1)).await;
            drop(first);
        };
        assert_eq!(tokio::join!(second.grow(30 * MB), leaving).0, Ok(()));
        assert_eq!(memory.used(), 30 * MB);
    }
}
