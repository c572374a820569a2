//! The pages that assistants and agents were served, from which the collector learns.
//!
//! An address teaches once a day. So only its first pages are kept, and looked through for
//! contacts, and a flood costs little.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard};

use hedgerow_collector::{DAY, Served};

const PAGES_AN_ADDRESS: u8 = 20;
const ADDRESSES_A_DAY: usize = 5000;

#[derive(Default)]
struct Today {
    day: i64,
    /// By a hash of the address.
    pages: HashMap<u64, u8>,
    hasher: RandomState,
    waiting: Vec<Served>,
}

impl Today {
    /// The address's key, if it may have another page.
    fn room(&self, address: IpAddr) -> Option<u64> {
        let source = self.hasher.hash_one(address);
        let has_room = match self.pages.get(&source) {
            Some(served) => *served < PAGES_AN_ADDRESS,
            None => self.pages.len() < ADDRESSES_A_DAY,
        };
        has_room.then_some(source)
    }
}

#[derive(Default)]
pub struct Lessons(Mutex<Today>);

impl Lessons {
    fn today(&self) -> MutexGuard<'_, Today> {
        self.0.lock().expect("nothing panics while holding this lock")
    }

    pub fn has_room_for(&self, address: IpAddr) -> bool {
        self.today().room(address).is_some()
    }

    pub fn note(&self, lesson: Served) {
        let mut today = self.today();
        if let Some(source) = today.room(lesson.address) {
            *today.pages.entry(source).or_default() += 1;
            today.waiting.push(lesson);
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
