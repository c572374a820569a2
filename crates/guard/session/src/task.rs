//! Tasks: which requests belong to one errand of a user's, and how long it is remembered.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const MAX_TASKS: usize = 4096;
const IDLE: Duration = Duration::from_secs(12 * 3600);
/// What is kept of a request. Words past it name nothing.
const MAX_REQUEST: usize = 256 << 10;
const ID_LENGTH: usize = 10;

/// What tells one agent's tasks apart. It must be something that the model cannot change.
pub enum TaskName<'a> {
    /// The agent's runtime named the task.
    Given(&'a [u8]),
    /// It did not, so the user's first words stand for it.
    Words(&'a str),
}

/// Requests with the same key share a scope and its approvals.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TaskKey {
    pub(crate) hash: String,
    is_named: bool,
}

impl TaskKey {
    /// `credentials` say whose agent it is. Only a hash of them is kept.
    pub fn new(credentials: &[Option<&[u8]>], name: TaskName) -> Self {
        let is_named = matches!(name, TaskName::Given(_));
        let name = match name {
            TaskName::Given(name) => json!(name),
            TaskName::Words(words) => json!({"words": words}),
        };
        let parts: Value = credentials.iter().map(|bytes| json!(bytes)).chain([name]).collect();
        Self { hash: format!("{:x}", Sha256::digest(parts.to_string())), is_named }
    }

    pub(crate) fn is_named(&self) -> bool {
        self.is_named
    }
}

pub(crate) struct Task {
    id: String,
    request: String,
}

impl Task {
    pub fn new(key: &TaskKey, words: &str) -> Self {
        let end = if words.len() <= MAX_REQUEST {
            words.len()
        } else {
            // Cut at a space, so that half an address does not pass for a whole one.
            words[..words.floor_char_boundary(MAX_REQUEST)].rfind(' ').unwrap_or(0)
        };
        Self { id: key.hash[..ID_LENGTH].into(), request: words[..end].into() }
    }

    /// The start of the key, for people.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The user's own words.
    pub fn request(&self) -> &str {
        &self.request
    }
}

struct Slot<State> {
    state: Arc<State>,
    last_used: Instant,
}

/// The state of each task that has been used of late.
pub(crate) struct Tasks<State>(Mutex<HashMap<TaskKey, Slot<State>>>);

impl<State> Tasks<State> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn find_or_begin(
        &self,
        key: &TaskKey,
        now: Instant,
        begin: impl FnOnce() -> State,
    ) -> Arc<State> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = slots.get_mut(key)
            && now.duration_since(slot.last_used) <= IDLE
        {
            slot.last_used = now;
            return slot.state.clone();
        }
        if slots.len() >= MAX_TASKS {
            let oldest = slots.iter().min_by_key(|(_, slot)| slot.last_used);
            if let Some(oldest) = oldest.map(|(key, _)| key.clone()) {
                slots.remove(&oldest);
            }
        }
        let state = Arc::new(begin());
        slots.insert(key.clone(), Slot { state: state.clone(), last_used: now });
        state
    }
}
