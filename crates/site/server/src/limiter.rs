//! Rate limits, in a table of a fixed size.
//!
//! A key's entry is the time by which its requests so far are paid off, as in the generic cell rate
//! algorithm. `governor` has that too, but cannot give a request back, and its table has no bound.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

/// These make 131,072 entries, in 2 MB.
const SETS: usize = 1 << 14;
const WAYS: usize = 8;
const SECOND: i64 = 1_000_000;

/// In microseconds.
#[derive(Clone, Copy)]
pub struct Rate {
    each: i64,
    burst: i64,
}

impl Rate {
    /// A minute's worth may come at once.
    pub fn a_minute(count: NonZeroU32) -> Self {
        let each = 60 * SECOND / i64::from(count.get());
        Self { each, burst: each * i64::from(count.get()) }
    }

    /// Ten seconds' worth may come at once.
    pub fn a_second(count: NonZeroU32) -> Self {
        Self { each: SECOND / i64::from(count.get()), burst: 10 * SECOND }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u64,
    due: i64,
}

/// It holds only hashes of keys, under a key of this process's.
pub struct Limiter {
    sets: Box<[Mutex<[Entry; WAYS]>]>,
    hasher: RandomState,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { sets: (0..SETS).map(|_| Mutex::default()).collect(), hasher: RandomState::new() }
    }
}

impl Limiter {
    fn set(&self, key: impl Hash) -> (u64, MutexGuard<'_, [Entry; WAYS]>) {
        let hash = self.hasher.hash_one(key);
        (hash, self.sets[hash as usize % SETS].lock().expect("nothing panics while holding it"))
    }

    /// Takes one request, or says how soon there is room for it. `now` is in milliseconds.
    ///
    /// A new key takes the place of the one that owes least, so a flood of keys neither slows
    /// anyone nor frees the greedy.
    pub fn take(&self, key: impl Hash, rate: Rate, now: i64) -> Result<(), Duration> {
        let ((hash, mut set), now) = (self.set(key), now * 1000);
        let entry = set.iter_mut().min_by_key(|entry| (entry.hash != hash, entry.due));
        let entry = entry.expect("a set has entries");
        let due = if entry.hash == hash { entry.due.max(now) } else { now } + rate.each;
        if due > now + rate.burst {
            return Err(Duration::from_micros((due - now - rate.burst) as u64));
        }
        *entry = Entry { hash, due };
        Ok(())
    }

    /// Whether it has taken anything that is not yet paid off.
    pub fn owes(&self, key: impl Hash, now: i64) -> bool {
        let (hash, set) = self.set(key);
        set.iter().any(|entry| entry.hash == hash && entry.due > now * 1000)
    }

    /// Gives back what [`Self::take`] took.
    pub fn refund(&self, key: impl Hash, rate: Rate) {
        let (hash, mut set) = self.set(key);
        set.iter_mut().filter(|entry| entry.hash == hash).for_each(|entry| entry.due -= rate.each);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_keys_frees_no_greedy_one_and_slows_no_other() {
        let (limiter, rate) = (Limiter::default(), Rate::a_minute(3.try_into().unwrap()));
        let taken = |key: u32| (0..9).filter(|_| limiter.take(key, rate, 0).is_ok()).count();
        assert_eq!(taken(0), 3);
        assert!((1..400_000u32).all(|key| limiter.take(key, rate, 0).is_ok()));
        assert_eq!((taken(0), taken(400_000)), (0, 3));
        limiter.refund(0u32, rate);
        assert_eq!(taken(0), 1);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            cases: 64,
            ..Default::default()
        })]
        #[test]
        fn no_more_pass_than_the_rate_allows_and_the_stated_wait_is_exact(
            count in 1..90u32,
            gaps in proptest::collection::vec(0..900i64, 300),
        ) {
            let (limiter, rate) = (Limiter::default(), Rate::a_minute(count.try_into().unwrap()));
            let (mut now, mut passed) = (0, 0);
            for gap in gaps {
                now += gap;
                if let Err(wait) = limiter.take((), rate, now) {
                    now += wait.as_micros().div_ceil(1000) as i64;
                    proptest::prop_assert!(limiter.take((), rate, now - 1).is_err());
                    proptest::prop_assert!(limiter.take((), rate, now).is_ok());
                }
                passed += 1;
                proptest::prop_assert!(passed <= i64::from(count) * (now + 60_001) / 60_000);
            }
        }
    }
}
