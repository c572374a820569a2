//! Gives each line a hash that is the same whenever it is read.
//!
//! Two requests in one second can make the same line, so the hash also takes in how often that line
//! has come before in its file. Twins lie close together, and only recent lines are remembered.

use std::collections::HashMap;
use std::hash::Hasher;

use siphasher::sip::SipHasher13;

const REMEMBERED: usize = 50_000;

#[derive(Default)]
pub struct Repeats {
    recent: HashMap<u64, u32>,
    older: HashMap<u64, u32>,
}

impl Repeats {
    /// Of the line, and of the line without its `tail`. A line that was read while it was being
    /// written has the second alone in common with what it becomes.
    pub fn hashes(&mut self, line: &[u8], tail: usize) -> [i64; 2] {
        let whole = self.hash(line);
        [whole, if tail == 0 { whole } else { self.hash(&line[..line.len() - tail]) }]
    }

    /// Databases hold these, so how they are made must never change.
    fn hash(&mut self, line: &[u8]) -> i64 {
        if self.recent.len() >= REMEMBERED {
            self.older = std::mem::take(&mut self.recent);
        }
        let mut hasher = SipHasher13::new();
        hasher.write(line);
        let key = hasher.finish();
        let seen =
            self.recent.entry(key).or_insert_with(|| self.older.get(&key).map_or(0, |seen| *seen));
        *seen += 1;
        hasher.write(&seen.to_le_bytes());
        hasher.finish() as i64
    }
}
