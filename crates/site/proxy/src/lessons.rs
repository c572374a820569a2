//! The pages that assistants and agents were served, from which the collector learns.
//!
//! An address teaches once a day, and two pages show that it went on. So only its first few are
//! kept, and a flood adds little to the database.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard};

use hedgerow_collector::{DAY, Served};

const PAGES_AN_ADDRESS: u8 = 3;
const ADDRESSES_A_DAY: usize = 5000;

#[derive(Default)]
struct Today {
    day: i64,
    /// By a hash of the address.
    pages: HashMap<u64, u8>,
    hasher: RandomState,
    waiting: Vec<Served>,
}

#[derive(Default)]
pub struct Lessons(Mutex<Today>);

impl Lessons {
    fn today(&self) -> MutexGuard<'_, Today> {
        self.0.lock().expect("nothing panics while holding this lock")
    }

    pub fn note(&self, address: IpAddr, lesson: impl FnOnce() -> Served) {
        let Today { pages, hasher, waiting, .. } = &mut *self.today();
        let source = hasher.hash_one(address);
        if pages.len() < ADDRESSES_A_DAY || pages.contains_key(&source) {
            let served = pages.entry(source).or_default();
            if *served < PAGES_AN_ADDRESS {
                *served += 1;
                waiting.push(lesson());
            }
        }
    }

    pub fn take(&self) -> Vec<Served> {
        let (mut today, day) = (self.today(), jiff::Timestamp::now().as_millisecond() / DAY);
        let waiting = std::mem::take(&mut today.waiting);
        if today.day != day {
            *today = Today { day, ..Today::default() };
        }
        waiting
    }
}
