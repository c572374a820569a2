//! What a robots.txt forbids each crawler.

use std::collections::HashMap;

use robotxt::Robots;

use crate::crawler::Crawler;

pub struct Rules {
    file: Vec<u8>,
    by_name: HashMap<String, Robots>,
}

impl Rules {
    pub fn new(file: Vec<u8>) -> Self {
        Self { file, by_name: HashMap::new() }
    }

    /// `target` is a path with its query, as a request has it.
    pub fn forbids(&mut self, crawler: &Crawler, target: &str) -> bool {
        if !self.by_name.contains_key(&crawler.name) {
            self.by_name.insert(crawler.name.clone(), obeyed_by(&self.file, crawler));
        }
        !self.by_name[&crawler.name].is_allowed(target)
    }
}

/// The groups that name a crawler, or else those that it follows, or else everyone's.
pub(super) fn obeyed_by(file: &[u8], crawler: &Crawler) -> Robots {
    let own = Robots::parse(file, &crawler.name);
    match &crawler.follows {
        Some(other) if own.user_agent() == robotxt::ANY_AGENT => Robots::parse(file, other),
        _ => own,
    }
}
